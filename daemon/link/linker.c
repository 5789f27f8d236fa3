#include "daemon/link/linker.h"

struct linker {
    struct store *store;
};

struct linker *linker_new(struct store *store)
{
    return g_memdup2(&(struct linker){store}, sizeof(struct linker));
}

void linker_free(struct linker *linker)
{
    g_free(linker);
}

void linker_ingest_begin(G_GNUC_UNUSED struct linker *linker)
{
}

void linker_ingest_end(G_GNUC_UNUSED struct linker *linker, G_GNUC_UNUSED bool changed)
{
}

enum link_state linker_state(G_GNUC_UNUSED struct linker *linker, G_GNUC_UNUSED const char *program,
                             char **message)
{
    *message = NULL;
    return LINK_NONE;
}
