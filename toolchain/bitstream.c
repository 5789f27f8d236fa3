#include "toolchain/bitstream.h"

enum { WRAPPER_MAGIC = 0x0B17C0DE, WRAPPER_OFFSET_BIT = 64 };
enum { ENTER_BLOCK = 1, DEFINE_ABBREVIATION = 2, PLAIN_RECORD = 3 };
enum { MODULE_BLOCK = 8, IDENTIFICATION_BLOCK = 13, STRING_TABLE_BLOCK = 23 };
enum { ENCODING_FIXED = 1, ENCODING_VARIABLE = 2 };

struct bit_cursor {
    const guint8 *bytes;
    guint64 at, end; /* bits */
};

/* Zeros follow the end. */
static guint32 read_fixed(struct bit_cursor *cursor, unsigned width)
{
    guint32 value = 0;
    for (unsigned i = 0; i < MIN(width, 32); i++, cursor->at++)
        if (cursor->at < cursor->end)
            value |= (guint32)(cursor->bytes[cursor->at / 8] >> cursor->at % 8 & 1) << i;
    return value;
}

static guint32 read_variable(struct bit_cursor *cursor, unsigned width)
{
    guint32 value = 0, more = 1U << (width - 1), chunk = more;
    for (unsigned shift = 0; chunk & more && shift < 32; shift += width - 1) {
        chunk = read_fixed(cursor, width);
        value |= (chunk & ~more) << shift;
    }
    return value;
}

static void skip_abbreviation(struct bit_cursor *cursor)
{
    for (guint32 left = read_variable(cursor, 5); left && cursor->at < cursor->end; left--) {
        bool literal = read_fixed(cursor, 1);
        guint32 encoding = literal ? 0 : read_fixed(cursor, 3);
        if (literal || encoding == ENCODING_FIXED || encoding == ENCODING_VARIABLE)
            read_variable(cursor, literal ? 8 : 5);
    }
}

/* The block's first record holds the name: in six-bit characters where they suffice. */
static void read_producer(struct bit_cursor cursor, unsigned id_width, char *name, size_t room)
{
    static const char alphabet[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";
    if (read_fixed(&cursor, id_width) != DEFINE_ABBREVIATION)
        return;
    skip_abbreviation(&cursor);
    bool plain = read_fixed(&cursor, id_width) == PLAIN_RECORD;
    if (plain)
        read_variable(&cursor, 6);
    guint32 length = read_variable(&cursor, 6);
    for (guint32 i = 0; i < length && i + 1 < room; i++) {
        char letter = plain ? (char)read_variable(&cursor, 6) : alphabet[read_fixed(&cursor, 6)];
        name[i] = g_ascii_isprint(letter) ? letter : '?';
    }
}

struct bitstream_outline bitstream_outline(GBytes *bitcode)
{
    struct bitstream_outline outline = {0};
    struct bit_cursor cursor = {g_bytes_get_data(bitcode, NULL), 0, g_bytes_get_size(bitcode) * 8};
    if (read_fixed(&cursor, 32) == WRAPPER_MAGIC) {
        cursor.at = WRAPPER_OFFSET_BIT;
        cursor.at = (guint64)read_fixed(&cursor, 32) * 8 + 32;
    }
    while (read_fixed(&cursor, 2) == ENTER_BLOCK) {
        guint32 block = read_variable(&cursor, 8), id_width = read_variable(&cursor, 4);
        cursor.at = (cursor.at + 31) / 32 * 32;
        guint64 size = (guint64)read_fixed(&cursor, 32) * 4;
        if (cursor.at + size * 8 > cursor.end) {
            outline.cut_short = true;
            break;
        }
        outline.modules += block == MODULE_BLOCK;
        if (block == IDENTIFICATION_BLOCK && !*outline.producer)
            read_producer(cursor, id_width, outline.producer, sizeof outline.producer);
        if (block == STRING_TABLE_BLOCK) {
            outline.names = (const char *)cursor.bytes + cursor.at / 8;
            outline.names_size = size;
        }
        cursor.at += size * 8;
    }
    return outline;
}
