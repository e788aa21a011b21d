#include "common/cli/feeder.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "common/base/io.h"

pid_t feeder_start(int *fd, const struct bytes *peeked, struct error *err)
{
	pid_t parent = getpid();
	int ends[2];

	if (pipe2(ends, O_CLOEXEC) < 0)
		return error_errno(err, "cannot make a pipe");

	pid_t feeder = fork();
	if (!feeder) {
		ssize_t size = (ssize_t)peeked->size;

		/* If this child outlived us, it would keep gpuimport waiting for as long as the
		 * pipe is open. */
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		if (getppid() != parent)
			_exit(0);
		signal(SIGINT, SIG_IGN);
		close(ends[0]);
		close(STDOUT_FILENO);
		while (size > 0 && write_all(ends[1], peeked->data, (size_t)size) == 0)
			size = read_some(*fd, peeked->data, peeked->capacity);
		_exit(0);
	}
	if (feeder < 0)
		error_errno(err, "cannot start a process");
	close(ends[1]);
	close(*fd);
	*fd = ends[0];
	return feeder;
}
