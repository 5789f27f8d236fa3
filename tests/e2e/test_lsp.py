"""What the language server says about C and C++ sources."""

import json
import re

import pytest
from hypothesis import given, strategies as st

from editor import Editor
from harness import CLIENT, scratch_project

SOURCES = {
    "my types é.h": """
        struct item {
            char tag;
            long count;
            union { int whole; struct { short low, high; } half; };
            unsigned mode : 3;
            struct item *next;
            void (*done)(struct item *item);
        };
        typedef struct {
            int pad[3];
            int count;
        } Tally;
        struct größe { char a; int höhe; };
        struct hidden;
        extern Tally total, *latest;
        Tally *tally_of(struct item *);
        #define BUMP(p) ((p)->count++)
        #define MODE(p) ((p)->mode)
        """,
    "use.c": """
        #include "my types é.h"
        long sum(struct item *item, Tally *t)
        {
            long count = item->count; /* count, Tally */
            t->count = item->next->count;
            item->count += count;
            BUMP(item);
            return count + item->half.high + item->whole;
        }
        int far(struct item *it) { return tally_of(it)->count + it->count + total.count; }
        int shadow(int Tally, struct hidden *h) { int item = Tally + 1, next; next = item; return next + !h; }
        int wide(struct größe *g) { const char *s = "😀é Tally"; return g->höhe + *s; }
        Tally first = {.count = 1};
        int last(void) { return latest->count; }
        """,
    "other.c": """
        #include "my types é.h"
        struct hidden { double x, y; } origin;
        Tally total, *latest;
        void clear(struct item *it) { it->count = 0; }
        struct node { int a; } one;
        int local(void) { struct node { char c; } n = {0}; return n.c + one.a; }
        """,
    "third.c": """
        struct node { long b, c; };
        long third(struct node *n) { return n->c; }
        """,
    "shapes.cpp": """
        namespace geo {
        struct Shape { virtual ~Shape() {} int sides; };
        class Square : public Shape {
          public:
            Square(int side) : side(side) { sides = 4; }
            int area() const;
            int side;
        };
        struct Tile : Square { using Square::Square; };
        int Square::area() const { int sides = 2; return side * this->side * sides; }
        template <class T> struct Box { char flag; T value; };
        }
        namespace ui { struct Shape { char z; }; char z(Shape *s) { return s->z; } }
        struct script { int x; };
        template <class T> struct B { T held; };
        B<script> attack;
        geo::Box<int> small; geo::Box<double> large;
        int use() { geo::Tile tile(1); auto &t = tile; return t.sides + tile.area() + small.value; }
        template <class script> int plain(script s) { return s; }
        """,
}
HEADER = "my types é.h"


@pytest.fixture(scope="module")
def program():
    with scratch_project() as made:
        made.add(SOURCES)
        yield made


@pytest.fixture
def editor(program):
    with Editor(program) as started:
        started.open("use.c")
        yield started


def test_hover_on_a_type_has_its_layout(editor):
    text = editor.hover("use.c", "struct ^item *item")
    assert "struct item: 40 bytes, align 8, 10 bytes of padding" in text
    assert re.search(r"\n +1 +7 +\(hole: 7 bytes\)\n +8 +8 +long count\n", text)
    assert re.search(r"\n +18 +2 +short high\n", text)
    assert "Read by 2 functions, written by 2 functions" in text
    assert "struct Tally: 16 bytes" in editor.hover("use.c", "Tally^ *t")


def test_hover_on_a_field_has_its_offset_and_users(editor):
    text = editor.hover("use.c", "item->^count;")
    assert "long count\noffset 8, 8 bytes\nfield count of struct item" in text
    assert "Read by 2 functions, written by 2 functions." in text
    assert "offset 0, 1 byte, then a hole of 7 bytes" in editor.hover(HEADER, "char ^tag")
    assert "offset 20 bit 0, 3 bits" in editor.hover(HEADER, "(p)->^mode")


