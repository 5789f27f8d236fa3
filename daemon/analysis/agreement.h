/* daemon/analysis/agreement.h: whether two modules that have different types for one value read its
 * bits alike. */
#ifndef TL_DAEMON_ANALYSIS_AGREEMENT_H
#define TL_DAEMON_ANALYSIS_AGREEMENT_H
#include "daemon/catalog/type.h"

enum agreement { AGREES, DIFFERS_HARMLESSLY, DIFFERS_HARMFULLY };

typedef struct type_match {
    struct catalog *catalog;
    const GArray *declarer, *definer; /* sets of modules, which give names their meaning */
    bool is_loose;      /* one side is lowered, so signs and pointees say nothing by being absent */
    bool is_foreign;    /* one side is Rust, where every name is another */
    const char *detail; /* where two records first contradict each other, or NULL */
    GHashTable *met;
} type_match;

void type_match_clear(struct type_match *match);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(type_match, type_match_clear)

/* Of a variable, a parameter or a result. */
enum agreement values_agree(struct type_match *match, struct type_node *declared,
                            struct type_node *defined);

/* The same where Rust gives no type: its struct is then the one of the C struct's name that has
 * most of its members' names. */
enum agreement namesakes_agree(struct type_match *match, struct type_node *defined);

/* A function type's parameters, without the result and the mark of a "...". */
unsigned parameter_count(const struct type_node *function);
bool has_open_parameters(const struct type_node *function);
#endif
