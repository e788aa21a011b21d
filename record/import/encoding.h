/* Other encodings to UTF-8, through iconv(3). */
#pragma once

#include <iconv.h>

#include "common/base/bytes.h"

/* A converter from the encoding of this name, or NULL if the system has none. */
iconv_t encoding_open(const char *name);
/*
 * Appends the text as UTF-8, with U+FFFD for each `unit` bytes that are invalid. Returns how many
 * bytes it used: all, unless they end within a character.
 */
size_t encoding_convert(iconv_t converter, size_t unit, const void *text, size_t size,
			struct bytes *out);
