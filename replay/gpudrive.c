/* gpudrive: a key script -> keyboard events. */
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "common/base/bytes.h"
#include "common/base/duration.h"
#include "common/base/io.h"
#include "common/cli/cli.h"
#include "common/cli/handshake.h"
#include "replay/drive/listing.h"
#include "replay/drive/player.h"
#include "replay/drive/uinput.h"
#include "replay/drive/x11.h"

#define COUNTDOWN_NS (3 * NS_PER_S)
#define NOTABLY_LATE_NS (250 * NS_PER_MS)

enum backend { BACKEND_UINPUT, BACKEND_X11, BACKEND_PRINT };
static const char *const backends[] = { "uinput", "x11", "print", NULL };

struct options {
	int backend;
	int64_t duration_ns;
	int64_t wait_ns; /* -1 for the default */
	const char *layout;
	const char *path, *name; /* of the script; no path is standard input */
};

enum { OPTION_BACKEND = CLI_LONG_ONLY, OPTION_LAYOUT, OPTION_WAIT };

static int take_option(void *options, int key, const char *argument, struct error *err)
{
	struct options *opt = options;

	switch (key) {
	case OPTION_BACKEND:
		opt->backend = cli_parse_choice("--backend", argument, backends, err);
		return opt->backend < 0 ? -1 : 0;
	case OPTION_LAYOUT:
		opt->layout = argument;
		return *argument ? 0 : error_set(err, STATUS_USAGE, "--layout: the name is empty");
	case OPTION_WAIT:
		return duration_parse("--wait", argument, 0, &opt->wait_ns, err);
	default:
		return duration_parse_positive("-d", argument, 0, &opt->duration_ns, err);
	}
}

static const struct cli cli = {
	.name = "gpudrive",
	.usage = "[OPTION]... [SCRIPT]",
	.about =
		"Plays a key script into whatever has the keyboard focus, at the same times in every\n"
		"run. Its lines are: type TEXT, key CHORD, down KEY, up KEY, sleep DUR, delay DUR\n"
		"(between keys), phase NAME, repeat N ... end, and # comments.",
	.options =
		(const struct cli_option[]){
			{ OPTION_BACKEND, "backend", "NAME",
			  "uinput, x11 (the default under X11), or print to send nothing" },
			{ 'd', "duration", "DUR", "loop the script for this long" },
			{ OPTION_LAYOUT, "layout", "NAME",
			  "the keyboard layout, such as fr (default: the desktop's)" },
			{ OPTION_WAIT, "wait", "DUR",
			  "before the first key (default: 3s on a terminal)" },
			{ 0 },
		},
	.examples =
		"  gpudrive --backend print typing.keys\n"
		"  gpudrive -d 30s typing.keys\n"
		"  gpubench --lead-in 5s --driver 'gpudrive typing.keys' 'term --low-power' term\n",
	.take = take_option,
};

static bool is_set(const char *variable)
{
	const char *value = getenv(variable);

	return value && *value;
}

static int parse_options(struct options *opt, int argc, char **argv, struct error *err)
{
	/* XTEST would reach only Wayland's X11 programs; uinput would miss a nested X server. */
	bool under_x11 = is_set("DISPLAY") && !is_set("WAYLAND_DISPLAY");

	*opt = (struct options){ .backend = under_x11 ? BACKEND_X11 : BACKEND_UINPUT,
				 .wait_ns = -1 };

	int first = cli_parse(&cli, opt, argc, argv, err);

	if (first < 0)
		return -1;
	if (argc - first > 1)
		return error_set(err, STATUS_USAGE, "give one script; cat can join several");
	if (first < argc && strcmp(argv[first], "-") != 0)
		opt->path = argv[first];
	else if (first == argc && isatty(STDIN_FILENO))
		return error_set(err, STATUS_USAGE, "no script is given; see gpudrive --help");
	opt->name = opt->path ? opt->path : "standard input";
	return 0;
}

static int read_text(const struct options *opt, struct bytes *text, struct error *err)
{
	int fd = opt->path ? open(opt->path, O_RDONLY | O_CLOEXEC) : STDIN_FILENO;
	ssize_t got = -1;

	while (fd >= 0 && text->size <= SCRIPT_MAX_SIZE &&
	       (got = read_some(fd, bytes_room(text, BUFSIZ), BUFSIZ)) > 0)
		text->size += (size_t)got;
	if (got < 0)
		error_errno(err, "%s", opt->name);
	else if (got > 0)
		error_set(err, STATUS_FAILED, "%s: a script has at most 1 MiB", opt->name);
	if (opt->path && fd >= 0)
		close(fd);
	return got ? -1 : 0;
}

