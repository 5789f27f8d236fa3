#include "common/json.h"

#include <stdlib.h>
#include <string.h>

#include "common/error.h"
#include "common/limits.h"

#define LARGEST_EXACT_DOUBLE (G_GINT64_CONSTANT(1) << 53)

/* A value takes two bytes of text but eighty of memory, so it counts as this many. */
enum { LEAST_BYTES_PER_VALUE = 32 };

/* Each skip function returns the end of a valid token, or NULL. */
static const char *skip_string(const char *at, const char *end)
{
    for (at++; at < end && *at != '"'; at++) {
        if ((guchar)*at < ' ')
            return NULL;
        if (*at != '\\' || ++at == end || *at != 'u')
            continue;
        if (end - at < 5 || memcmp(at + 1, "0000", 4) == 0)
            return NULL;
        for (int i = 1; i <= 4; i++)
            if (!g_ascii_isxdigit(at[i]))
                return NULL;
    }
    return at < end ? at + 1 : NULL;
}

static const char *skip_digits(const char *at, const char *end)
{
    const char *start = at;
    while (at < end && g_ascii_isdigit(*at))
        at++;
    return at > start ? at : NULL;
}

static const char *skip_number(const char *at, const char *end)
{
    const char *digits = at + (*at == '-');
    at = skip_digits(digits, end);
    if (!at || (*digits == '0' && at > digits + 1))
        return NULL;
    if (at < end && *at == '.')
        at = skip_digits(at + 1, end);
    if (at && end - at > 1 && g_ascii_tolower(*at) == 'e')
        at = skip_digits(at + 1 + (at[1] == '+' || at[1] == '-'), end);
    return at;
}

static bool starts_number(char first)
{
    return first == '-' || g_ascii_isdigit(first);
}

/* Lists where each number starts, unless `numbers` is NULL. */
static bool check_tokens(const char *text, const char *end, gint64 most_values, GPtrArray *numbers,
                         GError **error)
{
    gint64 values = 0, depth = 0, deepest = limit(LIMIT_JSON_DEPTH);
    for (const char *at = text, *next; at < end; at = next) {
        if (*at == '"')
            next = skip_string(at, end);
        else if (starts_number(*at))
            next = skip_number(at, end);
        else
            next = (guchar)*at >= ' ' || strchr("\t\r\n", *at) ? at + 1 : NULL;
        if (!next)
            return fail(error, ERROR_PARSE, "not valid JSON at byte %td", at - text);
        depth += (*at == '[' || *at == '{') - (*at == ']' || *at == '}');
        if (depth > deepest)
            return limit_exceeded(LIMIT_JSON_DEPTH, error);
        values += *at == ',' || *at == '[' || *at == '{';
        if (values > most_values)
            return limit_exceeded(LIMIT_REQUEST_MB, error);
        if (numbers && starts_number(*at))
            g_ptr_array_add(numbers, (char *)at);
    }
    return true;
}

static cJSON *parse(const char *text, size_t length, gint64 most_values, GPtrArray *numbers,
                    GError **error)
{
    const char *stop = text, *end = text + length;
    if (!g_utf8_validate_len(text, length, &stop)) {
        fail(error, ERROR_PARSE, "not valid UTF-8 at byte %td", stop - text);
        return NULL;
    }
    if (!check_tokens(text, end, most_values, numbers, error))
        return NULL;
    stop = text;
    g_autoptr(cJSON) value = cJSON_ParseWithLengthOpts(text, length, &stop, false);
    while (value && stop < end && g_ascii_isspace(*stop))
        stop++;
    if (value && stop == end)
        return g_steal_pointer(&value);
    fail(error, ERROR_PARSE, "not valid JSON at byte %td", stop - text);
    return NULL;
}

cJSON *json_parse(const char *text, size_t length, GError **error)
{
    return parse(text, length, G_MAXINT64, NULL, error);
}

/* The tree holds its numbers in the order of the text. */
static void spell_numbers(cJSON *value, const GPtrArray *numbers, guint *next, const char *end)
{
    if (cJSON_IsNumber(value)) {
        const char *start = numbers->pdata[(*next)++];
        value->valuestring = g_strndup(start, skip_number(start, end) - start);
    }
    for (cJSON *child = value->child; child; child = child->next)
        spell_numbers(child, numbers, next, end);
}

cJSON *json_parse_request(const char *text, size_t length, GError **error)
{
    g_autoptr(GPtrArray) numbers = g_ptr_array_new();
    gint64 most_values = limit(LIMIT_REQUEST_MB) * MEGABYTE / LEAST_BYTES_PER_VALUE;
    cJSON *value = parse(text, length, most_values, numbers, error);
    if (value)
        spell_numbers(value, numbers, &(guint){0}, text + length);
    return value;
}

