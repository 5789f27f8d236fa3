/* store/program.h: named, ordered sets of modules. */
#ifndef TL_STORE_PROGRAM_H
#define TL_STORE_PROGRAM_H
#include "common/link_options.h"
#include "store/db.h"

/* Wherever store/ reads a program, its number may carry these bits, which bring more programs into
 * view: the shared libraries that it needs, and theirs; and the programs that need it. */
#define PROGRAM_WITH_LIBRARIES (G_GINT64_CONSTANT(1) << 61)
#define PROGRAM_WITH_USERS (G_GINT64_CONSTANT(1) << 62)
#define PROGRAM_ALONE(program) ((program) & ~(PROGRAM_WITH_LIBRARIES | PROGRAM_WITH_USERS))

/* After a program's name, this asks for PROGRAM_WITH_LIBRARIES. */
#define WITH_LIBRARIES_SUFFIX "+libraries"

/* Finds the program's number, which is 0 for a NULL name. Besides its name, a program is found by
 * its alias, by an end of its output's path, and without a library's version. Fails with
 * ERROR_NOT_FOUND. */
bool program_require(struct db *db, const char *name, gint64 *program, GError **error);

/* Strings that these return are copied into `strings`. */

/* Every program's name, sorted. */
GPtrArray *program_names(struct db *db, GStringChunk *strings);
const char *program_name(struct db *db, gint64 program, GStringChunk *strings);

/* New: the plain numbers of the programs in view, in the order in which a loader searches them. */
GArray *program_reach(struct db *db, gint64 program);
/* Whether `other` is among them; with the program 0, always. */
bool program_reaches(struct db *db, gint64 program, gint64 other);

/* The sorted set of the program's module numbers. */
GArray *program_module_set(struct db *db, gint64 program);

/* Finds the program by its name or alias, or makes an empty one. */
gint64 program_create(struct db *writer, const char *name);

/* The program for a link that nobody named. It is called by as much of its output's path as tells
 * it from the others. */
gint64 program_for_output(struct db *writer, const char *output);

/* Puts the module at `path` at the end, unless it is in the program already or not in the index. */
void program_append(struct db *writer, gint64 program, const char *path);

void program_empty(struct db *writer, gint64 program);
void program_remove(struct db *writer, gint64 program);

/* What a build's link command said of a program, beyond its modules. */

/* New. Without a recorded link, as for the program 0, `output` is NULL and all else is empty. */
struct link_options *program_link(struct db *db, gint64 program);

struct recorded_link {
    gint64 program;
    const char *name, *output;
    bool has_gaps;
};

/* New: a struct recorded_link for each program in view that has one, by name. */
GArray *program_links(struct db *db, gint64 program, GStringChunk *strings);

/* The file that the link of the program `name` made, or NULL. */
const char *program_output(struct db *db, const char *name, GStringChunk *strings);

/* The program that is the library at `path`, one of link_options.libraries; or 0. */
gint64 program_of_library(struct db *db, const char *path);

/* An object or archive member that had no bitcode. */
struct missing_input {
    const char *path;
    bool is_gap; /* it is C or C++ of this build, so the index should have it */
};

/* New: the struct missing_input in link order. */
GArray *program_missing_inputs(struct db *db, gint64 program, GStringChunk *strings);

/* Replaces what was recorded, and leaves no missing input. */
void program_set_link(struct db *writer, gint64 program, const struct link_options *options);
void program_forget_link(struct db *writer, gint64 program);

/* Lists an input as missing at the present end of the program. */
void program_append_missing(struct db *writer, gint64 program, struct missing_input input);

/* Makes the module a gap in its programs, before it is removed for being out of date. */
void program_open_gaps(struct db *writer, gint64 module);
/* Puts the module at `path` wherever it is missing. */
void program_fill_gaps(struct db *writer, const char *path);
/* The inputs at, below or inside `path` stay missing, and are no gaps any more. */
void program_excuse_gaps(struct db *writer, const char *path);
bool program_has_gaps_within(struct db *db, const char *path);
#endif
