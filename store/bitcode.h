/* store/bitcode.h: the index's own copy of each module's bitcode, named by content hash. */
#ifndef TL_STORE_BITCODE_H
#define TL_STORE_BITCODE_H
#include "store/db.h"

/* The name under which these bytes are kept. */
char *bitcode_content_name(GBytes *bytes);

/* A module's `content` is the name of its input, followed by that of the kept bitcode where the two
 * differ, as for text IR. These ask whether a sound copy was made from that input, and whether the
 * bytes (which may be NULL) are that copy. */
bool bitcode_came_from(const char *content, const char *input_name);
bool bitcode_matches(const char *content, GBytes *bytes);

char *bitcode_path(const char *index, const char *content);

/* Needs no database, so a worker can call it. */
bool bitcode_keep(const char *index, const char *content, GBytes *bytes, GError **error);

bool bitcode_any_kept(const char *index);

void bitcode_delete_if_unused(struct db *db, const char *index, const char *content);

/* Deletes every copy that no module names, such as those that a crash left; with a NULL `db`, all.
 */
void bitcode_delete_unused(struct db *db, const char *index);

/* Makes each module whose copy is missing or cut short, as after a power cut, differ from its file,
 * so that the next `add` or `refresh` reads it again. */
void bitcode_mark_lost(struct db *writer, const char *index);
#endif
