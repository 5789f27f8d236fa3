/* common/lines.h: cuts a byte stream into messages, one a line. */
#ifndef TL_COMMON_LINES_H
#define TL_COMMON_LINES_H
#include <glib.h>
#include <stdbool.h>

/* Zero-initialise to start. */
struct lines {
    GString *buffer;
    size_t start;    /* of the first line not yet taken */
    size_t searched; /* no newline lies between `start` and here */
};

void lines_feed(struct lines *lines, const char *bytes, size_t length);

/* The next complete line without its newline, or NULL. The caller frees it. */
GString *lines_take(struct lines *lines);

/* How many bytes were fed and not yet taken. */
size_t lines_pending(const struct lines *lines);

void lines_clear(struct lines *lines);
#endif
