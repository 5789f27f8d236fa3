#include "daemon/analysis/agreement.h"

/* Each side is flattened to its scalars, and those that overlap must be of one place, size and
 * class:
 *
 *     C:     struct config { char verbose; long timeout; int retries; }    0:char   8:long   16:int
 *     Rust:  struct config { verbose: u8, timeout: i32, retries: i32 }     0:u8  4:i32  8:i32
 *
 * At byte 8 a long meets an i32, so they differ. A union, a bit-field, an array of bytes or a type
 * that is not known inside is one opaque piece, which agrees with anything. */

#include <string.h>

#include "daemon/catalog/layout.h"
#include "daemon/catalog/nodes.h"
#include "model/name.h"

enum { MOST_PIECES = 4096, MOST_ELEMENTS = 16, DEEPEST_MATCH = 16, MOST_PAIRS = 256 };

struct piece {
    gint64 offset, bits;
    struct type_node *scalar; /* NULL when it is opaque */
    const GArray *modules;
    const char *name; /* of the innermost member */
};

/* A bare type, with the modules that give its names their meaning. */
struct viewed_type {
    struct type_node *node;
    const GArray *modules;
};

void type_match_clear(struct type_match *match)
{
    g_clear_pointer(&match->met, g_hash_table_unref);
}

bool has_open_parameters(const struct type_node *function)
{
    return function->member_count > 1 && !function->members[function->member_count - 1].type;
}

unsigned parameter_count(const struct type_node *function)
{
    return MAX(function->member_count, 1) - (has_open_parameters(function) ? 2 : 1);
}

static struct viewed_type viewed(struct type_node *node, const GArray *modules)
{
    return (struct viewed_type){node_bare(node), modules};
}

static struct type *definition_of(const struct type_match *match, struct viewed_type type)
{
    struct type *found = type.node->shape >= SHAPE_RECORD
                             ? node_referent(match->catalog, type.node, type.modules)
                             : NULL;
    /* A module that only declares a type relies on nothing in it. */
    return found && type_is_defined(found) &&
                   id_sets_meet(type_modules(match->catalog, found), type.modules)
               ? found
               : NULL;
}

static gint64 times(gint64 count, gint64 bits)
{
    gint64 product;
    return count < 0 || bits < 0 || __builtin_mul_overflow(count, bits, &product)
               ? UNKNOWN
               : bits_or_unknown(product);
}

static gint64 bits_of(const struct type_match *match, struct viewed_type type, int depth);

/* The size of what one index of an array selects. */
static gint64 row_bits(const struct type_match *match, struct viewed_type array, int depth)
{
    gint64 bits = bits_of(match, viewed(array.node->base, array.modules), depth + 1);
    for (unsigned i = 1; i < array.node->member_count; i++)
        bits = times(array.node->members[i].bit_size, bits);
    return bits;
}

/* Not positive when it is not known. */
static gint64 bits_of(const struct type_match *match, struct viewed_type type, int depth)
{
    if (!type.node || type.node->shape == SHAPE_FUNCTION || depth > DEEPEST_MATCH)
        return UNKNOWN;
    if (type.node->shape == SHAPE_ARRAY)
        return type.node->member_count
                   ? times(type.node->members->bit_size, row_bits(match, type, depth))
                   : UNKNOWN;
    if (type.node->shape < SHAPE_RECORD)
        return type.node->bit_size;
    const struct type *defined = definition_of(match, type);
    return defined ? defined->row.bit_size : UNKNOWN;
}

static bool is_bytes(struct type_node *type)
{
    type = node_element(type);
    return type && type->shape == SHAPE_BASIC && type->bit_size == 8 &&
           type->encoding != ENCODED_BOOLEAN;
}

static bool is_scalar(const struct type_node *type)
{
    return type->shape == SHAPE_POINTER || type->shape == SHAPE_ENUM ||
           (type->shape == SHAPE_BASIC && type->encoding);
}

