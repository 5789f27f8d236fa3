#include "worker/link/slice.h"

#include <llvm-c/Comdat.h>
#include <string.h>

#include "common/each.h"
#include "worker/link/symbols.h"

struct slicer {
    gint32 depth;
    GHashTable *kept;   /* the definitions that stay */
    GHashTable *groups; /* a comdat, or the id of a section -> the GPtrArray of its members */
    GPtrArray *next;    /* what is one reference further from the roots */
};

static gpointer section_key(const char *name)
{
    return ID_KEY(id_of_text(name));
}

static void join_group(struct slicer *slicer, gpointer key, LLVMValueRef symbol)
{
    GPtrArray *members = g_hash_table_lookup(slicer->groups, key);
    if (!members)
        g_hash_table_insert(slicer->groups, key, members = g_ptr_array_new());
    g_ptr_array_add(members, symbol);
}

static void keep(struct slicer *slicer, LLVMValueRef symbol);

static void keep_group(struct slicer *slicer, gpointer key)
{
    g_autoptr(GPtrArray) members = NULL;
    if (g_hash_table_steal_extended(slicer->groups, key, NULL, (gpointer *)&members))
        EACH_POINTER(struct LLVMOpaqueValue, member, members)
            keep(slicer, member);
}

/* A linker defines __start_NAME and __stop_NAME around the section NAME. */
static void keep_section_of(struct slicer *slicer, const char *bound)
{
    if (g_str_has_prefix(bound, "__start_") || g_str_has_prefix(bound, "__stop_"))
        keep_group(slicer, section_key(strchr(bound + 2, '_') + 1));
}

static void keep(struct slicer *slicer, LLVMValueRef symbol)
{
    if (LLVMIsDeclaration(symbol))
        keep_section_of(slicer, ir_name(symbol));
    if (LLVMIsDeclaration(symbol) || !g_hash_table_add(slicer->kept, symbol))
        return;
    LLVMComdatRef comdat;
    if (ir_comdat_name(symbol, &comdat))
        keep_group(slicer, comdat);
    if (LLVMIsAFunction(symbol) || LLVMIsAGlobalVariable(symbol)) {
        symbol_references(symbol, slicer->next);
        return;
    }
    g_autoptr(GPtrArray) behind = g_ptr_array_new(); /* an alias must stand for a definition */
    symbol_references(symbol, behind);
    EACH_POINTER(struct LLVMOpaqueValue, object, behind)
        keep(slicer, object);
}

static bool is_code(LLVMValueRef symbol)
{
    return LLVMGetTypeKind(LLVMGlobalGetValueType(symbol)) == LLVMFunctionTypeKind;
}

static void keep_reached(struct slicer *slicer)
{
    for (gint64 distance = 0; slicer->next->len; distance++) {
        g_autoptr(GPtrArray) reached = slicer->next;
        slicer->next = g_ptr_array_new();
        EACH_POINTER(struct LLVMOpaqueValue, symbol, reached)
            if (distance <= slicer->depth || !is_code(symbol))
                keep(slicer, symbol);
    }
}

static bool lists_constructors(const char *name)
{
    return g_str_equal(name, "llvm.global_ctors") || g_str_equal(name, "llvm.global_dtors");
}

static bool lists_used(const char *name)
{
    return g_str_equal(name, "llvm.used") || g_str_equal(name, "llvm.compiler.used");
}

static const char *section_of(LLVMValueRef symbol)
{
    const char *section = symbol && LLVMIsAGlobalObject(symbol) ? LLVMGetSection(symbol) : NULL;
    return section && *section ? section : NULL;
}

/* Start-up code finds constructors, and data that is kept in a section, without naming them. */
static void start_with_list(struct slicer *slicer, LLVMValueRef list)
{
    if (lists_constructors(ir_name(list))) {
        g_hash_table_add(slicer->kept, list);
        symbol_references(list, slicer->next);
    }
    g_autoptr(GPtrArray) elements = list_elements(lists_used(ir_name(list)) ? list : NULL);
    EACH_POINTER(struct LLVMOpaqueValue, element, elements)
        if (section_of(element_symbol(element)))
            g_ptr_array_add(slicer->next, element_symbol(element));
}

