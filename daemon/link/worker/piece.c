#include "daemon/link/worker/piece.h"

#include <llvm-c/BitReader.h>
#include <string.h>

#include "common/each.h"
#include "common/error.h"
#include "daemon/ir/format.h"
#include "daemon/ir/load.h"
#include "daemon/link/cache.h"
#include "daemon/link/protocol.h"
#include "daemon/worker/task.h"
#include "store/bitcode.h"

static GBytes *map(const char *path, GError **error)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, error);
    return file ? g_mapped_file_get_bytes(file) : NULL;
}

/* The bytes were verified when they were kept. */
static LLVMModuleRef parse(struct ir_context *context, GBytes *bytes, const char *name,
                           GError **error)
{
    LLVMMemoryBufferRef buffer = LLVMCreateMemoryBufferWithMemoryRange(
        g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), name, false);
    LLVMModuleRef module = NULL;
    if (LLVMParseBitcodeInContext2(context->llvm, buffer, &module))
        fail(error, ERROR_STORAGE, "cannot read the bitcode of %s: %s", name, context->errors->str);
    LLVMDisposeMemoryBuffer(buffer);
    return module;
}

LLVMModuleRef cached_parse(struct ir_context *context, const char *path, GError **error)
{
    g_autoptr(GBytes) bytes = map(path, error);
    return bytes ? parse(context, bytes, path, error) : NULL;
}

static LLVMModuleRef run_parse(struct ir_context *context, const char *folder, const char *key,
                               GError **error)
{
    g_autofree char *path = NULL;
    while (!(path = cache_find(folder, key)))
        g_usleep(10 * G_TIME_SPAN_MILLISECOND);
    return cached_parse(context, path, error);
}

/* What ingest would keep of these bytes, or NULL when they are no valid module. */
static GBytes *as_kept(GBytes *input)
{
    g_autoptr(ir_context) context = ir_context_new();
    struct ir_loaded loaded;
    if (!ir_load(context, input, &loaded, NULL))
        return NULL;
    g_free(loaded.warning);
    return loaded.rewritten ? ir_write_bitcode(loaded.module) : g_bytes_ref(input);
}

static GBytes *sound_bitcode(const char *kept_path, const char *module_path, const char *content)
{
    g_autoptr(GBytes) kept = map(kept_path, NULL);
    if (bitcode_matches(content, kept))
        return g_steal_pointer(&kept);
    g_autoptr(GBytes) original = ir_read_input(module_path, NULL);
    g_autoptr(GBytes) remade = original ? as_kept(original) : NULL;
    return bitcode_matches(content, remade) ? g_steal_pointer(&remade) : NULL;
}

LLVMModuleRef piece_parse(struct ir_context *context, GVariant *file, GError **error)
{
    const char *path, *module_path, *content;
    g_variant_get(file, "(&s&s&s@" HINTS_FORMAT ")", &path, &module_path, &content, NULL);
    if (!*content)
        return run_parse(context, path, module_path, error);
    g_autoptr(GBytes) bytes = sound_bitcode(path, module_path, content);
    if (bytes)
        return parse(context, bytes, module_path, error);
    fail(error, ERROR_STORAGE,
         "the index's copy of %s is missing or damaged; remove that module and add it again",
         module_path);
    return NULL;
}

static void piece_clear(void *piece)
{
    g_variant_unref(((struct piece *)piece)->hints);
}

GArray *pieces_read(struct ir_context *context, GVariant *files, GError **error)
{
    g_autoptr(GArray) pieces = ARRAY_OF(struct piece);
    g_array_set_clear_func(pieces, piece_clear);
    for (gsize i = 0, count = g_variant_n_children(files); i < count; i++) {
        task_progress("reading", i, count);
        g_autoptr(GVariant) file = g_variant_get_child_value(files, i);
        struct piece piece = {.module = piece_parse(context, file, error)};
        if (!piece.module)
            return NULL;
        g_variant_get(file, "(&s&s&s@" HINTS_FORMAT ")", NULL, NULL, NULL, &piece.hints);
        g_array_append_val(pieces, piece);
    }
    return g_steal_pointer(&pieces);
}
