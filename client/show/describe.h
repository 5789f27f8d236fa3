/* client/show/describe.h: words for the parts of a Type object. Strings are new. */
#ifndef TL_CLIENT_SHOW_DESCRIBE_H
#define TL_CLIENT_SHOW_DESCRIBE_H
#include "common/json.h"

/* Whether a Type or a Member is of this kind. */
bool is_kind(const cJSON *object, const char *kind);

/* "struct Table", or "union (anonymous)". */
char *type_title(const cJSON *type);

/* "56 bytes, align 8, 4 bytes of padding". */
char *type_figures(const cJSON *type);

/* "char name[8]", "unsigned mode : 2", "base Shape" or "RED = 1". */
char *member_text(const cJSON *member);

/* "1 byte", "3 bits" or "2 bytes 4 bits". */
char *bits_text(gint64 bits);

/* "Reorganized: 16 bytes, which saves 8 bytes", or why not. */
char *saving_text(const cJSON *type);

/* For a right-aligned column: "12  " for whole bytes unless `exact`, "12:3" for three bits more. */
char *bits_column(gint64 bits, bool exact);
#endif
