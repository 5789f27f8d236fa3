"""The editor follows calls, fades what is dead, and warns of an incomplete index."""

import json

from editor import Editor
from harness import CLIENT, wait_until
from test_calls import OPS, SHAPES

WALK = """
local client = vim.lsp.start_client({name = 'typelink', cmd = {os.getenv('CLIENT'), 'lsp'}, root_dir = vim.fn.getcwd()})
vim.lsp.buf_attach_client(0, client)
assert(vim.wait(60000, function() return vim.lsp.get_client_by_id(client).initialized end))
local function ask(method, params) return vim.lsp.buf_request_sync(0, method, params, 60000)[client].result end
assert(vim.fn.search('helper') > 0)
local item, walked = ask('textDocument/prepareCallHierarchy', vim.lsp.util.make_position_params())[1], {}
while item do
  table.insert(walked, item.name .. ' ' .. (item.detail or ''))
  item = (ask('callHierarchy/incomingCalls', {item = item})[1] or {}).from
end
io.stdout:write(vim.fn.json_encode(walked))
"""


def test_neovim_walks_up_through_a_function_pointer(project):
    project.add(OPS)
    env = {**project.env, "CLIENT": CLIENT, **{f"XDG_{kind}_HOME": str(project.folder) for kind in ("CACHE", "DATA")}}
    done = project.spawn("nvim", "--headless", "--clean", "-n", "disk.c", "-c", f"luafile {project.write('walk.lua', WALK)}",
                         "-c", "qall!", env=env, input="")
    assert json.loads(done.stdout) == ["helper ", "disk_open ", "use through ops.open", "main "], done.stderr


def test_outgoing_calls_and_implementations(project):
    project.add(OPS | SHAPES)
    with Editor(project) as editor:
        (item,) = editor.at("prepareCallHierarchy", "main.c", "^use(&net)")
        calls = editor.ask("callHierarchy/outgoingCalls", item=item)
        assert [editor.spell(call["to"]) for call in calls] == ["disk.c:3:disk_open", "main.c:3:net_open"]
        assert editor.quote("use.c", calls[0]["fromRanges"][0]) == "3:ops"

        def implementations(name, place):
            return [editor.spell(found) for found in editor.at("implementation", name, place)]

        assert implementations("use.c", "ops->^open") == ["disk.c:3:disk_open", "main.c:3:net_open"]
        assert implementations("ops.h", "(*^close)") == ["disk.c:4:disk_close"]
        assert implementations("user.cpp", "s->^area") == ["shapes.cpp:9:area"]
        assert implementations("shapes.h", "int ^length") == ["shapes.cpp:5:length", "shapes.cpp:10:length"]


def test_dead_code_and_dead_fields_are_hints(project):
    project.add({"a.c": "struct s {\nint used;\nint idle;\n};\nint spare(void) { return 1; }\n"
                        "int main(void) { struct s s; s.used = 0; return s.used; }"})
    with Editor(project) as editor:
        editor.open("a.c")
        hints = wait_until(lambda: editor.faded.get("a.c"))
        assert [(editor.quote("a.c", hint["range"]), hint["message"]) for hint in hints] == [
            ("5:spare", "spare is never reached"), ("3:idle", "s.idle is untouched")]


def test_an_incomplete_index_is_announced(project):
    project.write("nested.c", "int f(void) { int g(void) { return 1; } return g(); }")
    project.run("cc", "gcc", "-c", "nested.c")
    with Editor(project) as editor:
        (warning,) = wait_until(lambda: [each for each in editor.notifications if each["method"] == "window/showMessage"])
        assert "incomplete" in warning["params"]["message"] and "nested" in warning["params"]["message"]