static void trim_list(const struct slicer *slicer, LLVMValueRef list)
{
    g_autoptr(GPtrArray) elements = list_elements(lists_used(ir_name(list)) ? list : NULL),
                         kept = g_ptr_array_new();
    EACH_POINTER(struct LLVMOpaqueValue, element, elements)
        if (g_hash_table_contains(slicer->kept, element_symbol(element)))
            g_ptr_array_add(kept, element);
    list_set(LLVMGetGlobalParent(list), ir_name(list), kept);
}

static void remove_the_rest(const struct slicer *slicer, LLVMModuleRef program,
                            const GPtrArray *symbols)
{
    g_autoptr(GPtrArray) dropped = g_ptr_array_new();
    EACH_POINTER(struct LLVMOpaqueValue, symbol, symbols) {
        if (LLVMIsDeclaration(symbol) || g_hash_table_contains(slicer->kept, symbol))
            continue;
        if (symbol_is_list(symbol) && !ir_is_used(symbol, false))
            trim_list(slicer, symbol);
        else
            g_ptr_array_add(dropped, symbol);
    }
    symbols_undefine(dropped);
    g_autoptr(GPtrArray) left = symbols_of(program);
    EACH_POINTER(struct LLVMOpaqueValue, symbol, left)
        if (LLVMIsDeclaration(symbol) && !ir_is_used(symbol, false))
            ir_erase_symbol(symbol);
    ir_forget_empty_comdats(program);
}

void program_slice(LLVMModuleRef program, const struct link_manner *manner, const GPtrArray *roots,
                   const GPtrArray *assembled)
{
    g_autoptr(GHashTable) kept = g_hash_table_new(NULL, NULL),
                          groups = id_table_new((GDestroyNotify)g_ptr_array_unref);
    struct slicer slicer = {manner->depth, kept, groups,
                            g_ptr_array_copy((GPtrArray *)roots, NULL, NULL)};
    g_ptr_array_extend(slicer.next, (GPtrArray *)assembled, NULL, NULL);
    g_autoptr(GPtrArray) symbols = symbols_of(program);
    EACH_POINTER(struct LLVMOpaqueValue, symbol, symbols) {
        LLVMComdatRef comdat;
        if (ir_comdat_name(symbol, &comdat))
            join_group(&slicer, comdat, symbol);
        if (section_of(symbol) && !LLVMIsDeclaration(symbol))
            join_group(&slicer, section_key(section_of(symbol)), symbol);
        if (symbol_is_list(symbol) && manner->with_constructors)
            start_with_list(&slicer, symbol);
    }
    keep_reached(&slicer);
    g_ptr_array_unref(slicer.next);
    remove_the_rest(&slicer, program, symbols);
}

/* An optimiser would delete an internal symbol that only assembly names. */
static void protect(LLVMModuleRef program, const GPtrArray *assembled)
{
    g_autoptr(GPtrArray) used = list_elements(LLVMGetNamedGlobal(program, "llvm.compiler.used"));
    EACH_POINTER(struct LLVMOpaqueValue, symbol, assembled)
        g_ptr_array_add(used, symbol);
    list_set_symbols(program, "llvm.compiler.used", used);
}

void program_internalize(LLVMModuleRef program, const GPtrArray *roots, const GPtrArray *assembled)
{
    g_autoptr(GHashTable) public = g_hash_table_new(NULL, NULL);
    EACH_POINTER(struct LLVMOpaqueValue, root, roots)
        g_hash_table_add(public, root);
    if (!roots->len)
        g_hash_table_add(public, ir_symbol_named(program, "main"));
    g_autoptr(GPtrArray) symbols = symbols_of(program);
    EACH_POINTER(struct LLVMOpaqueValue, symbol, symbols) {
        if (LLVMIsDeclaration(symbol) || symbol_is_list(symbol) ||
            LLVMGetLinkage(symbol) == LLVMAvailableExternallyLinkage)
            continue;
        if (LLVMIsAGlobalObject(symbol))
            LLVMSetComdat(symbol, NULL);
        if (g_hash_table_contains(public, symbol) && symbol_is_linked_on_demand(symbol))
            LLVMSetLinkage(symbol, LLVMGetLinkage(symbol) == LLVMLinkOnceODRLinkage
                                       ? LLVMWeakODRLinkage
                                       : LLVMWeakAnyLinkage);
        if (g_hash_table_contains(public, symbol) || ir_is_local(symbol))
            continue;
        LLVMSetDLLStorageClass(symbol, LLVMDefaultStorageClass);
        LLVMSetLinkage(symbol, LLVMInternalLinkage);
    }
    ir_forget_empty_comdats(program);
    protect(program, assembled);
}
