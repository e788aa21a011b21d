#include "common/base/log_lock.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>

/* One byte past the end of any log, since on SMB a lock keeps others from reading what it covers.
 */
static struct flock far_byte(short type)
{
	return (struct flock){ .l_type = type, .l_start = LONG_MAX - 1, .l_len = 1 };
}

bool log_lock_take(int fd)
{
	struct flock lock = far_byte(F_WRLCK);

	return fcntl(fd, F_SETLK, &lock) == 0 || (errno != EAGAIN && errno != EACCES);
}

bool log_lock_is_held(int fd)
{
	struct flock lock = far_byte(F_RDLCK);

	return fcntl(fd, F_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}
