#include "common/cli/handshake.h"

#include <limits.h>
#include <stdlib.h>
#include <sys/socket.h>

#include "common/base/number.h"

/* -1 if there is none: a wrapper may have closed it, and used its number again. */
static int offered_socket(void)
{
	const char *text = getenv(HANDSHAKE_VARIABLE);
	struct number n;
	int64_t fd;
	int type;
	socklen_t size = sizeof(type);

	if (text && number_parse(text, &n) && number_in_units(n, 0, &fd) && fd >= 0 &&
	    fd <= INT_MAX && getsockopt((int)fd, SOL_SOCKET, SO_TYPE, &type, &size) == 0 &&
	    type == SOCK_SEQPACKET)
		return (int)fd;
	return -1;
}

bool handshake_is_expected(void)
{
	return offered_socket() >= 0;
}

int handshake_announce(struct error *err)
{
	int fd = offered_socket();
	char byte = 0;

	/* The answer is only peeked at, so that it is still there for a later gpudrive. */
	if (fd < 0 || recv(fd, &byte, 1, MSG_PEEK | MSG_DONTWAIT) == 1)
		return 0;
	if (send(fd, &byte, 1, MSG_NOSIGNAL) == 1 && recv(fd, &byte, 1, MSG_PEEK) == 1)
		return 0;
	return error_set(err, STATUS_FAILED, "gpubench gave up this run; no key was sent");
}

void handshake_answer(int fd)
{
	send(fd, "", 1, MSG_NOSIGNAL);
}
