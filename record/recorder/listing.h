/* gpurec --list. */
#ifndef RECORD_RECORDER_LISTING_H
#define RECORD_RECORDER_LISTING_H

#include "record/session/session.h"

void listing_print(const struct session *session, struct out *out);

#endif
