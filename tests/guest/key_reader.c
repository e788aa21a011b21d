/*
 * Waits for gpudrive's virtual keyboard, takes it for itself so that nothing else gets the keys,
 * and prints "CODE:VALUE MILLISECONDS" for each event until the device goes. Only for the guest.
 */
#include <fcntl.h>
#include <linux/input.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

static int grab_keyboard(void)
{
	for (int number = 0; number < 32; number++) {
		char path[32], name[32] = "";

		snprintf(path, sizeof(path), "/dev/input/event%d", number);

		int fd = open(path, O_RDONLY | O_CLOEXEC);

		if (fd < 0)
			continue;
		if (ioctl(fd, EVIOCGNAME(sizeof(name) - 1), name) > 0 &&
		    !strcmp(name, "gpudrive") && ioctl(fd, EVIOCGRAB, 1) == 0)
			return fd;
		close(fd);
	}
	return -1;
}

int main(void)
{
	struct input_event e;
	long long first_ms = -1;
	int fd = -1;

	for (int tries = 0; tries < 2000 && (fd = grab_keyboard()) < 0; tries++)
		usleep(10000);
	while (read(fd, &e, sizeof(e)) == sizeof(e)) {
		long long ms = e.input_event_sec * 1000LL + e.input_event_usec / 1000;

		if (first_ms < 0)
			first_ms = ms;
		if (e.type == EV_KEY)
			printf("%d:%d %lld\n", e.code, e.value, ms - first_ms);
		else if (e.type == EV_SYN && e.code == SYN_DROPPED)
			puts("dropped");
		fflush(stdout);
	}
	return fd < 0;
}
