/* toolchain/resolver.h: which members of its archives a link takes, by the linker's own rule:
 * those that define a symbol which is needed, and not yet defined, when the archive is reached.
 * Touches no file. */
#ifndef TL_TOOLCHAIN_RESOLVER_H
#define TL_TOOLCHAIN_RESOLVER_H
#include "toolchain/link_line.h"

enum link_role { ROLE_NEEDED, ROLE_COMMON, ROLE_WEAK, ROLE_STRONG };

struct link_symbol {
    const char *name; /* without the mark of a default version */
    enum link_role role;
    bool is_function;
    guint64 size;
};

/* An object, archive member or shared library. */
struct link_unit {
    GArray *symbols; /* struct link_symbol; none that is local, or only weakly needed */
    void *owner;     /* NULL for a shared library */
    bool is_native;  /* its symbols reach the output as they are, which under LTO they do not */
    bool taken;
};

typedef struct resolver resolver;

/* The line, the units and the names are borrowed for the resolver's life. */
struct resolver *resolver_new(const struct link_line *line);
void resolver_free(struct resolver *resolver);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(resolver, resolver_free)

/* For the symbols of options and scripts. */
void resolver_need(struct resolver *resolver, const char *name);
void resolver_define(struct resolver *resolver, const char *name);

/* Whether the unit defines a symbol that is needed now. */
bool resolver_wants(const struct resolver *resolver, const struct link_unit *unit);

void resolver_take(struct resolver *resolver, struct link_unit *unit);
void resolver_offer(struct resolver *resolver, GPtrArray *archive);
void resolver_start_group(struct resolver *resolver);
void resolver_end_group(struct resolver *resolver);

/* Corrects the choice of members by the struct elf_symbol of the link's output, where those tell:
 * the linker has reasons that no command line shows, such as a need of its start files. */
void resolver_correct(struct resolver *resolver, const GArray *output_symbols);

/* New: the owners of the units taken, in order. */
GPtrArray *resolver_taken(const struct resolver *resolver);
#endif
