/* daemon/catalog/layout.h: members, holes and alignment. They are worked out when asked for, since
 * a base or a member may be defined only in another module. */
#ifndef TL_DAEMON_CATALOG_LAYOUT_H
#define TL_DAEMON_CATALOG_LAYOUT_H
#include "daemon/catalog/type.h"

struct member {
    struct member_row row; /* with a base's real offset and extent filled in, or UNKNOWN */
    struct type *owner;
    struct type *declarer; /* the owner, or the base through which it has this virtual base */
    int align;             /* bytes, or UNKNOWN */
};

struct hole {
    gint64 bit_offset, bit_size;
};

/* Any number may be UNKNOWN. */
struct layout {
    GArray *members; /* struct member: as declared, then the indirect virtual bases */
    GArray *holes;   /* struct hole, ascending */
    gint64 tail_bits, padding_bytes;
    int align;           /* bytes */
    int guessed_align;   /* what the type alone suggests, whatever its variables prove */
    bool align_inferred; /* `align` is a guess */
    bool ordered;        /* each member starts at or after the end of the one before */
    bool packed;         /* aligned less than a member asks */

    /* The class as a base, without its virtual bases and reusable tail padding. */
    gint64 base_bits;
    gint64 own_bits;  /* the same with its empty bases, which is what the next base is put after */
    gint64 data_bits; /* where its last member or base that takes room ends */
    int base_align;
    bool is_empty, has_virtual_bases;
    bool has_own_vtable;   /* it or an ordinary base has a vtable pointer */
    bool has_hidden_parts; /* the ABI has put something into it that no member stands for */
    bool dynamic;          /* it has a vtable pointer */
    bool partly_declared;  /* some base is only declared */
    struct type *primary_virtual_base; /* the one that shares its vtable pointer */
};

const struct layout *type_layout(struct catalog *catalog, struct type *type);

/* New: the types that the member may be, hold or point to: those that its owner's modules define,
 * or else all of that name. */
GPtrArray *member_targets(struct catalog *catalog, const struct member *member);
/* The only such type, or NULL. */
struct type *member_target(struct catalog *catalog, const struct member *member);

bool member_is_base(const struct member *member);
/* Whether it is Microsoft's pointer to the table of virtual bases, which debug info leaves out. */
bool member_is_table_pointer(const struct member *member);

/* The member's type, in which records and enums are only references. NULL for an enumerator. */
struct type_node *member_node(struct catalog *catalog, const struct member *member);

/* New: the member's type as C writes it around `name`, which may be NULL. */
char *member_declaration(struct catalog *catalog, const struct member *member, const char *name);
#endif
