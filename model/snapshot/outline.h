/* model/snapshot/outline.h: a type's layout on its own, without the index that it came from.
 *
 * Members of a type without a name are folded into their owner under dotted names, so two outlines
 * can be compared without looking anything up. Numbers that are not known are negative. */
#ifndef TL_MODEL_SNAPSHOT_OUTLINE_H
#define TL_MODEL_SNAPSHOT_OUTLINE_H
#include <glib.h>
#include <stdbool.h>

#include "model/graph/graph.h"

struct outline_member {
    const char *name, *kind;
    const char *type;     /* NULL for an enumerator */
    const char *resolved; /* the type without typedefs, where that differs */
    const char *value;    /* in decimal; may be NULL */
    gint64 bit_offset, bit_size;
    bool in_union;
    struct type_node *node; /* only in an exported snapshot; see abi.h */
};

struct outline_virtual {
    const char *name, *symbol; /* the second may be NULL */
    const char *type;          /* as text; NULL for a destructor */
    gint64 slot;
    struct type_node *node;
};

/* It borrows its strings and nodes. */
typedef struct outline {
    const char *name, *kind; /* only an enum may lack a name */
    const char *id;          /* NULL where it depends on a line number */
    gint64 size, align, padding;
    bool from_ir;
    bool defies_guess;        /* a variable proves another alignment than the members suggest */
    bool asks_align;          /* the source asks for an alignment, of it or of a member */
    bool is_of_first_release; /* which had some alignments, virtual bases and Rust tags wrong */
    GArray *members;          /* struct outline_member */

    /* Only an exported snapshot has these. */
    const char *label;  /* the name, made unique; for a type without one, where it was first met */
    GArray *virtuals;   /* struct outline_virtual, by slot */
    bool by_reference;  /* functions take and return it through a hidden pointer */
    bool lends_padding; /* a derived class may put members in its tail padding */
    bool is_private;    /* it is defined outside the public headers */

    /* An index knows these; a snapshot file leaves them out. */
    bool align_inferred;
    const char *file;
    gint64 line, modules;
    GPtrArray *typedefs;
} outline;

struct outline *outline_new(void);
void outline_free(struct outline *outline);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(outline, outline_free)

bool outline_is_enum(const struct outline *outline);

/* By name (the nameless last) and then layout. 0 when names and layouts are equal. */
int outline_compare(const struct outline *a, const struct outline *b);
int outline_compare_names(const struct outline *a, const struct outline *b);
#endif
