"""A stand-in for the plugin in a running DSH, at the other end of dsh-gc's pipes."""

import json
import os
import subprocess
import sys
from contextlib import suppress
from functools import reduce
from operator import getitem
from pathlib import Path

from dsh_gc.model.home.memory import Memory
from dsh_gc.plugin.link import Link
from dsh_gc.plugin.serving import PROTOCOL, do_job

UNITS = ("workspace", "schedule", "message_feedback")


class Scripted:
    def __init__(self, home):
        self.home = Path(getattr(home, "path", home))
        self.unsent, self.busy, self.lacks, self.expressions = [], [], [], []
        self.calls, self.extents, self.prompts = [], {}, {}
        self.is_alive, self.has_cancelled, self.has_new_children = True, False, False
        self.before = self.after = lambda call: None
        self._lines, self.open, self.memory = [], [], Memory()

    def ask(self, job, order=None, **request):
        """dsh-gc's last line, or None if DSH did not live to see it."""
        roots = {
            "profile": "web",
            "sessions": str(self.home / "sessions"),
            "compresses": True,
            "store": str(self.home / "attachments/v1"),
            "spill": None,
            "storages": {unit: str(self._storage(unit)) for unit in UNITS},
            "expressions": self.expressions,
        }
        dsh = {"pid": os.getpid(), "lacks": self.lacks, "roots": roots}
        usual = {"job": job, "request": request, "home": str(self.home), "dsh": dsh}
        usual["protocol"] = PROTOCOL
        extent = self.extents.get(str(request.get("plan")))
        self._lines, self._last = [{**usual, "extent": extent, **(order or {})}], None
        self._do_job()
        if self._last and self._last.get("extent"):
            self.extents[self._last["value"]["plan"]] = self._last["extent"]
        return self._last

    def _do_job(self):
        with suppress(OSError):
            do_job(Link(self, self), self.memory)
        if self.memory.must_end:
            self.memory = Memory()

    def job(self, job, order=None, **request):
        answer = self.ask(job, order, **request)
        assert "value" in answer, answer
        return answer["value"]

    def refusal(self, job, order=None, **request):
        return self.ask(job, order, **request)["error"]["code"]

    def approved(self, job, **request):
        return {**request, "plan": self.job(job, **request)["plan"], "apply": True}

    def apply(self, job, **request):
        return self.job(job, **self.approved(job, **request))

    def at(self, point, action):
        self.before = lambda call: call.get("point") == point and action()

    def readline(self):
        return json.dumps(self._lines.pop(0)).encode() if self.is_alive else b""

    def flush(self):
        pass

    def write(self, text):
        line = json.loads(text)
        if "call" in line and self.is_alive:
            self.calls.append(line)
            self.before(line)
        if not self.is_alive:
            raise BrokenPipeError
        if "call" in line:
            try:
                self._lines.append({"value": self._answer(**line)})
            except RuntimeError as error:
                self._lines.append({"error": str(error)})
            self.after(line)
        elif "protocol" not in line:
            self._last = line

    def _answer(self, call, unit=None, entries=(), **more):
        if call == "regroup":
            self.regroup(entries, **more)
        elif entries:
            self.edit(call, unit, entries)
        return {
            "open": [],
            "flush": {
                "unsent": self.unsent,
                "busy": self.busy,
                "prompts": self.prompts,
                "open": self.open,
            },
            "close": {
                "hasNewChildren": self.has_new_children,
                "wereOpen": self.open,
                "isOpen": more.get("mayClose") is False and bool(set(self.open) & set(more["ids"])),
            },
            "reached": self.has_cancelled,
            "scanned": self.has_cancelled,
        }.get(call)

    def edit(self, call, unit, entries):
        document = json.loads(self._storage(unit).read_bytes())
        for entry in sorted(entries, key=lambda entry: entry["position"]):
            within, key = reduce(getitem, entry["place"], document), entry["key"]
            if call == "remove":
                within.remove(key) if isinstance(within, list) else within.pop(key)
            elif key not in within and isinstance(within, list):
                within.insert(entry["position"], key)
            elif key not in within:
                within[key] = entry["value"]
        if document != json.loads(self._storage(unit).read_bytes()):
            self._storage(unit).write_text(json.dumps(document), encoding="utf-8")

    def regroup(self, entries, ids, make, drop):
        document = json.loads(self._storage("workspace").read_bytes())
        table = document["tables"]["workspaces"]
        members = {one["path"]: one["sessionIds"] for one in table.values()}
        for folder in set(make).difference(members):
            table[folder] = {"path": folder, "sessionIds": members.setdefault(folder, [])}
        for some in members.values():
            some[:] = [id for id in some if id not in ids]
        for entry in entries:
            members.get(entry["value"], []).insert(entry["position"], entry["key"])
        for id, one in list(table.items()):
            if one["path"] in drop and not one["sessionIds"]:
                del table[id]
        self._storage("workspace").write_text(json.dumps(document), encoding="utf-8")

    def _storage(self, unit):
        return self.home / f"storages/{unit}.json"


class WithEngine(Scripted):
    """The same, with a real process at the other end. `starts` counts how many it took."""

    def __init__(self, home, **options):
        super().__init__(home)
        self.process, self.starts, self._options = None, 0, options

    def _do_job(self):
        if not (self.process and self._greets_again()):
            self.close()
            command = [sys.executable, "-m", "dsh_gc", "plugin", "serve"]
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
            self.process = subprocess.Popen(command, **pipes, **self._options)
            self.starts += 1
            assert json.loads(self.process.stdout.readline())["protocol"] == PROTOCOL
        while self._lines:
            self.process.stdin.write(self.readline() + b"\n")
            self.write(self.process.stdout.readline())

    def _greets_again(self):
        with suppress(OSError):
            self.process.stdin.write(b"{}\n")
        return bool(self.process.stdout.readline())

    def close(self):
        if self.process:
            self.process.stdin.close(), self.process.stdout.close()
            assert self.process.wait(60) == 0
