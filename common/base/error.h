/* The function that knows the cause words it once; callers pass the -1 up; only the tool prints. */
#pragma once

/* The values are the exit statuses of every tool. */
enum status { STATUS_OK, STATUS_FAILED, STATUS_USAGE, STATUS_PARTIAL, STATUS_GATE };

struct error {
	enum status status;
	char text[1024];
};

#define PRINTF_LIKE(format_arg) __attribute__((format(printf, format_arg, (format_arg) + 1)))

/* Fills err and returns -1. The arguments may point into err->text, to add context to a cause. */
int error_set(struct error *err, enum status status, const char *fmt, ...) PRINTF_LIKE(3);
/* A failure worded as "<fmt>: <strerror(errno)>". Returns -1 and keeps errno. */
int error_errno(struct error *err, const char *fmt, ...) PRINTF_LIKE(2);
