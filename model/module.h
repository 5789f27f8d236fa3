/* model/module.h: everything that a scan finds in one module. */
#ifndef TL_MODEL_MODULE_H
#define TL_MODEL_MODULE_H
#include "model/pack.h"

/* How far a module's field accesses can be trusted, best first. */
enum precision { PRECISION_EXACT, PRECISION_INFERRED, PRECISION_NONE };

const char *precision_name(enum precision precision);

struct location {
    const char *file; /* NULL when it is not known */
    unsigned line;
};

/* It owns nothing. */
struct module_facts {
    const char *content; /* names the kept bitcode; see model/content.h */
    const char *source, *producer, *triple, *data_layout;
    const char *language; /* "c", "c++", "rust" or "other"; NULL without debug info */
    const char *warning;
    gint64 bitcode_size;
    bool debug_info;
    enum precision precision;
    GBytes *shared;  /* shared_shape: the records that the worker has not sent before */
    GBytes *items;   /* the sorted ids of its files, definitions, typedefs and sightings */
    GBytes *usage;   /* usage_shape */
    GBytes *symbols; /* symbols_shape */
};

/* A worker that has read a damaged file may send anything. */
bool module_facts_check(const struct module_facts *facts, GError **error);
#endif
