#include "daemon/catalog/virtual_bases.h"

#include "common/each.h"

struct member *virtual_member(const struct layout *layout, hash_id target)
{
    EACH(struct member, member, layout->members)
        if (member->row.kind == MEMBER_VIRTUAL_BASE && member->row.target == target)
            return member;
    return NULL;
}

const struct layout *layout_of_base(struct catalog *catalog, const struct member *member)
{
    struct type *base = member_is_base(member) ? member_target(catalog, member) : NULL;
    return base ? type_layout(catalog, base) : NULL;
}

void virtual_bases_collect(struct catalog *catalog, struct type *type, struct layout *layout)
{
    for (guint i = 0, declared = layout->members->len; i < declared; i++) {
        const struct layout *base =
            layout_of_base(catalog, &g_array_index(layout->members, struct member, i));
        if (!base)
            continue;
        EACH(const struct member, inherited, base->members) {
            if (inherited->row.kind != MEMBER_VIRTUAL_BASE ||
                virtual_member(layout, inherited->row.target))
                continue;
            struct member member = *inherited;
            member.owner = type;
            member.row.bit_offset = UNKNOWN;
            g_array_append_val(layout->members, member);
        }
    }
    EACH(const struct member, member, layout->members)
        layout->has_virtual_bases |= member->row.kind == MEMBER_VIRTUAL_BASE;
}

void virtual_bases_forget(struct layout *layout)
{
    EACH(struct member, member, layout->members)
        if (member->row.kind == MEMBER_VIRTUAL_BASE)
            member->row.bit_offset = UNKNOWN;
}
