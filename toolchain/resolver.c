#include "toolchain/resolver.h"

#include <string.h>

#include "common/each.h"

#define REAL_PREFIX "__real_"

struct resolver {
    const struct link_line *line;
    GHashTable *defined, *wanted;
    GPtrArray *open_archives; /* those that may still give members */
    GPtrArray *taken;
    int open_groups;
};

static bool is_wrapped(const struct resolver *resolver, const char *name)
{
    return g_ptr_array_find_with_equal_func(resolver->line->wrapped, name, g_str_equal, NULL);
}

static void need(struct resolver *resolver, const char *name)
{
    if (g_str_has_prefix(name, REAL_PREFIX) && is_wrapped(resolver, name + strlen(REAL_PREFIX)))
        name += strlen(REAL_PREFIX);
    else if (is_wrapped(resolver, name)) {
        g_autofree char *wrapper = g_strconcat("__wrap_", name, NULL);
        name = g_intern_string(wrapper);
    }
    if (!g_hash_table_contains(resolver->defined, name))
        g_hash_table_add(resolver->wanted, (char *)name);
}

struct resolver *resolver_new(const struct link_line *line)
{
    struct resolver *resolver = g_new(struct resolver, 1);
    *resolver = (struct resolver){
        .line = line,
        .defined = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .wanted = g_hash_table_new(g_str_hash, g_str_equal),
        .open_archives = g_ptr_array_new(),
        .taken = g_ptr_array_new(),
    };
    EACH_POINTER(const char, root, line->roots)
        need(resolver, root);
    return resolver;
}

void resolver_free(struct resolver *resolver)
{
    g_hash_table_unref(resolver->defined);
    g_hash_table_unref(resolver->wanted);
    g_ptr_array_unref(resolver->open_archives);
    g_ptr_array_unref(resolver->taken);
    g_free(resolver);
}

/* New: "f" for "f@@V2", the default version, which serves a plain reference. */
static char *plain_name(const char *name)
{
    const char *version = strstr(name, "@@");
    return version ? g_strndup(name, version - name) : g_strdup(name);
}

static void take(struct resolver *resolver, struct link_unit *unit)
{
    unit->taken = true;
    if (unit->owner)
        g_ptr_array_add(resolver->taken, unit->owner);
    EACH_POINTER(const char, name, unit->defined) {
        char *plain = plain_name(name);
        g_hash_table_remove(resolver->wanted, plain);
        g_hash_table_add(resolver->defined, plain);
    }
    EACH_POINTER(const char, name, unit->needed)
        need(resolver, name);
}

static bool is_wanted(const struct resolver *resolver, const struct link_unit *unit)
{
    EACH_POINTER(const char, name, unit->defined) {
        g_autofree char *plain = plain_name(name);
        if (g_hash_table_contains(resolver->wanted, plain))
            return true;
    }
    return false;
}

/* Goes through the archive until it has nothing more to give; false when it gave nothing. */
static bool search(struct resolver *resolver, const GPtrArray *archive)
{
    guint start = resolver->taken->len, before;
    do {
        before = resolver->taken->len;
        EACH_POINTER(struct link_unit, member, archive)
            if (!member->taken && is_wanted(resolver, member))
                take(resolver, member);
    } while (resolver->taken->len > before);
    return before > start;
}

static void search_open_archives(struct resolver *resolver)
{
    for (bool gave = true; gave;) {
        gave = false;
        EACH_POINTER(const GPtrArray, archive, resolver->open_archives)
            gave |= search(resolver, archive);
    }
}

void resolver_take(struct resolver *resolver, struct link_unit *unit)
{
    take(resolver, unit);
    if (resolver->line->looks_back)
        search_open_archives(resolver);
}

void resolver_offer(struct resolver *resolver, GPtrArray *archive)
{
    if (resolver->open_groups || resolver->line->looks_back)
        g_ptr_array_add(resolver->open_archives, archive);
    if (resolver->line->looks_back)
        search_open_archives(resolver);
    else
        search(resolver, archive);
}

void resolver_start_group(struct resolver *resolver)
{
    resolver->open_groups++;
}

void resolver_end_group(struct resolver *resolver)
{
    search_open_archives(resolver);
    resolver->open_groups -= resolver->open_groups > 0;
    if (!resolver->open_groups && !resolver->line->looks_back)
        g_ptr_array_set_size(resolver->open_archives, 0);
}

const GPtrArray *resolver_taken(const struct resolver *resolver)
{
    return resolver->taken;
}
