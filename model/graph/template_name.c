#include "model/graph/template_name.h"

#include <string.h>

#include "common/each.h"
#include "model/graph/spelling.h"

static void append_character(GString *name, guint32 code)
{
    static const char special[] = "\\'\a\b\f\n\r\t\v", escapes[] = "\\'abfnrtv";
    const char *found = code && code < 128 ? strchr(special, (int)code) : NULL;
    if (found)
        g_string_append_printf(name, "'\\%c'", escapes[found - special]);
    else if (code < 128 && g_ascii_isprint(code))
        g_string_append_printf(name, "'%c'", (char)code);
    else if (code <= 0xff)
        g_string_append_printf(name, "'\\x%02x'", code);
    else
        g_string_append_printf(name, code <= 0xffff ? "'\\u%04x'" : "'\\U%08x'", code);
}

/* What a literal of each type has around its digits, or in front of its character. */
static const struct {
    const char *type, *mark;
    bool is_character;
} literals[] = {
    {"int", "", false},
    {"unsigned int", "U", false},
    {"long", "L", false},
    {"unsigned long", "UL", false},
    {"long long", "LL", false},
    {"unsigned long long", "ULL", false},
    {"char", "", true},
    {"signed char", "(signed char)", true},
    {"unsigned char", "(unsigned char)", true},
    {"wchar_t", "L", true},
    {"char8_t", "u8", true},
    {"char16_t", "u", true},
    {"char32_t", "U", true},
};

static void append_value(GString *name, struct type_node *type, const char *digits)
{
    g_autofree char *spelled = spell_declaration(type, NULL, SPELL_AS_ARGUMENT);
    if (strcmp(spelled, "bool") == 0) {
        g_string_append(name, strcmp(digits, "0") == 0 ? "false" : "true");
        return;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(literals); i++) {
        if (strcmp(spelled, literals[i].type) != 0)
            continue;
        g_string_append_printf(name, "%s%s", literals[i].is_character ? "" : digits,
                               literals[i].mark);
        if (literals[i].is_character)
            append_character(name, g_ascii_strtoll(digits, NULL, 10) &
                                       (type->bit_size == 8 ? G_MAXUINT8 : G_MAXUINT32));
        return;
    }
    g_string_append_printf(name, "(%s)%s", spelled, digits);
}

char *template_name(const struct type_node *type)
{
    GString *name = g_string_append_c(g_string_new(type->name), '<');
    EACH_RECORD(const struct template_argument, argument, type->arguments, type->argument_count) {
        g_string_append(name, argument == type->arguments ? "" : ", ");
        if (!argument->value) {
            g_autofree char *spelled = spell_declaration(argument->type, NULL, SPELL_AS_ARGUMENT);
            g_string_append(name, spelled);
        } else if (node_bare(argument->type)) {
            append_value(name, node_bare(argument->type), argument->value);
        } else {
            g_string_append(name, argument->value);
        }
    }
    return g_string_free(g_string_append(name, name->str[name->len - 1] == '>' ? " >" : ">"),
                         false);
}
