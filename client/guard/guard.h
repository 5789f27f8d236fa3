/* client/guard/guard.h: the parts of the actions conflicts, snapshot, diff and sql. */
#ifndef TL_CLIENT_GUARD_GUARD_H
#define TL_CLIENT_GUARD_GUARD_H
#include "client/action.h"

void print_conflicts(const cJSON *result, const cJSON *params);
bool conflicts_have_errors(const cJSON *result);

GString *call_snapshot(struct session *session, const cJSON *params, GError **error);
void print_snapshot(const cJSON *result, const cJSON *params);

GString *call_diff(struct session *session, const cJSON *params, GError **error);
void print_diff(const cJSON *result, const cJSON *params);
bool diff_is_breaking(const cJSON *result);

void print_sql(const cJSON *result, const cJSON *params);
#endif
