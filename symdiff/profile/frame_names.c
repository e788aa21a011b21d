#include "symdiff/profile/frame_names.h"

#include "common/log/stack.h"

#define MAX_NAME_SIZE 2048 /* longer names are C++ templates, which have nothing to lose */
#define MAX_REPEATS 8
#define MAX_GROUPS 8
#define HEX "[0-9a-fA-F]"
#define SOURCE_FILE "[^()]*\\.[a-zA-Z]+|<[^()]*>"

/*
 * Each rule replaces what its pattern matches, and they apply in this order. A digit in the
 * replacement stands for that group, and the group `file` becomes the frame's file. The pattern is
 * tried only on a name that holds the hint, since most names hold none.
 */
static const struct rule {
	const char *hint, *pattern, *replacement;
	int file;
} rules[] = {
	/* async-profiler's tiers. _[k] stays, as it tells the kernel's read from libc's. */
	{ "_[", "(.)_\\[[ji01]\\]$", "1", 0 },
	/* .NET's tiers, and those of V8's WebAssembly. */
	{ ")[", "\\)\\[[A-Za-z1]*(Tier|JIT|Jitted|Optimized|ReadyToRun)[A-Za-z01]*\\]$", ")", 0 },
	{ "-liftoff", "-[0-9]+-liftoff$", "", 0 },
	{ "-turbofan", "-[0-9]+-turbofan$", "", 0 },
	/* V8: JS:*calc /a/x.js:3:9 */
	{ ":", "^(JS|LazyCompile|Function|InterpretedFunction|Script|Eval):[*~^+]?'?(.)", "2", 0 },
	{ ".", "^[*~^+]'?(.*\\.[cm]?[jt]sx?:[0-9:]+)$", "1", 0 },
	/* An offset into the function, as perf and bpftrace write it. */
	{ "+", "([^+ ])\\+(0x" HEX "+|[0-9]+)$", "1", 0 },
	/* py-spy: parse (job.py:12). rbspy: parse - job.rb:12. CPython: py::parse:/a/job.py */
	{ " (", "^(.*) \\((" SOURCE_FILE ")(:[0-9]+){0,2}\\)$", "1", 2 },
	{ " - ", "^(.*) - (" SOURCE_FILE "):[0-9]+$", "1", 2 },
	{ "py::", "^py::([^:]+):([^:].*)$", "1", 2 },
	/* V8 and pprof. A path may hold spaces if it starts at the root. */
	{ ":", "^([^/]*) (file://)?(/.*)(:[0-9]+){2}$", "1", 3 },
	{ ":", "^([^/]*) (file://)?(/[^:]*):[0-9]+$", "1", 3 },
	{ ":", "^(.*) ([^ ]*[^ 0-9:][0-9]*)(:[0-9]+){1,2}$", "1", 2 },
	/* Other line numbers: Main.sum(Main.java:12), Main.sum:12, job.py:parse:12 */
	{ ":", "(\\.[a-zA-Z]+)(:[0-9]+){1,2}\\)$", "1)", 0 },
	{ ":", "([A-Za-z_>)][0-9]*)(:[0-9]+){1,2}$", "1", 0 },
	/* Classes that the JVM makes as it runs. */
	{ "$$Lambda", "(\\$\\$Lambda)(\\$[0-9]+|[/.+](0x" HEX "+|[0-9]+))+", "1", 0 },
	{ "$Proxy", "(\\$Proxy)[0-9]+", "1", 0 },
	{ "proxy", "(jdk[./]proxy)[0-9]+", "1", 0 },
	{ "Accessor", "(Generated[A-Za-z]+Accessor)[0-9]+", "1", 0 },
	{ "CGLIB$$", "(CGLIB\\$\\$)" HEX "+", "1", 0 },
	/* Julia's and PyTorch's compilers number what they make; py-spy names threads by their ids.
	 */
	{ "_", "^((julia|japi[13]|jfptr|triton)_.*[^0-9_])(_[0-9]+)+$", "1", 0 },
	{ "thread (", "^thread \\((0x" HEX "+|[0-9]+)\\)", "thread", 0 },
	{ "process ", "^process [0-9]+:", "process ", 0 },
	/* Linux puts a hash of a BPF program's code before its name. */
	{ "bpf_prog_", "^bpf_prog_" HEX "{16}_", "bpf_prog_", 0 },
	/* An address, alone or in a name. */
	{ "0x", "^0x" HEX "{6,}$", FUNCTION_UNKNOWN, 0 },
	{ "0x", "([/.+@_$-]| at )0x" HEX "{6,}", "", 0 },
};

static void compile_rules(struct frame_namer *n)
{
	n->patterns = xcalloc(COUNT_OF(rules), sizeof(*n->patterns));
	for (size_t i = 0; i < COUNT_OF(rules); i++)
		if (regcomp(&n->patterns[i], rules[i].pattern, REG_EXTENDED) != 0)
			abort();
}

/* The caller frees it. */
static char *replaced(const char *name, const regmatch_t *groups, const char *replacement)
{
	char *text = xstrndup(name, (size_t)groups[0].rm_so);

	for (const char *at = replacement; *at; at++) {
		const regmatch_t *group = *at >= '1' && *at <= '9' ? &groups[*at - '0'] : NULL;

		xappendf(&text, "%.*s", group ? (int)(group->rm_eo - group->rm_so) : 1,
			 group ? name + group->rm_so : at);
	}
	xappendf(&text, "%s", name + groups[0].rm_eo);
	return text;
}

static bool apply(const struct rule *rule, const regex_t *pattern, struct stack_frame *frame,
		  struct names *strings)
{
	const char *name = frame->function;
	regmatch_t groups[MAX_GROUPS];

	/* Without groups, regexec() is far quicker. */
	if (!strstr(name, rule->hint) || regexec(pattern, name, 0, NULL, 0) != 0 ||
	    regexec(pattern, name, MAX_GROUPS, groups, 0) != 0)
		return false;

	AUTO_FREE char *text = replaced(name, groups, rule->replacement);
	const regmatch_t *file = &groups[rule->file];

	frame->function = names_intern(strings, *text ? text : "(anonymous)");
	if (rule->file) {
		AUTO_FREE char *path =
			xstrndup(name + file->rm_so, (size_t)(file->rm_eo - file->rm_so));

		frame->file = names_intern(strings, path);
	}
	return true;
}

void frame_namer_simplify(struct frame_namer *n, struct stack_frame *frame, struct names *strings)
{
	/* A frame with a file was named from debug information. */
	if (!*frame->function || *frame->file || strlen(frame->function) > MAX_NAME_SIZE)
		return;
	if (!n->patterns)
		compile_rules(n);
	for (size_t i = 0; i < COUNT_OF(rules); i++)
		for (int k = 0; k < MAX_REPEATS; k++)
			if (!apply(&rules[i], &n->patterns[i], frame, strings) || rules[i].file)
				break;
}

void frame_namer_free(struct frame_namer *n)
{
	for (size_t i = 0; n->patterns && i < COUNT_OF(rules); i++)
		regfree(&n->patterns[i]);
	free(n->patterns);
	n->patterns = NULL;
}