static void flatten(const struct type_match *match, struct viewed_type type, struct piece whole,
                    GArray *pieces, int depth);

static bool has_plain_members(const struct type *record, const struct layout *layout)
{
    int filled = 0;
    EACH(const struct member, member, layout->members) {
        if (member->row.kind == MEMBER_VARIANT || member->row.bit_offset < 0)
            return false;
        filled += member->row.bit_size != 0;
    }
    /* Rust's MaybeUninit is a union of its content and nothing. */
    return !(record->row.flags & TYPE_FROM_IR) && (record->row.kind != TYPE_UNION || filled <= 1);
}

static bool flatten_record(const struct type_match *match, struct type *record, struct piece whole,
                           GArray *pieces, int depth)
{
    const struct layout *layout = type_layout(match->catalog, record);
    if (!has_plain_members(record, layout))
        return false;
    EACH(const struct member, member, layout->members) {
        bool is_opaque = member->row.flags & MEMBER_BIT_FIELD || member->row.kind == MEMBER_VPTR;
        flatten(match,
                viewed(is_opaque ? NULL : member_node(match->catalog, member),
                       type_modules(match->catalog, member->declarer)),
                (struct piece){whole.offset + member->row.bit_offset, member->row.bit_size,
                               .name = member->row.name ? member->row.name : whole.name},
                pieces, depth + 1);
    }
    return true;
}

static void flatten(const struct type_match *match, struct viewed_type type, struct piece whole,
                    GArray *pieces, int depth)
{
    if (whole.bits <= 0)
        return;
    bool opens = type.node && depth < DEEPEST_MATCH && pieces->len < MOST_PIECES;
    struct type *record = opens && node_is_record(type.node) ? definition_of(match, type) : NULL;
    if (record && flatten_record(match, record, whole, pieces, depth))
        return;
    if (opens && type.node->shape == SHAPE_ARRAY && !is_bytes(type.node)) {
        struct viewed_type element = {node_element(type.node), type.modules};
        gint64 bits = bits_of(match, element, 0);
        for (int i = 0; i < MOST_ELEMENTS && bits > 0 && bits <= whole.bits; i++) {
            flatten(match, element, (struct piece){whole.offset, bits, .name = whole.name}, pieces,
                    depth + 1);
            whole.offset += bits;
            whole.bits -= bits;
        }
    }
    whole.scalar = type.node && is_scalar(type.node) ? type.node : NULL;
    whole.modules = type.modules;
    if (whole.bits > 0)
        g_array_append_val(pieces, whole);
}

static int compare_offsets(gconstpointer a, gconstpointer b)
{
    return COMPARE(((const struct piece *)a)->offset, ((const struct piece *)b)->offset);
}

static GArray *pieces_of(const struct type_match *match, struct viewed_type type, gint64 bits)
{
    GArray *pieces = ARRAY_OF(struct piece);
    flatten(match, type, (struct piece){.bits = bits}, pieces, 0);
    g_array_sort(pieces, compare_offsets);
    return pieces;
}

static const char *title_of(struct viewed_type type)
{
    return type.node->qualified_name ? type.node->qualified_name : "the unnamed type";
}

/* Takes `words`. */
static enum agreement contradict(struct type_match *match, char *words)
{
    catalog_own(match->catalog, words);
    match->detail = match->detail ? match->detail : words;
    return DIFFERS_HARMFULLY;
}

/* For a difference of names or signs, which only two plain C or C++ types can show. */
static enum agreement respelled(const struct type_match *match)
{
    return match->is_loose || match->is_foreign ? AGREES : DIFFERS_HARMLESSLY;
}

static enum agreement agree(struct type_match *match, struct viewed_type declared,
                            struct viewed_type defined, bool pointed_to, int depth);

