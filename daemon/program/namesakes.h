/* daemon/program/namesakes.h: different definitions of one name, in a view of several programs.
 *
 * Each test program has its own main() and usage(). Each of those gets a symbol of its own, as a
 * static does, and a module's references lead to the one that its link takes. */
#ifndef TL_DAEMON_PROGRAM_NAMESAKES_H
#define TL_DAEMON_PROGRAM_NAMESAKES_H
#include "daemon/program/program.h"
#include "model/symbols.h"

/* One of several definitions of a name. */
struct rival {
    guint32 module, position;
    enum strength strength;
    bool is_inline; /* or an instance of a template, which the compiler may take for the only one */
};

typedef struct name_contest name_contest;

/* `links` has, for each link, a GPtrArray of sets of modules: its own, and then those of its
 * libraries. Adds the new symbols to the program. NULL when no name needs more than one. */
struct name_contest *namesakes_new(struct program *program, const GArray *rivals,
                                   const GPtrArray *links);
void namesakes_free(struct name_contest *namesakes);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(name_contest, namesakes_free)

bool namesakes_concern(const struct name_contest *namesakes, const struct program_module *module);

#define NO_LINK G_MAXUINT

/* Binds a copy of the module at `position` as one link does. Where that link does not tell, the
 * module must stand once for each namesake: the result is how many choices there are. */
guint namesakes_bind(const struct name_contest *namesakes, guint link, guint choice,
                     guint32 position, struct program_module *copy);
#endif
