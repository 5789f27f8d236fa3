/* store/posting.h: the inverted index from an item or a subject to the modules that have it. */
#ifndef TL_STORE_POSTING_H
#define TL_STORE_POSTING_H
#include "model/id.h"
#include "store/db.h"

/* FTS5 deletes a row by its tokens, so removal needs the very blobs that were added. */
void posting_add(struct db *writer, gint64 module, GBytes *items, GBytes *usage);
void posting_remove(struct db *writer, gint64 module, GBytes *items, GBytes *usage);

bool posting_exists(struct db *db, hash_id item);

/* Sorted sets of module numbers. */
GArray *posting_holders(struct db *db, hash_id item);
GArray *posting_mentions(struct db *db, hash_id subject);
#endif
