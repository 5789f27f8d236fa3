#include "toolchain/archive.h"

#include <ar.h>
#include <limits.h>
#include <string.h>

#include "common/each.h"
#include "common/error.h"

#define BSD_NAME "#1/"

struct archive_reader {
    struct span archive;
    guint64 at;
    bool thin;
    GBytes *long_names;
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

/* NULL when the name points outside the archive. A BSD name is cut off the member's content. */
static char *read_name(const struct archive_reader *reader, const char *field,
                       struct archive_member *member)
{
    guint64 number;
    if (g_str_has_prefix(field, BSD_NAME) && field[strlen(BSD_NAME)] && !member->thin) {
        struct span whole = member->content;
        if (!read_decimal(field + strlen(BSD_NAME), strlen(field) - strlen(BSD_NAME),
                          MIN(whole.size, PATH_MAX), &number))
            return NULL;
        char *name = g_malloc0(number + 1);
        span_read_at(whole, 0, name, number);
        member->content = span_part(whole, number, whole.size - number);
        return name;
    }
    if (field[0] != '/')
        return without_slash(g_strdup(field));
    gsize size = 0;
    const char *names = reader->long_names ? g_bytes_get_data(reader->long_names, &size) : NULL;
    /* In a thin archive, ":offset" follows for a member of a nested archive. */
    if (!size || !read_decimal(field + 1, strspn(field + 1, "0123456789"), size - 1, &number))
        return NULL;
    size_t length = strcspn(names + number, "\n"); /* on Windows a NUL ends it */
    return length < size - number ? without_slash(g_strndup(names + number, length)) : NULL;
}

/* Leaves the name NULL for one of the archive's tables. */
static bool read_member(struct archive_reader *reader, struct archive_member *member)
{
    struct ar_hdr header;
    guint64 size;
    if (span_read_at(reader->archive, reader->at, &header, sizeof header) < sizeof header ||
        memcmp(header.ar_fmag, ARFMAG, 2) != 0 ||
        !read_decimal(header.ar_size, sizeof header.ar_size, G_MAXINT64, &size))
        return false;
    reader->at += sizeof header;
    g_autofree char *field = g_strchomp(g_strndup(header.ar_name, sizeof header.ar_name));
    bool is_table = field[0] == '/' && !g_ascii_isdigit(field[1]);
    member->thin = reader->thin && !is_table;
    if (!member->thin) {
        member->content = span_part(reader->archive, reader->at, size);
        if (member->content.size != size)
            return false;
        reader->at += size + size % 2;
    }
    if (strcmp(field, "//") == 0 && !reader->long_names)
        reader->long_names = span_read(member->content);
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

GArray *archive_members(struct span archive, GError **error)
{
    char magic[SARMAG + 1] = {0};
    span_read_at(archive, 0, magic, SARMAG);
    struct archive_reader reader = {archive, SARMAG, strcmp(magic, THIN_ARCHIVE_MAGIC) == 0, NULL};
    if (!reader.thin && strcmp(magic, ARCHIVE_MAGIC) != 0) {
        fail(error, ERROR_INPUT, "it is not an archive");
        return NULL;
    }
    g_autoptr(GArray) members = ARRAY_OF(struct archive_member);
    g_array_set_clear_func(members, member_clear);
    g_autoptr(GHashTable) counts = g_hash_table_new(g_str_hash, g_str_equal);
    while (reader.at < archive.size) {
        struct archive_member member = {0};
        size_t start = reader.at;
        if (!read_member(&reader, &member)) {
            fail(error, ERROR_INPUT, "the archive is damaged or cut short at byte %zu; rebuild it",
                 start);
            g_clear_pointer(&members, g_array_unref);
            break;
        }
        if (!member.name)
            continue;
        member.occurrence = GPOINTER_TO_UINT(g_hash_table_lookup(counts, member.name)) + 1;
        g_hash_table_insert(counts, member.name, GUINT_TO_POINTER(member.occurrence));
        g_array_append_val(members, member);
    }
    g_bytes_unref(reader.long_names);
    return g_steal_pointer(&members);
}

char *member_path(const char *holder, const char *name, guint occurrence)
{
    return occurrence > 1 ? g_strdup_printf("%s(%s#%u)", holder, name, occurrence)
                          : g_strdup_printf("%s(%s)", holder, name);
}
