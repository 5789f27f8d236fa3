#include "daemon/ingest/link_inputs.h"

#include <elf.h>
#include <string.h>

#include "common/each.h"
#include "common/io.h"
#include "common/path.h"
#include "common/pattern.h"
#include "daemon/ingest/link_candidate.h"
#include "toolchain/arguments.h"
#include "toolchain/link_script.h"
#include "toolchain/link_search.h"

/* Linker scripts and thin archives may name each other, even in a circle. */
enum { MOST_NESTINGS = 1000 };

struct link_walk {
    struct ingest *ingest;
    const struct job *job;
    const struct link_line *line;
    struct link_search *search;
    struct resolver *resolver;
    GStringChunk *strings;
    GPtrArray *candidates, *archives;
    GPtrArray *needed;            /* the output's DT_NEEDED; NULL when it is not ELF */
    const struct link_item *item; /* of the command; scripts have items of their own */
    GPtrArray *members;           /* the units since --start-lib, or NULL */
    int nestings_left;
    GError *error;
};

/* Takes `object`. */
static struct link_candidate *add_candidate(struct link_walk *walk, struct build_object *object)
{
    struct link_candidate *candidate = candidate_new(object, walk->strings);
    candidate->item = walk->item;
    g_ptr_array_add(walk->candidates, candidate);
    return candidate;
}

static void identify(struct link_walk *walk, const GPtrArray *candidates)
{
    if (!walk->error)
        candidates_identify(walk->ingest, candidates, walk->strings, walk->job, &walk->error);
}

static GPtrArray *add_archive(struct link_walk *walk)
{
    GPtrArray *units = g_ptr_array_new();
    g_ptr_array_add(walk->archives, units);
    return units;
}

/* Only its module can tell the symbols of an LTO object, or of a source of this command. */
static void identify_foreign(struct link_walk *walk, const GPtrArray *units)
{
    g_autoptr(GPtrArray) unknown = g_ptr_array_new();
    EACH_POINTER(const struct link_unit, unit, units)
        if (!unit->is_native)
            g_ptr_array_add(unknown, unit->owner);
    identify(walk, unknown);
}

static void link_units(struct link_walk *walk, GPtrArray *units, bool all)
{
    identify_foreign(walk, units);
    if (all)
        EACH_POINTER(struct link_unit, unit, units)
            resolver_take(walk->resolver, unit);
    else
        resolver_offer(walk->resolver, units);
}

/* Takes `object`. */
static void link_object(struct link_walk *walk, struct build_object *object)
{
    g_autoptr(GPtrArray) alone = g_ptr_array_new();
    g_ptr_array_add(walk->members ? walk->members : alone, &add_candidate(walk, object)->unit);
    link_units(walk, alone, true);
}

static bool is_same_file_name(gconstpointer a, gconstpointer b)
{
    g_autofree char *first = g_path_get_basename(a), *second = g_path_get_basename(b);
    return strcmp(first, second) == 0;
}

static bool output_needs(const struct link_walk *walk, const struct link_candidate *library)
{
    if (!walk->needed)
        return true;
    EACH_POINTER(const char, name, walk->needed)
        if (is_same_file_name(name, library->needed_as))
            return true;
    return false;
}

/* Takes `object`. Compilers add --as-needed unasked, so the output has the last word on it. */
static void link_shared(struct link_walk *walk, struct build_object *object, const char *spelling,
                        bool as_needed)
{
    struct link_candidate *library = add_candidate(walk, object);
    IO_AUTOCLOSE int fd;
    g_autoptr(GPtrArray) sonames =
        elf_dynamic_names(object_open(object, &fd), DT_SONAME, walk->strings);
    library->needed_as =
        sonames->len ? sonames->pdata[0] : g_string_chunk_insert(walk->strings, spelling);
    if (walk->line->flavour != LINKER_BFD ||
        (output_needs(walk, library) &&
         (!as_needed || resolver_wants(walk->resolver, &library->unit))))
        resolver_take(walk->resolver, &library->unit);
}

