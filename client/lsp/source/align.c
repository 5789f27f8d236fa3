/* Whole lines are paired first, so that a new line cannot take the tokens of one that resembles it;
 * then the tokens of the lines that are left. Both steps find a shortest list of edits by Myers'
 * method: after each further edit, how far can each diagonal of the grid be followed? */
#include "client/lsp/source/align.h"

#include <xxhash.h>

#include "common/each.h"

/* The search takes the square of this in memory. Beyond it, nothing counts as the same. */
enum { MOST_EDITS = 2000 };

/* A line or a single token. */
struct text_stretch {
    guint64 hash;
    int first, end;
};

struct pair {
    int old, new;
};

static GArray *cut(struct text *text, int first, int end, bool into_lines)
{
    GArray *pieces = ARRAY_OF(struct text_stretch);
    for (int number = first; number < end; number++) {
        const struct token *token = token_at(text, number);
        if (!into_lines || number == first || token->line != token_at(text, number - 1)->line)
            g_array_append_vals(pieces, &(struct text_stretch){0, number, number}, 1);
        struct text_stretch *piece = &g_array_index(pieces, struct text_stretch, pieces->len - 1);
        piece->hash = XXH3_64bits_withSeed(text->bytes->str + token->span.start,
                                           token->span.end - token->span.start, piece->hash);
        piece->end++;
    }
    return pieces;
}

static const struct text_stretch *piece_at(const GArray *pieces, int position)
{
    return &g_array_index(pieces, struct text_stretch, position);
}

/* How many old pieces `edits` edits cover on a diagonal (old minus new). */
static int *reach_of(GArray *reaches, int edits, int diagonal)
{
    return &g_array_index(reaches, int, (edits * (edits + 1) + diagonal + edits) / 2);
}

/* The diagonal from which the last edit comes, and in `start` the old piece that it leads to. */
static int last_edit(GArray *reaches, int edits, int diagonal, int *start)
{
    if (edits == 0)
        return *start = 0;
    int inserting = diagonal < edits ? *reach_of(reaches, edits - 1, diagonal + 1) : -1;
    int deleting = diagonal > -edits ? *reach_of(reaches, edits - 1, diagonal - 1) + 1 : -1;
    *start = MAX(inserting, deleting);
    return inserting >= deleting ? diagonal + 1 : diagonal - 1;
}

static void trace_back(GArray *reaches, int edits, int diagonal, GArray *pairs)
{
    for (int start; edits >= 0; edits--) {
        int previous = last_edit(reaches, edits, diagonal, &start);
        for (int old = *reach_of(reaches, edits, diagonal) - 1; old >= start; old--)
            g_array_append_vals(pairs, &(struct pair){old, old - diagonal}, 1);
        diagonal = previous;
    }
}

/* New: the pairs of equal pieces, last first. */
static GArray *pair_pieces(const GArray *old, const GArray *new)
{
    GArray *pairs = ARRAY_OF(struct pair);
    g_autoptr(GArray) reaches = ARRAY_OF(int);
    int old_count = old->len, new_count = new->len;
    for (int edits = 0; edits <= MOST_EDITS && old_count && new_count; edits++) {
        for (int diagonal = -edits, at; diagonal <= edits; diagonal += 2) {
            last_edit(reaches, edits, diagonal, &at);
            while (at < old_count && at - diagonal < new_count &&
                   piece_at(old, at)->hash == piece_at(new, at - diagonal)->hash)
                at++;
            g_array_append_val(reaches, at);
            if (at >= old_count && at - diagonal >= new_count) {
                trace_back(reaches, edits, diagonal, pairs);
                return pairs;
            }
        }
    }
    return pairs;
}

static void align_range(struct alignment *alignment, struct text *old, struct text *new,
                        struct pair first, struct pair end, bool by_lines)
{
    if (first.old == end.old || first.new == end.new)
        return;
    g_autoptr(GArray) old_pieces = cut(old, first.old, end.old, by_lines);
    g_autoptr(GArray) new_pieces = cut(new, first.new, end.new, by_lines);
    g_autoptr(GArray) pairs = pair_pieces(old_pieces, new_pieces);
    EACH(const struct pair, pair, pairs) {
        const struct text_stretch *a = piece_at(old_pieces, pair->old);
        const struct text_stretch *b = piece_at(new_pieces, pair->new);
        for (int i = 0; a->first + i < a->end && b->first + i < b->end; i++) {
            alignment->old_to_new[a->first + i] = b->first + i;
            alignment->new_to_old[b->first + i] = a->first + i;
        }
        if (by_lines)
            align_range(alignment, old, new, (struct pair){a->end, b->end}, end, false);
        end = (struct pair){a->first, b->first};
    }
    if (by_lines)
        align_range(alignment, old, new, first, end, false);
}

static int *no_twins(int count)
{
    int *twins = g_new(int, count);
    for (int i = 0; i < count; i++)
        twins[i] = NO_TOKEN;
    return twins;
}

struct alignment *align_texts(struct text *old, struct text *new)
{
    struct pair end = {token_count(old), token_count(new)};
    struct alignment *alignment = g_new(struct alignment, 1);
    *alignment = (struct alignment){no_twins(end.old), no_twins(end.new)};
    align_range(alignment, old, new, (struct pair){0, 0}, end, true);
    return alignment;
}

void alignment_free(struct alignment *alignment)
{
    g_free(alignment->old_to_new);
    g_free(alignment->new_to_old);
    g_free(alignment);
}
