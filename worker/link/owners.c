#include "worker/link/owners.h"

#include <inttypes.h>
#include <string.h>

#include "common/each.h"
#include "worker/link/anchor.h"
#include "worker/link/flags.h"
#include "worker/link/symbols.h"
#include "worker/llvm/ir/debug.h"

#define MARK "typelink.owner"
#define FLAGS_OF_MODULES "typelink.flags"
#define MODULE_FLAGS "llvm.module.flags"
#define ASSEMBLY_MARK "\n" MARK " "

/* An owner is one more than a module's position. */
struct owners {
    LLVMModuleRef program;
    GHashTable *positions;   /* a module's number -> its owner */
    GHashTable *definitions; /* a function or variable -> its owner */
    GHashTable *lists;       /* a list's name -> a GArray with the owner of each entry, as guint */
    GPtrArray *flags;        /* by owner: the digest of its module flags, as an ID_KEY */
    GPtrArray *assembly;     /* by owner */
    size_t assembly_length;  /* of all that */
};

struct list_entry {
    void *value;
    guint owner;
};

static unsigned mark_kind(LLVMModuleRef module)
{
    return LLVMGetMDKindIDInContext(LLVMGetModuleContext(module), MARK, strlen(MARK));
}

/* New: the names of the module's named metadata, but for its flags. */
static GPtrArray *metadata_lists(LLVMModuleRef module)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    for (LLVMNamedMDNodeRef list = LLVMGetFirstNamedMetadata(module); list;
         list = LLVMGetNextNamedMetadata(list)) {
        size_t length;
        const char *name = LLVMGetNamedMetadataName(list, &length);
        g_autofree char *copy = g_strndup(name, length);
        if (!g_str_equal(copy, MODULE_FLAGS))
            g_ptr_array_add(names, g_steal_pointer(&copy));
    }
    return names;
}

/* A value of the type of a list's elements, with the number in its first pointer; or NULL. */
static LLVMValueRef mark_element(LLVMTypeRef type, LLVMValueRef number)
{
    if (LLVMGetTypeKind(type) == LLVMPointerTypeKind)
        return LLVMConstIntToPtr(number, type);
    g_autoptr(GPtrArray) members = g_ptr_array_new();
    LLVMValueRef marked = NULL;
    for (unsigned i = 0;
         LLVMGetTypeKind(type) == LLVMStructTypeKind && i < LLVMCountStructElementTypes(type);
         i++) {
        LLVMValueRef mark = marked ? NULL : mark_element(LLVMStructGetTypeAtIndex(type, i), number);
        g_ptr_array_add(members,
                        mark ? (marked = mark) : LLVMConstNull(LLVMStructGetTypeAtIndex(type, i)));
    }
    return marked ? LLVMConstNamedStruct(type, (LLVMValueRef *)members->pdata, members->len) : NULL;
}

static void mark_array(LLVMValueRef list, LLVMValueRef number)
{
    g_autoptr(GPtrArray) elements = list_elements(list);
    LLVMValueRef mark = mark_element(LLVMGetElementType(LLVMGlobalGetValueType(list)), number);
    if (!mark || g_str_has_prefix(ir_name(list), ANCHOR_PREFIX))
        return;
    g_ptr_array_add(elements, mark);
    list_set(LLVMGetGlobalParent(list), ir_name(list), elements);
}

void owners_mark(LLVMModuleRef module, const char *path)
{
    LLVMContextRef context = LLVMGetModuleContext(module);
    LLVMValueRef number = LLVMConstInt(LLVMInt64TypeInContext(context), id_of_text(path), false);
    di_node parts[] = {LLVMMDStringInContext2(context, MARK, strlen(MARK)),
                       LLVMValueAsMetadata(number)};
    di_node mark = LLVMMDNodeInContext2(context, parts, G_N_ELEMENTS(parts));
    unsigned kind = mark_kind(module);
    g_autoptr(GPtrArray) symbols = symbols_of(module);
    EACH_POINTER(struct LLVMOpaqueValue, symbol, symbols) {
        if (symbol_is_list(symbol))
            mark_array(symbol, number);
        else if ((LLVMIsAFunction(symbol) || LLVMIsAGlobalVariable(symbol)) &&
                 !LLVMIsDeclaration(symbol))
            LLVMGlobalSetMetadata(symbol, kind, mark);
    }
    di_node flags[] = {parts[1], LLVMValueAsMetadata(LLVMConstInt(LLVMTypeOf(number),
                                                                  flags_digest(module), false))};
    g_autoptr(GPtrArray) names = metadata_lists(module);
    EACH_POINTER(const char, name, names)
        ir_add_named_metadata(module, name, mark);
    ir_add_named_metadata(module, FLAGS_OF_MODULES,
                          LLVMMDNodeInContext2(context, flags, G_N_ELEMENTS(flags)));
    size_t length;
    g_autofree char *line =
        g_strdup_printf(ASSEMBLY_MARK "%" PRIx64 "\n", (guint64)id_of_text(path));
    if (LLVMGetModuleInlineAsm(module, &length), length)
        LLVMAppendModuleInlineAsm(module, line, strlen(line));
}

