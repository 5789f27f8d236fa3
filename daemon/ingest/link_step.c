#include "daemon/ingest/link_step.h"

#include "common/each.h"
#include "daemon/ingest/link_inputs.h"
#include "daemon/ingest/link_product.h"
#include "daemon/ingest/machine.h"
#include "daemon/ingest/object.h"
#include "store/module.h"
#include "store/program.h"
#include "store/recipe.h"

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

static gint64 record_program(struct db *writer, const char *name,
                             const struct link_options *options, const GArray *inputs)
{
    g_autoptr(GStringChunk) strings = g_string_chunk_new(1 << 16);
    g_autoptr(GArray) before = ARRAY_OF(struct module);
    gint64 program =
        name ? program_create(writer, name) : program_for_output(writer, options->output);
    module_list(writer, program, strings, before);
    g_autoptr(GArray) missed = program_missing_inputs(writer, program, strings);
    g_autoptr(GHashTable) excused = g_hash_table_new(g_str_hash, g_str_equal);
    EACH(const struct missing_input, input, missed)
        if (!input->is_gap)
            g_hash_table_add(excused, (char *)input->path);
    program_empty(writer, program);
    program_set_link(writer, program, options);
    EACH(const struct link_input, input, inputs) {
        bool complete = true;
        EACH(const gint64, id, input->modules) {
            struct module module;
            if (module_by_id(writer, *id, strings, &module))
                program_append(writer, program, module.path);
            else
                complete = false;
        }
        bool is_gap = input->is_gap && !g_hash_table_contains(excused, input->path);
        if (!complete)
            program_append_missing(writer, program, (struct missing_input){input->path, is_gap});
    }
    remove_dropped_sources(writer, options->output, before, program);
    return program;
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
    g_autoptr(link_line) line = link_line_parse(step.words, step.directory);
    line->options->output = g_strdup(step.output);
    store_pin(ingest->store);
    g_autoptr(GArray) inputs = link_inputs_find(ingest, line, step.taken, job, error);
    bool stored = inputs;
    if (inputs && inputs->len) {
        g_autoptr(GBytes) facts =
            line->partial ? NULL : machine_read(ingest, step.output, ORIGIN_LINKER, job);
        struct machine_row row = {.path = step.output, .origin = ORIGIN_LINKER};
        struct link_product product =
            line->partial ? (struct link_product){0} : link_product_observe(step.output);
        if (line->options->optimizes) /* LTO merges the units */
            product.units = 0;
        struct db *writer = store_write_begin(ingest->store);
        if (line->partial) {
            record_partial_link(writer, step.output, inputs);
        } else {
            row.program = record_program(writer, program, line->options, inputs);
            link_product_save(writer, row.program, product);
        }
        if (facts)
            machine_save(writer, &row, facts);
        stored = store_write_end(ingest->store, error) && machine_read_natives(ingest, job, error);
    }
    store_unpin(ingest->store);
    store_shrink_log(ingest->store); /* a link often ends a build */
    return stored;
}
