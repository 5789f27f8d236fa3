/* worker/llvm/scan/ir_structs.h: LLVM's struct types, and the source types that they stand for. */
#ifndef TL_WORKER_LLVM_SCAN_IR_STRUCTS_H
#define TL_WORKER_LLVM_SCAN_IR_STRUCTS_H
#include "worker/llvm/scan/scan.h"
#include "worker/llvm/scan/source.h"

struct ir_struct {
    LLVMTypeRef type;
    hash_id id;
    const char *spelling; /* "struct.Table.12"; NULL for a literal or numbered struct */
    const char *name;     /* "struct.Table" */
    const char *bare;     /* "Table" */
    hash_id ir_name;
    gint64 bit_size;
    bool is_base;    /* clang's form of a class without its tail padding and virtual bases */
    GSList *sources; /* struct type_node */
};

/* Notes every struct in `type`, and returns the one that it is, or is an array of, or NULL. */
struct ir_struct *ir_struct_of(struct scan *scan, LLVMTypeRef type);

/* Whether a named struct could be LLVM's form of this record. */
bool ir_struct_matches(const struct ir_struct *ir, const struct type_node *source);

/* Notes that an object of `type` is a `source`, if they match, and the same for their members. */
void ir_struct_tie(struct scan *scan, LLVMTypeRef type, struct type_node *source);

/* Ties each struct that is still loose to the only record of its name and size. */
void ir_structs_tie_by_name(struct scan *scan);

/* The one source type of a named struct, or NULL. */
struct type_node *ir_struct_source(const struct ir_struct *ir);

/* The subject for a struct that has no source type in this module. */
hash_id ir_struct_subject(const struct ir_struct *ir);

/* Writes the module's IR structs as shared records. A named struct
 * that no debug info describes also becomes a type of its own. */

void ir_facts_write(struct scan *scan);
#endif
