/* client/show/svg.h: layouts as one SVG picture, each below the one before. */
#ifndef TL_CLIENT_SHOW_SVG_H
#define TL_CLIENT_SHOW_SVG_H
#include "common/json.h"

struct picture *picture_new(void);

/* `type` is a Type object with a layout. */
void picture_add_type(struct picture *picture, const cJSON *type);
/* The same without the heading. */
void picture_add_bytes(struct picture *picture, const cJSON *type);
void picture_add_heading(struct picture *picture, const char *text);

/* Prints the picture and frees it. */
void picture_finish(struct picture *picture);
#endif