void json_append(GString *out, const cJSON *value)
{
    char *text = cJSON_PrintBuffered(value, 1024, false);
    g_string_append(out, text);
    cJSON_free(text);
}

cJSON *error_json(const GError *error, cJSON *data)
{
    g_autofree char *message = g_utf8_make_valid(error->message, -1);
    cJSON *json = cJSON_CreateObject();
    json_put_int(json, "code", error_code(error));
    json_put_text(json, "message", message);
    json_put(json, "data", data ? data : cJSON_CreateNull());
    return json;
}

cJSON *json_get(const cJSON *object, const char *key)
{
    return cJSON_GetObjectItemCaseSensitive(object, key);
}

const char *json_text(const cJSON *object, const char *key)
{
    return cJSON_GetStringValue(json_get(object, key));
}

gint64 json_int(const cJSON *object, const char *key)
{
    const cJSON *value = json_get(object, key);
    if (cJSON_IsNumber(value))
        return (gint64)CLAMP(value->valuedouble, -0x1p62, 0x1p62);
    bool spelled = cJSON_IsString(value) || cJSON_IsRaw(value);
    return spelled ? g_ascii_strtoll(value->valuestring, NULL, 10) : 0;
}

bool json_flag(const cJSON *object, const char *key)
{
    return cJSON_IsTrue(json_get(object, key));
}

bool json_has(const cJSON *object, const char *key)
{
    const cJSON *value = json_get(object, key);
    return value && !cJSON_IsNull(value);
}

int json_count(const cJSON *object, const char *key)
{
    return cJSON_GetArraySize(json_get(object, key));
}

cJSON *json_integer(gint64 value)
{
    if (value == (int)value)
        return cJSON_CreateNumber((double)value);
    /* cJSON prints 15 significant digits, so larger numbers are spelled here. */
    char digits[24];
    g_snprintf(digits, sizeof digits, "%" G_GINT64_FORMAT, value);
    bool exact = value > -LARGEST_EXACT_DOUBLE && value < LARGEST_EXACT_DOUBLE;
    return exact ? cJSON_CreateRaw(digits) : cJSON_CreateString(digits);
}

cJSON *json_decimal(const char *digits)
{
    gint64 value;
    if (digits && g_ascii_string_to_signed(digits, 10, G_MININT64, G_MAXINT64, &value, NULL))
        return json_integer(value);
    return json_string(digits);
}

cJSON *json_verbatim(GString *json)
{
    cJSON *value = cJSON_CreateNull();
    value->type = cJSON_Raw;
    value->valuestring = g_string_free(json, false); /* GLib and cJSON both use malloc() */
    return value;
}

cJSON *json_string(const char *text)
{
    return text ? cJSON_CreateString(text) : cJSON_CreateNull();
}

cJSON *json_put(cJSON *object, const char *key, cJSON *value)
{
    cJSON_AddItemToObjectCS(object, key, value);
    return value;
}

void json_put_text(cJSON *object, const char *key, const char *text)
{
    json_put(object, key, json_string(text));
}

void json_put_int(cJSON *object, const char *key, gint64 value)
{
    json_put(object, key, json_integer(value));
}

void json_put_size(cJSON *object, const char *key, gint64 value)
{
    json_put(object, key, value < 0 ? cJSON_CreateNull() : json_integer(value));
}

void json_put_flag(cJSON *object, const char *key, bool value)
{
    json_put(object, key, cJSON_CreateBool(value));
}

void json_put_texts(cJSON *object, const char *key, const GPtrArray *texts)
{
    cJSON *array = json_put_array(object, key);
    for (guint i = 0; i < texts->len; i++)
        cJSON_AddItemToArray(array, json_string(texts->pdata[i]));
}

cJSON *json_put_array(cJSON *object, const char *key)
{
    return json_put(object, key, cJSON_CreateArray());
}

cJSON *json_put_object(cJSON *object, const char *key)
{
    return json_put(object, key, cJSON_CreateObject());
}

cJSON *json_push_object(cJSON *array)
{
    cJSON *object = cJSON_CreateObject();
    cJSON_AddItemToArray(array, object);
    return object;
}

void json_append_copies(cJSON *array, const cJSON *elements)
{
    const cJSON *element;
    cJSON_ArrayForEach(element, elements)
        cJSON_AddItemToArray(array, cJSON_Duplicate(element, true));
}