static enum agreement scalars_agree(struct type_match *match, struct viewed_type declared,
                                    struct viewed_type defined, int depth)
{
    const struct type_node *a = declared.node, *b = defined.node;
    if (a->shape == SHAPE_POINTER && b->shape == SHAPE_POINTER)
        return agree(match, viewed(a->base, declared.modules), viewed(b->base, defined.modules),
                     true, depth + 1);
    enum encoding first = a->shape == SHAPE_BASIC ? scalar_encoding(a) : ENCODING_SIGNED,
                  second = b->shape == SHAPE_BASIC ? scalar_encoding(b) : ENCODING_SIGNED;
    if ((first >= ENCODING_REAL) != (second >= ENCODING_REAL))
        return DIFFERS_HARMFULLY;
    if (a->shape == SHAPE_POINTER || b->shape == SHAPE_POINTER)
        return match->is_foreign ? AGREES : DIFFERS_HARMLESSLY;
    return a->shape == SHAPE_BASIC && b->shape == SHAPE_BASIC && first != second ? respelled(match)
                                                                                 : AGREES;
}

static char *piece_text(const struct piece *piece)
{
    if (!piece)
        return g_strdup("padding");
    return g_strdup_printf("'%s' of %" G_GINT64_FORMAT " bits at byte %" G_GINT64_FORMAT,
                           piece->name ? piece->name : "a value", piece->bits, piece->offset / 8);
}

/* Each scalar of the definition, as far as the declaration reaches, needs its counterpart. */
static enum agreement pieces_agree(struct type_match *match, struct viewed_type declared,
                                   struct viewed_type defined, int depth)
{
    gint64 reach = bits_of(match, declared, 0);
    g_autoptr(GArray) own = pieces_of(match, declared, reach),
                      wanted = pieces_of(match, defined, bits_of(match, defined, 0));
    const struct piece *next = (const struct piece *)own->data;
    guint left = own->len;
    EACH(const struct piece, piece, wanted) {
        for (; left && next->offset + next->bits <= piece->offset; left--)
            next++;
        const struct piece *met = left && next->offset < piece->offset + piece->bits ? next : NULL;
        if (!piece->scalar || piece->offset >= reach || (met && !met->scalar))
            continue;
        if (met && met->offset == piece->offset && met->bits == piece->bits &&
            scalars_agree(match, (struct viewed_type){met->scalar, met->modules},
                          (struct viewed_type){piece->scalar, piece->modules},
                          depth) != DIFFERS_HARMFULLY)
            continue;
        g_autofree char *first = piece_text(piece), *second = piece_text(met);
        return contradict(
            match, g_strdup_printf("where %s has %s, %s has %s%s", title_of(defined), first,
                                   title_of(declared), second,
                                   met && met->offset == piece->offset && met->bits == piece->bits
                                       ? ", of another type"
                                       : ""));
    }
    return respelled(match);
}

/* Counts the members whose names both have; `moved` gets one of them that lies elsewhere. */
static guint shared_members(struct catalog *catalog, struct type *declared, struct type *defined,
                            const struct member **moved)
{
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    EACH(struct member, member, type_layout(catalog, declared)->members)
        if (member->row.name)
            g_hash_table_insert(by_name, (char *)member->row.name, member);
    guint count = 0;
    EACH(const struct member, member, type_layout(catalog, defined)->members) {
        const struct member *twin =
            member->row.name ? g_hash_table_lookup(by_name, member->row.name) : NULL;
        count += twin ? 1 : 0;
        if (twin && !*moved && twin->row.bit_offset != member->row.bit_offset &&
            twin->row.bit_offset >= 0 && member->row.bit_offset >= 0)
            *moved = member;
    }
    return count;
}

static bool starts_with(struct catalog *catalog, struct type *outer, const struct type *inner)
{
    for (int depth = 0; outer && depth < DEEPEST_MATCH && outer != inner; depth++) {
        const GArray *members = type_layout(catalog, outer)->members;
        const struct member *first =
            members->len ? &g_array_index(members, struct member, 0) : NULL;
        outer =
            first && !(first->row.flags & MEMBER_POINTER) ? member_target(catalog, first) : NULL;
    }
    return outer == inner;
}

