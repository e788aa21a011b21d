/* Runs the tools in this process, so that a target covers all that a user's command would. */
#include <fcntl.h>
#include <getopt.h>
#include <limits.h>
#include <sys/mman.h>
#include <unistd.h>

#include "common/base/io.h"
#include "common/cli/sibling.h"
#include "tests/fuzz/fuzz.h"

/* A few bytes of log can rightly ask for years of rows. */
#define MAX_OUTPUT_BYTES (1 << 17)
#define PIPE_PIECES 8
#define MAX_WORDS 24

typedef int main_fn(int argc, char **argv);

main_fn gpuimport_main, gpudump_main, gpureplay_main, gpuresample_main, gpusummary_main,
	gpucompare_main, gpuplot_main, gpusymdiff_main;

static const struct {
	const char *name;
	main_fn *main;
} tools[] = {
	{ "gpuimport", gpuimport_main },   { "gpudump", gpudump_main },
	{ "gpureplay", gpureplay_main },   { "gpuresample", gpuresample_main },
	{ "gpusummary", gpusummary_main }, { "gpucompare", gpucompare_main },
	{ "gpuplot", gpuplot_main },	   { "gpusymdiff", gpusymdiff_main },
};

/* The linker puts this in place of sibling_start(): no input may start a program. */
__typeof__(sibling_start) refuse_sibling __asm__("__wrap_sibling_start");

pid_t refuse_sibling(char *const *argv, int input_fd, int output_fd, struct error *err)
{
	(void)input_fd;
	(void)output_fd;
	return error_set(err, STATUS_FAILED, "the fuzzer does not run %s", argv[0]);
}

/* Each write to a pipe of packets is one read. */
static int pipe_of(const char *data, size_t size)
{
	size_t piece = size / PIPE_PIECES + 1;
	int ends[2];

	REQUIRE(pipe2(ends, O_DIRECT) == 0);
	for (size_t at = 0; at < size; at += piece)
		REQUIRE(write_all(ends[1], data + at, size - at < piece ? size - at : piece) == 0);
	close(ends[1]);
	return ends[0];
}

static int file_of(const void *data, size_t size)
{
	int fd = memfd_create("input", 0);

	REQUIRE(write_all(fd, data, size) == 0 && lseek(fd, 0, SEEK_SET) == 0);
	return fd;
}

static const void *open_output(void)
{
	int fd = memfd_create("output", MFD_ALLOW_SEALING);

	REQUIRE(ftruncate(fd, MAX_OUTPUT_BYTES) == 0 && fcntl(fd, F_ADD_SEALS, F_SEAL_GROW) == 0);
	REQUIRE(dup2(fd, STDOUT_FILENO) >= 0);
	return mmap(NULL, MAX_OUTPUT_BYTES, PROT_READ, MAP_SHARED, fd, 0);
}

static void keep_for_replay(const char *path, const char *command, const void *data, size_t size)
{
	FILE *f = fopen(path, "w");

	REQUIRE(f && fwrite(data, 1, size, f) == size && fclose(f) == 0);
	fprintf(stderr, "running: %s <%s\n", command, path);
}

int fuzz_run_tool(const char *command, const void *data, size_t size, bool as_pipe,
		  struct cursor *output)
{
	static const void *written;
	const char *keep_path = getenv("FUZZ_KEEP");
	char *words = xstrdup(command), *argv[MAX_WORDS] = { 0 };
	int argc = 0, status = -1;
	int fd = as_pipe && size < PIPE_PIECES * PIPE_BUF ? pipe_of(data, size)
							  : file_of(data, size);

	if (keep_path)
		keep_for_replay(keep_path, command, data, size);
	if (!written)
		written = open_output();
	REQUIRE(dup2(fd, STDIN_FILENO) >= 0 && lseek(STDOUT_FILENO, 0, SEEK_SET) == 0);
	close(fd);
	for (char *word = strtok(words, " "); word; word = strtok(NULL, " "))
		argv[argc++] = word;
	optind = 0;
	for (size_t i = 0; i < COUNT_OF(tools); i++)
		if (!strcmp(tools[i].name, words))
			status = tools[i].main(argc, argv);
	free(words);
	*output = cursor_over(written, (size_t)lseek(STDOUT_FILENO, 0, SEEK_CUR));
	return status;
}
