#include "daemon/analysis/constant.h"

#include <errno.h>
#include <string.h>

#include "common/each.h"
#include "common/error.h"
#include "model/name.h"

/* As C writes it. A negative one becomes its two's complement. */
static bool read_number(const char *text, guint64 *value)
{
    const char *digits = text + (*text == '-');
    bool binary = g_ascii_strncasecmp(digits, "0b", 2) == 0 && g_ascii_isdigit(digits[2]);
    char *end;
    errno = 0;
    guint64 size = g_ascii_strtoull(digits + (binary ? 2 : 0), &end, binary ? 2 : 0);
    *value = digits == text ? size : -size;
    return g_ascii_isdigit(*digits) && !errno && !end[strspn(end, "uUlL")];
}

/* `scope` may name the enum, or what lies around it. */
static bool lies_in_scope(const struct type *type, const char *scope)
{
    const char *name = type->row.name, *last = name ? g_strrstr(name, "::") : NULL;
    g_autofree char *around = last ? g_strndup(name, last - name) : NULL;
    return !scope || !name || name_ends_with(name, scope) ||
           (around && name_ends_with(around, scope));
}

/* The enumerator's value in decimal, or NULL. */
static const char *value_in(struct catalog *catalog, struct type *type, const char *scope,
                            const char *name)
{
    if (!type || !lies_in_scope(type, scope))
        return NULL;
    EACH(const struct member, member, type_layout(catalog, type)->members)
        if (g_strcmp0(member->row.name, name) == 0)
            return member->row.value;
    return NULL;
}

static bool read_enumerator(struct catalog *catalog, const char *text, struct type *own,
                            guint64 *value, GError **error)
{
    const char *last = g_strrstr(text, "::"), *name = last ? last + 2 : text;
    g_autofree char *scope = last && last != text ? g_strndup(text, last - text) : NULL;
    g_autoptr(GPtrArray) values = g_ptr_array_new();
    if (value_in(catalog, own, scope, name)) {
        g_ptr_array_add(values, (char *)value_in(catalog, own, scope, name));
    } else {
        g_autoptr(GArray) ids =
            type_ids_with_member(catalog->db, name, MEMBER_ENUMERATOR, G_MAXINT);
        EACH(const hash_id, id, ids)
            if (value_in(catalog, catalog_type(catalog, *id), scope, name))
                g_ptr_array_add(values,
                                (char *)value_in(catalog, catalog_type(catalog, *id), scope, name));
    }
    texts_normalize(values);
    if (values->len > 1)
        return fail(error, ERROR_INVALID_PARAMS,
                    "'%s' is %s in one enum and %s in another; write ENUM::%s, or the number", text,
                    (char *)values->pdata[0], (char *)values->pdata[1], name);
    if (!values->len)
        return fail(error, ERROR_NOT_FOUND,
                    "no enumerator is named '%s'; for a macro, give its number", text);
    return read_number(values->pdata[0], value) ||
           fail(error, ERROR_INVALID_PARAMS, "'%s' has more than 64 bits", text);
}

bool catalog_constant(struct catalog *catalog, const char *text, struct type *own, guint64 *value,
                      GError **error)
{
    g_auto(GStrv) terms = g_strsplit(text, "|", 0);
    *value = 0;
    for (char **term = terms; *term; term++) {
        guint64 bits = 0;
        g_strstrip(*term);
        if (g_ascii_isalpha(**term) || **term == '_' || **term == ':' || **term & 0x80) {
            if (!read_enumerator(catalog, *term, own, &bits, error))
                return false;
        } else if (!read_number(*term, &bits)) {
            return fail(error, ERROR_INVALID_PARAMS,
                        "'%s' is neither a whole number of up to 64 bits nor an enumerator", *term);
        }
        *value |= bits;
    }
    return true;
}
