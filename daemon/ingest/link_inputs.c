#include "daemon/ingest/link_inputs.h"

#include <glob.h>
#include <string.h>

#include "common/each.h"
#include "common/io.h"
#include "common/path.h"
#include "daemon/ingest/object.h"
#include "model/symbols.h"
#include "store/module.h"
#include "toolchain/resolver.h"

/* Linker scripts may name each other, even in a circle. */
enum { MOST_SCRIPTS = 100 };

/* Where the linker looks after the folders of -L. */
#define SYSTEM_FOLDERS "{/usr/local/lib,/usr/lib/*-linux-*,/usr/lib64,/usr/lib}"

struct link_candidate {
    struct build_object *object;
    struct link_unit unit;
    GArray *modules; /* NULL until it has been identified */
};

struct link_walk {
    struct ingest *ingest;
    const struct job *job;
    const char *directory;
    GPtrArray *folders, *candidates, *archives;
    GStringChunk *strings;
    struct resolver *resolver;
    int scripts_left;
    GError *error;
};

static void candidate_free(gpointer data)
{
    struct link_candidate *candidate = data;
    object_free(candidate->object);
    g_ptr_array_unref(candidate->unit.defined);
    g_ptr_array_unref(candidate->unit.needed);
    g_clear_pointer(&candidate->modules, g_array_unref);
    g_free(candidate);
}

/* Takes `object`. */
static struct link_candidate *candidate_new(struct link_walk *walk, struct build_object *object)
{
    struct link_candidate *candidate = g_new0(struct link_candidate, 1);
    candidate->object = object;
    candidate->unit = (struct link_unit){g_ptr_array_new(), g_ptr_array_new(), candidate, false};
    IO_AUTOCLOSE int fd = -1;
    if (object->elf_kind)
        elf_symbols(object_open(object, &fd), walk->strings, candidate->unit.defined,
                    candidate->unit.needed);
    g_ptr_array_add(walk->candidates, candidate);
    return candidate;
}

/* Whether only its module can tell its symbols: so with LTO, and for a source of this command. */
static bool lacks_symbols(const struct link_candidate *candidate)
{
    return candidate->object->format != FORMAT_OBJECT ||
           g_ptr_array_find_with_equal_func(candidate->unit.defined, "__gnu_lto_slim", g_str_equal,
                                            NULL);
}

static void read_module_symbols(struct link_walk *walk, struct db *reader, gint64 module,
                                struct link_unit *unit)
{
    struct pack pack;
    g_autoptr(GBytes) bytes = module_pack(reader, module, FACTS_SYMBOLS, &pack);
    EACH_PACKED(struct symbol_record, symbol, &pack, SYMBOL_RECORDS) {
        const char *name = pack_text(&pack, symbol->name);
        if (!name || symbol->linkage == LINKAGE_INTERNAL || symbol->linkage == LINKAGE_EXTERN_WEAK)
            continue;
        bool defined = record_strength(symbol) >= STRENGTH_LINKONCE;
        /* "\1" starts a name that asm() gave. */
        g_ptr_array_add(defined ? unit->defined : unit->needed,
                        g_string_chunk_insert(walk->strings, name + (*name == '\1')));
    }
}

static struct db *read_begin(struct link_walk *walk)
{
    return walk->error ? NULL : store_read_begin(walk->ingest->store, &walk->error);
}

/* Finds the modules that the launcher made, and adds any other bitcode to the index. */
static void add_unknown_bitcode(struct link_walk *walk, const GPtrArray *candidates)
{
    g_autoptr(GPtrArray) inputs = inputs_new();
    g_autoptr(ingest_report) report = ingest_report_new();
    struct db *reader = read_begin(walk);
    if (!reader)
        return;
    EACH_POINTER(struct link_candidate, candidate, candidates) {
        const struct build_object *object = candidate->object;
        candidate->modules = object_known_modules(reader, object);
        if (!candidate->modules->len && object_has_bitcode(object) &&
            g_utf8_validate(object->path, -1, NULL))
            inputs_add(inputs, object->path);
    }
    if (store_read_finish(walk->ingest->store, reader, &walk->error))
        batch_run(walk->ingest, inputs, walk->job, report, &walk->error);
}

