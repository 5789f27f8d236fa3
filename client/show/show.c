#include "client/show/show.h"

#include <stdio.h>

#include "client/show/declaration.h"
#include "client/show/text.h"

bool show_is_document(const cJSON *params)
{
    return g_strcmp0(json_text(params, "format"), "svg") == 0;
}

void print_show(const cJSON *result, const cJSON *params)
{
    const cJSON *type;
    cJSON_ArrayForEach(type, json_get(result, "types")) {
        if (g_strcmp0(json_text(params, "format"), "c") == 0)
            print_declaration(type);
        else
            print_layout(type);
        if (type->next)
            putchar('\n');
    }
}
