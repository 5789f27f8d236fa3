/* Printing a node is the only way to read its value, and a kernel module has thousands. But LLVM
 * keeps one copy of each enumerator, so building one from a guess gives the same node exactly when
 * the guess is right. The guess is what that name stood for in the last module that had it. */
#include "daemon/ir/enumerator.h"

#include <string.h>

struct guess {
    const char *decimal;
    uint64_t bits;
    unsigned width;
    bool is_unsigned;
};

struct enumerator_memory {
    GHashTable *guesses; /* by name */
    GStringChunk *strings;
};

struct enumerator_memory *enumerator_memory_new(void)
{
    struct enumerator_memory *memory = g_new0(struct enumerator_memory, 1);
    memory->guesses = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    memory->strings = g_string_chunk_new(1 << 16);
    return memory;
}

void enumerator_memory_free(struct enumerator_memory *memory)
{
    g_hash_table_unref(memory->guesses);
    g_string_chunk_free(memory->strings);
    g_free(memory);
}

static bool is_right(const struct guess *guess, LLVMDIBuilderRef builder, di_node enumerator,
                     const char *name)
{
    return guess->width > 0 && guess->width <= 64 &&
           LLVMDIBuilderCreateEnumeratorOfArbitraryPrecision(builder, name, strlen(name),
                                                             guess->width, &guess->bits,
                                                             guess->is_unsigned) == enumerator;
}

const char *enumerator_value(struct enumerator_memory *memory, LLVMContextRef context,
                             LLVMDIBuilderRef builder, di_node enumerator, const char *name,
                             unsigned enum_bits)
{
    struct guess *guess = g_hash_table_lookup(memory->guesses, name);
    if (guess && is_right(guess, builder, enumerator, name))
        return guess->decimal;
    if (!guess) {
        guess = g_new0(struct guess, 1);
        g_hash_table_insert(memory->guesses, g_string_chunk_insert(memory->strings, name), guess);
    }
    g_autofree char *decimal = di_printed_field(context, enumerator, "value");
    guess->decimal = g_string_chunk_insert_const(memory->strings, decimal ? decimal : "0");
    guess->bits = g_ascii_strtoull(guess->decimal, NULL, 10);
    /* Printing does not tell the width. */
    const unsigned widths[] = {enum_bits, 32, 64};
    bool negative = guess->decimal[0] == '-';
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(widths); i++) {
        guess->width = widths[i / 2];
        guess->is_unsigned = i % 2 == 0 && !negative;
        if (is_right(guess, builder, enumerator, name))
            return guess->decimal;
    }
    guess->width = 0;
    return guess->decimal;
}
