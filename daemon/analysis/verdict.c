#include "daemon/analysis/verdict.h"

#include <string.h>

#include "common/each.h"
#include "common/system_files.h"
#include "daemon/catalog/nodes.h"
#include "model/abi/arguments.h"
#include "model/abi/policies.h"
#include "model/name.h"

enum likeness { SAME_LAYOUT, COMPATIBLE, INCOMPATIBLE };

/* What is known of a variant. */
struct side {
    const struct variant *variant;
    const struct outline *outline;
    const char *abi_tags; /* may be NULL */
    bool is_native;       /* where a class without methods does not show its tags */
    bool in_cxx, in_c;
    bool only_in_mains; /* each of its modules defines main(), so no two are in one program */
    bool is_system;     /* it is from the header of a compiler or an installed package */
    /* The standard library arranges a type in other ways for each -std, and keeps its bytes. A
     * specialization that the project writes is not its own. */
    bool is_standard;
};

struct trial {
    struct catalog *catalog;
    struct outline_cache *cache;
    struct ignore_list *ignoring;
    struct conflict *conflict;
    GArray *sides; /* in the order of the variants */
    const struct side *first, *second;
};

bool variant_has_language(struct catalog *catalog, const struct variant *variant,
                          const char *language)
{
    EACH(const gint64, module, variant->modules)
        if (g_strcmp0(catalog_module(catalog, *module)->language, language) == 0)
            return true;
    return false;
}

static struct side side_of(const struct trial *trial, const struct variant *variant)
{
    struct side side = {variant,
                        cache_outline(trial->cache, variant->type),
                        NULL,
                        type_native_modules(trial->catalog, variant->type),
                        variant_has_language(trial->catalog, variant, "c++"),
                        variant_has_language(trial->catalog, variant, "c"),
                        .only_in_mains = true};
    EACH(const gint64, module, variant->modules)
        side.only_in_mains = side.only_in_mains && module_defines_main(trial->catalog, *module);
    side.abi_tags = side.in_cxx ? type_class_facts(trial->catalog, variant->type).abi_tags : NULL;
    const char *file = type_location(variant->type).file;
    side.is_system = file && file_is_system(file);
    side.is_standard = side.is_system && name_is_standard(side.outline->name);
    return side;
}

/* Of two members of a standard type. Other arguments of one template may mean other bytes, as where
 * the nodes of an unordered_map keep their hashes. _Rb_tree_impl does not use its last. */
static bool is_rearranged(const struct outline_member *a, const struct outline_member *b)
{
    const struct type_node *first = node_bare(a->node), *second = node_bare(b->node);
    if (!node_is_record(first) || !node_is_record(second))
        return node_is_record(first) || node_is_record(second);
    g_autofree char *here = name_without_arguments(first->qualified_name ?: ""),
                    *there = name_without_arguments(second->qualified_name ?: "");
    return !g_str_equal(here, there) || (outline_member_is_base(a) && a->bit_size <= 8) ||
           name_ends_with(here, "_Rb_tree_impl");
}

static bool has_member_there(const struct outline *outline, const struct change *change)
{
    EACH(const struct outline_member, member, outline->members)
        if (member->bit_offset < change->bit_end &&
            change->bit_offset < member->bit_offset + member->bit_size)
            return true;
    return false;
}

static enum likeness likeness_after(const struct change *change, const struct side *a,
                                    const struct side *b)
{
    /* C and C++ name one type differently: wchar_t, or a struct inside another. */
    bool one_language = (a->in_cxx && b->in_cxx) || (a->in_c && b->in_c);
    if (change->effect == EFFECT_RESPELLED || (change->effect == EFFECT_RETYPED && !one_language))
        return SAME_LAYOUT;
    if (a->is_standard && b->is_standard && change->effect < EFFECT_RETYPED)
        return SAME_LAYOUT;
    /* Under -std=c99, struct stat has two numbers where it otherwise has a timespec. */
    if (a->is_system && b->is_system &&
        (change->effect == EFFECT_FIELD_ADDED || change->effect == EFFECT_FIELD_REMOVED) &&
        has_member_there(a->outline, change) && has_member_there(b->outline, change))
        return COMPATIBLE;
    return change->effect >= EFFECT_FIELD_ADDED ? INCOMPATIBLE : COMPATIBLE;
}

