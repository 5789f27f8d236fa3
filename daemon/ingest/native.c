#include "daemon/ingest/native.h"

#include <elf.h>
#include <string.h>
#include <uv.h>

#include "common/each.h"
#include "common/io.h"
#include "common/path.h"
#include "model/tasks.h"
#include "store/program.h"
#include "store/type.h"
#include "toolchain/archive.h"
#include "toolchain/link_search.h"
#include "toolchain/object.h"

static struct message *ask_worker(struct ingest *ingest, const struct task *task, const char *path,
                                  void *reply, const struct job *job, GError **error)
{
    struct scan_request request = {batch_number(), .path = path};
    struct worker *worker = pool_take(ingest->pool);
    struct message *owner =
        worker_call(worker, task, &request, reply, WORKER_TIME_LIMITED, job, error);
    pool_give_back(ingest->pool, worker);
    return owner;
}

struct opening {
    struct ingest *ingest;
    const char *file;
    const struct job *job;
};

static void open_in_worker(void *data)
{
    const struct opening *opening = data;
    struct message *owner = ask_worker(opening->ingest, &unit_list_task, opening->file,
                                       &(struct text_list){0}, opening->job, NULL);
    g_clear_pointer(&owner, message_free);
}

/* A worker keeps the file open, so a second one is ready for the units when the list is. */
static struct message *list_units(struct opening opening, struct text_list *names, GError **error)
{
    uv_thread_t thread;
    bool has_second = pool_size(opening.ingest->pool) > 1 &&
                      uv_thread_create(&thread, open_in_worker, &opening) == 0;
    struct message *owner =
        ask_worker(opening.ingest, &unit_list_task, opening.file, names, opening.job, error);
    if (has_second)
        uv_thread_join(&thread);
    return owner;
}

GPtrArray *native_unit_paths(struct ingest *ingest, const char *file, const struct job *job,
                             GError **error)
{
    struct text_list names;
    g_autoptr(message) owner = list_units((struct opening){ingest, file, job}, &names, error);
    if (!owner)
        return NULL;
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) counts = g_hash_table_new(g_str_hash, g_str_equal);
    EACH(const struct text_item, item, names.texts) {
        char *name = item->text ? (char *)item->text : "";
        guint occurrence = GPOINTER_TO_UINT(g_hash_table_lookup(counts, name)) + 1;
        g_hash_table_insert(counts, name, GUINT_TO_POINTER(occurrence));
        g_ptr_array_add(paths, member_path(file, name, occurrence));
    }
    return paths;
}

/* Looks where the loader would, and beside the file. */
static void find_libraries(struct link_options *options, struct span content, GStringChunk *strings)
{
    g_autofree char *folder = g_path_get_dirname(options->output);
    g_autoptr(GPtrArray) needed = elf_dynamic_names(content, DT_NEEDED, strings),
                         lists = elf_dynamic_names(content, DT_RUNPATH, strings),
                         words = g_ptr_array_new_null_terminated(1, g_free, true);
    g_ptr_array_extend_and_steal(lists, elf_dynamic_names(content, DT_RPATH, strings));
    g_ptr_array_add(lists, ".");
    EACH_POINTER(const char, list, lists) {
        g_autoptr(GString) text = g_string_new(list);
        g_string_replace(text, "${ORIGIN}", ".", 0);
        g_string_replace(text, "$ORIGIN", ".", 0);
        g_auto(GStrv) folders = g_strsplit(text->str, ":", 0);
        for (char **each = folders; *each; each++)
            g_ptr_array_add(words, g_strconcat("-L", **each ? *each : ".", NULL));
    }
    g_autoptr(link_line) line = link_line_parse((const char *const *)words->pdata, folder);
    g_autoptr(link_search) search = link_search_new(line, elf_target(content));
    EACH_POINTER(const char, name, needed) {
        g_autofree char *found = link_search_file(search, name, NULL);
        g_ptr_array_add(options->libraries, found ? path_resolve(NULL, found) : g_strdup(name));
    }
}

void native_record_program(struct db *writer, const char *file, const GPtrArray *paths)
{
    g_autoptr(build_object) object = object_at(file);
    g_autoptr(GStringChunk) strings = g_string_chunk_new(1024);
    IO_AUTOCLOSE int fd;
    struct span content = object_open(object, &fd);
    g_autoptr(GPtrArray) sonames = elf_dynamic_names(content, DT_SONAME, strings);
    g_autoptr(link_options) options = link_options_new();
    options->output = g_strdup(file);
    find_libraries(options, content, strings);
    options->shared = sonames->len || g_str_has_suffix(file, ".so") ||
                      strstr(object->name, ".so.") ||
                      (options->libraries->len && !elf_section(content, ".interp").size);
    gint64 program = program_for_output(writer, file);
    program_empty(writer, program);
    program_set_link(writer, program, options);
    EACH_POINTER(const char, path, paths)
        program_append(writer, program, path);
}

