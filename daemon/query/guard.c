#include "daemon/query/conflicts.h"
#include "daemon/query/snapshot.h"
#include "daemon/query/sql.h"

const struct method guard_methods[] = {
    {"conflicts", answer_conflicts, METHOD_READS},
    {"snapshot", answer_snapshot, METHOD_READS},
    {"layouts", answer_layouts, METHOD_READS},
    {"diff", answer_diff, METHOD_READS},
    {"sql", answer_sql, METHOD_READS},
    {0},
};