static bool is_first_meeting(struct type_match *match, const struct type *a, const struct type *b)
{
    match->met = match->met ? match->met : id_table_new(NULL);
    return g_hash_table_size(match->met) < MOST_PAIRS &&
           g_hash_table_add(match->met, ID_KEY(id_add_number(a->row.id, b->row.id)));
}

static enum agreement contents_agree(struct type_match *match, struct viewed_type declared,
                                     struct viewed_type defined, bool pointed_to, int depth)
{
    struct type *a = node_is_record(declared.node) ? definition_of(match, declared) : NULL,
                *b = node_is_record(defined.node) ? definition_of(match, defined) : NULL;
    if (a && b && !is_first_meeting(match, a, b))
        return respelled(match);
    /* C derives one struct from another by starting with it. */
    if (a && b && pointed_to &&
        (starts_with(match->catalog, a, b) || starts_with(match->catalog, b, a)))
        return respelled(match);
    const struct member *moved = NULL;
    if (a && b && shared_members(match->catalog, a, b, &moved) && moved)
        return contradict(match, g_strdup_printf("%s has '%s' at byte %" G_GINT64_FORMAT
                                                 ", and %s has it elsewhere",
                                                 title_of(defined), moved->row.name,
                                                 moved->row.bit_offset / 8, title_of(declared)));
    enum agreement found = pieces_agree(match, declared, defined, depth);
    gint64 own = bits_of(match, declared, 0), wanted = bits_of(match, defined, 0);
    if (found == DIFFERS_HARMFULLY || own == wanted || (pointed_to && own > wanted))
        return found;
    if (!a || !b)
        return DIFFERS_HARMFULLY;
    return contradict(
        match, g_strdup_printf("%s has %" G_GINT64_FORMAT " bytes, and %s has %" G_GINT64_FORMAT,
                               title_of(defined), wanted / 8, title_of(declared), own / 8));
}

/* A callback is often declared with fewer or untyped parameters, on purpose. */
static enum agreement callbacks_agree(struct type_match *match, struct viewed_type declared,
                                      struct viewed_type defined, int depth)
{
    const struct type_node *a = declared.node, *b = defined.node;
    if (a->shape != b->shape || a->member_count != b->member_count ||
        has_open_parameters(a) != has_open_parameters(b))
        return respelled(match);
    enum agreement worst = AGREES;
    for (unsigned i = 0; i < a->member_count; i++) {
        enum agreement part =
            a->members[i].type && b->members[i].type
                ? agree(match, viewed(a->members[i].type, declared.modules),
                        viewed(b->members[i].type, defined.modules), false, depth + 1)
                : AGREES;
        worst = MAX(worst, part);
    }
    return worst;
}

static enum agreement arrays_agree(struct type_match *match, struct viewed_type declared,
                                   struct viewed_type defined, int depth)
{
    gint64 own = bits_of(match, declared, 0), wanted = bits_of(match, defined, 0);
    struct viewed_type element = {node_element(declared.node), declared.modules},
                       other = {node_element(defined.node), defined.modules};
    if (own > 0 && wanted > 0 && own != wanted)
        return DIFFERS_HARMFULLY;
    /* `extern char start[]` names any bytes, but it is a well-known mistake for a pointer. */
    if (is_bytes(declared.node) && !is_bytes(defined.node))
        return defined.node->shape == SHAPE_POINTER && own <= 0 ? DIFFERS_HARMFULLY
                                                                : respelled(match);
    if (defined.node->shape != SHAPE_ARRAY)
        return own > 0 ? contents_agree(match, declared, defined, false, depth)
                       : agree(match, element, defined, true, depth + 1);
    gint64 row = row_bits(match, declared, 0), other_row = row_bits(match, defined, 0);
    if (is_bytes(defined.node) && match->is_loose) /* rustc lowers every constant to bytes */
        return AGREES;
    if (row > 0 && other_row > 0 && row != other_row)
        return DIFFERS_HARMFULLY;
    return agree(match, element, other, false, depth + 1);
}

