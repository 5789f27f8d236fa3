/* The bridge finds each part of a node, whichever LLVM it is built with. */
#include <string.h>

#include "worker/llvm/ir/debug.h"

static const char source[] =
    "!llvm.dbg.cu = !{!0}\n"
    "!llvm.module.flags = !{!99}\n"
    "!99 = !{i32 2, !\"Debug Info Version\", i32 3}\n"
    "!0 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus, file: !1, producer: \"maker\","
    " emissionKind: FullDebug, enums: !{!2}, retainedTypes: !{!3, !8}, globals: !{!6}, imports: "
    "!{!7})\n"
    "!1 = !DIFile(filename: \"a.cpp\", directory: \"/\")\n"
    "!2 = !DICompositeType(tag: DW_TAG_enumeration_type, name: \"E\","
    " elements: !{!DIEnumerator(name: \"value: 1\", value: -5)})\n"
    "!3 = distinct !DICompositeType(tag: DW_TAG_structure_type, name: \"S\", scope: !4, file: !1,"
    " identifier: \"_ZTS1S\", vtableHolder: !3, elements: !{!5},"
    " templateParams: !{!DITemplateTypeParameter(name: \"T\", type: !2)})\n"
    "!4 = !DINamespace(name: \"space\", scope: null)\n"
    "!5 = !DIDerivedType(tag: DW_TAG_member, name: \"m\", scope: !3, extraData: i64 7, baseType:"
    " !DICompositeType(tag: DW_TAG_array_type, baseType: !2, elements: !{!DISubrange(count: 4)}))\n"
    "!6 = !DIGlobalVariableExpression(expr: !DIExpression(DW_OP_constu, 8, DW_OP_minus,"
    " DW_OP_stack_value, DW_OP_LLVM_fragment, 64, 32), var: !9)\n"
    "!7 = !DIImportedEntity(tag: DW_TAG_imported_declaration, scope: !0, entity: !3)\n"
    "!8 = !DISubprogram(name: \"f\", linkageName: \"_Z1f\", scope: !3, spFlags: 0,"
    " type: !DISubroutineType(types: !{null, !3}))\n"
    "!9 = distinct !DIGlobalVariable(name: \"g\", linkageName: \"_g\", scope: !4, type: !3,"
    " isDefinition: true)\n";

static long long number(di_node node)
{
    long long value = 0;
    g_assert_true(di_number(node, &value));
    return value;
}

static di_node first(di_node node, enum di_field part)
{
    return di_element(di_part(node, part), 0);
}

static void check_types(di_node unit)
{
    di_node choice = first(unit, DI_ENUMS), record = first(unit, DI_RETAINED);
    struct di_digits value;
    di_enumerator_value(first(choice, DI_ELEMENTS), &value);
    g_assert_cmpstr(di_text(first(choice, DI_ELEMENTS), DI_NAME), ==, "value: 1");
    g_assert_cmpstr(value.text, ==, "-5");
    g_assert_cmpstr(di_text(record, DI_NAME), ==, "S");
    g_assert_cmpstr(di_text(record, DI_IDENTIFIER), ==, "_ZTS1S");
    g_assert_cmpstr(di_text(di_part(record, DI_SCOPE), DI_NAME), ==, "space");
    g_assert_true(di_part(record, DI_VTABLE_HOLDER) == record);
    g_assert_true(di_part(first(record, DI_TEMPLATE_PARAMETERS), DI_TYPE) == choice);
    g_assert_true(di_part(first(unit, DI_IMPORTS), DI_ENTITY) == record);

    di_node member = first(record, DI_ELEMENTS), array = di_part(member, DI_TYPE);
    g_assert_cmpint(number(di_part(member, DI_EXTRA)), ==, 7);
    g_assert_true(di_part(array, DI_TYPE) == choice);
    g_assert_cmpint(number(di_part(first(array, DI_ELEMENTS), DI_COUNT)), ==, 4);
}

static void check_entities(di_node unit)
{
    di_node record = first(unit, DI_RETAINED), function = di_element(di_part(unit, DI_RETAINED), 1);
    g_assert_cmpstr(di_text(unit, DI_PRODUCER), ==, "maker");
    g_assert_cmpstr(di_language(unit), ==, "DW_LANG_C_plus_plus");
    g_assert_true(di_describes_types(unit));
    g_assert_cmpstr(di_text(function, DI_LINKAGE_NAME), ==, "_Z1f");
    g_assert_null(di_part(function, DI_UNIT));
    g_assert_true(di_element(di_part(di_part(function, DI_TYPE), DI_ELEMENTS), 1) == record);

    di_node global = first(unit, DI_GLOBALS), variable = di_part(global, DI_ENTITY);
    g_assert_cmpstr(di_text(variable, DI_NAME), ==, "g");
    g_assert_cmpstr(di_text(variable, DI_LINKAGE_NAME), ==, "_g");
    g_assert_true(di_part(variable, DI_TYPE) == record);
    struct di_expression meaning = di_expression_read(di_part(global, DI_EXTRA));
    g_assert_true(meaning.understood);
    g_assert_cmpint(meaning.addend, ==, -8);
    g_assert_cmpint(meaning.fragment_offset, ==, 64);
}

static void test_parts(void)
{
    LLVMContextRef context = LLVMContextCreate();
    char *message = NULL;
    LLVMModuleRef module = ir_parse_text(context, source, strlen(source), &message);
    g_assert_cmpstr(message, ==, NULL);
    g_autoptr(GPtrArray) units = di_units(module);
    check_types(units->pdata[0]);
    check_entities(units->pdata[0]);
    LLVMContextDispose(context);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/debug/parts", test_parts);
    return g_test_run();
}
