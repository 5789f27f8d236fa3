/* worker/link/symbols.h: looking at and changing the functions, variables, aliases and ifuncs of a
 * module. */
#ifndef TL_WORKER_LINK_SYMBOLS_H
#define TL_WORKER_LINK_SYMBOLS_H
#include "worker/llvm/ir/walk.h"

/* New: all of them. */
GPtrArray *symbols_of(LLVMModuleRef module);

/* Adds the symbols that a definition refers to. */
void symbol_references(LLVMValueRef symbol, GPtrArray *symbols);

bool symbol_is_linked_on_demand(LLVMValueRef symbol);
/* Whether it is an array that a link appends to, such as llvm.global_ctors. */
bool symbol_is_list(LLVMValueRef symbol);

/* Leaves a declaration in the place of each definition. An alias is replaced in the array too. */
void symbols_undefine(GPtrArray *definitions);

/* New: the elements of such a list; none for NULL. */
GPtrArray *list_elements(LLVMValueRef list);
/* Replaces, makes or with no elements removes the list of that name. */
void list_set(LLVMModuleRef module, const char *name, const GPtrArray *elements);
/* The same for pointers to symbols, in whichever address space. */
void list_set_symbols(LLVMModuleRef module, const char *name, GPtrArray *symbols);
/* The symbol that an element points to, or NULL. */
LLVMValueRef element_symbol(LLVMValueRef element);
#endif
