#include "client/guard/guard.h"

const struct action guard_actions[] = {
    {"conflicts", print_conflicts, .is_no = conflicts_have_errors},
    {"snapshot", print_snapshot, .call = call_snapshot},
    {"diff", print_diff, diff_is_breaking, .call = call_diff},
    {"sql", .print = print_sql},
    {0},
};
