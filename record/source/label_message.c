#include "record/source/label_message.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* A head of protocol 1 ends in a wider kind and trouble, and has no process. */
static void upgrade_head(struct message_head *head)
{
	uint32_t old[2];

	memcpy(old, (char *)head + offsetof(struct message_head, kind), sizeof(old));
	head->kind = old[0] <= MESSAGE_WAKE ? (uint16_t)old[0] : MESSAGE_WAKE;
	head->trouble = (uint16_t)old[1];
	head->process = 0;
}

void label_messages_parse(const struct inbox_handlers *handlers, uint64_t protocol, uint64_t *data,
			  size_t size)
{
	while (size) {
		struct message_head *head = (struct message_head *)data;
		const char *name, *text;

		if (!message_check(head, size, &name, &text)) {
			handlers->warn(handlers->context,
				       "labels were lost: something else wrote to their channel");
			return;
		}
		if (protocol == 1)
			upgrade_head(head);
		handlers->take(handlers->context, head, name, text);
		data += head->size / sizeof(*data);
		size -= head->size;
	}
}

void *label_memory_new(const char *name, size_t size, int *fd)
{
	void *memory = MAP_FAILED;

	*fd = memfd_create(name, MFD_CLOEXEC | MFD_ALLOW_SEALING);
	if (*fd < 0)
		return NULL;
	if (ftruncate(*fd, (off_t)size) == 0 && fcntl(*fd, F_ADD_SEALS, F_SEAL_SHRINK) == 0)
		memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, *fd, 0);
	if (memory != MAP_FAILED)
		return memory;

	int cause = errno;
	close(*fd);
	errno = cause;
	return NULL;
}