static void identify(struct link_walk *walk, const GPtrArray *candidates)
{
    if (!candidates->len)
        return;
    add_unknown_bitcode(walk, candidates);
    struct db *reader = read_begin(walk);
    if (!reader)
        return;
    EACH_POINTER(struct link_candidate, candidate, candidates) {
        const struct build_object *object = candidate->object;
        struct module own = {0};
        if (!candidate->modules->len && (!object->file || object_has_bitcode(object)))
            module_by_path(reader, object->path, walk->strings, &own);
        if (!candidate->modules->len)
            g_array_append_val(candidate->modules, own.id);
        bool needs_symbols = lacks_symbols(candidate);
        EACH(const gint64, module, candidate->modules)
            if (*module && needs_symbols)
                read_module_symbols(walk, reader, *module, &candidate->unit);
    }
    store_read_finish(walk->ingest->store, reader, &walk->error);
}

/* Takes `object`. */
static void link_object(struct link_walk *walk, struct build_object *object)
{
    struct link_candidate *candidate = candidate_new(walk, object);
    if (object->elf_kind == ELF_LINKED) {
        candidate->unit.owner = NULL;
    } else if (lacks_symbols(candidate)) {
        g_autoptr(GPtrArray) alone = g_ptr_array_new();
        g_ptr_array_add(alone, candidate);
        identify(walk, alone);
    }
    resolver_take(walk->resolver, &candidate->unit);
}

static void link_archive(struct link_walk *walk, const struct build_object *archive, bool whole)
{
    g_autoptr(GPtrArray) members = walk->error ? NULL : object_members(archive, &walk->error);
    if (!members) {
        g_prefix_error(&walk->error, "%s: ", archive->path);
        return;
    }
    g_autoptr(GPtrArray) unknown = g_ptr_array_new();
    GPtrArray *units = g_ptr_array_new();
    g_ptr_array_add(walk->archives, units);
    g_ptr_array_set_free_func(members, NULL);
    EACH_POINTER(struct build_object, member, members) {
        struct link_candidate *candidate = candidate_new(walk, member);
        g_ptr_array_add(units, &candidate->unit);
        if (lacks_symbols(candidate))
            g_ptr_array_add(unknown, candidate);
    }
    identify(walk, unknown);
    if (whole)
        EACH_POINTER(struct link_unit, unit, units)
            resolver_take(walk->resolver, unit);
    else
        resolver_offer(walk->resolver, units);
}

static char *find_in_folders(const struct link_walk *walk, const char *const *names)
{
    EACH_POINTER(const char, folder, walk->folders) {
        for (const char *const *name = names; *name; name++) {
            g_autofree char *path = g_build_filename(folder, *name, NULL);
            if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
                return path_resolve(NULL, path);
        }
    }
    return NULL;
}

static char *find_library(const struct link_walk *walk, const struct link_item *item)
{
    g_autofree char *shared = g_strdup_printf("lib%s.so", item->name);
    g_autofree char *archive = g_strdup_printf("lib%s.a", item->name);
    if (*item->name == ':')
        return find_in_folders(walk, (const char *[]){item->name + 1, NULL});
    const char *names[] = {shared, archive, NULL};
    return find_in_folders(walk, names + item->only_static);
}

static void link_item(struct link_walk *walk, const struct link_item *item);

static void link_script(struct link_walk *walk, const struct build_object *script,
                        struct link_item state)
{
    IO_AUTOCLOSE int fd;
    g_autoptr(GBytes) text = span_read(object_open(script, &fd));
    g_autofree char *folder = g_path_get_dirname(script->path);
    g_auto(GStrv) words = link_script_words(text ? g_bytes_get_data(text, NULL) : "");
    resolver_start_group(walk->resolver);
    for (char **word = words; *word; word++) {
        g_autofree char *beside = path_resolve(folder, *word),
                        *exact = g_strconcat(":", *word, NULL);
        g_autofree char *here = path_resolve(walk->directory, *word);
        state.name = !path_is_gone(beside) ? beside : here;
        state.kind = path_is_gone(state.name) ? LINK_LIBRARY : LINK_FILE;
        if (state.kind == LINK_LIBRARY)
            state.name = g_str_has_prefix(*word, "-l") ? *word + 2 : exact;
        link_item(walk, &state);
    }
    resolver_end_group(walk->resolver);
}