@pytest.mark.parametrize("name, place, expected", [
    ("use.c", "struct ^item *item", f"{HEADER}:1:item"),
    ("use.c", "^Tally *t", f"{HEADER}:9:struct"),
    ("use.c", "struct ^hidden", "other.c:2:hidden"),
    (HEADER, "struct ^hidden", "other.c:2:hidden"),
    ("use.c", "t->^count =", f"{HEADER}:11:count"),
    ("use.c", "next->^count", f"{HEADER}:3:count"),
    ("use.c", "half.^high", f"{HEADER}:4:high"),
    ("use.c", "item->^whole", f"{HEADER}:4:whole"),
    ("use.c", "tally_of(it)->^count", f"{HEADER}:11:count"),
    ("use.c", "+ it->^count", f"{HEADER}:3:count"),
    ("use.c", "total.^count", f"{HEADER}:11:count"),
    ("use.c", "latest->^count", f"{HEADER}:11:count"),
    ("use.c", "{.^count", f"{HEADER}:11:count"),
    ("use.c", "g->^höhe", f"{HEADER}:13:höhe"),
    (HEADER, "(*^done)", f"{HEADER}:7:done"),
    ("other.c", "n.^c", "other.c:6:c"),
    ("other.c", "one.^a", "other.c:5:a"),
    ("third.c", "(struct ^node", "third.c:1:node"),
    ("shapes.cpp", "public ^Shape", "shapes.cpp:2:Shape"),
    ("shapes.cpp", "z(^Shape", "shapes.cpp:13:Shape"),
    ("shapes.cpp", ": ^side(side)", "shapes.cpp:7:side"),
    ("shapes.cpp", "^sides = 4", "shapes.cpp:2:sides"),
    ("shapes.cpp", "return ^side *", "shapes.cpp:7:side"),
    ("shapes.cpp", "this->^side", "shapes.cpp:7:side"),
    ("shapes.cpp", "t.^sides", "shapes.cpp:2:sides"),
    ("shapes.cpp", "int ^Square::area", "shapes.cpp:3:Square"),
    ("shapes.cpp", "small.^value", "shapes.cpp:11:value"),
])
def test_definition(program, name, place, expected):
    with Editor(program) as editor:
        assert editor.definition(name, place) == [expected]


def test_names_that_are_not_types_or_fields_get_no_answer(editor):
    places = {
        "use.c": ["item *^item", "long ^count =", "= ^item->count", "+= ^count", "return ^count", "/* ^count",
                  "count, ^Tally */", "int ^Tally", "= ^Tally + 1", "int ^item", ", ^next;", "; ^next =",
                  "next = ^item", "é ^Tally", "^long sum", "#include \"my ^types"],
        HEADER: ["struct item *^item"],
        "shapes.cpp": ["(int ^side)", "side(^side)", "int ^sides = 2", "* ^sides;", "tile.^area", "plain(^script",
                       "<class ^script>"],
    }
    assert [place for name in places for place in places[name] if editor.hover(name, place)] == []


def test_references_to_a_field_leave_out_its_namesakes(editor):
    expected = ["other.c:4:count", "use.c:4:count", "use.c:5:count", "use.c:6:count", "use.c:7:BUMP",
                "use.c:10:count"]
    assert editor.references("use.c", "item->^count;") == expected
    assert editor.references(HEADER, "long ^count", declaration=True) == [f"{HEADER}:3:count", *expected]
    assert editor.references("use.c", "item->^half") == ["use.c:8:half"]


def test_references_to_a_type(editor):
    assert editor.references("use.c", "^Tally *t") == [
        f"{HEADER}:15:Tally", f"{HEADER}:16:Tally", "other.c:3:Tally", "use.c:2:Tally",
        "use.c:10:" + editor.text("use.c").splitlines()[9], "use.c:13:Tally",
        "use.c:14:int last(void) { return latest->count; }"]
    assert editor.references("third.c", "struct ^node {", declaration=True) == ["third.c:1:node", "third.c:2:node"]


