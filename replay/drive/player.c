#include "replay/drive/player.h"

#include "common/base/clock.h"
#include "common/cli/handshake.h"
#include "common/label/client.h"
#include "replay/drive/schedule.h"

struct performance {
	struct player *player;
	struct keyboard *keyboard;
	int64_t start_ns; /* 0 until the clock runs */
	struct error *err;
};

void player_init(struct player *p)
{
	/* The signals that are not caught: harmless ones, and those raised by a fault or a write to
	 * the terminal. */
	static const int left_alone[] = { SIGCHLD, SIGCONT, SIGURG, SIGWINCH, SIGSEGV,
					  SIGBUS,  SIGFPE,  SIGILL, SIGTTIN,  SIGTTOU };

	*p = (struct player){ 0 };
	sigfillset(&p->signals);
	for (size_t i = 0; i < COUNT_OF(left_alone); i++)
		sigdelset(&p->signals, left_alone[i]);
	for (int number = 1; number < NSIG; number++) {
		struct sigaction action;

		/* As under nohup. */
		if (sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_IGN)
			sigdelset(&p->signals, number);
	}
	sigprocmask(SIG_BLOCK, &p->signals, NULL);
}

int player_wait(struct player *p, int64_t until_ns)
{
	while (!p->signal) {
		struct timespec left =
			timespec_from_ns(max_ns(until_ns - clock_ns(CLOCK_MONOTONIC), 0));
		int number = sigtimedwait(&p->signals, NULL, &left);

		if (number > 0)
			p->signal = number;
		else if (clock_ns(CLOCK_MONOTONIC) >= until_ns)
			return 0;
	}
	return -1;
}

/* Returns false if the script is not to go on. */
static bool await_cue(struct performance *show, const struct cue *cue)
{
	struct player *p = show->player;

	if (show->err->status)
		return false;
	/*
	 * An opening phase goes out first, so that the recording has no sliver of time before it.
	 */
	if (!show->start_ns && cue->kind == CUE_PHASE && !cue->time_ns)
		return player_wait(p, 0) == 0;
	if (!show->start_ns) {
		if (handshake_announce(show->err) < 0)
			return false;
		show->start_ns = clock_ns(CLOCK_MONOTONIC);
	}

	int64_t due_ns = show->start_ns + cue->time_ns;

	if (player_wait(p, due_ns) < 0)
		return false;
	p->most_late_ns = max_ns(p->most_late_ns, clock_ns(CLOCK_MONOTONIC) - due_ns);
	return true;
}

static int perform(void *context, const struct cue *cue)
{
	struct performance *show = context;
	struct keyboard *k = show->keyboard;
	struct error ignored;

	if (!await_cue(show, cue)) {
		if (cue->kind == CUE_UP)
			k->send(k, cue->code, false, &ignored);
		return -1;
	}
	if (cue->kind == CUE_PHASE)
		label_send_named(MESSAGE_PHASE, cue->phase, 0);
	if (cue->kind == CUE_DOWN || cue->kind == CUE_UP)
		return k->send(k, cue->code, cue->kind == CUE_DOWN, show->err);
	return 0;
}

int player_play(struct player *p, const struct script *s, int64_t duration_ns, struct keyboard *k,
		struct error *err)
{
	struct performance show = { .player = p, .keyboard = k, .err = err };

	schedule_walk(s, duration_ns, perform, &show);
	return err->status ? -1 : 0;
}

void player_pass_signal_on(const struct player *p)
{
	sigset_t only;

	if (!p->signal || p->signal == SIGTSTP)
		return;
	sigemptyset(&only);
	sigaddset(&only, p->signal);
	raise(p->signal);
	sigprocmask(SIG_UNBLOCK, &only, NULL);
}
