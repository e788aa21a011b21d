#include "record/source/label_pipe.h"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "common/base/alloc.h"

#define PIPE_BYTES (1 << 20) /* the most that an ordinary user gets */
#define WAKES_PER_PIPE 16
#define SLOTS 64
/* A sender that takes longer was killed or stopped on its way. */
#define LONGEST_PENDING_NS NS_PER_S

/* Released programs rely on this layout. */
struct pipe_page {
	/* The start time of each message being sent, or 0. The watermark must not pass these. */
	_Atomic int64_t pending_ns[SLOTS];
	_Atomic int64_t allowances[4];
	_Atomic int64_t first_lost_ns;
	_Atomic uint32_t recorder_reads, read_is_asked, backlog_bytes, trouble, stalled,
		run_is_over;
};

struct label_pipe *label_pipe_open(const struct inbox_handlers *handlers)
{
	struct label_pipe pipe;
	int ends[2];

	if (pipe2(ends, O_CLOEXEC | O_NONBLOCK) < 0)
		return NULL;
	pipe.page = label_memory_new("gpurec-labels", sizeof(*pipe.page), &pipe.fds[PIPE_PAGE]);
	if (!pipe.page) {
		close(ends[0]);
		close(ends[1]);
		return NULL;
	}
	pipe.fds[PIPE_WRITER] = ends[1];
	/* Senders hold the reading end too, so that our death cannot send them SIGPIPE. */
	pipe.fds[PIPE_READER] = ends[0];
	fcntl(ends[0], F_SETPIPE_SZ, PIPE_BYTES);
	pipe.wake_bytes = (uint32_t)fcntl(ends[0], F_GETPIPE_SZ) / WAKES_PER_PIPE;
	pipe.page->recorder_reads = handlers->reads_at_labels;
	return xmemdup(&pipe, sizeof(pipe));
}

void label_pipe_close(struct label_pipe *pipe)
{
	if (!pipe)
		return;
	pipe->page->run_is_over = true;
	munmap(pipe->page, sizeof(*pipe->page));
	for (int i = 0; i < PIPE_FDS; i++)
		close(pipe->fds[i]);
	free(pipe);
}

/* One read of what is there now: writes are whole messages, and later ones can wait. */
static void empty_pipe(struct label_pipe *pipe, const struct inbox_handlers *handlers)
{
	int fd = pipe->fds[PIPE_READER], size = 0;

	pipe->page->backlog_bytes = 0;
	if (ioctl(fd, FIONREAD, &size) < 0 || size <= 0)
		return;

	AUTO_FREE uint64_t *buffer = xrealloc(NULL, (size_t)size, 1);
	ssize_t got = read(fd, buffer, (size_t)size);
	if (got > 0)
		label_messages_parse(handlers, 1, buffer, (size_t)got);
}

/* A sender claims its slot before it takes its stamp, and frees it after its write. */
static int64_t earliest_pending_ns(struct pipe_page *page, int64_t now_ns)
{
	int64_t earliest_ns = now_ns;

	for (int i = 0; i < SLOTS; i++) {
		int64_t since_ns = page->pending_ns[i];

		if (since_ns && since_ns < now_ns - LONGEST_PENDING_NS)
			atomic_compare_exchange_strong(&page->pending_ns[i], &since_ns, 0);
		else if (since_ns)
			earliest_ns = min_ns(earliest_ns, since_ns);
	}
	return earliest_ns;
}

void label_pipe_drain(struct label_pipe *pipe, const struct inbox_handlers *handlers,
		      int64_t now_ns, struct inbox_news *news)
{
	struct pipe_page *page = pipe->page;

	news->complete_ns = min_ns(news->complete_ns, earliest_pending_ns(page, now_ns));
	empty_pipe(pipe, handlers);
	/* This order ensures that a label lost from here on is reported by the next drain. */
	page->stalled = false;
	inbox_news_add_loss(news, atomic_exchange(&page->first_lost_ns, 0));
	news->asks_for_read |= atomic_exchange(&page->read_is_asked, false);
	news->trouble |= atomic_exchange(&page->trouble, 0);
}