def test_highlights_tell_reads_from_writes(editor):
    assert editor.highlights("use.c", "item->^count;") == [
        ("4:count", "read"), ("5:count", "read"), ("6:count", "write"), ("7:BUMP", "write"), ("10:count", "read")]
    assert editor.highlights("use.c", "t->^count =") == [
        ("5:count", "write"), ("10:count", "read"), ("10:count", "read"), ("13:count", "write"), ("14:count", "read")]
    assert editor.highlights("use.c", "^Tally *t") == [("2:Tally", "text"), ("13:Tally", "text")]


def test_inlay_hints(editor):
    assert editor.hints(HEADER, last=8) == {
        1: ["40 bytes, align 8, 10 bytes of padding"],
        2: ["offset 0, 1 byte", "hole: 7 bytes"],
        3: ["offset 8, 8 bytes"],
        4: ["offset 16, 4 bytes", "offset 16, 2 bytes", "offset 18, 2 bytes", "offset 16, 4 bytes",
            "offset 16, 4 bytes"],
        5: ["offset 20 bit 0, 3 bits", "hole: 3 bytes 5 bits"],
        6: ["offset 24, 8 bytes"],
        7: ["offset 32, 8 bytes"]}
    assert editor.hints(HEADER, 10, 11) == {11: ["offset 12, 4 bytes"]}
    assert editor.hints("shapes.cpp")[11] == ["offset 0, 1 byte"], "all that the instantiations agree on"


def test_hints_stop_where_a_definition_was_edited(editor):
    editor.open(HEADER)
    editor.edit(HEADER, "struct item {", "// A comment changes nothing.\nstruct item {")
    assert editor.hints(HEADER)[4] == ["offset 8, 8 bytes"]
    editor.edit(HEADER, "long count;", "long added;\nlong count;")
    assert [line for line in editor.hints(HEADER) if line < 11] == [3]
    assert editor.definition("use.c", "item->^count;") == [f"{HEADER}:5:count"]


def test_workspace_symbols(editor):
    def search(query):
        return [(found["name"], editor.spell(found["location"]))
                for found in editor.ask("workspace/symbol", query=query)]

    assert search("shape") == [("ui::Shape", "shapes.cpp:13:Shape"), ("geo::Shape", "shapes.cpp:2:Shape")]
    assert search("geo::Sh") == [("geo::Shape", "shapes.cpp:2:Shape")]
    assert search("hddn") == [("hidden", "other.c:2:hidden")]
    assert search("öß") == [("größe", f"{HEADER}:13:größe")]
    assert search("%") == search("_") == search("nothing") == []
    assert {"item", "Tally", "B<script>"} <= {name for name, _ in search("")}


def test_type_hierarchy(editor):
    (item,) = editor.at("prepareTypeHierarchy", "shapes.cpp", "class ^Square")
    assert editor.spell(item) == "shapes.cpp:3:Square"
    assert [found["name"] for found in editor.ask("typeHierarchy/supertypes", item=item)] == ["geo::Shape"]
    assert [found["name"] for found in editor.ask("typeHierarchy/subtypes", item=item)] == ["geo::Tile"]


def test_templates_are_told_apart_by_their_arguments(editor):
    assert re.findall(r"struct (\S+):", editor.hover("shapes.cpp", "geo::^Box<double>")) == ["geo::Box<double>"]
    assert len(re.findall(r"struct (\S+):", editor.hover("shapes.cpp", "struct ^Box"))) == 2


def test_markup_in_a_name_stays_text(editor):
    for place in ("^B<script>", "T ^held"):
        text = editor.hover("shapes.cpp", place)
        assert "B<script>" in text
        assert not re.search(r"[<`*_\[]", re.sub(r"(?ms)^```text\n.*?^```$", "", text))


def test_backticks_in_a_path_cannot_end_the_code_block(project):
    project.add({"a\n```\n<b>.c": "struct s { int x; } s;"})
    with Editor(project) as editor:
        assert re.match(r"(?s)````text\n.*<b>.*\n````\n", editor.hover("a\n```\n<b>.c", "struct ^s"))