static void link_file(struct link_walk *walk, const char *path, const struct link_item *item)
{
    g_autoptr(build_object) object = object_at(path);
    enum file_format format = object->format;
    /* A source of this command that has no module: assembly, or one that clang refused. */
    bool is_source = word_matches(path, PATTERNS("*.[cCsS]", "*.sx", "*.cc", "*.c[px+][px+]"));
    if (format == FORMAT_ARCHIVE)
        link_archive(walk, object, item->whole_archive);
    else if (format == FORMAT_TEXT && !is_source && walk->scripts_left-- > 0)
        link_script(walk, object, *item);
    else if (object->file ? format != FORMAT_OTHER : g_str_has_suffix(path, ")"))
        link_object(walk, g_steal_pointer(&object));
}

static void link_item(struct link_walk *walk, const struct link_item *item)
{
    if (item->kind == LINK_GROUP_START) {
        resolver_start_group(walk->resolver);
    } else if (item->kind == LINK_GROUP_END) {
        resolver_end_group(walk->resolver);
    } else if (!walk->error) {
        g_autofree char *path = item->kind == LINK_FILE ? path_resolve(walk->directory, item->name)
                                                        : find_library(walk, item);
        if (path)
            link_file(walk, path, item);
    }
}

static GPtrArray *library_folders(const struct link_line *line, const char *directory)
{
    GPtrArray *folders = g_ptr_array_new_with_free_func(g_free);
    EACH_POINTER(const char, folder, line->folders)
        g_ptr_array_add(folders, path_resolve(directory, folder));
    glob_t system = {0};
    glob(SYSTEM_FOLDERS, GLOB_BRACE, NULL, &system);
    for (size_t i = 0; i < system.gl_pathc; i++)
        g_ptr_array_add(folders, g_strdup(system.gl_pathv[i]));
    globfree(&system);
    return folders;
}

static void link_input_clear(gpointer element)
{
    struct link_input *input = element;
    g_free(input->path);
    g_array_unref(input->modules);
}

static GArray *list_taken(struct link_walk *walk)
{
    const GPtrArray *taken = resolver_taken(walk->resolver);
    g_autoptr(GPtrArray) unknown = g_ptr_array_new();
    EACH_POINTER(struct link_candidate, candidate, taken)
        if (!candidate->modules)
            g_ptr_array_add(unknown, candidate);
    identify(walk, unknown);
    if (walk->error)
        return NULL;
    GArray *inputs = ARRAY_OF(struct link_input);
    g_array_set_clear_func(inputs, link_input_clear);
    EACH_POINTER(const struct link_candidate, candidate, taken) {
        struct link_input input = {g_utf8_make_valid(candidate->object->path, -1),
                                   g_array_ref(candidate->modules)};
        g_array_append_val(inputs, input);
    }
    return inputs;
}

GArray *link_inputs_find(struct ingest *ingest, const struct link_line *line, const char *directory,
                         const struct job *job, GError **error)
{
    g_autoptr(GPtrArray) folders = library_folders(line, directory);
    g_autoptr(GPtrArray) candidates = g_ptr_array_new_with_free_func(candidate_free);
    g_autoptr(GPtrArray) archives =
        g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GStringChunk) strings = g_string_chunk_new(1 << 16);
    g_autoptr(resolver) symbols = resolver_new(line);
    struct link_walk walk = {ingest,   job,     directory, folders,      candidates,
                             archives, strings, symbols,   MOST_SCRIPTS, NULL};
    EACH(const struct link_item, item, line->items)
        link_item(&walk, item);
    resolver_end_group(symbols);
    GArray *inputs = list_taken(&walk);
    if (walk.error)
        g_propagate_error(error, walk.error);
    return inputs;
}
