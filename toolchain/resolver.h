/* toolchain/resolver.h: which members of its archives a link takes, by the linker's own rule:
 * those that define a symbol which is needed, and not yet defined, when the archive is reached.
 * Touches no file. */
#ifndef TL_TOOLCHAIN_RESOLVER_H
#define TL_TOOLCHAIN_RESOLVER_H
#include "toolchain/link_line.h"

/* An object, archive member or shared library. */
struct link_unit {
    GPtrArray *defined, *needed; /* symbol names */
    void *owner;                 /* NULL for a shared library */
    bool taken;
};

typedef struct resolver resolver;

/* The line and the units are borrowed for the resolver's life. */
struct resolver *resolver_new(const struct link_line *line);
void resolver_free(struct resolver *resolver);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(resolver, resolver_free)

void resolver_take(struct resolver *resolver, struct link_unit *unit);
void resolver_offer(struct resolver *resolver, GPtrArray *archive);
void resolver_start_group(struct resolver *resolver);
void resolver_end_group(struct resolver *resolver);

/* The owners of the units taken so far, in order. */
const GPtrArray *resolver_taken(const struct resolver *resolver);
#endif
