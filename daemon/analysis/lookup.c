#include "daemon/analysis/lookup.h"

#include <string.h>

#include "daemon/analysis/source_file.h"
#include "model/name.h"

struct lookup {
    struct catalog *catalog;
    const struct written_name *written;
    const GArray *modules; /* those compiled from the file */
    char *name, *scope;    /* as plain_name() gives them; the scope ends in "::" */
    struct name_meaning found;
    struct rank {
        bool in_scope, nearby;
        size_t depth;
    } best;
};

/* New: without template arguments, and without the namespaces that source code leaves out. */
static char *plain_name(const char *name)
{
    g_autofree char *bare = name_without_arguments(name);
    GString *plain = g_string_new(bare);
    g_string_replace(plain, "(anonymous namespace)::", "", 0);
    g_string_replace(plain, "::__cxx11::", "::", 0);
    g_string_replace(plain, "::__1::", "::", 0);
    return g_string_free(plain, false);
}

static int compare_ranks(const struct rank *a, const struct rank *b)
{
    int order = COMPARE(a->in_scope, b->in_scope);
    order = order ? order : COMPARE(a->nearby, b->nearby);
    return order ? order : COMPARE(a->depth, b->depth);
}

/* A name that is not in scope may still be reached by `using`, or through a base class. That is
 * believed of what the file's modules know, unless it lies in a function or a template. */
static void offer(struct lookup *lookup, const char *name, hash_id reference, unsigned flags,
                  const GArray *holders)
{
    g_autofree char *plain = plain_name(name);
    if (!name_ends_with(plain, lookup->name))
        return;
    size_t depth = strlen(plain) - strlen(lookup->name);
    struct rank rank = {strncmp(plain, lookup->scope, depth) == 0,
                        id_sets_meet(holders, lookup->modules), depth};
    if (depth)
        g_ptr_array_add(lookup->found.scopes,
                        g_string_chunk_insert_len(lookup->catalog->strings, plain, depth));
    bool is_far = !rank.nearby && lookup->modules->len;
    if ((is_far && flags & (TYPE_INTERNAL | TYPE_LOCAL)) ||
        (!rank.in_scope &&
         (is_far || flags & TYPE_LOCAL || strstr(name, ">::") || *lookup->written->name == ':')))
        return;
    rank.depth = rank.in_scope ? depth : 0;
    int order = lookup->found.types->len ? compare_ranks(&rank, &lookup->best) : 1;
    if (order > 0)
        g_array_set_size(lookup->found.types, 0);
    if (order < 0)
        return;
    lookup->best = rank;
    EACH_POINTER(struct type, type, catalog_resolve(lookup->catalog, reference))
        g_array_append_vals(lookup->found.types, &(struct named_type){type, name}, 1);
}

static bool are_all_c(struct catalog *catalog, const GArray *modules)
{
    EACH(const gint64, module, modules)
        if (g_strcmp0(catalog_module(catalog, *module)->language, "c++") == 0 ||
            g_strcmp0(catalog_module(catalog, *module)->language, "rust") == 0)
            return false;
    return modules->len > 0;
}

/* In C a tag alone names nothing, and a variable or a function often shares it. */
static bool is_named_so(const struct lookup *lookup, const struct type *type)
{
    const struct written_name *written = lookup->written;
    if (type->row.flags & TYPE_TYPEDEF_NAMED)
        return !written->tagged;
    return written->tagged || !((written->file && g_str_has_suffix(written->file, ".c")) ||
                                are_all_c(lookup->catalog, lookup->modules));
}

struct name_meaning catalog_look_up(struct catalog *catalog, const struct written_name *written)
{
    bool is_global = g_str_has_prefix(written->name, "::");
    g_autofree char *name = plain_name(written->name + (is_global ? strlen("::") : 0));
    g_autofree char *outer = plain_name(written->scope && !is_global ? written->scope : "");
    g_autofree char *scope = g_strconcat(outer, "::", NULL), *last = name_last_part(name);
    struct lookup lookup = {catalog,
                            written,
                            file_modules(catalog, written->file),
                            name,
                            scope,
                            .found = {catalog_own_array(catalog, ARRAY_OF(struct named_type)),
                                      .scopes = catalog_own_pointers(catalog, g_ptr_array_new())}};
    g_autoptr(GArray) ids = type_ids_by_last_name(catalog->db, last);
    EACH(const hash_id, id, ids) {
        struct type *type = catalog_type(catalog, *id);
        if (type && is_named_so(&lookup, type))
            offer(&lookup, type->row.name, *id, type->row.flags, type_modules(catalog, type));
    }
    g_autoptr(GArray) aliases = typedefs_by_last_name(catalog->db, last, catalog->strings);
    EACH(const struct typedef_row, alias, aliases)
        if (!written->tagged && catalog_holds(catalog, alias->id))
            offer(&lookup, alias->name, alias->target, 0, catalog_holders(catalog, alias->id));
    g_array_sort(lookup.found.types, type_pointer_compare);
    texts_normalize(lookup.found.scopes);
    lookup.found.nearby = lookup.best.nearby;
    return lookup.found;
}

/* The lowest line of `file` that defines the type, or `wanted` if that does; 0 when none does. */
static unsigned line_in(const struct type *type, const char *file, unsigned wanted)
{
    unsigned line = 0;
    EACH(const struct definition, definition, type->definitions)
        if (type_is_defined(type) && file && g_strcmp0(definition->location.file, file) == 0 &&
            (!line || definition->location.line == wanted))
            line = definition->location.line;
    return line;
}

GPtrArray *catalog_defined_in(struct catalog *catalog, const char *file, unsigned line,
                              const char *name, bool *on_line)
{
    g_autoptr(GArray) ids = name ? type_ids_by_last_name(catalog->db, name)
                                 : type_ids_defined_on_line(catalog->db, line);
    g_autoptr(GPtrArray) here = g_ptr_array_new(), elsewhere = g_ptr_array_new();
    unsigned other_line = 0;
    bool is_one_line = true;
    EACH(const hash_id, id, ids) {
        struct type *type = catalog_type(catalog, *id);
        unsigned found = type && (name || !type->row.name) ? line_in(type, file, line) : 0;
        if (!found)
            continue;
        g_ptr_array_extend(found == line ? here : elsewhere,
                           (GPtrArray *)catalog_resolve(catalog, *id), NULL, NULL);
        is_one_line &= !other_line || other_line == found;
        other_line = found;
    }
    *on_line = here->len || !is_one_line;
    types_normalize(*on_line ? here : elsewhere);
    return *on_line ? g_steal_pointer(&here) : g_steal_pointer(&elsewhere);
}
