/* gpusymbolize --addresses: a row for each address of a list. */
#ifndef SYMDIFF_SYMBOLIZE_ADDRESSES_H
#define SYMDIFF_SYMBOLIZE_ADDRESSES_H

#include "common/output/out.h"
#include "symdiff/symbolize/binary.h"

enum address_format { ADDRESSES_CSV, ADDRESSES_JSON, ADDRESSES_TABLE };

/* The list holds hex numbers, with or without 0x. A path of "-" is standard input. */
int addresses_report(const char *path, struct binary *binary, enum address_format format,
		     struct out *out, struct error *err);

#endif
