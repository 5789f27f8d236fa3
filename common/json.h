/* common/json.h: cJSON with strict parsing, exact integers and nullable strings. */
#ifndef TL_COMMON_JSON_H
#define TL_COMMON_JSON_H
#include <cJSON.h>
#include <glib.h>
#include <stdbool.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(cJSON, cJSON_Delete)

/* Parses exactly one JSON value, refusing what cJSON alone would misread: bad UTF-8, bad or NUL
 * escapes, malformed numbers and trailing text. Fails with ERROR_PARSE or ERROR_LIMIT. */
cJSON *json_parse(const char *text, size_t length, GError **error);

/* As json_parse(), but with no more values than the request limit allows, and with each number's
 * own spelling in its `valuestring`. */
cJSON *json_parse_request(const char *text, size_t length, GError **error);

/* Appends `value` to `out` on one line. */
void json_append(GString *out, const cJSON *value);

/* {code, message, data}. Takes `data`, which may be NULL. */
cJSON *error_json(const GError *error, cJSON *data);

/* Readers. A missing or mistyped member gives NULL, 0 or false. */
cJSON *json_get(const cJSON *object, const char *key);
const char *json_text(const cJSON *object, const char *key);
gint64 json_int(const cJSON *object, const char *key);
bool json_flag(const cJSON *object, const char *key);
bool json_has(const cJSON *object, const char *key); /* present and not null */
int json_count(const cJSON *object, const char *key);

/* A number, or a string where a double cannot hold the value exactly. */
cJSON *json_integer(gint64 value);
cJSON *json_decimal(const char *digits);
/* Takes `json`, which is JSON already. */
cJSON *json_verbatim(GString *json);
/* A string, or null for NULL. */
cJSON *json_string(const char *text);

/* Writers. `key` is not copied: it must be a literal. json_put() takes and returns `value`. */
cJSON *json_put(cJSON *object, const char *key, cJSON *value);
void json_put_text(cJSON *object, const char *key, const char *text);
void json_put_int(cJSON *object, const char *key, gint64 value);
void json_put_size(cJSON *object, const char *key, gint64 value); /* null when negative */
void json_put_flag(cJSON *object, const char *key, bool value);
void json_put_texts(cJSON *object, const char *key, const GPtrArray *texts);
cJSON *json_put_array(cJSON *object, const char *key);
cJSON *json_put_object(cJSON *object, const char *key);
cJSON *json_push_object(cJSON *array);

/* Appends a copy of each of `elements`, which may be NULL. */
void json_append_copies(cJSON *array, const cJSON *elements);
#endif
