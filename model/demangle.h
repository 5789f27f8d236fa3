/* model/demangle.h: readable names for C++ and Rust symbols. */
#ifndef TL_MODEL_DEMANGLE_H
#define TL_MODEL_DEMANGLE_H
#include <stdbool.h>

/* A new string: the source name, or a copy of `symbol` when it is not mangled. */
char *demangle(const char *symbol, bool with_parameters);
#endif
