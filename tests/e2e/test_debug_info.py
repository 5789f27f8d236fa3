"""The rarer parts of debug info: what is given by expressions, left to the run time, or left out of a name."""

import json

INSTANCES = """
    namespace outer { inline namespace v1 { struct Plain {}; template <class T> struct Box { struct Lid { T t; } lid; }; } }
    enum class Mode : signed char { off = -1, on }; union Either { int i; }; typedef unsigned long Count;
    template <class... T> struct Of {}; template <auto... V> struct At {}; template <template <class> class> struct Kind {};
    Of<> none; Of<void, Count, const char *const, Mode, Either> simple; Of<outer::Box<Of<int>>::Lid> nested;
    Of<int[2][3], int (*)[4], const volatile int &, outer::Plain &&, int outer::Plain::*> declarators;
    Of<void(), int *(char, ...), void (*)(int (*)(long)), outer::Plain(Of<>)> functions;
    At<-3, 4U, -5L, 6UL, 7LL, ~0ULL, (short)-8, true, false, Mode::off> numbers;
    At<'x', '\\n', '\\'', '\\0', (char)200, (unsigned char)200, (signed char)-2, L'w', u'\\u20ac'> characters;
    Kind<outer::Box> kind; outer::Box<char> small; outer::Box<double> large;
"""


def test_simple_template_names_give_the_types_that_full_names_give(project):
    found = []
    for flags in (), ("-gsimple-template-names",):
        project.add({"a.cpp": INSTANCES}, ("-g", "-std=c++20", *flags))
        found.append({each["name"]: each["id"] for each in project("types")["types"]})
    assert "outer::v1::Box<char>::Lid" in found[0]
    assert found[1] == found[0]


def test_a_qualifier_on_an_array_typedef_is_one_on_its_elements(project):
    project.add({"a.c": """
        typedef char *names[2]; typedef const char *labels[2]; typedef names grid[3]; typedef const int fixed[2];
        struct s { const names a; labels b; volatile grid c; const fixed d; const names *e; } v;
        """})
    project("snapshot", "-o", "types.json")
    (outline,) = json.loads((project.folder / "types.json").read_text())["types"]
    assert [member["resolved"] for member in outline["members"]] == [
        "char *const[2]", "const char *[2]", "char *volatile[3][2]", "const int[2]", "char *const (*)[2]"]


def test_a_coroutine_has_one_frame_whose_fields_are_used(project):
    project.add({"a.cpp": """
        #include <coroutine>
        struct Task { struct promise_type {
            Task get_return_object() { return {}; } void return_void() {} void unhandled_exception() {}
            std::suspend_always initial_suspend() { return {}; } std::suspend_always final_suspend() noexcept { return {}; }
        }; };
        Task count(long limit) { for (int step = 0; step < limit; step++) co_await std::suspend_always{}; }
        """}, ("-g", "-std=c++20"))
    types = project("types", "*count*")["types"]
    (frame,) = [each for each in types if "::" not in each["name"]]
    assert frame["origin"] == "debug-info" and all(each["size"] % each["align"] == 0 for each in types)
    assert {"__resume_fn", "__coro_index"} <= {each["field"] for each in project("accesses", frame["name"])["accesses"]}


ADA = """
    @v = global [16 x i8] zeroinitializer, !dbg !0
    !llvm.dbg.cu = !{!2}
    !llvm.module.flags = !{!13}
    !0 = !DIGlobalVariableExpression(var: !1, expr: !DIExpression())
    !1 = distinct !DIGlobalVariable(name: "v", scope: !2, file: !3, type: !4, isDefinition: true)
    !2 = distinct !DICompileUnit(language: DW_LANG_Ada95, file: !3, emissionKind: FullDebug, globals: !{!0})
    !3 = !DIFile(filename: "log.ads", directory: ".")
    !4 = !DICompositeType(tag: DW_TAG_structure_type, name: "entry", size: !9, elements: !{!5, !6, !7, !8})
    !5 = !DIDerivedType(tag: DW_TAG_member, name: "hour", baseType: !11, size: !DIExpression(DW_OP_constu, 8))
    !6 = !DIDerivedType(tag: DW_TAG_member, name: "week", baseType: !12, size: 56, offset: !DIExpression(DW_OP_constu, 8))
    !7 = !DIDerivedType(tag: DW_TAG_member, name: "text", baseType: !DIStringType(name: "line"), size: !9, offset: 64)
    !8 = !DIDerivedType(tag: DW_TAG_member, name: "last", baseType: !10, size: 8, offset: !9)
    !9 = !DIExpression(DW_OP_push_object_address, DW_OP_deref)
    !10 = !DIBasicType(name: "byte", size: 8, encoding: DW_ATE_unsigned)
    !11 = !DISubrangeType(name: "hours", size: 8, baseType: !10, lowerBound: i64 0, upperBound: i64 23)
    !12 = !DICompositeType(tag: DW_TAG_array_type, baseType: !10, size: 56, elements: !{!DISubrange(lowerBound: 1, upperBound: 7)})
    !13 = !{i32 2, !"Debug Info Version", i32 3}
"""


def test_a_size_given_as_an_expression_is_its_value_or_null(project):
    project.write("log.ll", ADA)
    project("add", "log.ll")
    entry = project.show("entry")
    assert (entry["size"], entry["padding"]) == (None, None)
    assert [(member["type"], member["bit_offset"], member["bit_size"]) for member in entry["members"]] == [
        ("hours", 0, 8), ("byte[7]", 8, 56), ("line", 64, None), ("byte", None, 8)]


def test_offsets_that_objective_c_leaves_to_its_run_time_are_null(project):
    source = "@interface Root { @public char c; int n; } @end\n@implementation Root @end\nRoot *root;"
    for runtime, offset in ("gnustep-2.0", None), ("gcc", 32):
        project.add({"a.m": source}, ("-g", f"-fobjc-runtime={runtime}"))
        assert [member["bit_offset"] for member in project.show("Root")["members"]] == [0, offset]
