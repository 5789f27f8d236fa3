#include <string.h>

#include "common/each.h"
#include "common/path.h"
#include "daemon/ingest/build.h"
#include "daemon/ingest/link_inputs.h"
#include "daemon/ingest/object.h"
#include "store/link_command.h"
#include "store/module.h"
#include "store/program.h"
#include "store/recipe.h"

/* The output's file name, with as many of its folders as tell it from other programs' outputs. */
static const char *choose_name(struct db *db, const char *output, GStringChunk *strings)
{
    const char *vacant = NULL;
    for (const char *slash = output + strlen(output); slash-- > output;) {
        if (*slash != '/')
            continue;
        const char *holder = program_output(db, slash + 1, strings);
        if (g_strcmp0(holder, output) == 0)
            return slash + 1;
        if (!vacant && (!holder || path_is_gone(holder)))
            vacant = slash + 1;
    }
    return vacant ? vacant : output;
}

/* Removes the modules of sources that an earlier command for this output named, and this does not.
 */
static void remove_dropped_sources(struct db *writer, const char *output, const GArray *before,
                                   gint64 program)
{
    g_autoptr(GArray) now = program_module_set(writer, program);
    g_autofree char *prefix = g_strconcat(output, "(", NULL);
    EACH(const struct module, module, before)
        if (g_str_has_prefix(module->path, prefix) && !id_set_has(now, module->id))
            module_remove(writer, module->id);
}

static void record_program(struct db *writer, const char *name, const char *output,
                           const GArray *inputs)
{
    g_autoptr(GStringChunk) strings = g_string_chunk_new(1 << 16);
    g_autoptr(GPtrArray) missing = g_ptr_array_new();
    g_autoptr(GArray) before = ARRAY_OF(struct module);
    gint64 program = program_create(writer, name ? name : choose_name(writer, output, strings));
    module_list(writer, program, strings, before);
    program_empty(writer, program);
    EACH(const struct link_input, input, inputs) {
        bool complete = true;
        EACH(const gint64, id, input->modules) {
            struct module module;
            if (module_by_id(writer, *id, strings, &module))
                program_append(writer, program, module.path);
            else
                complete = false;
        }
        if (!complete)
            g_ptr_array_add(missing, input->path);
    }
    program_set_link(writer, program, output, missing);
    remove_dropped_sources(writer, output, before, program);
}

static void record_partial_link(struct db *writer, const char *output, const GArray *inputs)
{
    g_autoptr(build_object) object = object_at(output);
    g_autoptr(GArray) modules = ARRAY_OF(gint64);
    EACH(const struct link_input, input, inputs)
        g_array_append_vals(modules, input->modules->data, input->modules->len);
    object_record_parts(writer, output, object_digest(object), modules);
}

bool ingest_link_step(struct ingest *ingest, struct link_step step, const char *program,
                      const struct job *job, GError **error)
{
    g_autoptr(link_line) line = link_line_parse(step.words);
    store_pin(ingest->store);
    g_autoptr(GArray) inputs = link_inputs_find(ingest, line, step.directory, job, error);
    bool stored = inputs;
    if (inputs && inputs->len) {
        struct db *writer = store_write_begin(ingest->store);
        if (line->partial)
            record_partial_link(writer, step.output, inputs);
        else
            record_program(writer, program, step.output, inputs);
        stored = store_write_end(ingest->store, error);
    }
    store_unpin(ingest->store);
    return stored;
}
