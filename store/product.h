/* store/product.h: the file that each module or link stands for, as it was when that was recorded,
 * and where the index itself was then. */
#ifndef TL_STORE_PRODUCT_H
#define TL_STORE_PRODUCT_H
#include "model/base/id.h"
#include "store/db.h"

/* All 0 for a file that did not exist. */
struct product {
    gint64 modified, born; /* as file_time() gives them */
    hash_id code;          /* of what the launcher saw made: a hash of its code and data */
};

/* Does nothing unless `path` is a module. */
void product_save(struct db *writer, const char *path, struct product product);

/* Its `modified`, or 0. */
gint64 product_time(struct db *db, gint64 module);

/* Each hash is 0 if the file does not tell. */
struct link_product {
    struct product file;
    hash_id build_id;
    hash_id units; /* the names of its sources and of the libraries that it needs */
};

/* Once the program has its modules. It goes with the recorded link. */
void link_product_save(struct db *writer, gint64 program, struct link_product product);
/* All 0 if none was saved. */
struct link_product link_product_load(struct db *db, gint64 program);
/* Whether the program's modules are still those that it had when that was saved. */
bool link_is_current(struct db *db, gint64 program);

enum module_origin { ORIGIN_ADDED, ORIGIN_DATABASE, ORIGIN_LAUNCHER };

struct tracked_module {
    gint64 id;
    const char *path;
    const char *source; /* of its recipe, or else as its debug info names it; or NULL */
    enum module_origin origin;
    struct product product;
};

/* New: a struct tracked_module for every module. Strings are copied into `strings`. */
GArray *tracked_modules(struct db *db, GStringChunk *strings);

/* The index's folder when it was filled, or NULL. */
const char *home_load(struct db *db, GStringChunk *strings);
void home_save(struct db *writer, const char *index);

/* Returns a new spelling of a path, or of a word that holds one. */
typedef char *(*path_mover)(const char *text, void *data);

/* Respells the paths of the recorded links, objects and containers. */
void builds_move(struct db *writer, path_mover move, void *data);
#endif
