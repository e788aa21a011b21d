/*
 * For LD_PRELOAD: a wall clock that only the test's own programs see. It is ahead by as many
 * seconds as the symbolic link that WALL_STEP_LINK names says, so that a script can step it at any
 * moment.
 */
#include <errno.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int clock_gettime(clockid_t clock, struct timespec *now)
{
	const char *link = clock == CLOCK_REALTIME ? getenv("WALL_STEP_LINK") : NULL;
	char seconds[32] = "";
	int saved = errno;

	if (link && readlink(link, seconds, sizeof(seconds) - 1) < 0)
		errno = saved;
	if (syscall(SYS_clock_gettime, clock, now) < 0)
		return -1;
	now->tv_sec += strtol(seconds, NULL, 10);
	return 0;
}
