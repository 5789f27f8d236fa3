#include "model/symbols.h"

const struct pack_shape symbols_shape = {
    {NODE_WIDTHS, [SYMBOL_RECORDS] = sizeof(struct symbol_record)}};

const char *symbol_kind_name(enum symbol_kind kind)
{
    static const char *const names[] = {"function", "variable", "alias", "ifunc"};
    return names[MIN(kind, SYMBOL_IFUNC)];
}

const char *symbol_linkage_name(enum symbol_linkage linkage)
{
    static const char *const names[] = {
        "external",    "available_externally",
        "linkonce",    "linkonce_odr",
        "weak",        "weak_odr",
        "common",      "appending",
        "extern_weak", "internal",
    };
    return names[MIN(linkage, LINKAGE_INTERNAL)];
}
