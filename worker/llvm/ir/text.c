#include "worker/llvm/ir/text.h"

#include <string.h>

#define FUNCTION_HEAD "^\\s*(?:define|declare)\\b[^@]*@"

static GRegex *compile(const char *pattern)
{
    return g_regex_new(pattern, G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
}

bool text_matches(const char *text, const char *pattern)
{
    g_autoptr(GRegex) regex = compile(pattern);
    return regex && g_regex_match(regex, text, 0, NULL);
}

char *text_capture(const char *text, const char *pattern)
{
    g_autoptr(GRegex) regex = compile(pattern);
    g_autoptr(GMatchInfo) match = NULL;
    return regex && g_regex_match(regex, text, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

GPtrArray *text_lines(const char *text, size_t size)
{
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    for (const char *end = text + size; text < end;) {
        const char *newline = memchr(text, '\n', end - text), *stop = newline ? newline : end;
        g_ptr_array_add(lines, g_strchomp(g_strndup(text, stop - text)));
        text = newline ? newline + 1 : end;
    }
    return lines;
}

unsigned text_find(const GPtrArray *lines, unsigned first, const char *pattern)
{
    g_autoptr(GRegex) regex = compile(pattern);
    for (unsigned line = first; regex && line <= lines->len; line++)
        if (g_regex_match(regex, lines->pdata[line - 1], 0, NULL))
            return line;
    return 0;
}

char *text_function_around(const GPtrArray *lines, unsigned line)
{
    for (unsigned at = MIN(line, lines->len); at > 0; at--) {
        const char *text = lines->pdata[at - 1];
        if (strstr(text, "define") && text_matches(text, FUNCTION_HEAD))
            return at < line && g_str_has_suffix(text, "}")
                       ? NULL
                       : text_capture(text, "@(?|\"([^\"]*)\"|([-\\w$.]+))");
        if (at < line && g_str_has_suffix(text, "}"))
            break;
    }
    return NULL;
}

/* LLVM numbers metadata afresh and spells out defaults, so only parts of a line can be compared. */
static char *pattern_for(const char *excerpt)
{
    g_autofree char *kind = text_capture(excerpt, "^!\\d+ = (?:distinct )?(!\\w+)\\("),
                    *start = text_capture(excerpt, "^\\s*([%@]\\S+) = "),
                    *detail = text_capture(excerpt, "\\b(name: \"[^\"]*\"|line: \\d+\\b)");
    if (kind)
        return detail ? g_strdup_printf("%s\\(.*\\Q%s\\E(?!\\d)", kind, detail) : NULL;
    if (start)
        return g_strdup_printf("^\\s*\\Q%s\\E\\s*=", start);
    g_autofree char *words = text_capture(excerpt, "^\\s+(\\w.*?)(?:, !|, align | #\\d|$)");
    return words ? g_strdup_printf("^\\s*\\Q%s\\E", words) : NULL;
}

unsigned text_locate(const GPtrArray *lines, const char *symbol, const char *excerpt)
{
    g_autofree char *head = symbol ? g_strdup_printf(FUNCTION_HEAD "\"?\\Q%s\\E\"?\\s*\\(", symbol)
                                   : NULL,
                    *pattern = excerpt ? pattern_for(excerpt) : NULL;
    unsigned first = head ? text_find(lines, 1, head) : 0;
    unsigned found = pattern ? text_find(lines, MAX(first, 1), pattern) : 0;
    bool strayed = first && found && *excerpt == ' ' && text_find(lines, first, "}$") < found;
    return found && !strayed ? found : first;
}
