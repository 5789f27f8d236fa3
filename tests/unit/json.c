#include <string.h>

#include "common/error.h"
#include "common/json.h"

static void assert_printed(cJSON *taken, const char *expected)
{
    g_autoptr(cJSON) value = taken;
    g_autoptr(GString) text = g_string_new(NULL);
    json_append(text, value);
    g_assert_cmpstr(text->str, ==, expected);
}

static void test_malformed_text_is_refused(void)
{
    const char *const texts[] = {
        "",         " ",        "1 2",         "{}x",       "01",          "-",           "1.",
        ".5",       "1e",       "1e+",         "+1",        "[1,]",        "{\"a\"}",     "nul",
        "\"a",      "\"a\\",    "\"\\u0000\"", "\"\\u12\"", "\"\\uZZZZ\"", "\"\\ud800\"", "\"\\q\"",
        "\"a\nb\"", "\"\xff\"", "\"\xc3\"",    "\v1",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        g_autoptr(GError) error = NULL;
        g_test_message("text %zu", i);
        g_assert_null(json_parse(texts[i], strlen(texts[i]), &error));
        g_assert_cmpint(error_code(error), ==, ERROR_PARSE);
    }
}

static void test_only_the_given_length_is_read(void)
{
    assert_printed(json_parse("123456", 3, NULL), "123");
    g_assert_null(json_parse("1\0", 2, NULL));
}

static void test_brackets_in_strings_do_not_nest(void)
{
    g_autofree char *brackets = g_strnfill(500, '[');
    g_autofree char *text = g_strconcat("[\"\\\\u0000\\\"", brackets, "\"]", NULL);
    assert_printed(json_parse(text, strlen(text), NULL), text);
}

static void test_a_request_keeps_the_spelling_of_numbers(void)
{
    const char text[] = "{\"7\":[1.50,\"2\",{\"a\":-0}],\"id\":18446744073709551617,\"z\":1E+2}";
    g_autoptr(cJSON) request = json_parse_request(text, strlen(text), NULL);
    g_assert_cmpstr(json_get(request, "7")->child->valuestring, ==, "1.50");
    g_assert_cmpstr(json_get(request, "id")->valuestring, ==, "18446744073709551617");
    g_assert_cmpint(json_int(request, "z"), ==, 100);
    g_assert_null(json_text(request, "z"));
}

static void test_integers_stay_exact(void)
{
    assert_printed(json_integer(-7), "-7");
    assert_printed(json_integer(1000000000000000), "1000000000000000");
    assert_printed(json_integer(9007199254740991), "9007199254740991");
    assert_printed(json_integer(9007199254740993), "\"9007199254740993\"");
    assert_printed(json_integer(G_MININT64), "\"-9223372036854775808\"");
    assert_printed(json_decimal("18446744073709551615"), "\"18446744073709551615\"");
    g_autoptr(cJSON) object = cJSON_CreateObject();
    json_put_int(object, "n", G_MAXINT64);
    g_assert_cmpint(json_int(object, "n"), ==, G_MAXINT64);
    g_assert_false(json_has(object, "N"));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/json/malformed", test_malformed_text_is_refused);
    g_test_add_func("/json/length", test_only_the_given_length_is_read);
    g_test_add_func("/json/strings", test_brackets_in_strings_do_not_nest);
    g_test_add_func("/json/spelling", test_a_request_keeps_the_spelling_of_numbers);
    g_test_add_func("/json/integers", test_integers_stay_exact);
    return g_test_run();
}
