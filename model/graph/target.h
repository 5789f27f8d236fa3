/* model/graph/target.h: how each target's C ABI aligns scalars.
 *
 * The rules come from the target's name alone, so that every reader gives a type the same id.
 * LLVM's data layout would not do: it has no word for a long double, an atomic or a wide vector. */
#ifndef TL_MODEL_GRAPH_TARGET_H
#define TL_MODEL_GRAPH_TARGET_H
#include <stdbool.h>

struct type_node;

/* A scalar is aligned to its size, up to the limit for its kind. All are bytes. */
struct scalar_rules {
    unsigned pointer;           /* its size */
    unsigned word;              /* the limit for a pointer, and for an integer of up to 4 bytes */
    unsigned integer, floating; /* for those of up to 8 bytes */
    unsigned wide_integer, wide_floating, bit_int, vector;
    unsigned atomic; /* an _Atomic of up to this size is aligned to its size */

    bool microsoft;          /* classes are laid out by Microsoft's ABI */
    bool unnamed_bits_align; /* an unnamed bit-field aligns its record */
    bool overaligns_globals; /* a global may be aligned more than its type */
    bool overaligns_locals;
};

/* `triple` is as LLVM spells it, such as "i386-unknown-linux-gnu"; its first part may be enough. */
struct scalar_rules scalar_rules_for(const char *triple, unsigned pointer_bytes);

/* In bytes. Debug info has only the alignments that the source asks for, so the rest follows from
 * the scalar at the end of the typedefs, qualifiers and arrays:
 *
 *     typedef int loose __attribute__((aligned(2)));
 *     const loose a[2];     2: the outermost typedef that asks has the last word
 *     _Complex double b;    8: as one half of it
 *     struct point c;       0: a record's may be known only to another module
 */
unsigned natural_align(const struct scalar_rules *rules, struct type_node *type);
#endif
