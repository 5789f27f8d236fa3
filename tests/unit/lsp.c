/* The language server's framing, positions and alignment of edited text. */
#include <string.h>

#include "client/lsp/framing.h"
#include "client/lsp/source/align.h"

static void test_framing(void)
{
    const char *whole = "Content-Type: x\r\ncontent-length:  12 \r\n\r\n";
    struct envelope envelope;
    for (size_t length = 0; length < strlen(whole); length++)
        g_assert_cmpint(framing_read(whole, length, &envelope), ==, FRAMING_INCOMPLETE);
    g_assert_cmpint(framing_read(whole, strlen(whole), &envelope), ==, FRAMING_FOUND);
    g_assert_cmpuint(envelope.header_length, ==, strlen(whole));
    g_assert_cmpuint(envelope.body_length, ==, 12);

    g_autofree char *endless = g_strnfill(1 << 16, 'a');
    const char *broken[] = {"\r\n",
                            "Content-Length: 1x\r\n",
                            "Content-Length: 99999999999999999999\r\n",
                            "Content-Length: 1\r\nContent-Length: 2\r\n",
                            "{}\n",
                            endless};
    for (size_t i = 0; i < G_N_ELEMENTS(broken); i++)
        g_assert_cmpint(framing_read(broken[i], strlen(broken[i]), &envelope), ==, FRAMING_BROKEN);
}

static void test_positions(void)
{
    const char *bytes = "a\r\né😀\xe9x\rb\n";
    g_autoptr(text) file = text_new(bytes, strlen(bytes));
    guint x = strchr(bytes, 'x') - bytes;
    g_assert_cmpint(text_position(file, x).line, ==, 1);
    g_assert_cmpint(text_position(file, x).character, ==, 4);
    g_assert_cmpuint(text_offset(file, (struct position){1, 4}), ==, x);
    g_assert_cmpuint(text_offset(file, (struct position){0, 9}), ==, 1);
    g_assert_cmpuint(text_offset(file, (struct position){2, 0}), ==, x + 2);
    g_assert_cmpuint(text_offset(file, (struct position){9, 0}), ==, strlen(bytes));
}

static struct text *random_text(GRand *random)
{
    GString *bytes = g_string_new(NULL);
    for (int i = g_rand_int_range(random, 0, 40); i > 0; i--)
        g_string_append_c(bytes, "ab;\n"[g_rand_int_range(random, 0, 4)]);
    struct text *made = text_new(bytes->str, bytes->len);
    g_string_free(bytes, true);
    return made;
}

static void test_twins_are_equal_and_in_order(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 2000; round++) {
        g_autoptr(text) old = random_text(random), new = random_text(random);
        struct alignment *alignment = align_texts(old, new);
        for (int token = 0, previous = -1; token < token_count(old); token++) {
            int twin = alignment->old_to_new[token];
            if (twin == NO_TOKEN)
                continue;
            g_autofree char *a = token_text(old, token), *b = token_text(new, twin);
            g_assert_cmpstr(a, ==, b);
            g_assert_cmpint(twin, >, previous);
            g_assert_cmpint(alignment->new_to_old[twin], ==, token);
            previous = twin;
        }
        alignment_free(alignment);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/lsp/framing", test_framing);
    g_test_add_func("/lsp/positions", test_positions);
    g_test_add_func("/lsp/alignment", test_twins_are_equal_and_in_order);
    return g_test_run();
}
