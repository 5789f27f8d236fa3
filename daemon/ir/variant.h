/* daemon/ir/variant.h: names from bitcode on their way to the daemon. */
#ifndef TL_DAEMON_IR_VARIANT_H
#define TL_DAEMON_IR_VARIANT_H
#include <glib.h>

/* Adds an "ms". A GVariant must be UTF-8, which such names need not be. */
void variant_add_text(GVariantBuilder *builder, const char *text);
#endif
