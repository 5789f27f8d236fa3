/* A file may name a thousand instances of a template, each in another function. So the daemon is
 * asked without the arguments, and with only as much of the scope as defines the name; then they
 * all share one answer. */
#include "client/lsp/lookup.h"

#include <string.h>

#include "common/each.h"
#include "model/name.h"

static const cJSON *ask(struct document *document, const char *name, const char *scope, bool tagged)
{
    cJSON *params = document_params(document);
    json_put_text(params, "name", name);
    json_put_text(params, "scope", scope);
    json_put_flag(params, "tagged", tagged);
    return index_ask(document->index, "editor/lookup", params);
}

/* New: the longest start of `written` that is among `scopes`, or NULL. */
static char *deciding_scope(const cJSON *scopes, const char *written)
{
    g_autofree char *plain = name_without_arguments(written),
                    *whole = g_strconcat(plain, "::", NULL);
    size_t longest = 0;
    const cJSON *scope;
    cJSON_ArrayForEach(scope, scopes)
        if (g_str_has_prefix(whole, scope->valuestring))
            longest = MAX(longest, strlen(scope->valuestring));
    return longest > strlen("::") ? g_strndup(whole, longest - strlen("::")) : NULL;
}

static void list_under(struct index *index, GHashTable *lists, const char *arguments,
                       const cJSON *type)
{
    if (!g_hash_table_contains(lists, arguments))
        g_hash_table_insert(lists, g_strdup(arguments), ARRAY_OF(struct cursor_target));
    targets_add(index, g_hash_table_lookup(lists, arguments), json_text(type, "id"), NULL);
}

/* From "" to all of an answer's types, and from endings like "<int>::Node" to those whose name has
 * it. */
static GHashTable *by_arguments(struct index *index, const cJSON *answer)
{
    GHashTable *lists = g_hash_table_lookup(index->instances, answer);
    if (lists)
        return lists;
    lists = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref);
    g_hash_table_insert(index->instances, (gpointer)answer, lists);
    g_hash_table_insert(lists, g_strdup(""), ARRAY_OF(struct cursor_target));
    const cJSON *type;
    cJSON_ArrayForEach(type, json_get(answer, "types")) {
        g_autoptr(GString) name = g_string_new(json_text(type, "name"));
        g_string_replace(name, " ", "", 0);
        list_under(index, lists, "", type);
        int depth = 0;
        for (const char *at = name->str; *at; at++) {
            if (*at == '<' && depth++ == 0)
                list_under(index, lists, at, type);
            depth -= *at == '>' && depth > 0;
        }
    }
    return lists;
}

GArray *look_up(struct document *document, const char *name, const char *scope, bool tagged,
                bool *nearby)
{
    g_autofree char *plain = name_without_arguments(name),
                    *within = deciding_scope(json_get(ask(document, plain, NULL, tagged), "scopes"),
                                             scope);
    const cJSON *answer = ask(document, plain, within, tagged);
    *nearby = json_flag(answer, "nearby");
    GHashTable *lists = by_arguments(document->index, answer);
    GArray *written = g_hash_table_lookup(lists, strchrnul(name, '<'));
    return g_array_ref(written ? written : g_hash_table_lookup(lists, ""));
}
