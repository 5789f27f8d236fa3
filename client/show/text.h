/* client/show/text.h: a type's layout as a table. */
#ifndef TL_CLIENT_SHOW_TEXT_H
#define TL_CLIENT_SHOW_TEXT_H
#include "common/json.h"

/* `type` is a Type object with a layout. */
void print_layout(const cJSON *type);
/* The same without the heading. */
void print_members(const cJSON *type);
#endif
