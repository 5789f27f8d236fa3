/* daemon/ir/format.h: what kind of file an input is, and the IR inside it. */
#ifndef TL_DAEMON_IR_FORMAT_H
#define TL_DAEMON_IR_FORMAT_H
#include <glib.h>

enum ir_format { FORMAT_OTHER, FORMAT_BITCODE, FORMAT_TEXT, FORMAT_OBJECT };

/* Looks only at the first bytes, and does not call LLVM. Any text counts as FORMAT_TEXT. */
enum ir_format ir_format_of(const void *start, size_t size);

/* The bitcode or text IR that the file at `path` holds. Fails with the cause and the remedy. */
GBytes *ir_read_input(const char *path, GError **error);
#endif
