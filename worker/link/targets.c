#include "worker/link/targets.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

#include "common/each.h"
#include "common/path.h"
#include "model/demangle.h"
#include "model/name.h"
#include "model/tasks.h"
#include "worker/link/label.h"
#include "worker/llvm/ir/walk.h"

/* New: what all copies of a source function have in common. The link adds ".N" to static functions
 * of the same name, and the variants of a constructor differ only in their mangling. */
static char *common_name(const char *symbol)
{
    g_autofree char *stem = name_without_suffix(symbol);
    return demangle(stem, true);
}

static bool is_file(LLVMMetadataRef file, const char *path)
{
    g_autofree char *spelling = file_spelling(file);
    g_autofree char *plain = g_canonicalize_filename(spelling, "/");
    if (!g_path_is_absolute(spelling)) /* the index has completed it with the module's folder */
        return g_str_has_suffix(path, plain);
    g_autofree char *resolved = path_resolve(NULL, spelling);
    return strcmp(plain, path) == 0 || strcmp(resolved, path) == 0;
}

static bool is_at(LLVMValueRef function, const struct location *place)
{
    LLVMMetadataRef subprogram = LLVMGetSubprogram(function);
    LLVMMetadataRef file = subprogram ? LLVMDIScopeGetFile(subprogram) : NULL;
    if (!file || !place->file) /* only a static function can be mistaken for another */
        return LLVMGetLinkage(function) != LLVMInternalLinkage || (!file && !place->file);
    return LLVMDISubprogramGetLine(subprogram) == place->line && is_file(file, place->file);
}

/* New: a GArray of struct location for each common name. It borrows from `targets`. */
static GHashTable *places_by_name(const GArray *targets)
{
    GHashTable *by_name =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref);
    EACH(const struct hook_target, target, targets) {
        g_autofree char *name = common_name(target->symbol);
        GArray *places = g_hash_table_lookup(by_name, name);
        if (!places)
            g_hash_table_insert(by_name, g_steal_pointer(&name),
                                places = ARRAY_OF(struct location));
        g_array_append_val(places, target->location);
    }
    return by_name;
}

GHashTable *targets_find(LLVMModuleRef program, const GArray *targets)
{
    g_autoptr(GHashTable) by_name = places_by_name(targets);
    GHashTable *found = g_hash_table_new(NULL, NULL);
    EACH_FUNCTION(function, program) {
        g_autofree char *name = common_name(ir_name(function));
        const GArray *places = g_hash_table_lookup(by_name, name);
        if (places)
            EACH(const struct location, place, places)
                if (is_at(function, place))
                    g_hash_table_add(found, function);
    }
    return found;
}
