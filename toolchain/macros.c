#include "toolchain/macros.h"

#include <string.h>

#include "common/pattern.h"
#include "toolchain/driver.h"
#include "toolchain/words.h"

/* clang-format off */
static const char *const of_the_compiler[] = {
    "__GNUC*", "__GCC_*", "__GXX_*", "__clang*", "__CLANG_*", "__cpp_*", "__STDC_*", "__STDCPP_*",
    "_STDC_PREDEF_H", "__has_*", "__FLT*", "__DBL_*", "__LDBL_*", "__BFLT*", "__DEC*", "*FRACT_*",
    "*ACCUM_*", "*_[FI]BIT__", "__ATOMIC_*", "__SEG_*", "__SIZEOF_*", "__HAVE_SPECULATION*",
    "__MMX_WITH_SSE__", "__GLIBCXX_*", "__FLASH*", "__MEMX", "__BUILTIN_*", "__PRAGMA_*", NULL,
};

/* C libraries build their types from these. size_t and the character types are the language's. */
static const char *const choose_types[] = {
    "__INT*_TYPE__", "__UINT*_TYPE__", "__*INT_FAST*_MAX__", "__INT_FAST*_WIDTH__", "__WINT_TYPE__",
    "__SIG_ATOMIC_TYPE__", "__BIGGEST_ALIGNMENT__", NULL,
};

static const char *const of_defaults[] = {"__PI[CE]__", "__pi[ce]__", "__SSP*", NULL};

static const struct standard {
    gint64 up_to;
    const char *flag;
} c_standards[] = {
    {199409, "-std=gnu89"}, {199901, "-std=gnu99"}, {201112, "-std=gnu11"}, {201710, "-std=gnu17"},
    {G_MAXINT64, "-std=gnu2x"},
}, cxx_standards[] = {
    {199711, "-std=gnu++98"}, {201103, "-std=gnu++11"}, {201402, "-std=gnu++14"},
    {201703, "-std=gnu++17"}, {202002, "-std=gnu++20"}, {202302, "-std=gnu++2b"},
    {G_MAXINT64, "-std=gnu++2c"},
};
/* clang-format on */

GHashTable *macros_parse(const char *text)
{
    GHashTable *macros = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_auto(GStrv) definitions = verbose_values(text, "#define ");
    for (char **definition = definitions; *definition; definition++) {
        size_t length = strcspn(*definition, " ");
        g_hash_table_insert(macros, g_strndup(*definition, length),
                            g_strstrip(g_strdup(*definition + length)));
    }
    return macros;
}

gint64 macro_number(GHashTable *macros, const char *name)
{
    const char *value = g_hash_table_lookup(macros, name);
    return value ? g_ascii_strtoll(value, NULL, 10) : 0;
}

const char *macros_standard(GHashTable *macros)
{
    gint64 cxx = macro_number(macros, "__cplusplus");
    const struct standard *standard = cxx ? cxx_standards : c_standards;
    while (standard->up_to < (cxx ? cxx : macro_number(macros, "__STDC_VERSION__")))
        standard++;
    return standard->flag;
}

/* The same flags must come in the same order, since a module's stamp rests on them. */
static GList *sorted_names(GHashTable *macros)
{
    return g_list_sort(g_hash_table_get_keys(macros), (GCompareFunc)strcmp);
}

void macros_imitate(GHashTable *real, GHashTable *own, GPtrArray *words)
{
    g_autoptr(GList) real_names = sorted_names(real), own_names = sorted_names(own);
    for (const GList *name = real_names; name; name = name->next) {
        const char *value = g_hash_table_lookup(real, name->data);
        const char *own_value = g_hash_table_lookup(own, name->data);
        if (own_value ? strcmp(value, own_value) != 0 && word_matches(name->data, choose_types)
                      : !word_matches(name->data, of_the_compiler))
            words_add_printf(words, "-D%s=%s", (char *)name->data, value);
    }
    for (const GList *name = own_names; name; name = name->next)
        if (word_matches(name->data, of_defaults) && !g_hash_table_contains(real, name->data))
            words_add_printf(words, "-U%s", (char *)name->data);
    gint64 wide = macro_number(real, "__SIZEOF_WCHAR_T__");
    if (wide != macro_number(own, "__SIZEOF_WCHAR_T__"))
        words_add(words, wide == 2 ? "-fshort-wchar" : "-fno-short-wchar", NULL);
    gint64 is_unsigned = macro_number(real, "__CHAR_UNSIGNED__");
    if (is_unsigned != macro_number(own, "__CHAR_UNSIGNED__"))
        words_add(words, is_unsigned ? "-funsigned-char" : "-fsigned-char", NULL);
}
