#include "client/value.h"

#include <string.h>

enum { LINE_WIDTH = 100, INDENT = 4 };

struct value_printer {
    GHashTable *enumerators; /* by path */
    GString *path;
};

static char *scalar_text(const struct value_printer *writer, const cJSON *value)
{
    const char *name = g_hash_table_lookup(writer->enumerators, writer->path->str);
    if (name || cJSON_IsNull(value))
        return g_strdup(name ? name : "null");
    if (cJSON_IsString(value) && *value->valuestring == '&' && value->valuestring[1])
        return g_strdup(value->valuestring);
    if (cJSON_IsNumber(value) && ABS(value->valuedouble) < 0x1p53 &&
        value->valuedouble == (double)(gint64)value->valuedouble)
        return g_strdup_printf("%.0f", value->valuedouble);
    GString *text = g_string_new(NULL);
    json_append(text, value);
    return g_string_free(text, false);
}

static char *write_value(struct value_printer *writer, const cJSON *value, size_t indent,
                         size_t column);

/* New: the texts of the members or elements. {"...": N} follows one that stands for N. */
static GPtrArray *part_texts(struct value_printer *writer, const cJSON *value, size_t indent)
{
    GPtrArray *parts = g_ptr_array_new_with_free_func(g_free);
    gsize length = writer->path->len;
    gint64 position = 0;
    for (const cJSON *part = value->child; part; part = part->next, position++) {
        if (part->string)
            g_string_append_printf(writer->path, ".%s", part->string);
        else
            g_string_append_printf(writer->path, "[%" G_GINT64_FORMAT "]", position);
        g_autofree char *label =
                            part->string ? g_strdup_printf(".%s = ", part->string) : g_strdup(""),
                        *text = write_value(writer, part, indent, indent + strlen(label));
        g_string_truncate(writer->path, length);
        gint64 run = part->string ? 0 : json_int(part->next, "...");
        if (!run) {
            g_ptr_array_add(parts, g_strconcat(label, text, NULL));
            continue;
        }
        g_ptr_array_add(parts,
                        g_strdup_printf("[%" G_GINT64_FORMAT " ... %" G_GINT64_FORMAT "] = %s",
                                        position, position + run - 1, text));
        position += run - 1;
        part = part->next;
    }
    g_ptr_array_add(parts, NULL);
    return parts;
}

static char *write_value(struct value_printer *writer, const cJSON *value, size_t indent,
                         size_t column)
{
    if (!cJSON_IsArray(value) && !cJSON_IsObject(value))
        return scalar_text(writer, value);
    g_autoptr(GPtrArray) parts = part_texts(writer, value, indent + INDENT);
    g_autofree char *line = g_strjoinv(", ", (char **)parts->pdata);
    if (!*line || (column + strlen(line) + strlen("{},") <= LINE_WIDTH && !strchr(line, '\n')))
        return g_strdup_printf("{%s}", line);
    bool fills_lines = cJSON_IsArray(value) && !value->child->child;
    GString *text = g_string_new("{");
    size_t used = LINE_WIDTH;
    for (char **part = (char **)parts->pdata; *part; part++) {
        size_t width = strlen(*part) + strlen(" ,");
        bool breaks = !fills_lines || used + width > LINE_WIDTH;
        g_string_append_printf(text, "%s%*s%s,", breaks ? "\n" : "",
                               breaks ? (int)indent + INDENT : 1, "", *part);
        used = width + (breaks ? indent + INDENT : used);
    }
    g_string_append_printf(text, "\n%*s}", (int)indent, "");
    return g_string_free(text, false);
}

char *value_text(const cJSON *value, const cJSON *enumerators, size_t column)
{
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GString) path = g_string_new(NULL);
    const cJSON *entry;
    cJSON_ArrayForEach(entry, enumerators)
        g_hash_table_insert(names, entry->string, entry->valuestring);
    return write_value(&(struct value_printer){names, path}, value, 0, column);
}
