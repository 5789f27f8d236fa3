import itertools
import re
import time
from pathlib import Path

import pytest

from harness import ROOT, scratch_project, wait_until

FOREVER = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) "


@pytest.fixture(scope="module")
def shop():
    with scratch_project() as project:
        project.add({
            "shop.h": """
                typedef struct item { char tag; long cost; struct item *next; struct hidden *h; } item_t;
                struct cart { item_t first; union { int count; float weight; } amount; };
                enum big { LOW = -5, HIGH = 9007199254740993L };
                enum huge { TOP = 0xffffffffffffffffUL };
            """,
            "a.c": """
                #include "shop.h"
                struct cart cart; enum big big; enum huge huge;
                long cost(item_t *item) { return item->cost; }
                void reset(struct cart *c) { c->first.cost = 0; c->amount.count = 1; }
            """,
            "b.cpp": """
                #include "shop.h"
                struct Base { virtual int id(); int n; };
                struct Derived : Base { char c; } derived;
                int Base::id() { return n; }
                void copy(item *to, item *from) { *to = *from; }
            """,
            "stale.c": "struct stale { int a; } stale;",
        })
        project.add({"stale.c": "struct fresh { int a; } fresh;"})
        project.add({"bare.c": '#include "shop.h"\nitem_t bare; struct only_ir { int a; } only_ir;'}, flags=())
        project("add", "--program", "one", "stale.bc")
        yield project


def rows(project, query, *options):
    return project("sql", query, *options)["rows"]


def spot(location):
    return [location["file"], location["line"]] if location else [None, None]


def test_types_agree_with_the_commands(shop):
    types = shop("types", "--layout")["types"]
    assert {"item", "hidden", "only_ir", "fresh", "Derived"} <= {each["name"] for each in types}
    assert rows(shop, "SELECT * FROM types") == [
        [*(t[key] for key in ("id", "name", "kind", "defined", "size", "align", "padding")), *spot(t["location"]),
         t["modules"], t["origin"]] for t in types]
    keys = "name", "kind", "type", "type_id", "bit_offset", "bit_size", "value"
    assert rows(shop, "SELECT * FROM members") == [
        [t["id"], position, *map(m.get, keys)] for t in types for position, m in enumerate(t["members"])]
    assert rows(shop, "SELECT * FROM holes") == [[t["id"], *hole.values()] for t in types for hole in t["holes"]]
    assert rows(shop, "SELECT * FROM definitions") == [[t["id"], *spot(d)] for t in types for d in t["definitions"]]
    assert rows(shop, "SELECT * FROM typedefs") == [[t["id"], name] for t in types for name in t["typedefs"]]
    assert dict(rows(shop, "SELECT type_id, count(*) FROM type_modules GROUP BY 1")) == \
        {t["id"]: t["modules"] for t in types if t["defined"]}


def test_usage_agrees_with_the_commands(shop):
    uses, variables, accesses = [], [], []
    with shop.connect() as rpc:
        for (key,) in rows(shop, "SELECT id FROM types"):
            found = rpc.call("uses", type=key, direct=True)["result"]
            uses += [[key, u["function"], u["symbol"], *spot(u["location"]), ",".join(u["how"])] for u in found["uses"]]
            variables += [[key, g["name"], *spot(g["location"])] for g in found["globals"]]
            accesses += [[key, a["function"], a["field"], a["access"], a["whole"], *spot(a["location"])]
                         for a in rpc.call("accesses", type=key)["result"]["accesses"]]
    assert uses and rows(shop, "SELECT * FROM uses") == uses
    assert variables and rows(shop, "SELECT type_id, name, file, line FROM globals") == variables
    assert accesses
    assert rows(shop, "SELECT type_id, function, field, access, whole, file, line FROM accesses") == accesses
    assert rows(shop, """SELECT function, access FROM types t JOIN accesses a ON a.type_id = t.id
                         WHERE t.name = 'item' AND field = 'cost'""") == [["cost", "read"], ["reset", "write"]]


def test_modules_and_symbols(shop):
    assert rows(shop, "SELECT path, source, producer, triple, debug_info FROM modules ORDER BY position") == [
        [module[key] for key in ("path", "source", "producer", "triple", "debug_info")]
        for module in shop("modules")["modules"]]
    assert rows(shop, "SELECT * FROM symbols WHERE symbol = 'cost'") == [
        ["cost", str(shop.folder / "a.bc"), "function", "external", 1, str(shop.folder / "a.c"), 3]]
    assert rows(shop, "SELECT * FROM programs") == [["one", 0, str(shop.folder / "stale.bc")]]


def test_program_narrows(shop):
    assert rows(shop, "SELECT name FROM types", "--program", "one") == [["fresh"]]
    item = shop.show("item")["id"]
    assert rows(shop, f"SELECT * FROM members WHERE type_id = '{item}'", "--program", "one") == []


