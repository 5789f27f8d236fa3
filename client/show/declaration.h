/* client/show/declaration.h: a type as a C or C++ declaration, with offsets in comments. */
#ifndef TL_CLIENT_SHOW_DECLARATION_H
#define TL_CLIENT_SHOW_DECLARATION_H
#include "common/json.h"

/* `type` is a Type object with a layout. `remark` may be NULL. */
void print_declaration(const cJSON *type, const char *remark);
#endif
