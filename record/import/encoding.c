#include "record/import/encoding.h"

#include <errno.h>
#include <string.h>

#define MAX_GROWTH 3 /* bytes of UTF-8 for one of any other encoding */

iconv_t encoding_open(const char *name)
{
	iconv_t converter = iconv_open("UTF-8", name);

	return (intptr_t)converter == -1 ? NULL : converter;
}

size_t encoding_convert(iconv_t converter, size_t unit, const void *text, size_t size,
			struct bytes *out)
{
	size_t left = size, room = MAX_GROWTH * size;
	char *from = (char *)text, *to = (char *)bytes_room(out, room + 1);

	while (iconv(converter, &from, &left, &to, &room) == (size_t)-1 && errno == EILSEQ) {
		to = mempcpy(to, "\ufffd", MAX_GROWTH);
		room -= MAX_GROWTH;
		from += unit;
		left -= unit;
	}
	out->size = (size_t)((uint8_t *)to - out->data);
	return size - left;
}