def test_values_are_exact_and_valid(shop):
    assert rows(shop, "SELECT value, typeof(value) FROM members WHERE kind = 'enumerator'") == [
        [-5, "integer"], ["9007199254740993", "integer"], [str(2**64 - 1), "text"]]
    result = shop("sql", "SELECT 1234567890123456 AS n, 0.5, NULL, x'00ff', CAST(x'41ff' AS TEXT), 'é'; -- done")
    assert result["columns"][0] == "n" and result["rows"] == [[1234567890123456, 0.5, None, "00FF", "A\ufffd", "é"]]
    query = "SELECT name, size, char(27) AS c FROM types WHERE name IN ('item', 'hidden') ORDER BY 1"
    assert shop.text("sql", query) == "name    size  c\nhidden  NULL  \\x1b\nitem      32  \\x1b\n"


def test_lookups_find_what_a_scan_finds(shop):
    key = shop.show("item")["id"]
    values = [f"'{key}'", f"'{key.upper()}'", f"'0x{key}'", "'item'", "'ITEM' COLLATE NOCASE", "32", "'32'", "32.0",
              "NULL", "''", "-1", "0"]
    found = 0
    with shop.connect() as rpc:
        for column, value in itertools.product(["id", "name", "size", "line"], values):
            query = f"WITH t AS %s (SELECT * FROM types) SELECT id FROM t WHERE {column} = {value} ORDER BY 1"
            looked_up, scanned = (rpc.call("sql", query=query % how)["result"]["rows"]
                                  for how in ("NOT MATERIALIZED", "MATERIALIZED"))
            assert looked_up == scanned, query
            found += bool(scanned)
    assert found >= 6


def test_manual_lists_every_column_and_its_examples_run(shop):
    manual = (ROOT / "docs" / "sql.md").read_text()
    documented = {name: columns.split(", ") for name, columns in re.findall(r"^\| `(\w+)` \| `(.*?)`", manual, re.M)}
    actual = {name: [column for (column,) in rows(shop, f"SELECT name FROM pragma_table_info('{name}')")]
              for (name,) in rows(shop, "SELECT name FROM sqlite_master")}
    assert documented == actual
    examples = re.findall(r"```sql\n(.*?)```", manual, re.S)
    assert examples and all(shop("sql", example)["columns"] for example in examples)


@pytest.mark.parametrize("query", [
    "DELETE FROM types", "UPDATE types SET name = 'x'", "INSERT INTO types (id) VALUES ('x')", "DROP TABLE types",
    "CREATE TABLE t (a)", "CREATE TEMP TABLE t (a)", "ATTACH '{file}' AS other", "VACUUM INTO '{file}'",
    "PRAGMA user_version = 9", "PRAGMA query_only = OFF", "PRAGMA hard_heap_limit = 1",
    "SELECT 1; DELETE FROM types", "SELECT 1; SELECT 2", "UPDATE sqlite_master SET sql = ''",
    "WITH t AS (SELECT 1) DELETE FROM types", "VACUUM", "BEGIN", "SELECT load_extension('{file}')",
])
def test_only_reading_is_allowed(shop, query):
    target = shop.folder / "written.db"
    assert "read-only" in shop("sql", query.format(file=target), status=2)["error"]["message"]
    assert not target.exists() and rows(shop, "SELECT size FROM types WHERE name = 'item'") == [[32]]


@pytest.mark.parametrize("query, words", [
    ("SELEC 1", "syntax error"), (" ", "empty"), ("SELECT * FROM type", "there are types, members"),
    ("SELECT zeroblob(2000000) || ''", "larger than 1 MB"),
    (FOREVER + "SELECT printf('%.*c', 900000, 'x') FROM n", "answer is larger"),
])
def test_refusals_say_why(shop, query, words):
    assert words in shop("sql", query, status=2)["error"]["message"]


def test_memory_is_bounded(shop):
    query = FOREVER + "SELECT zeroblob(900000) FROM n ORDER BY i"
    assert "more memory" in shop("sql", query, status=2)["error"]["message"]


def test_time_limit(project):
    project.env["TYPELINK_SQL_SECONDS"] = "1"
    project.index.mkdir()
    assert "TYPELINK_SQL_SECONDS" in project("sql", FOREVER + "SELECT max(i) FROM n", status=2)["error"]["message"]
    assert rows(project, "SELECT count(*) FROM types") == [[0]]


def test_a_client_that_leaves_cancels_its_query(project):
    project.env["TYPELINK_SQL_SECONDS"] = "1000"
    with project.connect() as rpc:
        pid = project("status")["pid"]
        rpc.send({"jsonrpc": "2.0", "id": 1, "method": "sql", "params": {"query": FOREVER + "SELECT max(i) FROM n"}})
        wait_until(lambda: busy_ticks(pid) > 0)
    wait_until(lambda: busy_ticks(pid) == 0)


def busy_ticks(pid):
    """The processor time that the daemon takes in a moment."""
    def ticks():
        return sum(map(int, Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]))
    before = ticks()
    time.sleep(0.2)
    return ticks() - before
