/* gpuimport. Whatever it takes must give a whole log. */
#include "tests/fuzz/fuzz.h"

static const char *const options[] = {
	"",
	" --interval 1s --time none",
	" --interval 80000h",
	" --decimal , --dates dmy",
	" --decimal . --dates mdy --counter *",
	" --time 2 --tag variant=a",
	" --columns timestamp,index,power.draw",
	" --samples -e cycles",
	" --samples --condense lod<=8 --condense stage",
	" --devices 2 --interval 1s",
};

/*
 * The first line is a format's name and perhaps a digit, which picks the options. The rest is the
 * input, through a pipe if its size is odd.
 */
static void import_input(const char *data, size_t size, bool names_format)
{
	const char *text = strchr(data, '\n');
	int name_size = (int)strspn(data, "abcdefghijklmnopqrstuvwxyz-");
	struct cursor log;

	if (!text)
		return;
	text++;
	size -= (size_t)(text - data);

	size_t choice = (size_t)(data[name_size] - '0');
	char *command =
		xasprintf("gpuimport%s%s%.*s", options[choice < COUNT_OF(options) ? choice : 0],
			  names_format ? " --from=" : "", names_format ? name_size : 0, data);
	int status = fuzz_run_tool(command, text, size, size % 2, &log);
	if (status == STATUS_OK || status == STATUS_PARTIAL)
		REQUIRE(fuzz_read_log(log.at, cursor_left(&log)));
	free(command);
}

void fuzz_import(const char *data, size_t size)
{
	import_input(data, size, true);
}

/* Telling the format takes five times as long as reading it, so it has a target of its own. */
void fuzz_detect(const char *data, size_t size)
{
	import_input(data, size, false);
}
