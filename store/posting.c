#include "store/posting.h"

#include "model/usage.h"

enum { TOKEN_LENGTH = 13 };

/* Thirteen characters of five bits each, from those that FTS5's ascii tokenizer keeps as they are.
 */
static void spell_token(char token[TOKEN_LENGTH], hash_id id)
{
    for (int i = 0; i < TOKEN_LENGTH; i++, id >>= 5)
        token[i] = "0123456789abcdefghijklmnopqrstuv"[id & 31];
}

static void append_token(GString *tokens, hash_id id)
{
    char token[TOKEN_LENGTH + 1] = {[TOKEN_LENGTH] = ' '};
    spell_token(token, id);
    g_string_append_len(tokens, token, sizeof token);
}

static hash_id subject_token(hash_id subject)
{
    return id_add_number(ID_SUBJECT, subject);
}

/* Every subject that is accessed is also used, so the uses name them all. */
static char *module_tokens(GBytes *items, GBytes *usage_bytes)
{
    GString *tokens = g_string_new(NULL);
    EACH_RECORD(const hash_id, item, g_bytes_get_data(items, NULL),
                g_bytes_get_size(items) / sizeof(hash_id))
        append_token(tokens, *item);
    struct pack usage;
    pack_open(&usage, &usage_shape, usage_bytes);
    hash_id previous = 0;
    EACH_PACKED(struct use_record, use, &usage, USAGE_USES) {
        if (use->subject != previous)
            append_token(tokens, subject_token(use->subject));
        previous = use->subject;
    }
    return g_string_free(tokens, false);
}

void posting_add(struct db *writer, gint64 module, GBytes *items, GBytes *usage)
{
    g_autofree char *tokens = module_tokens(items, usage);
    db_run(writer, "INSERT INTO posting (rowid, tokens) VALUES (?, ?)", "lt", module, tokens);
}

void posting_remove(struct db *writer, gint64 module, GBytes *items, GBytes *usage)
{
    g_autofree char *tokens = module_tokens(items, usage);
    db_run(writer, "INSERT INTO posting (posting, rowid, tokens) VALUES ('delete', ?, ?)", "lt",
           module, tokens);
}

#define MATCHING_MODULES "SELECT rowid FROM posting WHERE posting MATCH ?"

bool posting_exists(struct db *db, hash_id item)
{
    char token[TOKEN_LENGTH + 1] = {0};
    spell_token(token, item);
    return db_number(db, MATCHING_MODULES, "t", token) != 0;
}

GArray *posting_holders(struct db *db, hash_id item)
{
    char token[TOKEN_LENGTH + 1] = {0};
    spell_token(token, item);
    return db_numbers(db, MATCHING_MODULES, "t", token);
}

GArray *posting_mentions(struct db *db, hash_id subject)
{
    return posting_holders(db, subject_token(subject));
}
