#include "replay/drive/uinput.h"

#include <errno.h>
#include <fcntl.h>
#include <libevdev/libevdev-uinput.h>
#include <string.h>
#include <unistd.h>

#include "common/base/clock.h"

#define DEVICE "/dev/uinput"
#define SETTLE_NS NS_PER_S
/* A reader's queue holds 32 keys, and a burst that fills it loses them all. */
#define MIN_GAP_NS (500 * NS_PER_US)
/* What a reader has not taken goes with the device. */
#define LINGER_NS (50 * NS_PER_MS)

struct uinput_keyboard {
	struct keyboard keyboard;
	int fd;
	struct libevdev_uinput *device;
	int64_t last_ns;
};

static void wait_since_last(const struct uinput_keyboard *u, int64_t gap_ns)
{
	struct timespec until = timespec_from_ns(u->last_ns + gap_ns);

	clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL);
}

static int send_key(struct keyboard *k, unsigned code, bool down, struct error *err)
{
	struct uinput_keyboard *u = (struct uinput_keyboard *)k;

	wait_since_last(u, MIN_GAP_NS);

	int rc = libevdev_uinput_write_event(u->device, EV_KEY, code, down);

	if (rc == 0)
		rc = libevdev_uinput_write_event(u->device, EV_SYN, SYN_REPORT, 0);
	u->last_ns = clock_ns(CLOCK_MONOTONIC);
	return rc < 0 ? error_set(err, STATUS_FAILED, DEVICE ": write: %s", strerror(-rc)) : 0;
}

static void close_device(struct keyboard *k)
{
	AUTO_FREE struct uinput_keyboard *u = (struct uinput_keyboard *)k;

	wait_since_last(u, LINGER_NS);
	libevdev_uinput_destroy(u->device);
	close(u->fd);
}

static void explain_no_access(struct error *err)
{
	if (errno == ENOENT || errno == ENODEV)
		error_errno(err,
			    "the kernel offers no uinput (try 'sudo modprobe uinput'): " DEVICE);
	else
		error_errno(err, DEVICE);
	error_set(err, STATUS_FAILED,
		  "%s\n"
		  "To let whoever is logged in at this machine use it, put this line in\n"
		  "/etc/udev/rules.d/70-gpudrive.rules:\n"
		  "    KERNEL==\"uinput\", TAG+=\"uaccess\", OPTIONS+=\"static_node=uinput\"\n"
		  "and run 'sudo udevadm control --reload && sudo udevadm trigger'.\n"
		  "Under X11, --backend x11 needs no permission.",
		  err->text);
}

static struct libevdev *describe(const struct script *s)
{
	struct libevdev *d = libevdev_new();

	libevdev_set_name(d, "gpudrive");
	libevdev_set_id_bustype(d, BUS_VIRTUAL);
	/* udev calls a device a keyboard only if it has the usual keys, and a power button if it
	 * has all keys. */
	for (unsigned code = KEY_ESC; code <= KEY_CAPSLOCK; code++)
		libevdev_enable_event_code(d, EV_KEY, code, NULL);
	for (size_t i = 0; i < s->steps.count; i++) {
		const struct chord *c = &s->steps.items[i].chord;

		for (unsigned key = 0; key < c->count; key++)
			libevdev_enable_event_code(d, EV_KEY, c->codes[key], NULL);
	}
	return d;
}

struct keyboard *keyboard_open_uinput(const struct script *s, struct error *err)
{
	struct uinput_keyboard u = { .keyboard = { SETTLE_NS, send_key, close_device },
				     .fd = open(DEVICE, O_WRONLY | O_CLOEXEC) };

	if (u.fd < 0) {
		explain_no_access(err);
		return NULL;
	}

	struct libevdev *description = describe(s);
	int rc = libevdev_uinput_create_from_device(description, u.fd, &u.device);

	libevdev_free(description);
	if (rc == 0)
		return xmemdup(&u, sizeof(u));
	close(u.fd);
	error_set(err, STATUS_FAILED, DEVICE ": cannot create a keyboard: %s", strerror(-rc));
	return NULL;
}
