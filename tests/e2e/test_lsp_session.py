"""The language server's life cycle, and how it follows an index that changes."""

import json
import os
import shutil
import signal
import subprocess

import pytest

from editor import Editor, framed
from harness import wait_until

POINT = "struct point { int x, y; };\nint get(struct point *p) { return p->y; }\n"
ORIGIN = {"textDocument": {"uri": "file:///none.c"}, "position": {"line": 0, "character": 0}}


def code(response):
    return response["error"]["code"]


def test_life_cycle(project):
    with Editor(project, initialize=False) as editor:
        editor.tell("textDocument/didOpen", textDocument={"uri": "file:///none.c", "text": ""})
        assert code(editor.request("textDocument/hover", **ORIGIN)) == -32002
        assert editor.ask("initialize", capabilities={})["capabilities"]["positionEncoding"] == "utf-16"
        assert code(editor.request("initialize", capabilities={})) == -32600
        editor.tell("$/cancelRequest", id=3)
        editor.tell("unheard/of")
        assert code(editor.request("$/unheard")) == -32601
        assert code(editor.request("textDocument/hover", textDocument=ORIGIN["textDocument"])) == -32602
        assert editor.ask("textDocument/hover", **ORIGIN) is None
        assert editor.ask("shutdown") is None
        assert code(editor.request("textDocument/hover", **ORIGIN)) == -32600
        editor.tell("exit")
        assert editor.process.wait(60) == 0


@pytest.mark.parametrize("last, status", [(framed({"jsonrpc": "2.0", "method": "exit"}), 1), (b"", 1),
                                          (b"Content-Length: -1\r\n\r\n", 2), (b"hello\n", 2)])
def test_ends_without_shutdown(project, last, status):
    with Editor(project) as editor:
        editor.send(last) if last else editor.process.stdin.close()
        assert editor.process.wait(60) == status


def test_ends_with_the_editor(project):
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as parent, Editor(project, initialize=False) as editor:
        editor.ask("initialize", processId=parent.pid, capabilities={})
        parent.stdin.close()
        assert editor.process.wait(60) == 1


def test_bad_messages_get_errors_and_the_server_goes_on(project):
    project.env["TYPELINK_MAX_REQUEST_MB"] = "1"
    with Editor(project) as editor:
        for body, expected in [(b"{", -32700), (b"", -32700), (b"[]", -32600), (b" " * (2 << 20), 5),
                               (b'{"jsonrpc":"2.0","id":{},"method":"shutdown"}', -32600)]:
            editor.send(framed(body))
            response = editor.receive()
            assert (response["id"], code(response)) == (None, expected)
        message = framed({"jsonrpc": "2.0", "id": "é", "method": "workspace/symbol", "params": {"query": ""}})
        for byte in b"Content-Type: application/vscode-jsonrpc; charset=utf-8\r\n" + message.lower()[:9] + message[9:]:
            editor.send(bytes([byte]))
        assert editor.receive() == {"jsonrpc": "2.0", "id": "é", "result": []}


@pytest.mark.parametrize("root", [True, False])
def test_an_index_that_comes_and_goes(project, root):
    project.write("a.c", POINT)
    with Editor(project, root=root) as editor:
        editor.open("a.c")
        assert editor.hover("a.c", "p->^y") is None
        assert "typelink add" in editor.notifications[0]["params"]["message"]
        assert not project.index.exists()
        project.add({"a.c": POINT})
        assert "offset 4" in editor.hover("a.c", "p->^y")
        project.stop()
        shutil.rmtree(project.index)
        assert editor.hover("a.c", "p->^y") is None


def test_a_named_index_and_program(project):
    project.env["TYPELINK_INDEX"] = str(project.folder / "elsewhere")
    project("add", "--program", "one", project.compile("a.c", POINT))
    project("add", project.compile("b.c", "struct extra { int e; } e;"))
    with Editor(project, "--stdio", "--index", project.folder / "elsewhere", "--program", "one") as editor:
        assert [found["name"] for found in editor.ask("workspace/symbol", query="")] == ["point"]


def test_a_workspace_behind_a_link(project):
    project.add({"real/a.h": "struct point { int x; };", "real/a.c": '#include "a.h"\nstruct point p;'})
    (project.folder / "link").symlink_to("real")
    with Editor(project, initialize=False) as editor:
        editor.ask("initialize", capabilities={}, rootUri=(project.folder / "link").as_uri())
        (found,) = editor.at("definition", "link/a.c", "struct ^point")
    assert found["uri"] == (project.folder / "link/a.h").as_uri()


