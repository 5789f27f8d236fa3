#include "daemon/ingest/move.h"

#include <string.h>

#include "common/each.h"
#include "common/path.h"
#include "store/doubt.h"
#include "store/module.h"
#include "store/product.h"
#include "store/recipe.h"
#include "toolchain/trouble.h"

/* From /a/p/build/.typelink to /b/p/build/.typelink, `from` is /a and `to` is /b. Only `tree`,
 * /a/p/build, has surely moved. */
struct move {
    char *from, *to, *tree;
};

static struct move move_between(const char *old_index, const char *new_index)
{
    struct move move = {g_path_get_dirname(old_index), g_path_get_dirname(new_index),
                        g_path_get_dirname(old_index)};
    for (char *a, *b; (a = strrchr(move.from, '/')) && (b = strrchr(move.to, '/')) &&
                      strcmp(a, b) == 0 && a > move.from && b > move.to;)
        *a = *b = '\0';
    return move;
}

/* The path may follow an option, as in -I/a/p/include. */
static char *moved(const char *text, void *data)
{
    const struct move *move = data;
    const char *path = *text == '-' ? strchr(text, '/') : text;
    if (!path || !path_is_within(path, move->from))
        return g_strdup(text);
    g_autofree char *there = g_strconcat(move->to, path + strlen(move->from), NULL);
    g_autofree char *folder = g_path_get_dirname(path), *folder_there = g_path_get_dirname(there);
    bool follows = path_is_within(path, move->tree) ||
                   (path_is_gone(path) && !path_is_gone(there)) ||
                   (path_is_gone(folder) && !path_is_gone(folder_there));
    return follows ? g_strdup_printf("%.*s%s", (int)(path - text), text, there) : g_strdup(text);
}

static void move_text(char **text, struct move *move)
{
    g_autofree char *old = *text;
    *text = moved(old, move);
}

static bool has_arrived(const char *path, struct move *move)
{
    g_autofree char *there = moved(path, move);
    return strcmp(there, path) != 0 && !path_is_gone(there);
}

static bool tree_has_arrived(const GArray *modules, const GArray *troubles, struct move *move)
{
    EACH(const struct tracked_module, module, modules)
        if (module->origin == ORIGIN_LAUNCHER && has_arrived(module->source, move))
            return true;
    EACH(const struct trouble, trouble, troubles)
        if (has_arrived(trouble->path, move))
            return true;
    return false;
}

static void move_module(struct db *writer, const char *path, struct move *move)
{
    g_autoptr(recipe) made = recipe_load(writer, path);
    g_autofree char *new_path = moved(path, move);
    if (!made)
        return;
    g_autofree char *old_source = g_strdup(made->source);
    move_text(&made->source, move);
    move_text(&made->directory, move);
    for (char **word = made->arguments; *word; word++)
        move_text(word, move);
    for (char **name = made->dependencies; *name; name++)
        move_text(name, move);
    recipe_save(writer, path, made);
    if (strcmp(old_source, made->source) != 0)
        doubt_set(writer, path, DOUBT_MOVED,
                  "its tree has moved, and the index names its files at the old place; run "
                  "'typelink refresh'");
    module_rename(writer, path, new_path);
}

static void move_troubles(const char *index, const GArray *troubles, struct move *move)
{
    EACH(const struct trouble, trouble, troubles) {
        g_autofree char *path = moved(trouble->path, move);
        g_autofree char *output = moved(trouble->output ? trouble->output : trouble->path, move);
        trouble_end(trouble);
        trouble_record(index, output, path, trouble->message);
    }
}

static bool carry_out(struct store *store, const char *home)
{
    const char *index = store_folder(store);
    struct move move = move_between(home, index);
    g_autoptr(GStringChunk) strings = g_string_chunk_new(1 << 16);
    g_autoptr(GArray) troubles = trouble_list(index);
    struct db *writer = store_write_begin(store);
    g_autoptr(GArray) modules = tracked_modules(writer, strings);
    bool follows = g_strcmp0(home_load(writer, strings), home) == 0 &&
                   tree_has_arrived(modules, troubles, &move);
    if (follows) {
        EACH(const struct tracked_module, module, modules)
            if (module->origin == ORIGIN_LAUNCHER)
                move_module(writer, module->path, &move);
        builds_move(writer, moved, &move);
        home_save(writer, index);
    }
    follows = store_write_end(store, NULL) && follows;
    if (follows)
        move_troubles(index, troubles, &move);
    g_free(move.from);
    g_free(move.to);
    g_free(move.tree);
    return follows;
}

bool follow_move(struct store *store)
{
    g_autoptr(GStringChunk) strings = g_string_chunk_new(256);
    struct db *reader = store_read_begin(store, NULL);
    if (!reader)
        return false;
    const char *home = home_load(reader, strings);
    store_read_end(store, reader);
    return home && strcmp(home, store_folder(store)) != 0 && carry_out(store, home);
}
