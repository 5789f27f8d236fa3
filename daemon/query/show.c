#include "daemon/query/show.h"

#include "common/each.h"
#include "daemon/query/objects.h"

/* Damaged input could nest so that the answer doubles at each level. */
enum { MOST_NESTED = 4096, DEEPEST_NESTED = 12 };

/* A member's type without a name cannot be looked up by one, so it comes along as `nested`. */
static cJSON *expanded_json(struct request *request, struct type *type, int depth, int *budget)
{
    cJSON *json = type_json_with_layout(request, type), *entry = json_get(json, "members")->child;
    EACH(const struct member, member, type_layout(request->catalog, type)->members) {
        struct type *inner = member_target(request->catalog, member);
        if (inner && (!inner->row.name || member->row.kind == MEMBER_VARIANT) &&
            depth < DEEPEST_NESTED && (*budget)-- > 0) {
            json_put(entry, "nested", expanded_json(request, inner, depth + 1, budget));
            json_put_flag(entry, "in_place", !(member->row.flags & MEMBER_POINTER));
        }
        entry = entry->next;
    }
    return json;
}

static cJSON *shown_json(struct request *request, void *type)
{
    return expanded_json(request, type, 0, &(int){MOST_NESTED});
}

static void note_gaps(struct request *request, cJSON *result, struct type *type)
{
    const char *name = type->row.name ? type->row.name : "this type";
    const struct layout *layout = type_layout(request->catalog, type);
    if (type->row.flags & TYPE_FROM_IR)
        result_note(result,
                    "%s is known only from LLVM's IR, which has no field names; compile "
                    "with -g -fno-eliminate-unused-debug-types",
                    name);
    else if (!type_is_defined(type))
        result_note(result,
                    "%s is only declared; add a module that defines it, or compile with "
                    "-fstandalone-debug -fno-eliminate-unused-debug-types",
                    name);
    else if (layout->padding_bytes == UNKNOWN || layout->align == UNKNOWN)
        result_note(result,
                    "no module describes every part of %s, so its layout is incomplete; "
                    "compile with -fstandalone-debug",
                    name);
}

cJSON *answer_show(struct request *request, GError **error)
{
    g_autoptr(GPtrArray) types = request_types(request, error);
    if (!types)
        return NULL;
    cJSON *result = cJSON_CreateObject();
    request_put_list(request, result, "types", types, shown_json);
    EACH_POINTER(struct type, type, types)
        note_gaps(request, result, type);
    return result;
}
