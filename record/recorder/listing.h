/* gpurec --list. */
#pragma once

#include "record/session/session.h"

void listing_print(const struct session *session, struct out *out);
