#include "facts/module.h"

#include "common/error.h"
#include "facts/symbols.h"
#include "facts/types.h"
#include "facts/usage.h"

/* A blob travels as 64-bit words: GVariant then aligns it, and checks an eighth as many elements.
 */
#define MESSAGE_TYPE "(smsmsmsmsmsmsxbuvvvv)"

const char *precision_name(enum precision precision)
{
    static const char *const names[] = {"exact", "inferred", "none"};
    return names[MIN(precision, PRECISION_NONE)];
}

void module_facts_free(struct module_facts *facts)
{
    if (!facts)
        return;
    g_free(facts->content);
    g_free(facts->source);
    g_free(facts->producer);
    g_free(facts->triple);
    g_free(facts->data_layout);
    g_free(facts->language);
    g_free(facts->warning);
    g_bytes_unref(facts->shared);
    g_bytes_unref(facts->items);
    g_bytes_unref(facts->usage);
    g_bytes_unref(facts->symbols);
    g_free(facts);
}

static GVariant *blob_encode(GBytes *bytes)
{
    return g_variant_new_from_bytes(G_VARIANT_TYPE("at"), bytes, true);
}

static GBytes *blob_decode(GVariant *boxed)
{
    g_autoptr(GVariant) blob = boxed;
    return g_variant_get_data_as_bytes(blob);
}

GVariant *module_facts_encode(const struct module_facts *facts)
{
    return g_variant_new(MESSAGE_TYPE, facts->content, facts->source, facts->producer,
                         facts->triple, facts->data_layout, facts->language, facts->warning,
                         facts->bitcode_size, facts->debug_info, facts->precision,
                         blob_encode(facts->shared), blob_encode(facts->items),
                         blob_encode(facts->usage), blob_encode(facts->symbols));
}

static bool is_well_formed(const struct module_facts *facts)
{
    struct pack pack;
    return *facts->content && !facts->content[strspn(facts->content, "0123456789abcdef")] &&
           g_bytes_get_size(facts->items) % sizeof(hash_id) == 0 &&
           pack_open(&pack, &shared_shape, facts->shared) &&
           pack_open(&pack, &usage_shape, facts->usage) &&
           pack_open(&pack, &symbols_shape, facts->symbols);
}

struct module_facts *module_facts_decode(GVariant *message, GError **error)
{
    if (g_variant_is_of_type(message, G_VARIANT_TYPE(MESSAGE_TYPE))) {
        g_autoptr(module_facts) facts = g_new0(struct module_facts, 1);
        GVariant *shared, *items, *usage, *symbols;
        gboolean debug_info;
        guint32 precision;
        g_variant_get(message, MESSAGE_TYPE, &facts->content, &facts->source, &facts->producer,
                      &facts->triple, &facts->data_layout, &facts->language, &facts->warning,
                      &facts->bitcode_size, &debug_info, &precision, &shared, &items, &usage,
                      &symbols);
        facts->debug_info = debug_info;
        facts->precision = MIN(precision, PRECISION_NONE);
        facts->shared = blob_decode(shared);
        facts->items = blob_decode(items);
        facts->usage = blob_decode(usage);
        facts->symbols = blob_decode(symbols);
        if (is_well_formed(facts))
            return g_steal_pointer(&facts);
    }
    fail(error, ERROR_INPUT, "the file is damaged: reading it gave malformed facts; rebuild it");
    return NULL;
}
