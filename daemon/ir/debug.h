/* daemon/ir/debug.h: debug-info nodes by the names of their parts. LLVM's C API has only numbered
 * operands for most of them; the numbers are in debug.c alone, and a test pins them. */
#ifndef TL_DAEMON_IR_DEBUG_H
#define TL_DAEMON_IR_DEBUG_H
#include <glib.h>
#include <llvm-c/Core.h>
#include <llvm-c/DebugInfo.h>
#include <stdbool.h>

/* Any metadata. Every function here accepts NULL. */
typedef LLVMMetadataRef di_node;

enum di_tag {
    DW_TAG_array_type = 0x01,
    DW_TAG_class_type = 0x02,
    DW_TAG_enumeration_type = 0x04,
    DW_TAG_member = 0x0d,
    DW_TAG_pointer_type = 0x0f,
    DW_TAG_reference_type = 0x10,
    DW_TAG_structure_type = 0x13,
    DW_TAG_typedef = 0x16,
    DW_TAG_union_type = 0x17,
    DW_TAG_inheritance = 0x1c,
    DW_TAG_ptr_to_member_type = 0x1f,
    DW_TAG_const_type = 0x26,
    DW_TAG_variant_part = 0x33,
    DW_TAG_volatile_type = 0x35,
    DW_TAG_restrict_type = 0x37,
    DW_TAG_rvalue_reference_type = 0x42,
    DW_TAG_atomic_type = 0x47,
};

enum di_part {
    DI_FILE,
    DI_SCOPE,
    DI_NAME,
    DI_TYPE,     /* of a variable, function or template parameter; the base of a derived type */
    DI_ELEMENTS, /* members, enumerators or subranges; a function type's result and parameters */
    DI_EXTRA,    /* a variant's tag value; the class of a pointer to member; a parameter's value */
    DI_VTABLE_HOLDER,
    DI_TEMPLATE_PARAMETERS,
    DI_IDENTIFIER,
    DI_DISCRIMINATOR,
    DI_LINKAGE_NAME,
    DI_UNIT,
    DI_DECLARATION,
    DI_RETAINED, /* a function's variables; a unit's types */
    DI_PRODUCER,
    DI_ENUMS,
    DI_GLOBALS,
    DI_IMPORTS,
    DI_ENTITY, /* what an import names; the variable of a global's expression */
    DI_COUNT,
    DI_PARTS,
};

#define DI_NO_KIND ((LLVMMetadataKind) - 1)
LLVMMetadataKind di_kind(di_node node);
bool di_is_type(di_node node);

/* NULL when a node of this kind has no such part. */
di_node di_part(di_node node, enum di_part part);

/* The operand that holds `part` in nodes of `kind`, or -1. */
int di_position(LLVMMetadataKind kind, enum di_part part);

/* A part that is a string; NULL when it is missing or empty. It lives as long as the context. */
const char *di_text(di_node node, enum di_part part);

/* Elements of a tuple, or operands of any other node. */
unsigned di_count(di_node tuple);
di_node di_element(di_node tuple, unsigned position);
const char *di_string(di_node string);

/* The constant that `node` stands for, or NULL; and the same for an integer of up to 64 bits. */
LLVMValueRef di_constant(LLVMContextRef context, di_node node);
bool di_number(LLVMContextRef context, di_node node, long long *number);

void di_replace(LLVMContextRef context, di_node node, unsigned position, di_node operand);

/* An instruction's metadata of that kind, or NULL. */
di_node di_attachment(LLVMValueRef instruction, unsigned kind);

#define EACH_OPERAND(operand, tuple)                                 \
    for (struct {                                                    \
             di_node node, all;                                      \
             unsigned at;                                            \
         } operand = {.all = (tuple)};                               \
         operand.at < di_count(operand.all) &&                       \
         (operand.node = di_element(operand.all, operand.at), true); \
         operand.at++)

/* The nodes of a module's named metadata. */
GPtrArray *di_named(LLVMModuleRef module, const char *name);

/* The module's compile units. */
GPtrArray *di_units(LLVMModuleRef module);

/* The DIGlobalVariableExpression nodes of a global variable. */
GPtrArray *di_global_expressions(LLVMValueRef global);

/* New: the node as LLVM prints it, which takes microseconds. */
char *di_print(LLVMContextRef context, di_node node);

/* The value of a field that has no getter, such as "language" or "encoding". This prints the node,
 * which takes microseconds. NULL when the node does not have the field. */
char *di_printed_field(LLVMContextRef context, di_node node, const char *field);

/* What a DIExpression says about a variable and the value that it is attached to. */
struct di_expression {
    bool understood;
    bool in_memory;         /* the value is the variable's address */
    gint64 addend;          /* bytes to add to the value first */
    gint64 fragment_offset; /* the bit of the variable at which the value starts */
};
struct di_expression di_expression_parse(LLVMContextRef context, di_node expression);
#endif
