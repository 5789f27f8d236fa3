/* daemon/ir/format.h: what kind of file an input is, and the IR inside it. Does not call LLVM. */
#ifndef TL_DAEMON_IR_FORMAT_H
#define TL_DAEMON_IR_FORMAT_H
#include <glib.h>

enum ir_format { FORMAT_OTHER, FORMAT_BITCODE, FORMAT_TEXT, FORMAT_OBJECT, FORMAT_ARCHIVE };

/* Looks only at the first bytes. Any text counts as FORMAT_TEXT. */
enum ir_format ir_format_of(const void *start, size_t size);

/* The bytes themselves if they are bitcode, the bitcode embedded in an object, or NULL. */
const guint8 *ir_bitcode_in(const void *bytes, size_t size, size_t *bitcode_size);

/* New: the file in which the input at `path` lies: "lib.a" for "lib.a(x.o)", else `path`. */
char *ir_input_file(const char *path);

/* The bitcode or text IR that the file or archive member at `path` holds. Fails with the cause and
 * the remedy. For workers only: an archive that is cut short meanwhile ends the process. */
GBytes *ir_read_input(const char *path, GError **error);
#endif