static void add_members(struct link_walk *walk, const struct build_object *archive,
                        GPtrArray *units)
{
    g_autoptr(GPtrArray) members = walk->error ? NULL : object_members(archive, &walk->error);
    if (!members) {
        g_prefix_error(&walk->error, "%s: ", archive->path);
        return;
    }
    /* A thin archive names another archive once for each of its members. */
    g_autofree char *nested = NULL;
    g_ptr_array_set_free_func(members, NULL);
    EACH_POINTER(struct build_object, member, members) {
        if (member->format != FORMAT_ARCHIVE && member->elf_kind != ELF_LINKED) {
            g_ptr_array_add(units, &add_candidate(walk, member)->unit);
            continue;
        }
        if (member->format == FORMAT_ARCHIVE && !object_is_member(member) &&
            g_strcmp0(nested, member->path) != 0 && walk->nestings_left-- > 0) {
            add_members(walk, member, units);
            g_free(nested);
            nested = g_strdup(member->path);
        }
        object_free(member);
    }
}

static GArray *read_script(struct link_walk *walk, const char *path)
{
    g_autoptr(build_object) script = object_at(path);
    IO_AUTOCLOSE int fd;
    g_autoptr(GBytes) text = span_read(object_open(script, &fd));
    bool readable = text && script->format == FORMAT_TEXT && walk->nestings_left-- > 0;
    return link_script_parse(readable ? g_bytes_get_data(text, NULL) : "", walk->strings);
}

/* What a script says that holds from the start of the link. */
static void take_setting(struct link_walk *walk, const struct script_step *step)
{
    struct link_options *options = walk->line->options;
    if (step->kind == SCRIPT_FOLDER)
        link_search_add(walk->search, step->word);
    else if (step->kind == SCRIPT_DEFINES)
        resolver_define(walk->resolver, step->word);
    else if (step->kind == SCRIPT_ENTRY && !walk->line->has_entry)
        link_options_put(options, "entry", step->word);
    else if (step->kind == SCRIPT_EXTERN || step->kind == SCRIPT_NEEDS)
        resolver_need(walk->resolver, step->word);
    if (step->kind == SCRIPT_EXTERN &&
        !g_ptr_array_find_with_equal_func(options->roots, step->word, g_str_equal, NULL))
        g_ptr_array_add(options->roots, g_strdup(step->word));
}

static void take_script_settings(struct link_walk *walk, const char *name)
{
    g_autofree char *path = link_search_file(walk->search, name, NULL);
    if (!path)
        return;
    g_ptr_array_add(walk->line->options->scripts, path_resolve(NULL, path));
    g_autoptr(GArray) steps = read_script(walk, path);
    EACH(const struct script_step, step, steps) {
        if (step->kind == SCRIPT_INCLUDE)
            take_script_settings(walk, step->word);
        take_setting(walk, step);
    }
}

static void take_settings(struct link_walk *walk)
{
    const struct link_options *options = walk->line->options;
    EACH(const struct link_item, item, walk->line->items)
        if (item->kind == LINK_SCRIPT)
            take_script_settings(walk, item->name);
    EACH_POINTER(const char, definition, options->definitions) {
        g_autoptr(GArray) steps = link_script_parse(definition, walk->strings);
        EACH(const struct script_step, step, steps)
            take_setting(walk, step);
    }
    EACH_POINTER(const char, root, options->roots)
        resolver_need(walk->resolver, root);
    if (options->entry && (walk->line->has_entry || strcmp(options->entry, "main") != 0))
        resolver_need(walk->resolver, g_string_chunk_insert(walk->strings, options->entry));
}

static void link_file(struct link_walk *walk, const char *spelling, const struct link_item *item);

static void link_script(struct link_walk *walk, const char *script, const struct link_item *item)
{
    g_autoptr(GArray) steps = read_script(walk, script);
    EACH(const struct script_step, step, steps) {
        struct link_item inner = *item;
        inner.as_needed |= step->kind == SCRIPT_OPTIONAL_INPUT;
        if (step->kind == SCRIPT_GROUP_START) {
            resolver_start_group(walk->resolver);
        } else if (step->kind == SCRIPT_GROUP_END) {
            resolver_end_group(walk->resolver);
        } else if (step->kind == SCRIPT_INPUT || step->kind == SCRIPT_OPTIONAL_INPUT ||
                   step->kind == SCRIPT_INCLUDE) {
            g_autofree char *path =
                g_str_has_prefix(step->word, "-l")
                    ? link_search_library(walk->search, step->word + 2, item->only_static)
                    : link_search_file(walk->search, step->word, script);
            link_file(walk, path, &inner);
        } else if (item->kind != LINK_SCRIPT) {
            take_setting(walk, step);
        }
    }
}