struct owners *owners_new(LLVMModuleRef program, const GArray *order)
{
    struct owners owners = {
        program,
        id_table_new(NULL),
        g_hash_table_new(NULL, NULL),
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref),
        g_ptr_array_new(),
        g_ptr_array_new_with_free_func(g_free),
        0};
    EACH(const struct text_item, path, order)
        g_hash_table_insert(owners.positions, ID_KEY(id_of_text(path->text)),
                            GUINT_TO_POINTER(path - (const struct text_item *)order->data + 1));
    g_ptr_array_set_size(owners.flags, order->len + 1);
    g_ptr_array_set_size(owners.assembly, order->len + 1);
    return g_memdup2(&owners, sizeof owners);
}

static guint owner_numbered(const struct owners *owners, hash_id number)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(owners->positions, ID_KEY(number)));
}

static guint owner_in_node(const struct owners *owners, di_node number)
{
    long long value;
    return di_number(number, &value) ? owner_numbered(owners, value) : 0;
}

/* These two give 0 for an entry that is no mark. */
static guint owner_of_metadata(const struct owners *owners, di_node entry)
{
    return g_strcmp0(di_string(di_element(entry, 0)), MARK) == 0
               ? owner_in_node(owners, di_element(entry, 1))
               : 0;
}

static guint owner_of_element(const struct owners *owners, LLVMValueRef element)
{
    long long number;
    if (ir_opcode(element) == LLVMIntToPtr && ir_constant(LLVMGetOperand(element, 0), &number))
        return owner_numbered(owners, number);
    guint owner = 0;
    for (int i = 0; LLVMIsAConstantStruct(element) && !owner && i < LLVMGetNumOperands(element);
         i++)
        owner = owner_of_element(owners, LLVMGetOperand(element, i));
    return owner;
}

static int compare_owners(gconstpointer a, gconstpointer b)
{
    return COMPARE(((const struct list_entry *)a)->owner, ((const struct list_entry *)b)->owner);
}

/* Sorts the values of a list by owner, without marks and without those of the owners that are
 * `gone`. */
static void settle_entries(struct owners *owners, const char *name, bool is_metadata,
                           GPtrArray *values, const bool *gone)
{
    g_autofree char *key = g_strconcat(is_metadata ? "!" : "@", name, NULL);
    const GArray *known = g_hash_table_lookup(owners->lists, key);
    g_autoptr(GArray) entries = ARRAY_OF(struct list_entry);
    for (guint i = values->len, marked = 0; i-- > 0;) {
        bool is_known = known && i < known->len;
        guint mark = is_known      ? 0
                     : is_metadata ? owner_of_metadata(owners, values->pdata[i])
                                   : owner_of_element(owners, values->pdata[i]);
        struct list_entry entry = {values->pdata[i],
                                   is_known ? g_array_index(known, guint, i) : marked};
        if (mark)
            marked = mark;
        else if (!gone || !gone[entry.owner])
            g_array_append_val(entries, entry);
    }
    struct list_entry *first = (struct list_entry *)entries->data;
    for (guint i = 0; i < entries->len / 2; i++) {
        struct list_entry last = first[entries->len - 1 - i];
        first[entries->len - 1 - i] = first[i];
        first[i] = last;
    }
    g_array_sort(entries, compare_owners);
    GArray *now = ARRAY_OF(guint);
    g_ptr_array_set_size(values, 0);
    EACH(const struct list_entry, entry, entries) {
        g_ptr_array_add(values, entry->value);
        g_array_append_val(now, entry->owner);
    }
    g_hash_table_insert(owners->lists, g_steal_pointer(&key), now);
}

static void settle_lists(struct owners *owners, const bool *gone)
{
    LLVMModuleRef program = owners->program;
    g_autoptr(GPtrArray) arrays = g_ptr_array_new(), names = metadata_lists(program);
    EACH_GLOBAL(global, program)
        if (symbol_is_list(global))
            g_ptr_array_add(arrays, global);
    EACH_POINTER(struct LLVMOpaqueValue, array, arrays) {
        g_autoptr(GPtrArray) elements = list_elements(array);
        settle_entries(owners, ir_name(array), false, elements, gone);
        list_set(program, ir_name(array), elements);
    }
    EACH_POINTER(const char, name, names) {
        g_autoptr(GPtrArray) nodes = di_named(program, name);
        settle_entries(owners, name, true, nodes, gone);
        ir_erase_named_metadata(program, name);
        EACH_POINTER(struct LLVMOpaqueMetadata, node, nodes)
            ir_add_named_metadata(program, name, node);
    }
}

static void set_assembly(struct owners *owners, guint owner, char *text)
{
    g_free(owners->assembly->pdata[owner]);
    owners->assembly->pdata[owner] = text;
}

