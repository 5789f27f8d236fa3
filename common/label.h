/* common/label.h: users' text in pictures. */
#ifndef TL_COMMON_LABEL_H
#define TL_COMMON_LABEL_H
#include <glib.h>

/* New: `text`, cut to `width` characters with an ellipsis. Characters that XML cannot hold, and
 * line breaks, become U+FFFD. */
char *label_text(const char *text, glong width);
#endif
