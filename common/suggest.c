#include "common/suggest.h"

#include <stdbool.h>
#include <string.h>

#include "common/each.h"

enum { MOST_SUGGESTIONS = 5, LONGEST_WORD = 128, SHORTEST_FRAGMENT = 4 };

struct near_name {
    const char *word;
    size_t distance;
};

/* Edit distance that ignores case and counts two swapped neighbours as one edit. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
    size_t rows[3][LONGEST_WORD + 1] = {0};
    for (size_t j = 0; j <= b_length; j++)
        rows[0][j] = j;
    for (size_t i = 1; i <= a_length; i++) {
        size_t *row = rows[i % 3], *above = rows[(i + 2) % 3], *twice_above = rows[(i + 1) % 3];
        row[0] = i;
        for (size_t j = 1; j <= b_length; j++) {
            bool differ = g_ascii_tolower(a[i - 1]) != g_ascii_tolower(b[j - 1]);
            row[j] = MIN(above[j - 1] + differ, MIN(above[j], row[j - 1]) + 1);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                row[j] = MIN(row[j], twice_above[j - 2] + 1);
        }
    }
    return rows[a_length % 3][b_length];
}

/* G_MAXSIZE when `known` is not near. Qualified names are also compared by their last part. */
static size_t nearness(const char *word, const char *known)
{
    size_t length = strlen(word), known_length = strlen(known), allowed = 1 + length / 5;
    if (MAX(length, known_length) <= LONGEST_WORD && known_length <= length + allowed &&
        length <= known_length + allowed) {
        size_t distance = edit_distance(word, length, known, known_length);
        if (distance <= allowed)
            return distance;
    }
    const char *last_part = g_strrstr(known, "::");
    if (last_part && !strchr(last_part, '>'))
        return nearness(word, last_part + 2);
    bool fragment = length >= SHORTEST_FRAGMENT && strcasestr(known, word);
    return fragment ? allowed + known_length : G_MAXSIZE;
}

static int compare_candidates(gconstpointer left, gconstpointer right)
{
    const struct near_name *a = left, *b = right;
    return a->distance != b->distance ? COMPARE(a->distance, b->distance)
                                      : strcmp(a->word, b->word);
}

GPtrArray *suggest(const char *word, const GPtrArray *known)
{
    g_autoptr(GArray) near = ARRAY_OF(struct near_name);
    EACH_POINTER(const char, name, known) {
        struct near_name candidate = {name, nearness(word, name)};
        if (candidate.distance != G_MAXSIZE)
            g_array_append_val(near, candidate);
    }
    g_array_sort(near, compare_candidates);
    GPtrArray *best = g_ptr_array_new();
    EACH(struct near_name, candidate, near)
        if (best->len < MOST_SUGGESTIONS &&
            !g_ptr_array_find_with_equal_func(best, candidate->word, g_str_equal, NULL))
            g_ptr_array_add(best, (char *)candidate->word);
    return best;
}

char *suggestion_text(const GPtrArray *suggestions)
{
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < suggestions->len; i++) {
        bool last = i + 1 == suggestions->len;
        const char *lead = last ? " or " : ", ";
        g_string_append_printf(text, "%s%s%s", i == 0 ? "; did you mean " : lead,
                               (const char *)suggestions->pdata[i], last ? "?" : "");
    }
    return g_string_free(text, false);
}
