#include "worker/llvm/usage/recorder.h"

#include <string.h>

#include "model/name.h"
#include "worker/llvm/ir/walk.h"
#include "worker/llvm/scan/source.h"

void recorder_init(struct recorder *recorder, struct scan *scan)
{
    *recorder =
        (struct recorder){scan, .unnamed = id_table_new(NULL), .effects = id_table_new(NULL)};
    usage_writer_init(&recorder->writer, &scan->builder);
}

GBytes *recorder_finish(struct recorder *recorder)
{
    g_hash_table_unref(recorder->unnamed);
    g_hash_table_unref(recorder->effects);
    return usage_writer_finish(&recorder->writer);
}

struct site site_of_function(struct source_function *function)
{
    LLVMMetadataRef node = function->node;
    return (struct site){function, .file = LLVMDIScopeGetFile(node),
                         .line = LLVMDISubprogramGetLine(node)};
}

struct site site_in_code(struct scan *scan, LLVMValueRef code, LLVMMetadataRef location)
{
    LLVMMetadataRef scope = location ? LLVMDILocationGetScope(location) : LLVMGetSubprogram(code);
    struct source_function *function = scope ? source_function_around(scan, scope) : NULL;
    if (!function)
        return (struct site){.code = code};
    if (!location || !LLVMDILocationGetLine(location))
        return site_of_function(function);
    return (struct site){function, .file = LLVMDIScopeGetFile(scope),
                         .line = LLVMDILocationGetLine(location),
                         .column = LLVMDILocationGetColumn(location)};
}

/* Returns one more than the user's position. */
static guint32 add_user(struct recorder *recorder, const char *name, const char *symbol,
                        const struct site *declaration, struct user_record user)
{
    user.line = declaration->line;
    return 1 + usage_add_user(&recorder->writer, name, symbol,
                              scan_file_unheld(recorder->scan, declaration->file), user);
}

struct site site_of_global(struct recorder *recorder, const char *name, const char *symbol,
                           bool exported, di_node variable)
{
    struct site site = {0};
    if (variable) {
        site.file = LLVMDIVariableGetFile(variable);
        site.line = LLVMDIVariableGetLine(variable);
    }
    site.global = add_user(recorder, name, symbol, &site,
                           (struct user_record){.is_global = true, .is_exported = exported});
    return site;
}

static guint32 add_function(struct recorder *recorder, struct source_function *function)
{
    /* A thunk or an initialiser that the compiler made has only a linkage name. */
    const char *name = di_text(function->node, DI_NAME);
    const char *linkage = name ? NULL : di_text(function->node, DI_LINKAGE_NAME);
    g_autofree char *made = name ? NULL : demangle(linkage ? linkage : "(unnamed)", false);
    struct site declaration = site_of_function(function);
    return add_user(recorder, name ? source_qualify(recorder->scan, function->node, name) : made,
                    function->symbol, &declaration, (struct user_record){0});
}

static guint32 user_of(struct recorder *recorder, const struct site *site)
{
    if (site->global)
        return site->global - 1;
    if (site->function && !site->function->user)
        site->function->user = add_function(recorder, site->function);
    if (site->function)
        return site->function->user - 1;
    guint32 user = GPOINTER_TO_UINT(g_hash_table_lookup(recorder->unnamed, site->code));
    if (!user) {
        g_autofree char *name = demangle(ir_name(site->code), false);
        user = add_user(recorder, name, ir_name(site->code), site, (struct user_record){0});
        g_hash_table_insert(recorder->unnamed, site->code, GUINT_TO_POINTER(user));
    }
    return user - 1;
}

struct use_record *record_use(struct recorder *recorder, const struct site *site, hash_id subject,
                              enum use_how how)
{
    return usage_add_use(&recorder->writer, user_of(recorder, site), subject,
                         scan_file_unheld(recorder->scan, site->file), site->line, how);
}

void record_type_use(struct recorder *recorder, const struct site *site, struct type_node *type,
                     enum use_how how)
{
    unsigned way;
    struct type_node *target = node_target(type, &way);
    if (target)
        record_use(recorder, site, identity_subject(recorder->scan->graph, target), how)
            ->by_value |= site->global && !(way & MEMBER_POINTER);
}

guint32 record_effect(struct recorder *recorder, const struct bit_effect *effect)
{
    if (memcmp(effect, &PLAIN_EFFECT, sizeof *effect) == 0)
        return 0;
    gpointer key = ID_KEY(id_add_bytes(0, effect, sizeof *effect));
    guint32 known = GPOINTER_TO_UINT(g_hash_table_lookup(recorder->effects, key));
    if (!known) {
        known = pack_add(&recorder->writer.pack, USAGE_EFFECTS, effect) + 1;
        g_hash_table_insert(recorder->effects, key, GUINT_TO_POINTER(known));
    }
    return known;
}

void record_access(struct recorder *recorder, const struct site *site, struct access_record access)
{
    access.user = user_of(recorder, site);
    if (!(access.flags & ACCESS_IMPLIED)) {
        access.file =
            usage_add_file(&recorder->writer, scan_file_unheld(recorder->scan, site->file));
        access.line = site->line;
        access.column = site->column;
        record_use(recorder, site, access.subject, HOW_ACCESS);
    }
    pack_add(&recorder->writer.pack, USAGE_ACCESSES, &access);
}

void record_allocation(struct recorder *recorder, const struct site *site,
                       struct allocation_record allocation)
{
    allocation.user = user_of(recorder, site);
    allocation.file =
        usage_add_file(&recorder->writer, scan_file_unheld(recorder->scan, site->file));
    allocation.line = site->line;
    pack_add(&recorder->writer.pack, USAGE_ALLOCATIONS, &allocation);
}
