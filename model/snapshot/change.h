/* model/snapshot/change.h: what differs between two outlines, in words. */
#ifndef TL_MODEL_SNAPSHOT_CHANGE_H
#define TL_MODEL_SNAPSHOT_CHANGE_H
#include "model/snapshot/outline.h"

enum effect {
    EFFECT_RESPELLED, /* a typedef name, a qualifier, or struct for class */
    EFFECT_RENAMED,
    EFFECT_CHOICE_ADDED, /* an enumerator, or a member of a union */
    EFFECT_CHOICE_REMOVED,
    EFFECT_FIELD_ADDED,
    EFFECT_FIELD_REMOVED,
    EFFECT_RETYPED,
    EFFECT_ALTERED, /* a size, alignment, offset or value */
};

struct change {
    enum effect effect;
    char *subject;        /* "the offset of 'next'" */
    char *before, *after; /* both NULL when the subject was added or removed */
    gint64 bit_offset;    /* G_MAXINT64 for the type as a whole */
};

/* New: the struct change from one outline to the other, by offset. */
GArray *outline_changes(const struct outline *before, const struct outline *after);

/* Whether code built for the old layout can misread the new one. */
bool change_is_breaking(const struct change *change);

/* New: "the size changed from 8 bytes to 16 bytes". */
char *change_as_history(const struct change *change);
/* New: "the size is 8 bytes in the first and 16 bytes in the second". */
char *change_as_contrast(const struct change *change);
#endif