/* `spelling` may be NULL. */
static void link_file(struct link_walk *walk, const char *spelling, const struct link_item *item)
{
    if (!spelling || walk->error)
        return;
    g_autofree char *path = link_line_path(walk->line, spelling);
    g_autoptr(build_object) object = object_at(path);
    enum file_format format = object->format;
    /* A source of this command that has no module: assembly, or one that clang refused. */
    bool is_source = word_matches(path, PATTERNS("*.[cCsS]", "*.sx", "*.cc", "*.c[px+][px+]"));
    if (format == FORMAT_ARCHIVE) {
        GPtrArray *units = add_archive(walk);
        add_members(walk, object, units);
        link_units(walk, units, item->whole_archive);
    } else if (format == FORMAT_TEXT && !is_source) {
        link_script(walk, path, item);
    } else if (object->elf_kind == ELF_LINKED) {
        link_shared(walk, g_steal_pointer(&object), spelling, item->as_needed);
    } else if (object->file ? format != FORMAT_OTHER : g_str_has_suffix(path, ")")) {
        link_object(walk, g_steal_pointer(&object));
    }
}

static void link_item(struct link_walk *walk, const struct link_item *item)
{
    g_autofree char *found = NULL;
    walk->item = item;
    switch (item->kind) {
    case LINK_FILE:
        link_file(walk, item->name, item);
        break;
    case LINK_LIBRARY:
        link_file(walk, found = link_search_library(walk->search, item->name, item->only_static),
                  item);
        break;
    case LINK_SCRIPT:
        link_file(walk, found = link_search_file(walk->search, item->name, NULL), item);
        break;
    case LINK_GROUP_START:
        resolver_start_group(walk->resolver);
        break;
    case LINK_GROUP_END:
        resolver_end_group(walk->resolver);
        break;
    case LINK_MEMBERS_START:
        walk->members = add_archive(walk);
        break;
    case LINK_MEMBERS_END:
        if (walk->members)
            link_units(walk, g_steal_pointer(&walk->members), item->whole_archive);
        break;
    }
}

/* New: the file behind one of the output's DT_NEEDED. The compiler's own, such as libc, are not on
 * the command line. */
static char *find_needed(const struct link_walk *walk, const char *name)
{
    EACH_POINTER(const struct link_candidate, candidate, walk->candidates)
        if (candidate->needed_as && is_same_file_name(candidate->needed_as, name))
            return g_strdup(candidate->object->path);
    g_autofree char *exact = g_strconcat(":", name, NULL);
    g_autofree char *found = link_search_library(walk->search, exact, false);
    return found ? path_resolve(NULL, found) : g_strdup(name);
}

/* Whether the item brings code that linking the modules would not. */
static bool stays_needed(const struct link_walk *walk, const struct link_item *item)
{
    bool found = false;
    EACH_POINTER(const struct link_candidate, candidate, walk->candidates) {
        if (candidate->item != item)
            continue;
        found = true;
        bool is_library = item->kind == LINK_LIBRARY || object_is_member(candidate->object);
        if (candidate->needed_as || (is_library && candidate->unit.taken && candidate->modules &&
                                     candidate_lacks_module(candidate)))
            return true;
    }
    return !found && item->kind == LINK_LIBRARY;
}

