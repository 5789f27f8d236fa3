#include "daemon/ir/archive.h"

#include <ar.h>
#include <string.h>

#include "common/each.h"
#include "common/error.h"

#define BSD_NAME "#1/"

struct reader {
    const guint8 *bytes;
    size_t size, at;
    bool thin;
    const char *long_names;
    size_t long_names_size;
};

static bool read_decimal(const char *field, size_t width, guint64 most, guint64 *value)
{
    g_autofree char *digits = g_strchomp(g_strndup(field, width));
    return g_ascii_string_to_unsigned(digits, 10, 0, most, value, NULL);
}

static char *without_slash(char *name)
{
    if (g_str_has_suffix(name, "/"))
        name[strlen(name) - 1] = '\0';
    return name;
}

/* NULL when the name points outside the archive. A BSD name is cut off the member's data. */
static char *read_name(const struct reader *reader, const char *field,
                       struct archive_member *member)
{
    guint64 number;
    if (g_str_has_prefix(field, BSD_NAME) && field[strlen(BSD_NAME)] && member->data) {
        if (!read_decimal(field + strlen(BSD_NAME), strlen(field) - strlen(BSD_NAME), member->size,
                          &number))
            return NULL;
        member->data += number;
        member->size -= number;
        return g_strndup((const char *)member->data - number, number);
    }
    if (field[0] != '/')
        return without_slash(g_strdup(field));
    /* In a thin archive, ":offset" follows for a member of a nested archive. */
    if (!reader->long_names_size || !read_decimal(field + 1, strspn(field + 1, "0123456789"),
                                                  reader->long_names_size - 1, &number))
        return NULL;
    const char *start = reader->long_names + number;
    const char *end = memchr(start, '\n', reader->long_names_size - number);
    return end ? without_slash(g_strndup(start, end - start)) : NULL;
}

/* Leaves the name NULL for one of the archive's tables. */
static bool read_member(struct reader *reader, struct archive_member *member)
{
    const struct ar_hdr *header = (const void *)(reader->bytes + reader->at);
    guint64 size;
    if (reader->size - reader->at < sizeof *header || memcmp(header->ar_fmag, ARFMAG, 2) != 0 ||
        !read_decimal(header->ar_size, sizeof header->ar_size, G_MAXINT64, &size))
        return false;
    reader->at += sizeof *header;
    g_autofree char *field = g_strchomp(g_strndup(header->ar_name, sizeof header->ar_name));
    bool is_table = field[0] == '/' && !g_ascii_isdigit(field[1]);
    if (is_table || !reader->thin) {
        if (size > reader->size - reader->at)
            return false;
        member->data = reader->bytes + reader->at;
        member->size = size;
        reader->at += size + size % 2;
    }
    if (strcmp(field, "//") == 0) {
        reader->long_names = (const char *)member->data;
        reader->long_names_size = size;
    }
    if (is_table)
        return true;
    if (!(member->name = read_name(reader, field, member)))
        return false;
    if (g_str_has_prefix(member->name, "__.SYMDEF"))
        g_clear_pointer(&member->name, g_free);
    return true;
}

static void member_clear(gpointer member)
{
    g_free(((struct archive_member *)member)->name);
}

GArray *archive_members(const void *bytes, size_t size, GError **error)
{
    struct reader reader = {.bytes = bytes, .size = size, .at = SARMAG};
    reader.thin = size >= SARMAG && memcmp(bytes, THIN_ARCHIVE_MAGIC, SARMAG) == 0;
    if (!reader.thin && (size < SARMAG || memcmp(bytes, ARCHIVE_MAGIC, SARMAG) != 0)) {
        fail(error, ERROR_INPUT, "it is not an archive");
        return NULL;
    }
    g_autoptr(GArray) members = ARRAY_OF(struct archive_member);
    g_array_set_clear_func(members, member_clear);
    g_autoptr(GHashTable) counts = g_hash_table_new(g_str_hash, g_str_equal);
    while (reader.at < size) {
        struct archive_member member = {0};
        size_t start = reader.at;
        if (!read_member(&reader, &member)) {
            fail(error, ERROR_INPUT, "the archive is damaged or cut short at byte %zu; rebuild it",
                 start);
            return NULL;
        }
        if (!member.name)
            continue;
        member.occurrence = GPOINTER_TO_UINT(g_hash_table_lookup(counts, member.name)) + 1;
        g_hash_table_insert(counts, member.name, GUINT_TO_POINTER(member.occurrence));
        g_array_append_val(members, member);
    }
    return g_steal_pointer(&members);
}

char *member_path(const char *holder, const char *name, guint occurrence)
{
    return occurrence > 1 ? g_strdup_printf("%s(%s#%u)", holder, name, occurrence)
                          : g_strdup_printf("%s(%s)", holder, name);
}
