/* facts/module.h: everything that a scan finds in one module. */
#ifndef TL_FACTS_MODULE_H
#define TL_FACTS_MODULE_H
#include "facts/pack.h"

/* How far a module's field accesses can be trusted, best first. */
enum precision { PRECISION_EXACT, PRECISION_INFERRED, PRECISION_NONE };

const char *precision_name(enum precision precision);

struct module_facts {
    char *content; /* names the kept bitcode; see store/bitcode.h */
    char *source, *producer, *triple, *data_layout;
    char *language; /* "c", "c++", "rust" or "other"; NULL without debug info */
    char *warning;
    gint64 bitcode_size;
    bool debug_info;
    enum precision precision;
    GBytes *shared;  /* shared_shape: the records that the worker has not sent before */
    GBytes *items;   /* the sorted ids of its files, definitions, typedefs and sightings */
    GBytes *usage;   /* usage_shape */
    GBytes *symbols; /* symbols_shape */
};
typedef struct module_facts module_facts;

void module_facts_free(struct module_facts *facts);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(module_facts, module_facts_free)

GVariant *module_facts_encode(const struct module_facts *facts);

/* Checks `message`, since a worker that read a damaged file may send anything. */
struct module_facts *module_facts_decode(GVariant *message, GError **error);
#endif
