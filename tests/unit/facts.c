/* Facts that only a worker misled by damaged input would send. */
#include <ftw.h>
#include <stdio.h>

#include "daemon/query/request.h"
#include "model/graph/builder.h"
#include "store/module.h"
#include "store/store.h"

#define HUGE_BITS (G_MAXINT64 - 7)

static void store_huge_struct(struct store *store)
{
    g_autoptr(type_graph) graph = graph_new();
    struct batch_memory memory;
    struct module_builder builder;
    batch_memory_init(&memory);
    builder_init(&builder, graph, "/", &memory);
    g_autoptr(GArray) members = ARRAY_OF(struct written_member);
    struct written_member member = {{.bit_offset = HUGE_BITS, .bit_size = HUGE_BITS},
                                    .name = "far"};
    g_array_append_val(members, member);
    struct type_record type = {.id = 1,
                               .key = 1,
                               .bit_size = HUGE_BITS,
                               .flags = TYPE_DEFINED,
                               .name = pack_add_text(&builder.shared, "huge")};
    builder_add_type(&builder, type, members);
    builder_define(&builder, type.id, NULL, 0);

    g_autoptr(GArray) packs = fact_packs_new();
    FACT_BYTES(packs, FACTS_ITEMS) = builder_items(&builder);
    fact_packs_complete(packs);
    g_autoptr(GBytes) shared = pack_finish(&builder.shared);
    struct module_facts facts = {"0123456789abcdef0123456789abcdef", .shared = shared,
                                 .packs = packs};
    g_assert_true(module_facts_check(&facts, NULL));
    module_replace(store_write_begin(store), "/huge.bc", 1, 0, &facts);
    g_assert_true(store_write_end(store, NULL));
    builder_clear(&builder);
    batch_memory_clear(&memory);
}

static int delete_entry(const char *path, G_GNUC_UNUSED const struct stat *status,
                        G_GNUC_UNUSED int kind, G_GNUC_UNUSED struct FTW *place)
{
    return remove(path);
}

/* Found by fuzzing: the sum of such an offset and size overflowed. */
static void test_sizes_that_would_overflow_are_unknown(void)
{
    g_autofree char *folder = g_dir_make_tmp("typelink-test-XXXXXX", NULL);
    struct store *store = store_open(folder, NULL);
    store_huge_struct(store);
    g_autoptr(cJSON) params = cJSON_Parse("{\"type\":\"huge\"}");
    struct request request = {.params = params, .services = &(struct services){.store = store}};
    g_autoptr(cJSON) answer = request_answer(&request, "show", NULL);
    g_autoptr(GString) text = g_string_new(NULL);
    json_append(text, answer);
    g_autoptr(cJSON) result = cJSON_Parse(text->str);
    const cJSON *type = json_get(result, "types")->child,
                *member = json_get(type, "members")->child;
    g_assert_cmpstr(json_text(member, "name"), ==, "far");
    g_assert_true(cJSON_IsNull(json_get(type, "size")));
    g_assert_true(cJSON_IsNull(json_get(member, "bit_offset")));
    g_assert_true(cJSON_IsNull(json_get(member, "bit_size")));
    store_close(store);
    nftw(folder, delete_entry, 1, FTW_DEPTH | FTW_PHYS);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/facts/overflow", test_sizes_that_would_overflow_are_unknown);
    return g_test_run();
}
