#include "client/ingest_report.h"

#include <stdio.h>

#include "client/terminal.h"

static void say_notices(const cJSON *notices, const char *label)
{
    const cJSON *notice;
    cJSON_ArrayForEach(notice, notices)
        say("%s: %s: %s", short_path(json_text(notice, "path")), label,
            json_text(notice, "message"));
}

void print_ingest_report(const cJSON *result, G_GNUC_UNUSED const cJSON *params)
{
    say_notices(json_get(result, "warnings"), "warning");
    say_notices(json_get(result, "refused"), "refused");
    printf("%d added, %d replaced, %d unchanged", (int)json_int(result, "added"),
           (int)json_int(result, "replaced"), (int)json_int(result, "unchanged"));
    if (json_has(result, "removed"))
        printf(", %d removed", (int)json_int(result, "removed"));
    if (has_refusals(result))
        print(STYLE_RED, ", %d refused", json_count(result, "refused"));
    putchar('\n');
}

bool has_refusals(const cJSON *result)
{
    return json_count(result, "refused") > 0;
}
