#include "record/session/log_name.h"

#include <string.h>
#include <sys/utsname.h>

#include "common/base/alloc.h"
#include "common/base/bytes.h"
#include "common/base/strings.h"
#include "record/session/provenance.h"

#define ANY_DIGIT '\1'
#define ANY_TIME "\1\1\1\1\1\1\1\1T\1\1\1\1\1\1"

static const char *expansion(char letter, const char *host, const char *start, struct error *err)
{
	const char *rank = provenance_rank();

	switch (letter) {
	case 'h':
		return host;
	case 't':
		return start;
	case '%':
		return "%";
	case 'r':
		if (!rank)
			error_set(err, STATUS_USAGE,
				  "-o: %%r is the rank that mpirun, mpiexec, srun or torchrun "
				  "gives, and there is none");
		return rank;
	default:
		error_set(err, STATUS_USAGE,
			  "-o: %% stands before h (the host), r (the rank), t (the time) or %%");
		return NULL;
	}
}

static char *expand(const char *pattern, const char *start, struct error *err)
{
	struct utsname system = { 0 };
	struct bytes name = { 0 };

	uname(&system);
	for (const char *at = pattern; *at; at++) {
		if (*at != '%') {
			bytes_add(&name, at, 1);
			continue;
		}

		const char *text = expansion(*++at, system.nodename, start, err);
		if (!text) {
			free(name.data);
			return NULL;
		}
		bytes_add(&name, text, strlen(text));
	}
	bytes_add(&name, "", 1);
	return (char *)name.data;
}

char *log_name_at(const char *pattern, time_t start, struct error *err)
{
	char text[sizeof(ANY_TIME)] = "";
	struct tm local;

	if (localtime_r(&start, &local))
		strftime(text, sizeof(text), "%Y%m%dT%H%M%S", &local);
	return expand(pattern, text, err);
}

bool log_name_matches(const char *pattern, const char *path)
{
	AUTO_FREE char *shape = expand(pattern, ANY_TIME, &(struct error){ 0 });

	if (!shape || strlen(shape) != strlen(path))
		return false;
	for (size_t i = 0; shape[i]; i++)
		if (shape[i] == ANY_DIGIT ? !is_digit(path[i]) : shape[i] != path[i])
			return false;
	return true;
}

const char *log_name_find_time(const char *pattern)
{
	for (const char *at = pattern; (at = strchr(at, '%')) && at[1]; at += 2)
		if (at[1] == 't')
			return at;
	return NULL;
}
