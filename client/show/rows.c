#include "client/show/rows.h"

#include "client/show/describe.h"
#include "common/each.h"

static int by_offset(gconstpointer left, gconstpointer right)
{
    const struct row *a = left, *b = right;
    return COMPARE((guint64)a->bit_offset, (guint64)b->bit_offset);
}

static struct row row_of(const cJSON *entry, const cJSON *member)
{
    return (struct row){member, json_has(entry, "bit_offset") ? json_int(entry, "bit_offset") : -1,
                        json_has(entry, "bit_size") ? json_int(entry, "bit_size") : -1, false};
}

static void add_gaps(GArray *rows, const cJSON *type)
{
    const cJSON *entry;
    cJSON_ArrayForEach(entry, json_get(type, "holes"))
        g_array_append_vals(rows, (struct row[]){row_of(entry, NULL)}, 1);
    gint64 tail = json_int(type, "tail_padding_bits");
    g_array_append_vals(rows, &(struct row){NULL, json_int(type, "size") * 8 - tail, tail, true},
                        tail > 0);
}

static GArray *collect_rows(const cJSON *type, bool with_gaps)
{
    GArray *rows = ARRAY_OF(struct row);
    const cJSON *entry;
    cJSON_ArrayForEach(entry, json_get(type, "members"))
        g_array_append_vals(rows, (struct row[]){row_of(entry, entry)}, 1);
    if (with_gaps)
        add_gaps(rows, type);
    g_array_sort(rows, by_offset);
    return rows;
}

GArray *rows_of(const cJSON *type)
{
    return collect_rows(type, true);
}

GArray *rows_within(const cJSON *member)
{
    return collect_rows(member_body(member), !is_kind(member, "variant"));
}

char *row_text(const struct row *row)
{
    if (row->member)
        return member_text(row->member);
    g_autofree char *size = bits_text(row->bit_size);
    return g_strdup_printf("%s: %s", row->tail ? "padding" : "hole", size);
}

const cJSON *member_body(const cJSON *member)
{
    const cJSON *nested = json_get(member, "nested");
    return json_flag(member, "in_place") && !is_kind(nested, "enum") ? nested : NULL;
}
