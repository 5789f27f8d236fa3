/* A compiler's command line, one word a line. */
#include "common/each.h"
#include "tests/fuzz/fuzz.h"
#include "toolchain/arguments.h"

int LLVMFuzzerTestOneInput(const char *data, size_t size)
{
    g_autofree char *text = g_strndup(data, size);
    g_auto(GStrv) words = g_strsplit(text, "\n", 0);
    g_autoptr(compiler_command) command = compiler_command_parse((const char *const *)words);
    EACH(const struct compiler_source, source, command->sources) {
        g_assert(g_strstr_len(data, (gssize)size, source->path));
        g_assert(source->link_word < command->link_words->len);
        g_free(compiler_command_output(command, source));
    }
    if (command->mode == COMPILER_LINKS)
        g_free(compiler_command_output(command, NULL));
    return 0;
}
