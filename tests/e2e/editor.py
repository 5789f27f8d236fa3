"""A small editor: it speaks the language server protocol to `typelink lsp`."""

import json
import queue
import re
import subprocess
import threading
from pathlib import Path
from urllib.parse import unquote, urlparse

from harness import CLIENT

HINT = 4


def framed(message):
    body = message if isinstance(message, bytes) else json.dumps(message, ensure_ascii=False).encode()
    return b"Content-Length: %d\r\n\r\n%s" % (len(body), body)


def position_at(text, offset):
    lines = re.split(r"\r\n|\r|\n", text[:offset])
    return {"line": len(lines) - 1, "character": len(lines[-1].encode("utf-16-le")) // 2}


def path_of(uri):
    return Path(unquote(urlparse(uri).path))


class Editor:
    """A place is a file's name and a piece of its text, in which ^ marks the cursor."""

    def __init__(self, project, *arguments, root=True, capabilities=None, initialize=True):
        self.project = project
        self.texts = {}
        self.diagnostics = {}
        self.faded = {}
        self.notifications = []
        self.messages = queue.Queue()
        env = {name: value for name, value in project.env.items() if name != "TYPELINK_INDEX"}
        self.process = subprocess.Popen([CLIENT, "lsp", *arguments], cwd="/", env=env,
                                        stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.reader = threading.Thread(target=self.read, daemon=True)
        self.reader.start()
        if initialize:
            self.server = self.ask("initialize", processId=None, capabilities=capabilities or {},
                                   rootUri=project.folder.as_uri() if root else None)
            self.tell("initialized")

    def __enter__(self):
        return self

    def __exit__(self, failure, *_):
        try:
            if not failure and self.process.poll() is None:
                assert self.ask("shutdown") is None
                self.tell("exit")
                assert self.process.wait(60) == 0
        finally:
            self.process.kill()
            self.process.wait()
            self.reader.join()
            self.process.stdin.close()
            self.process.stdout.close()

    def read(self):
        while header := self.process.stdout.readline():
            assert self.process.stdout.readline() == b"\r\n"
            length = int(re.fullmatch(rb"Content-Length: (\d+)\r\n", header)[1])
            message = json.loads(self.process.stdout.read(length))
            if message.get("method") == "textDocument/publishDiagnostics":
                name, found = path_of(message["params"]["uri"]).name, message["params"]["diagnostics"]
                self.faded[name] = [each for each in found if each["severity"] == HINT]
                self.diagnostics[name] = [each for each in found if each["severity"] != HINT]
            elif "method" in message:
                self.notifications.append(message)
            else:
                self.messages.put(message)
        self.messages.put({"error": "the server has ended"})

    def send(self, data):
        self.process.stdin.write(data)
        self.process.stdin.flush()

    def receive(self):
        return self.messages.get(timeout=120)

    def tell(self, method, **params):
        self.send(framed({"jsonrpc": "2.0", "method": method, "params": params}))

    def request(self, method, **params):
        self.send(framed({"jsonrpc": "2.0", "id": 7, "method": method, "params": params}))
        return self.receive()

    def ask(self, method, **params):
        response = self.request(method, **params)
        assert response.get("id") == 7 and "error" not in response, response
        return response["result"]

    def document(self, name):
        return {"uri": (self.project.folder / name).as_uri()}

    def text(self, name):
        path = self.project.folder / name
        return self.texts[path] if path in self.texts else path.read_bytes().decode("utf-8-sig", "replace")

    def open(self, name, text=None):
        text = self.texts[self.project.folder / name] = self.text(name) if text is None else text
        self.tell("textDocument/didOpen",
                  textDocument={**self.document(name), "languageId": "c", "version": 1, "text": text})

    def splice(self, name, start, end, new):
        text = self.text(name)
        change = {"range": {"start": position_at(text, start), "end": position_at(text, end)}, "text": new}
        self.texts[self.project.folder / name] = text[:start] + new + text[end:]
        self.tell("textDocument/didChange", textDocument={**self.document(name), "version": 2},
                  contentChanges=[change])

    def edit(self, name, old, new):
        start = self.text(name).index(old)
        self.splice(name, start, start + len(old), new)

    def at(self, method, name, place, **params):
        offset = self.text(name).index(place.replace("^", "")) + place.index("^")
        return self.ask(f"textDocument/{method}", textDocument=self.document(name),
                        position=position_at(self.text(name), offset), **params)

    def hover(self, name, place):
        result = self.at("hover", name, place)
        return result and result["contents"]["value"]

    def quote(self, name, span):
        """'3:count' for a Range: its line, counted from 1, and its text."""
        line = re.split(r"\r\n|\r|\n", self.text(name))[span["start"]["line"]].encode("utf-16-le")
        text = line[2 * span["start"]["character"]:2 * span["end"]["character"]].decode("utf-16-le")
        return f"{span['start']['line'] + 1}:{text}"

    def spell(self, location):
        """'a.c:3:count' for a Location."""
        path = path_of(location["uri"])
        return f"{path.name}:{self.quote(path, location['range'])}"

    def definition(self, name, place):
        return [self.spell(found) for found in self.at("definition", name, place) or []]

    def references(self, name, place, declaration=False):
        found = self.at("references", name, place, context={"includeDeclaration": declaration})
        return [self.spell(location) for location in found or []]

    def highlights(self, name, place):
        return [(self.quote(name, found["range"]), ("text", "read", "write")[found["kind"] - 1])
                for found in self.at("documentHighlight", name, place) or []]

    def hints(self, name, first=0, last=100000):
        """The labels by line, counted from 1."""
        span = {"start": {"line": first, "character": 0}, "end": {"line": last, "character": 0}}
        lines = {}
        for hint in self.ask("textDocument/inlayHint", textDocument=self.document(name), range=span) or []:
            lines.setdefault(hint["position"]["line"] + 1, []).append(hint["label"])
        return lines