def test_plain_text_for_an_editor_that_prefers_it(program):
    with Editor(program, capabilities={"textDocument": {"hover": {"contentFormat": ["plaintext"]}}}) as editor:
        contents = editor.at("hover", "use.c", "^Tally *t")["contents"]
    assert contents["kind"] == "plaintext" and contents["value"].startswith("struct Tally")


def test_unsaved_edits(editor):
    editor.edit("use.c", "long sum", "/* 😀 */\n\nlong sum")
    editor.edit("use.c", "    BUMP", "    t->count--;\n    BUMP")
    editor.edit("use.c", "item->count += count", "t->count += count")
    assert editor.definition("use.c", "tally_of(it)->^count") == [f"{HEADER}:11:count"]
    assert editor.definition("use.c", "t->^count--") == [f"{HEADER}:11:count"]
    assert editor.references("use.c", "item->^count;") == [
        "other.c:4:count", "use.c:6:count", "use.c:7:count", "use.c:10:BUMP", "use.c:13:count"]
    editor.edit("use.c", "tally_of(it)", "unknown(it)")
    assert editor.hover("use.c", "unknown(it)->^count") is None, "the recorded access was another expression's"


@given(st.lists(st.tuples(st.integers(0, 13), st.sampled_from(["\n", "\r\n", "/* é😀 */ ", "\t", "int z;\n"])),
                max_size=6))
def test_references_follow_any_lines_put_between(program, insertions):
    with Editor(program) as editor:
        editor.open("use.c")
        before = editor.references("use.c", "total.^count")
        for line, inserted in insertions:
            start = sum(map(len, editor.text("use.c").splitlines(keepends=True)[:line + 1]))
            editor.splice("use.c", start, start, inserted)
        after = editor.references("use.c", "total.^count")
    assert [re.sub(r":\d+:", ":", place) for place in after] == ["use.c:count"] * len(before) != []


@given(st.lists(st.sampled_from(
    "struct item Tally count typedef class enum namespace template #define \n { } ( ) [ ] < > ; , : :: . -> * = \" /*"
    .split(" ")), max_size=60))
def test_any_text_gets_answers(program, words):
    with Editor(program) as editor:
        editor.open("use.c", " ".join(words))
        editor.hints("use.c")
        for end in range(len(words)):
            found = editor.highlights("use.c", " ".join(words[:end + 1]) + "^")
            assert all(re.fullmatch(r"\d+:\w+", place) for place, _ in found)


def test_addresses_and_annotated_fields(project):
    project.add({"a.cpp": """
        #define GUARDED_BY(lock)
        struct Key { Key &operator=(const Key &); void last(); long k; };
        struct File { int lock; Key last GUARDED_BY(lock); } file;
        struct Other { Key last; } other;
        struct Level { File *at(int); };
        void f(Level &level, Key &key) {
            key = level.at(0)->last;
            level.at(1)->last.last();
            Key &kept = level.at(2)->last;
        }
        """})
    with Editor(project) as editor:
        for place in ("at(0)->^last", "at(1)->^last", "at(2)->^last"):
            assert editor.definition("a.cpp", place) == ["a.cpp:3:last"]
        assert editor.hover("a.cpp", "last.^last()") is None
        assert editor.references("a.cpp", "^last GUARDED") == ["a.cpp:7:last", "a.cpp:8:last", "a.cpp:9:last"]


def test_optimised_code_and_windows_files(project):
    source = "\ufeffstruct p { int x, y; };\r\nstruct p *got;\r\n#define G got\r\n" \
             "struct q { long y; } q;\r\nvoid f(int v) { /* é */ G->y = v; }\r\n"
    project.write("a.c", source.encode())
    project("add", project.compile("a.c", flags=("-g", "-O2")))
    with Editor(project) as editor:
        assert editor.references("a.c", "G->^y", declaration=True) == ["a.c:1:y", "a.c:5:y"]
        assert "Inferred from optimised code" in editor.hover("a.c", "G->^y")


