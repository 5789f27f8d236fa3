/* Prints the answer of `sql` as a table. */
#include <math.h>
#include <stdio.h>

#include "client/guard/guard.h"

/* A longer value pushes the rest of its own row aside, and no other. */
enum { WIDEST_COLUMN = 60 };

static char *cell_text(const cJSON *cell)
{
    if (cJSON_IsString(cell))
        return g_strdup(cell->valuestring);
    if (!cJSON_IsNumber(cell))
        return g_strdup("NULL");
    bool whole = cell->valuedouble == floor(cell->valuedouble);
    return g_strdup_printf(whole ? "%.16g" : "%.15g", cell->valuedouble);
}

struct printed_column {
    int width;
    bool numeric;
};

static void measure(const cJSON *row, struct printed_column *column)
{
    for (const cJSON *cell = row->child; cell; cell = cell->next, column++) {
        g_autofree char *text = cell_text(cell);
        column->width = MAX(column->width, MIN(g_utf8_strlen(text, -1), WIDEST_COLUMN));
        column->numeric |= cJSON_IsNumber(cell);
    }
}

static void print_row(enum style style, const cJSON *row, const struct printed_column *column)
{
    for (const cJSON *cell = row->child; cell; cell = cell->next, column++) {
        g_autofree char *text = cell_text(cell);
        int gap = MAX(column->width - g_utf8_strlen(text, -1), 0);
        print(style, "%*s%s%*s", column->numeric ? gap : 0, "", text,
              cell->next ? 2 + (column->numeric ? 0 : gap) : 0, "");
    }
    putchar('\n');
}

void print_sql(const cJSON *result, G_GNUC_UNUSED const cJSON *params)
{
    const cJSON *row, *names = json_get(result, "columns");
    g_autofree struct printed_column *columns =
        g_new0(struct printed_column, json_count(result, "columns"));
    measure(names, columns);
    cJSON_ArrayForEach(row, json_get(result, "rows"))
        measure(row, columns);
    print_row(STYLE_DIM, names, columns);
    cJSON_ArrayForEach(row, json_get(result, "rows"))
        print_row(STYLE_PLAIN, row, columns);
}