struct comparison {
    struct db *db;
    struct pack real; /* shared_shape */
    GArray *items;    /* the module's */
    GStringChunk *strings;
};

static bool is_held(const struct comparison *comparison, hash_id type)
{
    g_autoptr(GArray) definitions = definitions_of_type(comparison->db, type);
    EACH(const struct definition_row, definition, definitions)
        if (id_set_has(comparison->items, definition->id))
            return true;
    return false;
}

/* An empty member has one byte for one compiler and none for another. */
static bool lie_alike(const struct member_record *real, const struct member_row *own)
{
    bool sizes_tell = real->flags & MEMBER_BIT_FIELD || (real->bit_size > 8 && own->bit_size > 8);
    return real->bit_offset == own->bit_offset && (!sizes_tell || real->bit_size == own->bit_size);
}

/* New, or NULL. The names of fields may differ, as in a compiler's own headers. */
static char *difference_from(const struct comparison *comparison, const struct type_record *real,
                             const struct type_row *own)
{
    if (real->bit_size != own->bit_size)
        return g_strdup_printf("has %" G_GINT64_FORMAT
                               " bytes in the real object, but %" G_GINT64_FORMAT,
                               real->bit_size / 8, own->bit_size / 8);
    g_autoptr(GArray) members = members_of_type(comparison->db, own->id, comparison->strings);
    const struct member_row *row = (struct member_row *)members->data;
    guint next = 0;
    for (guint32 i = 0; i < real->member_count; i++) {
        const struct member_record *member =
            pack_record(&comparison->real, SHARED_MEMBERS, real->first_member + i);
        if (!member || member->kind != MEMBER_FIELD)
            continue;
        while (next < members->len && row[next].kind != MEMBER_FIELD)
            next++;
        if (next == members->len || !lie_alike(member, &row[next++]))
            return g_strdup_printf(
                "has its member '%s' at bit %" G_GINT64_FORMAT " in the real object, but not so",
                pack_text(&comparison->real, member->name) ?: "", member->bit_offset);
    }
    return NULL;
}

/* One function may hold several local types of a name. */
static char *compare_type(const struct comparison *comparison, const struct type_record *real)
{
    const char *name = pack_text(&comparison->real, real->name);
    if (!name || !(real->flags & TYPE_DEFINED) || real->flags & (TYPE_LOCAL | TYPE_INTERNAL) ||
        is_held(comparison, real->id))
        return NULL;
    g_autoptr(GArray) namesakes = type_ids_by_key(comparison->db, real->key);
    g_autofree char *difference = NULL;
    EACH(const hash_id, id, namesakes) {
        struct type_row own;
        if (!type_read(comparison->db, *id, comparison->strings, &own) ||
            !(own.flags & TYPE_DEFINED) || own.flags & TYPE_FROM_IR || !is_held(comparison, *id))
            continue;
        g_free(difference);
        if (!(difference = difference_from(comparison, real, &own)))
            break;
    }
    return difference ? g_strdup_printf("%s %s %s", type_kind_name(real->kind), name, difference)
                      : NULL;
}

char *native_contradiction(struct ingest *ingest, const char *path, const char *object,
                           const struct job *job)
{
    struct module_facts facts;
    g_autoptr(message) owner = ask_worker(ingest, &native_scan_task, object, &facts, job, NULL);
    struct db *reader = owner && facts.content && module_facts_check(&facts, NULL)
                            ? store_read_begin(ingest->store, NULL)
                            : NULL;
    if (!reader)
        return NULL;
    g_autoptr(GStringChunk) strings = g_string_chunk_new(1 << 14);
    g_autoptr(GArray) items = id_set_new();
    struct comparison comparison = {reader, .items = items, .strings = strings};
    struct module module;
    struct pack held = {0};
    g_autoptr(GBytes) bytes = module_by_path(reader, path, strings, &module)
                                  ? module_pack(reader, module.id, FACTS_ITEMS, &held)
                                  : NULL;
    g_array_append_vals(items, held.sections[ITEM_IDS].records, held.sections[ITEM_IDS].count);
    pack_open(&comparison.real, &shared_shape, facts.shared);
    char *contradiction = NULL;
    EACH_PACKED(struct type_record, real, &comparison.real, SHARED_TYPES)
        contradiction = contradiction ? contradiction : compare_type(&comparison, real);
    store_read_end(ingest->store, reader);
    return contradiction;
}
