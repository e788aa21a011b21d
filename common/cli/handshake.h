/*
 * How gpudrive and gpubench agree on the moment when the measured window opens. gpubench offers an
 * inherited socket, named in the environment. When gpudrive is ready for its first key it sends a
 * byte, and waits for one: gpubench's word that it is recording.
 */
#pragma once

#include <stdbool.h>

#include "common/base/error.h"

/* Holds the descriptor's number. */
#define HANDSHAKE_VARIABLE "GPUDRIVE_START_FD"

/* For gpudrive. With nobody who expects it, announcing does nothing. */
bool handshake_is_expected(void);
int handshake_announce(struct error *err);

/* For gpubench: lets the gpudrive that has announced itself start, and any later one at once. */
void handshake_answer(int fd);
