#include "daemon/ir/variant.h"

void variant_add_text(GVariantBuilder *builder, const char *text)
{
    g_autofree char *valid = text ? g_utf8_make_valid(text, -1) : NULL;
    g_variant_builder_add(builder, "ms", valid);
}
