/* A key script, checked and turned into key codes. gpudrive(1) has the language. */
#pragma once

#include "common/base/alloc.h"
#include "replay/drive/layout.h"

#define SCRIPT_MAX_SIZE (1u << 20)
#define SCRIPT_MAX_DEPTH 32
#define SCRIPT_MAX_PROBLEMS 20

enum step_kind { STEP_PRESS, STEP_DOWN, STEP_UP, STEP_SLEEP, STEP_PHASE, STEP_REPEAT };

struct step {
	enum step_kind kind;
	unsigned line;
	struct chord chord;  /* less the modifiers that are held already */
	int64_t duration_ns; /* until the next step; of a repeat, 0 */
	int64_t times;	     /* of a repeat, whose steps follow it */
	size_t body_size;
	char *phase;
};

/* All zeros is an empty script. It leaves no key down, and neither does any repeat in it. */
struct script {
	ARRAY(struct step) steps;
	int64_t duration_ns;
	ARRAY(char *) problems; /* each as "LINE: cause" */
};

/* Returns 0, or -1 with the problems listed. Either way, script_clear() frees it. */
int script_parse(struct script *s, const char *text, size_t size, struct layout *layout);
void script_clear(struct script *s);
