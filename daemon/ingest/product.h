/* daemon/ingest/product.h: whether a module still describes the file that it stands for. */
#ifndef TL_DAEMON_INGEST_PRODUCT_H
#define TL_DAEMON_INGEST_PRODUCT_H
#include "store/product.h"

/* Of the file that holds the module at `path`. Only `with_code` reads it. */
struct product product_observe(const char *path, bool with_code);

/* What one look at all modules shares. */
struct product_survey {
    struct db *reader;
    gint64 latest_build; /* the time of the launcher's newest object */
    GHashTable *times;   /* of the sources and headers that have been looked at, by path */
    struct {
        const char *path; /* of the last module, if it is a part of a file */
        size_t file_length;
        struct product product;
    } last_part;
};

enum product_state {
    PRODUCT_CURRENT,
    PRODUCT_GHOST,          /* the launcher's source and object are both gone */
    PRODUCT_OF_LOST_TREE,   /* so are all others, with their folders */
    PRODUCT_LEFT_BEHIND,    /* one of them is gone, and the build has gone on with other headers */
    PRODUCT_CHANGED,        /* the file that was added has other content */
    PRODUCT_OF_NEW_SOURCES, /* it was built again, from sources that the index has not seen */
    PRODUCT_OF_NEW_COMMAND, /* it was built again, from the same sources into other code */
    PRODUCT_OF_NEW_LINK,    /* of a program: see link_product_is_foreign() */
};

enum product_state product_judge(struct product_survey *survey,
                                 const struct tracked_module *module);

/* New: how a variable of the launcher's module at `path` differs from that in `object`; or NULL. */
char *product_contradiction(struct db *db, const char *path, const char *object);

/* Removes the programs whose output is gone and that have no module left, as a probe's. */
void programs_drop_vanished(struct db *writer);
#endif