static enum agreement agree(struct type_match *match, struct viewed_type declared,
                            struct viewed_type defined, bool pointed_to, int depth)
{
    const struct type_node *a = declared.node, *b = defined.node;
    if (a == b || depth > DEEPEST_MATCH)
        return AGREES;
    if (!a || !b)
        return pointed_to ? respelled(match) : DIFFERS_HARMFULLY;
    /* Two layouts of one name are a conflict of that type. */
    if (a->shape >= SHAPE_RECORD && a->shape == b->shape && !match->is_foreign &&
        (a->key == b->key ||
         (a->qualified_name && g_strcmp0(a->qualified_name, b->qualified_name) == 0)))
        return AGREES;
    if (a->shape == SHAPE_FUNCTION || b->shape == SHAPE_FUNCTION)
        return callbacks_agree(match, declared, defined, depth);
    if (pointed_to && (is_bytes(declared.node) || is_bytes(defined.node)))
        return is_bytes(declared.node) && is_bytes(defined.node) ? AGREES : respelled(match);
    if (a->shape == SHAPE_ARRAY && !pointed_to)
        return arrays_agree(match, declared, defined, depth);
    if (a->shape == SHAPE_POINTER && b->shape == SHAPE_ARRAY && !pointed_to)
        return DIFFERS_HARMFULLY;
    gint64 own = bits_of(match, declared, 0), wanted = bits_of(match, defined, 0);
    if (is_scalar(a) && is_scalar(b))
        return own > 0 && wanted > 0 && own != wanted
                   ? DIFFERS_HARMFULLY
                   : scalars_agree(match, declared, defined, depth);
    return own > 0 && wanted > 0 ? contents_agree(match, declared, defined, pointed_to, depth)
                                 : respelled(match);
}

enum agreement values_agree(struct type_match *match, struct type_node *declared,
                            struct type_node *defined)
{
    return agree(match, viewed(declared, match->declarer), viewed(defined, match->definer), false,
                 0);
}

/* New: "point_list" as Rust would name it, "PointList". */
static char *camel_case(const char *name)
{
    GString *camel = g_string_new(NULL);
    for (const char *at = name; *at; at++)
        if (*at != '_')
            g_string_append_c(camel, at == name || at[-1] == '_' ? g_ascii_toupper(*at) : *at);
    return g_string_free(camel, false);
}

enum agreement namesakes_agree(struct type_match *match, struct type_node *defined)
{
    struct catalog *catalog = match->catalog;
    struct viewed_type wanted =
        viewed(node_pointee(defined) ? node_pointee(defined) : defined, match->definer);
    struct type *record = node_is_record(wanted.node) ? definition_of(match, wanted) : NULL;
    if (!record || !record->row.name)
        return AGREES;
    g_autofree char *name = name_last_part(record->row.name), *camel = camel_case(name);
    g_autoptr(GArray) ids = type_ids_by_last_name(catalog->db, name),
                      more = type_ids_by_last_name(catalog->db, camel);
    id_set_normalize(g_array_append_vals(ids, more->data, more->len));
    enum agreement found = AGREES;
    EACH(const hash_id, id, ids) {
        struct type *own = catalog_type(catalog, *id);
        const struct member *moved = NULL;
        /* A safe wrapper may have the name too, but hardly the members. */
        if (!own || !type_is_defined(own) ||
            !id_sets_meet(type_modules(catalog, own), match->declarer) ||
            2 * shared_members(catalog, own, record, &moved) <=
                type_layout(catalog, record)->members->len)
            continue;
        struct type_node reference = {
            .shape = SHAPE_RECORD, .key = *id, .qualified_name = own->row.name};
        found = contents_agree(match, (struct viewed_type){&reference, match->declarer}, wanted,
                               node_pointee(defined), 0);
        if (found != DIFFERS_HARMFULLY)
            break;
    }
    return found;
}
