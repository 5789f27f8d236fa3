/* client/value.h: a global's value, written as a C initialiser. */
#ifndef TL_CLIENT_VALUE_H
#define TL_CLIENT_VALUE_H
#include "common/json.h"

/* New. It has several lines when one would be too long after `column` characters. */
char *value_text(const cJSON *value, const cJSON *enumerators, size_t column);
#endif
