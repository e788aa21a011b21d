#include "common/label/protocol.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

uint64_t label_namespace(const char *kind)
{
	char path[32];
	struct stat file;

	snprintf(path, sizeof(path), "/proc/self/ns/%s", kind);
	return stat(path, &file) == 0 ? file.st_ino : 0;
}

socklen_t label_socket_address(uint64_t id, struct sockaddr_un *address)
{
	*address = (struct sockaddr_un){ .sun_family = AF_UNIX };

	int length = snprintf(address->sun_path + 1, sizeof(address->sun_path) - 1,
			      LABEL_NAME_FORMAT, id);
	return (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + (size_t)length);
}

/* Copies text and a NUL into `room` bytes, cutting between UTF-8 characters. Gives the end. */
static char *add_text(struct message_head *head, char *at, size_t room, const char *text)
{
	size_t length = strnlen(text, room);

	if (length == room) {
		head->trouble |= TROUBLE_TEXT_CUT;
		length--;
		while (length && (text[length] & 0xc0) == 0x80)
			length--;
	}
	memcpy(at, text, length);
	at[length] = '\0';
	return at + length + 1;
}

void message_set_texts(struct message_head *head, const char *name, const char *text)
{
	char *start = (char *)(head + 1) + head->word_count * sizeof(uint64_t);
	char *end = add_text(head, start, LABEL_MAX_TEXT - 1, name);

	if (*text)
		end = add_text(head, end, LABEL_MAX_TEXT - (size_t)(end - start), text);
	else
		*end++ = '\0';
	memset(end, 0, 7);
	head->size = (uint16_t)((end - (char *)head + 7) & ~7);
}

bool message_check(const struct message_head *head, size_t size, const char **name,
		   const char **text)
{
	if (size < sizeof(*head) || head->size > size || head->size % 8)
		return false;

	size_t texts_at = sizeof(*head) + head->word_count * sizeof(uint64_t);
	if (texts_at >= head->size)
		return false;
	*name = (const char *)head + texts_at;

	size_t room = head->size - texts_at, name_size = strnlen(*name, room) + 1;
	if (name_size >= room)
		return false;
	*text = *name + name_size;
	return strnlen(*text, room - name_size) < room - name_size;
}
