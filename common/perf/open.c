#include "common/perf/open.h"

#include <errno.h>
#include <linux/capability.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define PERFMON_CAPABILITY 38 /* CAP_PERFMON, which older headers lack */

static bool is_denied(int cause)
{
	return cause == EACCES || cause == EPERM;
}

static int explain_denied(const struct perf_refusal *r, struct error *err)
{
	const char *name = r->event->typed;
	int allowed = r->place.pid < 0 ? 0 : r->needs_kernel ? 1 : 2;
	const char *what = allowed == 0	  ? "counting a whole machine or device"
			   : allowed == 1 ? "counting in the kernel"
					  : "every perf event";

	/* Levels above 2 are Debian's and Ubuntu's, where CAP_PERFMON is not enough. */
	if (r->paranoid > allowed && !(r->privileged && r->paranoid <= 2))
		return error_set(err, STATUS_FAILED,
				 "%s: kernel.perf_event_paranoid is %d, which forbids %s; run "
				 "`sudo sysctl kernel.perf_event_paranoid=%d`, or run as root%s",
				 name, r->paranoid, what, allowed,
				 r->paranoid > 2 ? "" : " or with CAP_PERFMON");
	if (r->place.pid > 0 && r->cause == EACCES && !r->privileged)
		return error_set(
			err, STATUS_FAILED,
			"%s: no permission to observe process %d; run as its owner, as root "
			"or with CAP_PERFMON",
			name, (int)r->place.pid);
	return error_set(
		err, STATUS_FAILED,
		"%s: perf events are forbidden here, as by a container or a security "
		"module; start a container with --cap-add PERFMON, outside a user namespace",
		name);
}

static const char *advice(const struct perf_refusal *r)
{
	switch (r->cause) {
	case ENOENT:
	case ENODEV:
	case ENXIO:
		return "this machine cannot count that event; gpurec --list shows those that it can";
	case EOPNOTSUPP:
		return r->samples ? "its PMU cannot sample that way; try cpu-clock"
				  : "its PMU does not support that; try it without modifiers";
	case EINVAL:
	case ENOSPC:
	case E2BIG:
		if (r->in_group)
			return "it does not fit in its group, whose events must share one PMU and "
			       "each have a counter; split the group";
		return r->samples ? "the kernel refuses to sample it so; see "
				    "kernel.perf_event_max_sample_rate, or try cpu-clock"
				  : "its PMU refuses it; check its terms, and try it without "
				    "modifiers";
	case EMFILE:
		return "too many open files, as each event takes one for each thread or CPU; raise "
		       "`ulimit -n`";
	case EBUSY:
		return "another profiler has the PMU to itself; stop that one first";
	case ESRCH:
		return "the process is gone";
	case ENOSYS:
		return "this kernel or sandbox has no perf events";
	default:
		return strerror(r->cause);
	}
}

int perf_explain(const struct perf_refusal *r, struct error *err)
{
	if (r->event->lacks_pmu && r->cause != EMFILE && r->cause != ESRCH)
		return error_set(
			err, STATUS_FAILED,
			"%s: this machine has no PMU (hardware counters), as is usual in a "
			"virtual machine; use a software event such as task-clock",
			r->event->typed);
	if (is_denied(r->cause))
		return explain_denied(r, err);
	return error_set(err, STATUS_FAILED, "%s: %s", r->event->typed, advice(r));
}

static int read_paranoid(void)
{
	char text[16];

	if (!perf_read_text(PERF_REAL_ROOT, text, sizeof(text),
			    "proc/sys/kernel/perf_event_paranoid"))
		return PERF_PARANOID_UNKNOWN;
	return (int)strtol(text, NULL, 10);
}

static bool is_privileged(void)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct data[_LINUX_CAPABILITY_U32S_3] = { 0 };

	syscall(SYS_capget, &header, data);
	return (data[CAP_TO_INDEX(CAP_SYS_ADMIN)].effective & CAP_TO_MASK(CAP_SYS_ADMIN)) ||
	       (data[CAP_TO_INDEX(PERFMON_CAPABILITY)].effective & CAP_TO_MASK(PERFMON_CAPABILITY));
}

static int try_open(struct perf_event_attr attr, unsigned modifiers, struct perf_place place,
		    int group_fd)
{
	if (modifiers & PERF_MOD_MODES) {
		attr.exclude_user = !(modifiers & PERF_MOD_USER);
		attr.exclude_kernel = !(modifiers & PERF_MOD_KERNEL);
		attr.exclude_hv = !(modifiers & PERF_MOD_HYPERVISOR);
		if (attr.exclude_kernel && (attr.sample_type & PERF_SAMPLE_CALLCHAIN))
			attr.exclude_callchain_kernel = 1;
	}
	if (modifiers & (PERF_MOD_GUEST | PERF_MOD_HOST)) {
		attr.exclude_guest = !(modifiers & PERF_MOD_GUEST);
		attr.exclude_host = !(modifiers & PERF_MOD_HOST);
	}
	attr.exclude_idle = !!(modifiers & PERF_MOD_NOT_IDLE);
	attr.pinned = (modifiers & PERF_MOD_PINNED) && group_fd < 0;

	int fd = (int)syscall(SYS_perf_event_open, &attr, place.pid, place.cpu, group_fd,
			      PERF_FLAG_FD_CLOEXEC);
	/* Some PMUs, such as Apple's, cannot count in guests and want to be told so. */
	if (fd < 0 && errno == EOPNOTSUPP && !(modifiers & (PERF_MOD_GUEST | PERF_MOD_HOST)))
		return try_open(attr, modifiers | PERF_MOD_HOST, place, group_fd);
	return fd;
}

static struct perf_event_attr make_attr(const struct perf_event *event,
					const struct perf_encoding *encoding,
					const struct perf_event_attr *how)
{
	struct perf_event_attr attr = *how;

	attr.size = sizeof(attr);
	attr.type = encoding->type;
	attr.config = encoding->config[0];
	attr.config1 = encoding->config[1];
	attr.config2 = encoding->config[2];
	attr.precise_ip = how->sample_period ? event->precision : 0;
	return attr;
}

int perf_event_open_one(struct perf_event *event, const struct perf_encoding *encoding,
			const struct perf_event_attr *how, struct perf_place place, int group_fd,
			struct error *err)
{
	struct perf_event_attr attr = make_attr(event, encoding, how);
	int fd = try_open(attr, event->modifiers, place, group_fd);

	if (fd >= 0)
		return fd;

	struct perf_refusal refusal = {
		.cause = errno,
		.event = event,
		.place = place,
		.needs_kernel =
			(event->modifiers & PERF_MOD_KERNEL) || attr.type == PERF_TYPE_TRACEPOINT,
		.in_group = group_fd >= 0 && event->group,
		.samples = how->sample_period != 0,
	};
	if (is_denied(refusal.cause) && place.pid >= 0 && !refusal.needs_kernel &&
	    !(event->modifiers & PERF_MOD_MODES)) {
		fd = try_open(attr, event->modifiers | PERF_MOD_USER, place, group_fd);
		if (fd >= 0) {
			event->modifiers |= PERF_MOD_USER;
			perf_add_modifiers(event->name, sizeof(event->name), "u");
			return fd;
		}
		/* A PMU such as msr cannot leave the kernel out. */
		if (errno == EINVAL && encoding->pmu.name[0] && !refusal.in_group)
			refusal.needs_kernel = true;
		else
			refusal.cause = errno;
	}
	refusal.paranoid = read_paranoid();
	refusal.privileged = is_privileged();
	perf_explain(&refusal, err);
	errno = refusal.cause;
	return -1;
}
