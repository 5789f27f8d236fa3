/* A link takes one copy of an inline function, but the others need not be like it:
 *
 *     inline int lowest_bit(unsigned n) {
 *     #ifdef HAVE_CTZ                         so in the shared library,
 *         return __builtin_ctz(n);
 *     #else                                   and so in the static one, which needs by_loop
 *         return by_loop(n);
 *
 * Another link may take such a copy, and its own module may have inlined it. So a body counts once
 * for each different set of things that it refers to or calls. */
#include "daemon/program/inline_copies.h"

/* New: for each of the module's symbols, a hash of what stands in its text. Places are left
 * out, as those of an implicit destructor vary between modules. */
static hash_id *hash_bodies(const struct module_code *facts)
{
    guint32 count = facts->code.sections[CODE_SYMBOLS].count;
    const struct code_symbol *symbols = facts->code.sections[CODE_SYMBOLS].records;
    hash_id *bodies = g_new0(hash_id, count + 1);
    EACH_PACKED(struct reference_record, each, &facts->calls, CALLS_REFERENCES)
        if (each->author == each->owner && MAX(each->owner, each->target) < count)
            bodies[each->owner] +=
                id_add_number(0, facts->keys[each->target] ?: symbols[each->target].id);
    EACH_PACKED(struct site_record, each, &facts->calls, CALLS_SITES)
        if (each->author == each->owner && each->owner < count)
            bodies[each->owner] += id_of_text(pack_text(&facts->calls, each->via));
    return bodies;
}

void inline_copies_keep_different(struct program *program, const GArray *rivals)
{
    g_autofree hash_id *keys = g_new(hash_id, rivals->len + 1), *bodies = NULL;
    g_autoptr(GHashTable) kept = id_table_new(NULL);
    const struct rival *all = (const struct rival *)rivals->data;
    for (guint i = 0; i < rivals->len; i++) {
        const struct program_module *module = PROGRAM_MODULE(program, all[i].module);
        if (!i || all[i].module != all[i - 1].module) {
            g_free(bodies);
            bodies = hash_bodies(module->facts);
        }
        keys[i] = id_add_number(bodies[all[i].position], module->symbols[all[i].position]);
        if (!module->is_dropped[all[i].position])
            g_hash_table_add(kept, ID_KEY(keys[i]));
    }
    for (guint i = 0; i < rivals->len; i++)
        if (all[i].is_inline && g_hash_table_add(kept, ID_KEY(keys[i])))
            PROGRAM_MODULE(program, all[i].module)->is_dropped[all[i].position] = false;
}
