/* gpusymbolize --addresses: a row for each address of a list. */
#pragma once

#include "common/output/out.h"
#include "symdiff/symbolize/binary.h"

/* The list holds hex numbers, with or without 0x. A path of "-" is standard input. */
int addresses_report(const char *path, struct binary *binary, enum format format, struct out *out,
		     struct error *err);
