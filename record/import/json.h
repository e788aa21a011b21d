/* JSON values from an input's text, one at a time, through Jansson. */
#pragma once

#include <jansson.h>

#include "record/import/import.h"

#define JSON_MAX_OBJECT_BYTES (64u << 20)
#define JSON_MAX_DEPTH 64

/*
 * Reads the next outermost object, passing over brackets, commas and other text around it. Every
 * number is a real, and NaN and Infinity are null. Returns 1 with a value to json_decref(), 0 at
 * the end, or -1. An object that the end cuts short is counted as skipped, and so is bad JSON.
 */
int import_json_next_record(struct import *im, json_t **object, struct error *err);
/*
 * Gives every outermost object to `take`, until that fails. One that the end cuts short within a
 * list of its own is given with that list's whole items, after a warning.
 */
int import_json_each(struct import *im, int (*take)(struct import *, json_t *, struct error *),
		     struct error *err);
/* Says in the current run's info if `root`, from import_json_each(), was cut short. */
void import_json_mark_if_cut(struct import *im, const json_t *root);
/* NULL if the object is NULL, or has no such text. */
const char *import_json_text(const json_t *object, const char *key);
/* False if the value is NULL or no number. A number in quotes counts. */
bool import_json_number(const json_t *value, struct number *out);
/* For a format's `detect`: does a line start with { or [, and the text from there hold "key":? */
bool head_has_json_key(const struct head *head, const char *key);