static void settle_assembly(struct owners *owners)
{
    size_t length;
    const char *all = LLVMGetModuleInlineAsm(owners->program, &length);
    g_autofree char *added =
        g_strndup(all + owners->assembly_length, length - owners->assembly_length);
    for (char *start = added, *mark; (mark = strstr(start, ASSEMBLY_MARK)); start++) {
        char *text = g_strndup(start, mark - start);
        set_assembly(
            owners,
            owner_numbered(owners, g_ascii_strtoull(mark + strlen(ASSEMBLY_MARK), &start, 16)),
            text);
    }
    g_autoptr(GString) joined = g_string_new(NULL);
    for (guint i = 0; i < owners->assembly->len; i++)
        g_string_append(joined, owners->assembly->pdata[i] ?: "");
    LLVMSetModuleInlineAsm2(owners->program, joined->str, joined->len);
    LLVMGetModuleInlineAsm(owners->program, &owners->assembly_length);
}

static void settle_definition(struct owners *owners, LLVMValueRef object, unsigned kind)
{
    guint owner = owner_of_metadata(owners, di_attachment(object, kind));
    if (owner) {
        g_hash_table_insert(owners->definitions, object, GUINT_TO_POINTER(owner));
        LLVMGlobalEraseMetadata(object, kind);
    }
}

void owners_settle(struct owners *owners)
{
    g_autoptr(GPtrArray) flags = di_named(owners->program, FLAGS_OF_MODULES);
    long long digest;
    EACH_POINTER(struct LLVMOpaqueMetadata, pair, flags)
        if (di_number(di_element(pair, 1), &digest))
            owners->flags->pdata[owner_in_node(owners, di_element(pair, 0))] = ID_KEY(digest);
    ir_erase_named_metadata(owners->program, FLAGS_OF_MODULES);
    unsigned kind = mark_kind(owners->program);
    EACH_FUNCTION(function, owners->program)
        settle_definition(owners, function, kind);
    EACH_GLOBAL(global, owners->program)
        settle_definition(owners, global, kind);
    settle_lists(owners, NULL);
    settle_assembly(owners);
}

bool owners_know_flags(const struct owners *owners, LLVMModuleRef module, const char *path)
{
    return owners->flags->pdata[owner_numbered(owners, id_of_text(path))] ==
           ID_KEY(flags_digest(module));
}

/* An alias or ifunc belongs with what it stands for. */
static guint owner_of_symbol(const struct owners *owners, LLVMValueRef symbol)
{
    while (symbol && (LLVMIsAGlobalAlias(symbol) || LLVMIsAGlobalIFunc(symbol)))
        symbol = element_symbol(LLVMGetOperand(symbol, 0));
    return symbol && !LLVMIsDeclaration(symbol) && !symbol_is_list(symbol)
               ? GPOINTER_TO_UINT(g_hash_table_lookup(owners->definitions, symbol))
               : 0;
}

/* Adds the declarations that a definition refers to. */
static void add_declared(LLVMValueRef definition, GHashTable *declared)
{
    g_autoptr(GPtrArray) references = g_ptr_array_new();
    symbol_references(definition, references);
    EACH_POINTER(struct LLVMOpaqueValue, reference, references)
        if (LLVMIsDeclaration(reference))
            g_hash_table_add(declared, reference);
}

bool owners_withdraw(struct owners *owners, const GArray *parts, GPtrArray *missed)
{
    g_autofree bool *gone = g_new0(bool, owners->flags->len);
    EACH(const struct link_part, part, parts) {
        guint owner = owner_numbered(owners, id_of_text(part->module.path));
        gone[owner] = true;
        set_assembly(owners, owner, NULL);
    }
    settle_lists(owners, gone);
    settle_assembly(owners);

    g_autoptr(GPtrArray) symbols = symbols_of(owners->program), theirs = g_ptr_array_new();
    g_autoptr(GHashTable) declared = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) are_local = ARRAY_OF(bool);
    EACH_POINTER(struct LLVMOpaqueValue, symbol, symbols) {
        if (!gone[owner_of_symbol(owners, symbol)])
            continue;
        g_ptr_array_add(theirs, symbol);
        g_array_append_vals(are_local, &(bool){ir_is_local(symbol)}, 1);
        add_declared(symbol, declared);
    }
    symbols_undefine(theirs);
    for (guint i = 0; i < theirs->len; i++) {
        bool is_local = g_array_index(are_local, bool, i);
        g_hash_table_remove(owners->definitions, theirs->pdata[i]);
        if (!ir_is_used(theirs->pdata[i], !is_local))
            ir_erase_symbol(theirs->pdata[i]);
        else if (is_local)
            return false;
        else
            g_ptr_array_add(missed, g_strdup(ir_name(theirs->pdata[i])));
    }
    g_autoptr(GList) declarations = g_hash_table_get_keys(declared);
    for (const GList *at = declarations; at; at = at->next)
        if (!ir_is_used(at->data, true))
            ir_erase_symbol(at->data);
    ir_forget_empty_comdats(owners->program);
    return true;
}
