#include "daemon/catalog/globals.h"

#include <fnmatch.h>
#include <string.h>

#include "common/suggest.h"
#include "facts/demangle.h"
#include "facts/name.h"

enum strength symbol_strength(const struct symbol_record *record)
{
    if (!(record->flags & SYMBOL_DEFINED))
        return STRENGTH_DECLARED;
    switch (record->linkage) {
    case LINKAGE_INTERNAL:
    case LINKAGE_APPENDING:
        return STRENGTH_LOCAL;
    case LINKAGE_AVAILABLE_EXTERNALLY:
        return STRENGTH_COPY;
    case LINKAGE_LINKONCE:
    case LINKAGE_LINKONCE_ODR:
        return STRENGTH_LINKONCE;
    case LINKAGE_WEAK:
    case LINKAGE_WEAK_ODR:
        return STRENGTH_WEAK;
    case LINKAGE_COMMON:
        return STRENGTH_COMMON;
    default:
        return STRENGTH_STRONG;
    }
}

struct sighting {
    guint module;
    const struct symbol_record *record;
    const char *symbol;
    const char *name; /* as the source has it, for a defined variable or alias; otherwise NULL */
};

static void visit_symbols(struct catalog *catalog, void (*visit)(const struct sighting *, void *),
                          void *data)
{
    const GArray *modules = catalog_modules(catalog);
    for (guint i = 0; i < modules->len; i++) {
        g_autoptr(GBytes) bytes =
            module_blob(catalog->db, g_array_index(modules, struct module, i).id, BLOB_SYMBOLS);
        struct pack pack;
        pack_open(&pack, &symbols_shape, bytes);
        EACH_PACKED(struct symbol_record, record, &pack, SYMBOL_RECORDS) {
            struct sighting sighting = {i, record, pack_text(&pack, record->name), NULL};
            if (!sighting.symbol)
                continue;
            bool holds_data = record->flags & SYMBOL_DEFINED &&
                              (record->kind == SYMBOL_VARIABLE || record->kind == SYMBOL_ALIAS);
            g_autofree char *demangled =
                holds_data && !record->source_name && *sighting.symbol == '_'
                    ? demangle(sighting.symbol, false)
                    : NULL;
            if (holds_data && record->source_name)
                sighting.name = pack_text(&pack, record->source_name);
            else if (holds_data)
                sighting.name = demangled ? demangled : sighting.symbol;
            visit(&sighting, data);
        }
    }
}

/* Also "f::count" or "count" for "f.count.2", which is all that is known without debug info, and
 * "Box::count" for "Box<int>::count[abi:cxx11]". */
static bool matches_loosely(const char *known, const char *name, const char *last_part)
{
    if (strpbrk(name, "*?") && fnmatch(name, known, 0) == 0)
        return true;
    if (!strstr(known, last_part))
        return false;
    if (name_ends_with(known, name))
        return true;
    g_autofree char *stem = name_without_suffix(known);
    g_autoptr(GString) plain = g_string_new(NULL);
    int depth = 0;
    for (const char *at = stem; *at; at++) {
        depth += strchr("<([", *at) != NULL;
        if (!depth)
            g_string_append_len(plain, *at == '.' ? "::" : at, *at == '.' ? 2 : 1);
        depth -= depth && strchr(">)]", *at);
    }
    /* The demangler's "guard variable for f()::count" is not that variable. */
    return !strchr(plain->str, ' ') && name_ends_with(plain->str, name);
}

struct search {
    struct catalog *catalog;
    const char *name, *last_part;
    GArray *exact, *loose;
};

static void match_symbol(const struct sighting *sighting, void *data)
{
    struct search *search = data;
    if (!sighting->name)
        return;
    bool exact =
        strcmp(sighting->symbol, search->name) == 0 || strcmp(sighting->name, search->name) == 0;
    if (!exact && (g_str_has_prefix(sighting->symbol, "_ZG") ||
                   !matches_loosely(sighting->name, search->name, search->last_part)))
        return;
    struct global_site site = {
        sighting->module, g_string_chunk_insert_const(search->catalog->strings, sighting->symbol),
        symbol_strength(sighting->record)};
    g_array_append_val(exact ? search->exact : search->loose, site);
}

const GArray *catalog_globals(struct catalog *catalog, const char *name)
{
    name += *name == '@' ? 1 : 2 * g_str_has_prefix(name, "::");
    g_autofree char *last_part = name_last_part(name);
    g_autoptr(GArray) exact = ARRAY_OF(struct global_site), loose = ARRAY_OF(struct global_site);
    visit_symbols(catalog, match_symbol, &(struct search){catalog, name, last_part, exact, loose});
    const GArray *sites = exact->len ? exact : loose;
    g_autoptr(GHashTable) winners = g_hash_table_new(g_str_hash, g_str_equal);
    EACH(struct global_site, site, sites) {
        const struct global_site *rival = g_hash_table_lookup(winners, site->symbol);
        if (!rival || rival->strength < site->strength)
            g_hash_table_insert(winners, (char *)site->symbol, site);
    }
    GArray *kept = catalog_own_array(catalog, ARRAY_OF(struct global_site));
    EACH(struct global_site, site, sites)
        if (site->strength == STRENGTH_LOCAL || site->strength == STRENGTH_STRONG ||
            g_hash_table_lookup(winners, site->symbol) == site)
            g_array_append_val(kept, *site);
    return kept;
}

struct survey {
    struct catalog *catalog;
    const char *name;
    GPtrArray *known;
    struct global_miss miss;
};

static void survey_symbol(const struct sighting *sighting, void *data)
{
    struct survey *survey = data;
    if (sighting->name && sighting->record->kind == SYMBOL_VARIABLE)
        g_ptr_array_add(survey->known,
                        g_string_chunk_insert(survey->catalog->strings, sighting->name));
    if (strcmp(sighting->symbol, survey->name) != 0)
        return;
    survey->miss.function |= sighting->record->kind != SYMBOL_VARIABLE;
    survey->miss.declared |= sighting->record->kind == SYMBOL_VARIABLE;
}

struct global_miss catalog_global_miss(struct catalog *catalog, const char *name)
{
    g_autoptr(GPtrArray) known = g_ptr_array_new();
    struct survey survey = {catalog, name, known, {0}};
    visit_symbols(catalog, survey_symbol, &survey);
    survey.miss.near = suggest(name, known);
    return survey.miss;
}
