/* client/show/show.h: prints the result of `show` in the format asked for. */
#ifndef TL_CLIENT_SHOW_SHOW_H
#define TL_CLIENT_SHOW_SHOW_H
#include "common/json.h"

void print_show(const cJSON *result, const cJSON *params);
bool show_is_document(const cJSON *params);
#endif