NEOVIM_SCRIPT = """
local client = vim.lsp.start_client({name = 'typelink', cmd = {os.getenv('CLIENT'), 'lsp'}, root_dir = vim.fn.getcwd()})
vim.lsp.buf_attach_client(0, client)
assert(vim.wait(60000, function() return vim.lsp.get_client_by_id(client).initialized end))
vim.api.nvim_buf_set_lines(0, 1, 1, true, {'// not saved', ''})
assert(vim.fn.search('g->\\\\zshöhe') > 0)
local answers = {}
for _, method in ipairs({'hover', 'definition', 'references'}) do
  local params = vim.lsp.util.make_position_params()
  params.context = {includeDeclaration = false}
  answers[method] = vim.lsp.buf_request_sync(0, 'textDocument/' .. method, params, 60000)[client].result
end
local function word_at(location)
  vim.lsp.util.jump_to_location(location, 'utf-16')
  return {vim.fn.expand('%:t'), vim.fn.line('.'), vim.fn.getline('.'):sub(vim.fn.col('.')):match('^[^ ;]+')}
end
io.stdout:write(vim.fn.json_encode({hover = answers.hover.contents.value, definition = word_at(answers.definition[1]),
                                    references = vim.tbl_map(word_at, answers.references)}))
"""


def test_neovim(program, tmp_path):
    script = tmp_path / "drive.lua"
    script.write_text(NEOVIM_SCRIPT)
    env = {**program.env, "CLIENT": CLIENT, **{f"XDG_{kind}_HOME": str(tmp_path) for kind in ("CACHE", "DATA")}}
    done = program.spawn("nvim", "--headless", "--clean", "-n", "use.c", "-c", f"luafile {script}", "-c", "qall!",
                         env=env, input="")
    assert done.stdout, done.stderr
    answers = json.loads(done.stdout)
    assert "int höhe\noffset 4, 4 bytes" in answers["hover"]
    assert answers["definition"] == [HEADER, 13, "höhe"]
    assert answers["references"] == [["use.c", 14, "höhe"]]


def test_members_that_macros_declare(project):
    project.add({"a.c": """
        #include <sys/queue.h>
        #define BITMAP(name, bits) unsigned long name[(bits) / 64]
        enum { WIDTH = 128 };
        struct job {
            int id;
            TAILQ_ENTRY(job) link;
            BITMAP(seen, WIDTH);
        };
        struct job *after(struct job *job) { return job->seen[0] ? job->link.tqe_next : 0; }"""})
    with Editor(project) as editor:
        assert "offset 8, 16 bytes" in editor.hover("a.c", ") ^link;")
        assert "offset 24, 16 bytes" in editor.hover("a.c", "BITMAP(^seen")
        assert editor.hover("a.c", "seen, ^WIDTH") is None
        assert editor.definition("a.c", "job->^link") == ["a.c:6:link"]
        assert editor.definition("a.c", "job->^seen") == ["a.c:7:seen"]
        assert "offset 8, 16 bytes" in editor.hints("a.c")[6]


def test_references_cover_every_instance_of_a_template(project):
    project.add({"a.cpp": "template <int N> struct Box { char a[N]; long b; };\n" +
                 "".join(f"long f{n}(Box<{n}> &box) {{ return box.b; }}\n" for n in range(1, 4))})
    with Editor(project) as editor:
        assert editor.references("a.cpp", "struct ^Box") == [f"a.cpp:{line}:Box" for line in (2, 3, 4)]
        assert editor.references("a.cpp", "long ^b;") == [f"a.cpp:{line}:b" for line in (2, 3, 4)]
        assert editor.references("a.cpp", "^Box<2>") == ["a.cpp:3:Box"]


@pytest.mark.parametrize("known, kind", [(None, 5), (range(1, 19), 5), (range(1, 27), 23)])
def test_symbol_kinds_are_those_that_the_editor_knows(program, known, kind):
    capabilities = known and {"workspace": {"symbol": {"symbolKind": {"valueSet": list(known)}}}}
    with Editor(program, capabilities=capabilities) as editor:
        assert [found["kind"] for found in editor.ask("workspace/symbol", query="hddn")] == [kind]