def test_daemon_restarts(project):
    project.add({"a.c": POINT})
    with Editor(project) as editor:
        editor.open("a.c")
        for end in (project.stop, lambda: os.kill(project("status")["pid"], signal.SIGKILL)):
            assert "offset 4" in editor.hover("a.c", "p->^y")
            end()
        assert "offset 4" in editor.hover("a.c", "p->^y")


def test_saved_but_not_yet_compiled(project):
    source = "struct a { int n; } *a;\nstruct b { long m, n; } *b;\n#define A a\n#define B b\n" \
             "int f(void) {\nreturn A->n +\nB->n; }\n"
    project.add({"a.c": source})
    with Editor(project) as editor:
        editor.open("a.c")
        editor.edit("a.c", "struct a", "int g;\nstruct a")
        assert editor.definition("a.c", "A->^n") == ["a.c:2:n"]
        project.write("a.c", editor.text("a.c"))
        project.add({"unrelated.c": "int u;"})
        assert editor.definition("a.c", "A->^n") == ["a.c:2:n"]
        editor.edit("a.c", "A->n +", "B->n -\nA->n +")
        assert editor.definition("a.c", "B->^n -") == []
        project.add({"a.c": editor.text("a.c")})
        assert wait_until(lambda: editor.definition("a.c", "B->^n -")) == ["a.c:3:n"]


def test_conflicts_are_diagnostics_that_follow_the_index(project):
    same, other = "struct Config { int a; };\nConfig second;", "//\nstruct Config { long a, b; };\nConfig second;"
    project.add({"a.cpp": "struct Config { int a; };\nConfig first;", "b.cpp": same})
    with Editor(project, capabilities={"workspace": {"inlayHint": {"refreshSupport": True}}}) as editor:
        editor.open("a.cpp")
        wait_until(lambda: editor.diagnostics.get("a.cpp") == [])
        project.add({"b.cpp": other})
        (found,) = wait_until(lambda: editor.diagnostics["a.cpp"])
        assert (found["severity"], editor.quote("a.cpp", found["range"])) == (1, "1:Config")
        assert "Config has 2 different definitions" in found["message"]
        assert [editor.spell(entry["location"]) for entry in found["relatedInformation"]] == ["b.cpp:2:Config"]
        wait_until(lambda: editor.diagnostics.get("b.cpp"))
        editor.edit("a.cpp", "struct", "\n\nstruct")
        wait_until(lambda: editor.diagnostics["a.cpp"][0]["range"]["start"]["line"] == 2)
        project.stop()
        project.add({"b.cpp": same})
        wait_until(lambda: editor.diagnostics["a.cpp"] == editor.diagnostics["b.cpp"] == [])
        assert "workspace/inlayHint/refresh" in [message["method"] for message in editor.notifications]


@pytest.mark.parametrize("escape", [rb"\u0000", rb"\ud83d", rb"\ude00", rb"\ud83d\u0000"])
def test_an_edit_that_utf8_cannot_hold(project, escape):
    project.add({"a.c": POINT})
    with Editor(project) as editor:
        editor.open("a.c")
        top = ORIGIN["position"]
        change = {"textDocument": editor.document("a.c"),
                  "contentChanges": [{"range": {"start": top, "end": top}, "text": "/*ODD*/"}]}
        editor.send(framed(json.dumps({"jsonrpc": "2.0", "method": "textDocument/didChange", "params": change})
                           .encode().replace(b"ODD", escape)))
        (found,) = editor.at("definition", "a.c", "struct ^point *")
        assert found["range"]["start"] == {"line": 0, "character": len("/**/struct ") + escape.count(b"u")}


def test_a_request_that_waits_for_the_daemon_can_be_cancelled(project):
    project.add({"a.c": POINT})
    daemon = project("status")["pid"]
    with Editor(project) as editor:
        assert editor.definition("a.c", "p->^y") == ["a.c:1:y"]
        os.kill(daemon, signal.SIGSTOP)
        try:
            for number in (1, 2):
                editor.send(framed({"jsonrpc": "2.0", "id": number, "method": "workspace/symbol",
                                    "params": {"query": "point"}}))
            editor.tell("$/cancelRequest", id=2)
            editor.tell("$/cancelRequest", id=1)
            answers = [editor.receive(), editor.receive()]
        finally:
            os.kill(daemon, signal.SIGCONT)
        assert [(each["id"], code(each)) for each in answers] == [(1, -32800), (2, -32800)]
        assert editor.definition("a.c", "p->^y") == ["a.c:1:y"]
