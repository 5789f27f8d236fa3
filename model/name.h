/* model/name.h: the parts of type names. */
#ifndef TL_MODEL_NAME_H
#define TL_MODEL_NAME_H
#include <stdbool.h>

/* "Box" for "store::Box<std::string>". */
char *name_last_part(const char *name);

/* Whether `name` is `tail`, or ends in "::" and `tail`. */
bool name_ends_with(const char *name, const char *tail);

/* "struct.Table" for LLVM's "struct.Table.12.3". */
char *name_without_suffix(const char *ir_name);

/* Whether the name needs no qualifier and has no template arguments, as in C. */
bool name_is_plain(const char *name);

/* Readable names for C++ and Rust symbols. */

/* A new string: the source name, or a copy of `symbol` when it is not mangled. */
char *demangle(const char *symbol, bool with_parameters);
#endif