static void list_libraries(const struct link_walk *walk)
{
    const struct link_line *line = walk->line;
    GPtrArray *flags = line->options->library_flags;
    if (walk->needed)
        EACH_POINTER(const char, name, walk->needed)
            g_ptr_array_add(line->options->libraries, find_needed(walk, name));
    bool searches = false;
    EACH(const struct link_item, item, line->items) {
        if ((item->kind != LINK_FILE && item->kind != LINK_LIBRARY) || !stays_needed(walk, item))
            continue;
        char *path = item->kind == LINK_FILE ? link_line_path(line, item->name)
                     : item->only_static     ? link_search_library(walk->search, item->name, true)
                                             : NULL;
        searches |= !path;
        g_ptr_array_add(flags, path ? path : g_strconcat("-l", item->name, NULL));
    }
    for (guint i = 0; searches && i < line->folders->len; i++) {
        g_autofree char *folder = link_line_path(line, line->folders->pdata[i]);
        g_ptr_array_insert(flags, i, g_strconcat("-L", folder, NULL));
    }
}

/* New: the deepest folder that holds the link's own and every object that the index has. */
static char *build_tree(const struct link_walk *walk, const GPtrArray *taken)
{
    char *tree = g_strdup(walk->line->directory);
    EACH_POINTER(const struct link_candidate, candidate, taken)
        while (!candidate_lacks_module(candidate) &&
               !path_is_within(candidate->object->path, tree) && strrchr(tree, '/') > tree)
            *strrchr(tree, '/') = '\0';
    return tree;
}

/* An archive from elsewhere was not made by this build, so nobody expects it in the index. */
static bool is_gap(const struct link_walk *walk, const struct link_candidate *candidate,
                   const char *tree)
{
    const struct build_object *object = candidate->object;
    const char *index = store_folder(walk->ingest->store);
    g_autofree char *home = g_path_get_dirname(index);
    return candidate_lacks_source(candidate) &&
           !link_search_is_system(walk->search, object->path) &&
           (!object_is_member(object) || path_is_within(object->path, tree) ||
            (g_str_has_suffix(index, "/.typelink") && path_is_within(object->path, home)));
}

static void link_input_clear(gpointer element)
{
    struct link_input *input = element;
    g_free(input->path);
    g_array_unref(input->modules);
}

static GArray *list_taken(struct link_walk *walk)
{
    g_autoptr(GPtrArray) taken = resolver_taken(walk->resolver), unknown = g_ptr_array_new();
    EACH_POINTER(struct link_candidate, candidate, taken)
        if (!candidate->modules)
            g_ptr_array_add(unknown, candidate);
    identify(walk, unknown);
    if (walk->error)
        return NULL;
    GArray *inputs = ARRAY_OF(struct link_input);
    g_array_set_clear_func(inputs, link_input_clear);
    g_autofree char *tree = build_tree(walk, taken);
    EACH_POINTER(const struct link_candidate, candidate, taken) {
        struct link_input input = {g_utf8_make_valid(candidate->object->path, -1),
                                   g_array_ref(candidate->modules), is_gap(walk, candidate, tree)};
        g_array_append_val(inputs, input);
    }
    list_libraries(walk);
    return inputs;
}

GArray *link_inputs_find(struct ingest *ingest, const struct link_line *line, const struct job *job,
                         GError **error)
{
    g_autoptr(build_object) output = object_at(line->options->output);
    IO_AUTOCLOSE int fd;
    struct span content = object_open(output, &fd);
    g_autoptr(GStringChunk) strings = g_string_chunk_new(1 << 16);
    g_autoptr(GPtrArray) candidates =
                             g_ptr_array_new_with_free_func((GDestroyNotify)candidate_free),
                         archives =
                             g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref),
                         needed = output->elf_kind ? elf_dynamic_names(content, DT_NEEDED, strings)
                                                   : NULL;
    g_autoptr(link_search) search = link_search_new(line, elf_target(content));
    g_autoptr(resolver) symbols = resolver_new(line);
    struct link_walk walk = {ingest,  job,        line,     search, symbols,
                             strings, candidates, archives, needed, .nestings_left = MOST_NESTINGS};
    take_settings(&walk);
    EACH(const struct link_item, item, line->items)
        link_item(&walk, item);
    resolver_end_group(symbols);
    if (archives->len) {
        g_autoptr(GArray) made = elf_symbols(content, SHT_SYMTAB, strings);
        resolver_correct(symbols, made);
    }
    GArray *inputs = list_taken(&walk);
    if (walk.error)
        g_propagate_error(error, walk.error);
    return inputs;
}
