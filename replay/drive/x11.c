#include "replay/drive/x11.h"

#include <X11/Xlib-xcb.h>
#include <X11/extensions/XInput2.h>
#include <X11/extensions/XTest.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>
#include <xkbcommon/xkbcommon-x11.h>

#include "common/base/io.h"

#define KEY_TABLE_SIZE ((LAST_KEY + 1) * sizeof(bool))

/* The server keeps a client's keys down after it has gone, and repeats them for ever. So a guard
 * process waits for our end, be it SIGKILL or a crash, and releases them. */
struct x11_keyboard {
	struct keyboard keyboard;
	Display *display;
	bool is_lost;
	bool *is_down; /* shared with the guard */
	pid_t guard;
	int guard_fd;
};

static Display *open_display(struct error *err)
{
	Display *display = XOpenDisplay(NULL);

	if (!display && *XDisplayName(NULL))
		error_set(err, STATUS_FAILED, "cannot open the X display '%s'", XDisplayName(NULL));
	else if (!display)
		error_set(err, STATUS_FAILED, "there is no X display: DISPLAY is not set");
	return display;
}

/* Each keyboard has a layout of its own, and this one's need not be the user's. */
static int32_t xtest_device(Display *display)
{
	int count = 0, unused;
	int32_t id = -1;
	XIDeviceInfo *devices = NULL;

	if (XQueryExtension(display, "XInputExtension", &unused, &unused, &unused))
		devices = XIQueryDevice(display, XIAllDevices, &count);
	for (int i = 0; devices && i < count; i++)
		if (!strcmp(devices[i].name, "Virtual core XTEST keyboard"))
			id = devices[i].deviceid;
	if (devices)
		XIFreeDeviceInfo(devices);
	return id;
}

static struct layout *read_layout(xcb_connection_t *connection, int32_t device)
{
	if (!xkb_x11_setup_xkb_extension(connection, XKB_X11_MIN_MAJOR_XKB_VERSION,
					 XKB_X11_MIN_MINOR_XKB_VERSION, 0, NULL, NULL, NULL, NULL))
		return NULL;

	int32_t core = xkb_x11_get_core_keyboard_device_id(connection);
	struct xkb_context *context = layout_context();
	struct xkb_keymap *keymap =
		xkb_x11_keymap_new_from_device(context, connection, device < 0 ? core : device, 0);
	struct xkb_state *state =
		keymap ? xkb_x11_state_new_from_device(keymap, connection, core) : NULL;
	struct layout *l = NULL;

	if (state)
		l = layout_from_keymap(xkb_keymap_ref(keymap),
				       xkb_state_serialize_layout(state, XKB_STATE_LAYOUT_LOCKED),
				       xkb_state_serialize_mods(state, XKB_STATE_MODS_LOCKED));
	xkb_state_unref(state);
	xkb_keymap_unref(keymap);
	xkb_context_unref(context);
	return l;
}

struct layout *keyboard_layout_of_x11(bool for_xtest, struct error *err)
{
	Display *display = open_display(err);

	if (!display)
		return NULL;

	struct layout *l =
		read_layout(XGetXCBConnection(display), for_xtest ? xtest_device(display) : -1);

	if (!l)
		error_set(err, STATUS_FAILED,
			  "the X display '%s' does not tell its keyboard layout; give --layout",
			  DisplayString(display));
	XCloseDisplay(display);
	return l;
}

static _Noreturn void guard(const bool *is_down, int fd)
{
	Display *display = NULL;
	char byte;

	/* Out of reach of a signal to our process group. */
	setsid();
	read_some(fd, &byte, 1);
	for (unsigned code = 0; code <= LAST_KEY; code++)
		if (is_down[code] && (display || (display = XOpenDisplay(NULL))))
			XTestFakeKeyEvent(display, code + XKB_CODE_OFFSET, False, CurrentTime);
	if (display)
		XCloseDisplay(display);
	_exit(0);
}

static int start_guard(struct x11_keyboard *x, struct error *err)
{
	void *shared = mmap(NULL, KEY_TABLE_SIZE, PROT_READ | PROT_WRITE,
			    MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	int ends[2];

	if (shared == MAP_FAILED)
		return error_errno(err, "mmap");
	x->is_down = shared;
	if (pipe2(ends, O_CLOEXEC) < 0)
		return error_errno(err, "pipe");
	x->guard_fd = ends[1];
	x->guard = fork();
	if (x->guard == 0) {
		close(ends[1]);
		guard(x->is_down, ends[0]);
	}
	close(ends[0]);
	return x->guard < 0 ? error_errno(err, "fork") : 0;
}

static int send_key(struct keyboard *k, unsigned code, bool down, struct error *err)
{
	struct x11_keyboard *x = (struct x11_keyboard *)k;

	x->is_down[code] = true;
	if (!x->is_lost) {
		XTestFakeKeyEvent(x->display, code + XKB_CODE_OFFSET, down, CurrentTime);
		/* The server may drop what it has not read yet from a client that dies. */
		XSync(x->display, False);
	}
	if (x->is_lost)
		return error_set(err, STATUS_FAILED, "lost the X display '%s'", XDisplayName(NULL));
	x->is_down[code] = down;
	return 0;
}

static void close_keyboard(struct keyboard *k)
{
	AUTO_FREE struct x11_keyboard *x = (struct x11_keyboard *)k;

	if (x->display)
		XCloseDisplay(x->display);
	if (x->guard_fd >= 0)
		close(x->guard_fd);
	if (x->guard > 0)
		waitpid(x->guard, NULL, 0);
	if (x->is_down)
		munmap(x->is_down, KEY_TABLE_SIZE);
}

/* Xlib's own handlers would print and exit. */
static int say_nothing(Display *display)
{
	(void)display;
	return 0;
}

static void note_loss(Display *display, void *is_lost)
{
	(void)display;
	*(bool *)is_lost = true;
}

static int connect_xtest(struct x11_keyboard *x, struct error *err)
{
	int unused;

	x->display = open_display(err);
	if (!x->display)
		return -1;
	XSetIOErrorHandler(say_nothing);
	XSetIOErrorExitHandler(x->display, note_loss, &x->is_lost);
	if (!XTestQueryExtension(x->display, &unused, &unused, &unused, &unused))
		return error_set(err, STATUS_FAILED,
				 "the X display '%s' has no XTEST extension; try --backend uinput",
				 XDisplayName(NULL));
	/* Or a window manager that grabs the server would hold our keys back. */
	XTestGrabControl(x->display, True);
	return 0;
}

struct keyboard *keyboard_open_x11(struct error *err)
{
	struct x11_keyboard *x = xcalloc(1, sizeof(*x));

	x->keyboard = (struct keyboard){ .send = send_key, .close = close_keyboard };
	x->guard_fd = -1;
	if (start_guard(x, err) == 0 && connect_xtest(x, err) == 0)
		return &x->keyboard;
	close_keyboard(&x->keyboard);
	return NULL;
}
