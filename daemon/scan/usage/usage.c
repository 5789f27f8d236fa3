#include "daemon/scan/usage/usage.h"

#include "facts/usage.h"

GBytes *usage_facts(G_GNUC_UNUSED struct scan *scan)
{
    struct pack_builder pack;
    pack_builder_init(&pack, &usage_shape);
    GBytes *bytes = pack_finish(&pack);
    pack_builder_clear(&pack);
    return bytes;
}
