#include "worker/llvm/scan/spelling.h"

#include "model/name.h"
#include "worker/llvm/scan/identity.h"

/* Damaged input can nest function types so that their spelling doubles at each level. */
enum { MOST_PARTS = 2048 };

struct speller {
    struct scan *scan;
    bool resolve;
    int parts;
};

static void spell(struct speller *speller, struct source_type *type, GString *before,
                  GString *after);

static void append_word(GString *text, const char *word)
{
    char last = text->len ? text->str[text->len - 1] : '(';
    g_string_append_printf(text, "%s%s", last == '*' || last == '&' || last == '(' ? "" : " ",
                           word);
}

static void spell_whole(struct speller *speller, struct source_type *type, GString *out)
{
    g_autoptr(GString) before = g_string_new(NULL), after = g_string_new(NULL);
    spell(speller, type, before, after);
    g_string_append_printf(out, "%s%s", before->str, after->str);
}

static void spell_tagged(const struct source_type *type, GString *before)
{
    /* One module may declare as a class what another defines as a struct. */
    enum type_kind kind = identity_kind(type);
    const char *keyword = type_kind_name(kind == TYPE_CLASS ? TYPE_STRUCT : kind);
    const char *name = type->qualified_name ? type->qualified_name : "{...}";
    if (type->flags & TYPE_LOCAL) /* no language can name it through its function */
        name = type->naming_typedef ? type->naming_typedef->name : type->name;
    if (!type->naming_typedef && name_is_plain(name))
        append_word(before, keyword);
    append_word(before, name);
}

static const char *qualifier(const struct source_type *type)
{
    switch (type->tag) {
    case DW_TAG_const_type:
        return "const";
    case DW_TAG_volatile_type:
        return "volatile";
    case DW_TAG_restrict_type:
        return "restrict";
    case DW_TAG_atomic_type:
        return "_Atomic";
    default:
        return NULL;
    }
}

/* The shape that decides where a qualifier or a star goes. */
static enum shape visible_shape(const struct speller *speller, struct source_type *type)
{
    if (speller->resolve)
        type = source_bare(type);
    for (int depth = 0; type && type->shape == SHAPE_QUALIFIED && depth < DEEPEST_TYPE; depth++)
        type = type->base;
    return type && !type->vector ? type->shape : SHAPE_BASIC;
}

static void spell_qualified(struct speller *speller, const struct source_type *type,
                            GString *before, GString *after)
{
    const char *word = qualifier(type);
    bool follows = visible_shape(speller, type->base) == SHAPE_POINTER;
    if (word && !follows)
        append_word(before, word);
    spell(speller, type->base, before, after);
    if (word && follows)
        append_word(before, word);
}

static void spell_pointer(struct speller *speller, const struct source_type *type, GString *before,
                          GString *after)
{
    enum shape pointee = visible_shape(speller, type->base);
    bool bracketed = pointee == SHAPE_ARRAY || pointee == SHAPE_FUNCTION;
    if (bracketed)
        g_string_append_c(after, ')');
    spell(speller, type->base, before, after);
    append_word(before, bracketed ? "(" : "");
    if (type->tag == DW_TAG_ptr_to_member_type) {
        const struct source_type *owner = source_type(speller->scan, di_part(type->node, DI_EXTRA));
        g_string_append_printf(before,
                               "%s::", owner && owner->qualified_name ? owner->qualified_name : "");
    }
    if (type->tag == DW_TAG_rvalue_reference_type)
        g_string_append(before, "&&");
    else
        g_string_append_c(before, type->tag == DW_TAG_reference_type ? '&' : '*');
}

static void spell_dimensions(const struct source_type *type, GString *after)
{
    EACH_RECORD(const struct source_member, dimension, type->members, type->member_count) {
        if (dimension->bit_size < 0)
            g_string_append(after, "[]");
        else
            g_string_append_printf(after, "[%" G_GINT64_FORMAT "]", dimension->bit_size);
    }
}

static void spell_parameters(struct speller *speller, const struct source_type *type,
                             GString *after)
{
    g_string_append(after, type->member_count > 1 ? "(" : "(void");
    for (unsigned i = 1; i < type->member_count; i++) {
        g_string_append(after, i > 1 ? ", " : "");
        if (type->members[i].type)
            spell_whole(speller, type->members[i].type, after);
        else if (i > 1)
            g_string_append(after, "...");
    }
    g_string_append_c(after, ')');
}

static void spell(struct speller *speller, struct source_type *type, GString *before,
                  GString *after)
{
    if (!type || ++speller->parts > MOST_PARTS) {
        append_word(before, type ? "..." : "void");
    } else if (type->shape >= SHAPE_RECORD) {
        spell_tagged(type, before);
    } else if (type->shape == SHAPE_TYPEDEF && (speller->resolve || !type->name)) {
        spell(speller, type->base, before, after);
    } else if (type->name) { /* Rust names its pointers too */
        append_word(before, type->spelled_name ? type->spelled_name : type->name);
    } else if (type->shape == SHAPE_POINTER) {
        spell_pointer(speller, type, before, after);
    } else if (type->vector) {
        spell(speller, type->base, before, after);
        g_string_append_printf(before, " __attribute__((vector_size(%" G_GINT64_FORMAT ")))",
                               type->bit_size / 8);
    } else if (type->shape == SHAPE_ARRAY) {
        spell_dimensions(type, after);
        spell(speller, type->base, before, after);
    } else if (type->shape == SHAPE_FUNCTION) {
        spell_parameters(speller, type, after);
        spell(speller, type->member_count ? type->members[0].type : NULL, before, after);
    } else {
        spell_qualified(speller, type, before, after);
    }
}

void spell_type(struct scan *scan, struct source_type *type, bool resolve, GString *before,
                GString *after)
{
    spell(&(struct speller){scan, resolve, 0}, type, before, after);
}
