#include "common/link_options.h"

#include <stddef.h>
#include <string.h>

#include "common/each.h"

struct option_member {
    const char *name;
    size_t offset;
    enum { OPTION_TEXT, OPTION_FLAG, OPTION_LIST } kind;
};

#define MEMBER(name, kind) {#name, offsetof(struct link_options, name), kind}
static const struct option_member members[] = {
    MEMBER(entry, OPTION_TEXT),           MEMBER(shared, OPTION_FLAG),
    MEMBER(exports_all, OPTION_FLAG),     MEMBER(allows_duplicates, OPTION_FLAG),
    MEMBER(roots, OPTION_LIST),           MEMBER(wrapped, OPTION_LIST),
    MEMBER(definitions, OPTION_LIST),     MEMBER(scripts, OPTION_LIST),
    MEMBER(version_scripts, OPTION_LIST), MEMBER(dynamic_lists, OPTION_LIST),
    MEMBER(exported, OPTION_LIST),        MEMBER(hidden_archives, OPTION_LIST),
    MEMBER(libraries, OPTION_LIST),       MEMBER(library_flags, OPTION_LIST),
};

#define EACH_MEMBER(item) \
    EACH_RECORD(const struct option_member, item, members, G_N_ELEMENTS(members))
#define VALUE(type, options, member) G_STRUCT_MEMBER(type, options, (member)->offset)

struct link_options *link_options_new(void)
{
    struct link_options *options = g_new0(struct link_options, 1);
    EACH_MEMBER(member)
        if (member->kind == OPTION_LIST)
            VALUE(GPtrArray *, options, member) = g_ptr_array_new_with_free_func(g_free);
    return options;
}

void link_options_free(struct link_options *options)
{
    EACH_MEMBER(member)
        if (member->kind == OPTION_LIST)
            g_ptr_array_unref(VALUE(GPtrArray *, options, member));
    g_free(options->entry);
    g_free(options->output);
    g_free(options);
}

void link_options_visit(const struct link_options *options, link_option_visitor visit, void *data)
{
    EACH_MEMBER(member) {
        if (member->kind == OPTION_TEXT && VALUE(char *, options, member))
            visit(member->name, VALUE(char *, options, member), data);
        if (member->kind == OPTION_FLAG && VALUE(bool, options, member))
            visit(member->name, "", data);
        if (member->kind == OPTION_LIST)
            EACH_POINTER(const char, value, VALUE(GPtrArray *, options, member))
                visit(member->name, value, data);
    }
}

void link_options_put(struct link_options *options, const char *name, const char *value)
{
    EACH_MEMBER(member) {
        if (strcmp(member->name, name) != 0)
            continue;
        if (member->kind == OPTION_TEXT) {
            g_free(VALUE(char *, options, member));
            VALUE(char *, options, member) = g_strdup(value);
        } else if (member->kind == OPTION_FLAG) {
            VALUE(bool, options, member) = true;
        } else {
            g_ptr_array_add(VALUE(GPtrArray *, options, member), g_strdup(value));
        }
    }
}
