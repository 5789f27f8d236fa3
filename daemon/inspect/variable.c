#include "daemon/inspect/variable.h"

#include <string.h>

#include "daemon/ir/walk.h"
#include "facts/name.h"

enum { DEEPEST_STACK = 4 };

static const char removed[] = "the optimiser removed part of it; compile with -O0, or through "
                              "'typelink cc'";

static void variable_clear(gpointer data)
{
    g_array_unref(((struct variable *)data)->pieces);
}

GArray *variables_new(void)
{
    GArray *variables = ARRAY_OF(struct variable);
    g_array_set_clear_func(variables, variable_clear);
    return variables;
}

static GArray *pieces_of(LLVMModuleRef module, di_node node)
{
    GArray *pieces = ARRAY_OF(struct piece);
    EACH_GLOBAL(global, module) {
        g_autoptr(GPtrArray) expressions = di_global_expressions(global);
        EACH_POINTER(struct LLVMOpaqueMetadata, expression, expressions)
            if (node && di_part(expression, DI_ENTITY) == node)
                g_array_append_vals(pieces,
                                    &(struct piece){global, di_part(expression, DI_EXTRA),
                                                    LLVMGetModuleContext(module)},
                                    1);
    }
    return pieces;
}

static void add(GArray *variables, struct variable variable, struct piece otherwise)
{
    EACH(const struct variable, known, variables)
        if (variable.node && known->node == variable.node && known->alias == variable.alias)
            return;
    variable.pieces = pieces_of(variable.unit->module, variable.node);
    if (!variable.pieces->len)
        g_array_append_val(variable.pieces, otherwise);
    variable.global = g_array_index(variable.pieces, struct piece, 0).global;
    g_array_append_val(variables, variable);
}

void variables_add_symbol(GArray *variables, struct unit *unit, const char *symbol)
{
    LLVMValueRef found = module_symbol(unit->module, symbol);
    LLVMValueRef alias = found ? LLVMIsAGlobalAlias(found) : NULL;
    LLVMValueRef global = alias ? LLVMAliasGetAliasee(alias) : found;
    if (global && LLVMIsAGlobalVariable(global) && !LLVMIsDeclaration(global))
        add(variables, (struct variable){unit, debug_variable_of(global), .alias = alias},
            (struct piece){.global = global});
}

void variables_add_named(GArray *variables, struct units *units, struct unit *unit,
                         const char *name)
{
    variables_add_symbol(variables, unit, name);
    struct scan *scan = &unit_debug(units, unit)->scan;
    g_autoptr(GPtrArray) compile_units = di_units(unit->module);
    EACH_POINTER(struct LLVMOpaqueMetadata, compile_unit, compile_units)
        EACH_OPERAND(entry, di_part(compile_unit, DI_GLOBALS)) {
            di_node node = di_part(entry.node, DI_ENTITY),
                    expression = di_part(entry.node, DI_EXTRA);
            const char *full = identity_variable_name(scan, node);
            if (!full || !name_ends_with(full, name))
                continue;
            g_autoptr(GArray) pieces = pieces_of(unit->module, node);
            g_autofree char *text = expression ? di_print(scan->context, expression) : NULL;
            if (pieces->len || (text && strstr(text, "DW_OP_stack_value")))
                add(variables, (struct variable){unit, .node = node},
                    (struct piece){NULL, expression, scan->context});
        }
}

/* New: the operations and numbers of a DIExpression. */
static GStrv words_of(const struct piece *piece)
{
    g_autofree char *text =
        piece->expression ? di_print(piece->context, piece->expression) : g_strdup("()");
    *strrchr(text, ')') = '\0';
    return g_strsplit(strchr(text, '(') + 1, ", ", 0);
}

bool variable_is_whole(const struct variable *variable)
{
    g_auto(GStrv) words = words_of(&g_array_index(variable->pieces, struct piece, 0));
    return variable->global && variable->pieces->len == 1 && !*words;
}

/* What a piece's expression says. */
struct placement {
    guint64 offset, size; /* bytes of the variable */
    bool computed;        /* the value is `number`, not the global's bytes */
    guint64 number;
};

/* `flag` is the first byte of the piece's global. */
static bool place(const struct piece *piece, guint8 flag, struct placement *placement)
{
    g_auto(GStrv) words = words_of(piece);
    guint64 stack[DEEPEST_STACK] = {0};
    int top = 0;
    for (guint i = 0, count = g_strv_length(words); i < count; i++) {
        const char *word = words[i];
        guint64 number = i + 1 < count ? g_ascii_strtoull(words[i + 1], NULL, 10) : 0;
        if (g_ascii_isdigit(*word))
            continue;
        if (strcmp(word, "DW_OP_deref_size") == 0 && number == 1) {
            stack[top] = flag;
        } else if (g_str_has_prefix(word, "DW_OP_const") && top + 1 < DEEPEST_STACK) {
            stack[++top] = number;
        } else if (top && (strcmp(word, "DW_OP_mul") == 0 || strcmp(word, "DW_OP_plus") == 0)) {
            top--;
            stack[top] = strcmp(word, "DW_OP_mul") == 0 ? stack[top] * stack[top + 1]
                                                        : stack[top] + stack[top + 1];
        } else if (strcmp(word, "DW_OP_stack_value") == 0) {
            placement->computed = true;
            placement->number = stack[top];
        } else if (strcmp(word, "DW_OP_LLVM_fragment") == 0 && i + 2 < count) {
            placement->offset = number / 8;
            placement->size = g_ascii_strtoull(words[i + 2], NULL, 10) / 8;
        } else {
            return false;
        }
    }
    return true;
}

static void put_piece(struct image *image, const struct piece *piece, struct memory *memory)
{
    const struct object *object = memory_object(memory, piece->global);
    const struct image *source = object && image_holds(object->image, 0, 1) ? object->image : NULL;
    struct placement at = {.size = image->size};
    if ((piece->global && !source) || !place(piece, source ? source->cells->byte : 0, &at) ||
        !at.size || !image_holds(image, at.offset, at.size))
        return;
    if (!at.computed && source) {
        /* A flag without an expression does not tell which values it stands for. */
        if (LLVMGlobalGetValueType(piece->global) != LLVMInt1TypeInContext(memory->target.context))
            memcpy(image->cells + at.offset, source->cells,
                   MIN(at.size, source->size) * sizeof(struct cell));
    } else if (source && source->cells->kind == CELL_UNKNOWN) {
        image_fill(image, at.offset, at.size, *source->cells);
    } else if (at.computed && at.size <= sizeof at.number) {
        guint64 mask = G_MAXUINT64 >> (64 - at.size * 8);
        image_write(image, at.offset,
                    LLVMConstInt(LLVMIntTypeInContext(memory->target.context, at.size * 8),
                                 at.number & mask, false));
    }
}

struct image *variable_assemble(const struct variable *variable, struct memory *memory,
                                guint64 size)
{
    struct image *image = image_new(&memory->target, size);
    if (!image)
        return NULL;
    image_forget(image, 0, size, removed);
    EACH(const struct piece, piece, variable->pieces)
        put_piece(image, piece, memory);
    return image;
}
