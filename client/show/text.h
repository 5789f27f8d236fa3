/* client/show/text.h: a type's layout as a table. */
#ifndef TL_CLIENT_SHOW_TEXT_H
#define TL_CLIENT_SHOW_TEXT_H
#include "common/json.h"

enum { CACHE_LINE_BYTES = 64 };

/* `type` is a Type object with a layout. */
void print_layout(const cJSON *type);
#endif