/* An ABI tag exists so that two layouts of one name can live in one program. */
static bool differ_in_tags(const struct side *a, const struct side *b)
{
    struct location here = type_location(a->variant->type), there = type_location(b->variant->type);
    bool may_hide_tags = !a->abi_tags ? a->is_native : !b->abi_tags && b->is_native;
    return a->in_cxx && b->in_cxx && g_strcmp0(a->abi_tags, b->abi_tags) != 0 &&
           !(may_hide_tags && location_compare(&here, &there) == 0);
}

/* Whether the two can be taken for each other at all. Where one module has both, the name alone
 * does not identify them: `struct T` beside a typedef T, or templates whose arguments print alike.
 */
static bool are_rivals(const struct side *a, const struct side *b)
{
    if (a == b || (a->only_in_mains && b->only_in_mains) || differ_in_tags(a, b))
        return false;
    return (a->variant->type->row.key == b->variant->type->row.key && !a->in_cxx && !b->in_cxx) ||
           !id_sets_meet(a->variant->modules, b->variant->modules);
}

struct member_hearing {
    struct type_comparison comparison;
    const struct outline *first, *second;
    bool are_standard;
};

static bool same_member(void *owner, const struct outline_member *a, const struct outline_member *b)
{
    struct member_hearing *hearing = owner;
    if (hearing->are_standard && is_rearranged(a, b))
        return true;
    return types_compare(&hearing->comparison, view_type(a->node, hearing->first->scope),
                         view_type(b->node, hearing->second->scope), HELD) == AGREES;
}

/* With `words`, also tells the first of the worst differences. */
static enum likeness compare_sides(const struct trial *trial, const struct side *a,
                                   const struct side *b, GString *words)
{
    if (!are_rivals(a, b))
        return SAME_LAYOUT;
    struct member_hearing hearing = {{definition_policy(), .source = cache_source(trial->cache)},
                                     a->outline,
                                     b->outline,
                                     a->is_standard && b->is_standard};
    if (a->is_system && b->is_system) /* glob_t names its pointees only under _GNU_SOURCE */
        hearing.comparison.policy.verdicts[DIFFERENCE_VOID_POINTEE] = AGREES;
    g_autoptr(GArray) changes = outline_changes_judged(
        a->outline, b->outline, &(struct member_judge){same_member, &hearing});
    type_comparison_clear(&hearing.comparison);
    trial->conflict->has_ignored_members |=
        ignores_drop_members(trial->ignoring, a->outline, b->outline, changes) > 0;
    enum likeness worst = SAME_LAYOUT;
    const struct change *first = NULL;
    EACH(const struct change, change, changes)
        if (likeness_after(change, a, b) > worst) {
            worst = likeness_after(change, a, b);
            first = change;
        }
    if (first && words) {
        g_autofree char *text = change_as_contrast(first);
        g_string_assign(words, text);
    }
    return worst;
}

/* Takes `reason`. */
static bool decide(struct trial *trial, const struct side *a, const struct side *b,
                   enum conflict_cause cause, char *reason)
{
    trial->first = MIN(a, b);
    trial->second = MAX(a, b);
    trial->conflict->cause = cause;
    trial->conflict->reason = catalog_own(trial->catalog, reason);
    return true;
}

/* A source file that another one includes, after defining macros of its own, is a template for
 * two private types. A header is meant to give everyone the same one. */
static bool is_borrowed_source(struct catalog *catalog, const struct side *side, const char *file)
{
    if (!g_str_has_suffix(file, ".c"))
        return false;
    EACH(const gint64, module, side->variant->modules)
        if (g_strcmp0(catalog_module(catalog, *module)->source, file) == 0)
            return false;
    return true;
}

static bool find_compiled_twice(struct trial *trial)
{
    g_autoptr(GHashTable) first_at = id_table_new(NULL);
    EACH(struct side, side, trial->sides)
        EACH(const struct definition, definition, side->variant->type->definitions) {
            struct location place = definition->location;
            if (!place.file || is_borrowed_source(trial->catalog, side, place.file) ||
                !id_sets_meet(catalog_holders(trial->catalog, definition->item),
                              side->variant->modules))
                continue;
            gpointer key = ID_KEY(id_add_number(id_of_text(place.file), place.line));
            const struct side *other = g_hash_table_lookup(first_at, key);
            if (!other)
                g_hash_table_insert(first_at, key, side);
            else if (compare_sides(trial, other, side, NULL) == INCOMPATIBLE)
                return decide(trial, other, side, CONFLICT_COMPILED_TWICE,
                              g_strdup("one definition was compiled into two layouts: the modules "
                                       "differ in macros or flags, or some are out of date"));
        }
    return false;
}

