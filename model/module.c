#include "model/module.h"

#include "common/error.h"
#include "model/content.h"
#include "model/symbols.h"
#include "model/types.h"
#include "model/usage.h"

const char *precision_name(enum precision precision)
{
    static const char *const names[] = {"exact", "inferred", "none"};
    return names[MIN(precision, PRECISION_NONE)];
}

static bool is_well_formed(const struct module_facts *facts)
{
    struct pack pack;
    return facts->content && content_is_name(facts->content) &&
           facts->precision <= PRECISION_NONE &&
           g_bytes_get_size(facts->items) % sizeof(hash_id) == 0 &&
           pack_open(&pack, &shared_shape, facts->shared) &&
           pack_open(&pack, &usage_shape, facts->usage) &&
           pack_open(&pack, &symbols_shape, facts->symbols);
}

bool module_facts_check(const struct module_facts *facts, GError **error)
{
    return is_well_formed(facts) ||
           fail(error, ERROR_INPUT,
                "the file is damaged: reading it gave malformed facts; rebuild it");
}
