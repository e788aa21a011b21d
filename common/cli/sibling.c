#include "common/cli/sibling.h"

#include <errno.h>
#include <libgen.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/base/alloc.h"

/* The caller frees it. */
static char *find_program(const char *name)
{
	AUTO_FREE char *self = realpath("/proc/self/exe", NULL);
	char *beside = self ? xasprintf("%s/%s", dirname(self), name) : NULL;

	if (beside && access(beside, X_OK) == 0)
		return beside;
	free(beside);
	return xstrdup(name);
}

pid_t sibling_start(char *const *argv, int input_fd, int output_fd, struct error *err)
{
	AUTO_FREE char *program = find_program(argv[0]);
	posix_spawn_file_actions_t actions;
	posix_spawnattr_t attributes;
	sigset_t none, pipe_only;
	pid_t pid;

	/* With SIGCHLD ignored, as some parents leave it, there would be no status to wait for. */
	struct sigaction child;
	if (sigaction(SIGCHLD, NULL, &child) == 0 && child.sa_handler == SIG_IGN)
		signal(SIGCHLD, SIG_DFL);

	sigemptyset(&none);
	sigemptyset(&pipe_only);
	sigaddset(&pipe_only, SIGPIPE);
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setsigmask(&attributes, &none);
	posix_spawnattr_setsigdefault(&attributes, &pipe_only);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, input_fd, STDIN_FILENO);
	posix_spawn_file_actions_adddup2(&actions, output_fd, STDOUT_FILENO);

	int cause = posix_spawnp(&pid, program, &actions, &attributes, argv, environ);
	posix_spawn_file_actions_destroy(&actions);
	posix_spawnattr_destroy(&attributes);
	if (cause)
		return error_set(err, STATUS_FAILED,
				 "cannot run %s, which must be beside this program or on PATH: %s",
				 argv[0], strerror(cause));
	return pid;
}

int sibling_wait(pid_t pid, const char *name, struct error *err)
{
	int status;

	while (waitpid(pid, &status, 0) < 0)
		if (errno != EINTR)
			return error_errno(err, "cannot wait for %s", name);
	if (WIFEXITED(status))
		return WEXITSTATUS(status);
	return error_set(err, STATUS_FAILED, "%s was ended by a signal: %s", name,
			 strsignal(WTERMSIG(status)));
}