static bool find_rule_violation(struct trial *trial)
{
    const struct side *first = NULL;
    EACH(const struct side, side, trial->sides) {
        if (!side->in_cxx)
            continue;
        first = first ? first : side;
        struct location here = type_location(side->variant->type),
                        there = type_location(first->variant->type);
        /* Two texts are two classes, whose inline functions the linker mixes up. */
        enum likeness tolerated = location_compare(&here, &there) == 0 ? COMPATIBLE : SAME_LAYOUT;
        if (compare_sides(trial, first, side, NULL) > tolerated)
            return decide(trial, first, side, CONFLICT_ONE_DEFINITION_RULE,
                          g_strdup("it breaks C++'s one-definition rule: the linker keeps one copy "
                                   "of each inline function and template for both layouts"));
    }
    return false;
}

static const struct side *side_for(const struct trial *trial, const struct variant *variant)
{
    return &g_array_index(trial->sides, struct side,
                          variant - (struct variant *)trial->conflict->variants->data);
}

static bool have_one_layout(const struct trial *trial)
{
    EACH(const struct side, side, trial->sides)
        if (compare_sides(trial, (struct side *)trial->sides->data, side, NULL) != SAME_LAYOUT)
            return false;
    return true;
}

static bool find_crossing(struct trial *trial, const GArray *own)
{
    if (have_one_layout(trial))
        return false;
    g_autoptr(GArray) crossings = crossings_find(trial->catalog, trial->conflict->variants, own);
    EACH(const struct crossing, crossing, crossings) {
        const struct side *a = side_for(trial, crossing->definer),
                          *b = side_for(trial, crossing->user);
        if (compare_sides(trial, a, b, NULL) != INCOMPATIBLE)
            continue;
        GString *reason = g_string_new(NULL);
        g_string_printf(reason, "it crosses between the modules through the %s '%s'",
                        crossing->is_global ? "global" : "function", crossing->name);
        if (crossing->carrier && crossing->carrier->row.name)
            g_string_append_printf(reason, ", by way of '%s'", crossing->carrier->row.name);
        return decide(trial, a, b, CONFLICT_CROSSES, g_string_free(reason, false));
    }
    return false;
}

static bool find_difference(struct trial *trial, enum likeness likeness)
{
    const struct side *first = &g_array_index(trial->sides, struct side, 0);
    EACH(const struct side, side, trial->sides) {
        if (compare_sides(trial, first, side, NULL) != likeness)
            continue;
        if (likeness == COMPATIBLE)
            return decide(trial, first, side, CONFLICT_COMPATIBLE,
                          g_strdup("they agree on every size, offset and value that they share"));
        return decide(trial, first, side, CONFLICT_UNRELATED,
                      g_strdup("no function or global carries it between the modules"));
    }
    return false;
}

static void lead_with_pair(const struct trial *trial)
{
    GArray *variants = trial->conflict->variants;
    struct variant pair[] = {*trial->first->variant, *trial->second->variant};
    g_array_remove_index(variants, trial->second - (struct side *)trial->sides->data);
    g_array_remove_index(variants, trial->first - (struct side *)trial->sides->data);
    g_array_prepend_vals(variants, pair, G_N_ELEMENTS(pair));
}

bool conflict_judge(struct outline_cache *cache, struct conflict *conflict, const GArray *own,
                    struct ignore_list *ignoring)
{
    struct catalog *catalog = cache->catalog;
    g_autoptr(GArray) sides = ARRAY_OF(struct side);
    struct trial trial = {catalog, cache, ignoring, conflict, .sides = sides};
    EACH(const struct variant, variant, conflict->variants) {
        struct side side = side_of(&trial, variant);
        g_array_append_val(sides, side);
    }
    if (own ? !find_crossing(&trial, own)
            : !find_compiled_twice(&trial) && !find_rule_violation(&trial) &&
                  !find_crossing(&trial, NULL) && !find_difference(&trial, INCOMPATIBLE) &&
                  !find_difference(&trial, COMPATIBLE))
        return false;
    GString *words = g_string_new(NULL);
    compare_sides(&trial, trial.first, trial.second, words);
    conflict->difference = catalog_own(catalog, g_string_free(words, false));
    lead_with_pair(&trial);
    return true;
}
