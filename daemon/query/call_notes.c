#include "daemon/query/call_notes.h"

#include "daemon/program/function.h"
#include "daemon/program/label.h"

#define MISSING_CALLS "a call or an object that was folded away is missing"

/* New: the numbers of the view's modules with PRECISION_INFERRED, of Rust or of all else. */
static GArray *inferred_in_view(struct catalog *catalog, bool of_rust)
{
    GArray *inferred = modules_inferred(catalog->db, of_rust);
    for (guint i = inferred->len; catalog->program && i-- > 0;)
        if (!id_set_has(catalog->scope, g_array_index(inferred, gint64, i)))
            g_array_remove_index_fast(inferred, i);
    return inferred;
}

static bool has_inferred(struct catalog *catalog, bool of_rust)
{
    g_autoptr(GArray) inferred = inferred_in_view(catalog, of_rust);
    return inferred->len > 0;
}

static bool has_optimized(struct catalog *catalog, const GArray *modules, bool of_rust)
{
    g_autoptr(GArray) inferred = inferred_in_view(catalog, of_rust);
    EACH(const gint64, id, inferred)
        if ((!modules || id_set_has(modules, *id)) &&
            module_is_optimized(catalog, catalog_module(catalog, *id)))
            return true;
    return false;
}

void result_note_optimized(struct request *request, cJSON *result, const GArray *modules,
                           const char *effect)
{
    if (has_optimized(request->catalog, modules, false))
        result_note(result, "some bitcode is optimised, so %s; " HOW_TO_BE_EXACT, effect);
    if (has_optimized(request->catalog, modules, true))
        result_note(result,
                    "some Rust bitcode is optimised, so %s; for an exact answer, build with "
                    "RUSTC_WRAPPER=typelink-cc, or with -g -C opt-level=0",
                    effect);
}

void result_note_precision(struct request *request, cJSON *result, enum precision precision)
{
    if (precision != PRECISION_INFERRED)
        return;
    if (has_inferred(request->catalog, false))
        result_note(result, "these accesses are inferred from optimised bitcode, so some may be "
                            "missing or wrong; " HOW_TO_BE_EXACT);
    else
        result_note(result, "rustc addresses fields by their offsets, so these accesses are "
                            "inferred, and some may be missing or wrong");
}

void result_note_doubts(struct catalog *catalog, cJSON *result,
                        const struct dead_field_doubts *doubts)
{
    if (doubts->unread_source)
        result_note(result,
                    "%s%s cannot be read, so offsetof, or an inline function or macro that no "
                    "source uses, may still need a field that is listed",
                    doubts->unread_source, doubts->unread_sources > 1 ? " and other sources" : "");
    bool is_optimized = has_inferred(catalog, false);
    if (is_optimized || has_inferred(catalog, true))
        result_note(result,
                    "%s, so of its types only fields that no source reads by name are listed%s",
                    is_optimized ? "optimised bitcode has lost accesses"
                                 : "rustc's bitcode does not name fields",
                    is_optimized ? "; " HOW_TO_BE_EXACT : "");
}

static void note_outdated(struct request *request, cJSON *result, const GArray *modules)
{
    g_autoptr(GArray) outdated = ARRAY_OF(struct module);
    module_list_outdated(request->catalog->db, request->catalog->strings, outdated);
    for (guint i = outdated->len; modules && i-- > 0;)
        if (!id_set_has(modules, g_array_index(outdated, struct module, i).id))
            g_array_remove_index(outdated, i);
    if (outdated->len)
        result_note(result,
                    "%s%s the facts that an older typelink found, so calls there are guessed or "
                    "missing; build or add %s again",
                    g_array_index(outdated, struct module, 0).path,
                    outdated->len > 1 ? " and others keep" : " keeps",
                    outdated->len > 1 ? "them" : "it");
}

void result_note_code(struct request *request, cJSON *result)
{
    result_note_optimized(request, result, NULL, MISSING_CALLS);
    note_outdated(request, result, NULL);
    result_note_missing_debug_info(request, result);
}

static void note_unknown_receivers(struct request *request, cJSON *result, const GArray *calls)
{
    g_autoptr(namer) names = namer_new(request->catalog);
    g_autoptr(GPtrArray) unknown = g_ptr_array_new();
    EACH(const struct call, call, calls)
        if (call->is_by_default)
            g_ptr_array_add(unknown,
                            (char *)function_label(names, call->receiver, LABEL_NAMESAKES));
    texts_normalize(unknown);
    if (unknown->len == 1)
        result_note(
            result,
            "%s is outside the index and not known, so it is taken to call what it is handed",
            (char *)unknown->pdata[0]);
    else if (unknown->len)
        result_note(result,
                    "%s and %u more are outside the index and not known, so each is taken to call "
                    "what it is handed",
                    (char *)unknown->pdata[0], unknown->len - 1);
}

void result_note_calls(struct request *request, cJSON *result, const GArray *calls,
                       const GArray *modules)
{
    note_unknown_receivers(request, result, calls);
    result_note_optimized(request, result, modules, MISSING_CALLS);
    note_outdated(request, result, calls->len && modules && !modules->len ? modules : NULL);
    /* Without debug info no call is lost: only its place, and the trail of its pointer. */
    bool is_vague = false;
    EACH(const struct call, call, calls)
        is_vague |= !call->location.file || !call->callee || call->is_guessed;
    if (is_vague)
        result_note_missing_debug_info(request, result);
}
