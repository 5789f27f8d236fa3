/* worker/llvm/ir/tbaa.h: the struct path that alias analysis attaches to a load or store. */
#ifndef TL_WORKER_LLVM_IR_TBAA_H
#define TL_WORKER_LLVM_IR_TBAA_H
#include "worker/llvm/ir/debug.h"

struct tbaa_path {
    di_node record;   /* the outermost struct of the source expression */
    const char *name; /* its tag in C, its identifier in C++; NULL when it has none */
    gint64 offset;    /* bytes */
};

/* False when `tag` is NULL or describes a plain scalar. */
bool tbaa_path_read(di_node tag, struct tbaa_path *path);

unsigned tbaa_field_count(di_node record);
gint64 tbaa_field_offset(di_node record, unsigned field);
#endif
