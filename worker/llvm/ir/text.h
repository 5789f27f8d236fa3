/* worker/llvm/ir/text.h: finds things in the lines of text IR, for messages. Lines count from 1. */
#ifndef TL_WORKER_LLVM_IR_TEXT_H
#define TL_WORKER_LLVM_IR_TEXT_H
#include <glib.h>
#include <stdbool.h>

/* Patterns are Perl's; texts need not be UTF-8. */
bool text_matches(const char *text, const char *pattern);
/* New: the first group of the first match, or NULL. */
char *text_capture(const char *text, const char *pattern);

/* New: the lines without their ends. */
GPtrArray *text_lines(const char *text, size_t size);

/* The first line from `first` on that matches, or 0. */
unsigned text_find(const GPtrArray *lines, unsigned first, const char *pattern);

/* New: the symbol of the function whose body holds the line, or NULL. */
char *text_function_around(const GPtrArray *lines, unsigned line);

/* The line that shows `excerpt`, which is IR as LLVM prints it, within the function `symbol`; else
 * that function's first line; else 0. Either may be NULL. */
unsigned text_locate(const GPtrArray *lines, const char *symbol, const char *excerpt);
#endif
