/* From a symbol to the name of the function that its author wrote. */
#pragma once

/*
 * Demangles C++ and Rust, and takes off what varies from build to build: a version, the suffixes of
 * a compiler's clones, and Rust's hash. Doing it twice changes nothing. source_name, if there is
 * one, supplies the generic arguments that Rust's older mangling hides. The caller frees it.
 */
char *demangle_function(const char *symbol, const char *source_name);