static struct layout *find_layout(const struct options *opt, struct error *err)
{
	struct layout *l = NULL;
	struct error no_display;

	if (opt->layout)
		return layout_by_name(opt->layout, err);
	if (opt->backend == BACKEND_X11)
		return keyboard_layout_of_x11(true, err);
	/* A Wayland desktop's X server has the desktop's layout too. */
	if (opt->backend == BACKEND_UINPUT && !is_set("XKB_DEFAULT_LAYOUT") && is_set("DISPLAY"))
		l = keyboard_layout_of_x11(false, &no_display);
	return l ? l : layout_of_system(err);
}

static int check_script(const struct options *opt, const struct bytes *text, struct layout *layout,
			struct script *s, struct error *err)
{
	if (script_parse(s, (const char *)text->data, text->size, layout) < 0) {
		for (size_t i = 0; i < s->problems.count; i++)
			cli_say("%s:%s", opt->name, s->problems.items[i]);
		return error_set(err, STATUS_FAILED, "no key was sent");
	}
	if (!s->steps.count)
		return error_set(err, STATUS_FAILED, "%s: the script has no steps", opt->name);
	if (opt->duration_ns && !s->duration_ns)
		return error_set(err, STATUS_FAILED,
				 "%s: -d cannot loop a script that takes no time; add a sleep",
				 opt->name);
	return 0;
}

static int wait_for_start(const struct options *opt, const struct layout *layout,
			  const struct keyboard *k, struct player *p)
{
	bool on_terminal = isatty(STDERR_FILENO) && !handshake_is_expected();
	int64_t wait_ns = opt->wait_ns >= 0 ? opt->wait_ns
					    : max_ns(k->settle_ns, on_terminal ? COUNTDOWN_NS : 0);
	int64_t start_ns = clock_ns(CLOCK_MONOTONIC) + wait_ns;

	if (on_terminal && wait_ns) {
		cli_say("keys will go to whatever has the focus (%s, layout %s); Ctrl-C cancels",
			backends[opt->backend], layout_title(layout));
		for (int64_t left_s = (wait_ns - 1) / NS_PER_S + 1; left_s && !p->signal;
		     left_s--) {
			fprintf(stderr, "\rstarting in %lld s\033[K", (long long)left_s);
			player_wait(p, start_ns - (left_s - 1) * NS_PER_S);
		}
		fputs("\r\033[K", stderr);
	}
	return player_wait(p, start_ns);
}

static int play(const struct options *opt, const struct script *s, const struct layout *layout,
		struct error *err)
{
	char late[NUMBER_TEXT_SIZE];
	struct player p;
	int rc = 0;

	struct keyboard *k =
		opt->backend == BACKEND_X11 ? keyboard_open_x11(err) : keyboard_open_uinput(s, err);

	if (!k)
		return -1;
	player_init(&p);
	if (wait_for_start(opt, layout, k, &p) == 0)
		rc = player_play(&p, s, opt->duration_ns, k, err);
	k->close(k);
	if (rc < 0)
		return -1;
	player_pass_signal_on(&p);
	if (p.signal)
		return error_set(err, STATUS_FAILED,
				 "ended, not suspended: the focus would be elsewhere on return");
	if (p.most_late_ns >= NOTABLY_LATE_NS)
		cli_warn("fell up to %s behind the script, so the load differs from other runs",
			 duration_format(late, p.most_late_ns));
	return 0;
}

static int print(const struct options *opt, const struct script *s, struct error *err)
{
	struct out *out = out_open(NULL, NULL, 0, err);

	if (!out)
		return -1;
	listing_write(out, s, opt->duration_ns);
	return out_close(out, 0, err);
}

static int run(const struct options *opt, struct error *err)
{
	struct bytes text = { 0 };
	struct script script = { 0 };
	struct layout *layout = read_text(opt, &text, err) == 0 ? find_layout(opt, err) : NULL;
	int rc = layout ? check_script(opt, &text, layout, &script, err) : -1;

	if (rc == 0)
		rc = opt->backend == BACKEND_PRINT ? print(opt, &script, err)
						   : play(opt, &script, layout, err);
	script_clear(&script);
	layout_free(layout);
	free(text.data);
	return rc;
}

int main(int argc, char **argv)
{
	struct options opt;
	struct error err = { 0 };

	if (parse_options(&opt, argc, argv, &err) == 0)
		run(&opt, &err);
	return cli_finish(&err);
}
