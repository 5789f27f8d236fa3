#include "client/show/show.h"

#include <stdio.h>

#include "client/show/declaration.h"
#include "client/show/describe.h"
#include "client/show/svg.h"
#include "client/show/text.h"
#include "client/terminal.h"

bool show_is_document(const cJSON *params)
{
    return g_strcmp0(json_text(params, "format"), "svg") == 0;
}

/* New: the type as it would be in its smaller order, or NULL when there is none. */
static cJSON *reorganized_type(const cJSON *type)
{
    const cJSON *best = json_get(type, "reorganized"), *part;
    if (!json_int(best, "saved"))
        return NULL;
    cJSON *merged = cJSON_CreateObject();
    cJSON_ArrayForEach(part, type) {
        cJSON *changed = json_get(best, part->string);
        cJSON_AddItemReferenceToObject(merged, part->string, changed ? changed : (cJSON *)part);
    }
    return merged;
}

static void print_as_text(const cJSON *type, const cJSON *smaller, const char *saving)
{
    print_layout(type);
    if (saving)
        print(STYLE_BOLD, "\n%s\n", saving);
    const cJSON *move;
    cJSON_ArrayForEach(move, json_get(json_get(type, "reorganized"), "moves"))
        if (json_has(move, "after"))
            print(STYLE_PLAIN, "  move `%s` after `%s`\n", json_text(move, "member"),
                  json_text(move, "after"));
        else
            print(STYLE_PLAIN, "  move `%s` to the front\n", json_text(move, "member"));
    if (smaller)
        print_members(smaller);
}

static void draw(struct picture *picture, const cJSON *type, const cJSON *smaller,
                 const char *saving)
{
    picture_add_type(picture, type);
    if (saving)
        picture_add_heading(picture, saving);
    if (smaller)
        picture_add_bytes(picture, smaller);
}

void print_show(const cJSON *result, const cJSON *params)
{
    struct picture *picture = show_is_document(params) ? picture_new() : NULL;
    const cJSON *type;
    cJSON_ArrayForEach(type, json_get(result, "types")) {
        g_autoptr(cJSON) smaller = reorganized_type(type);
        g_autofree char *saving = json_has(type, "reorganized") ? saving_text(type) : NULL;
        if (picture)
            draw(picture, type, smaller, saving);
        else if (g_strcmp0(json_text(params, "format"), "c") == 0)
            print_declaration(smaller ? smaller : type, saving);
        else
            print_as_text(type, smaller, saving);
        if (type->next && !picture)
            putchar('\n');
    }
    if (picture)
        picture_finish(picture);
}
