"""Times the audit of a long log, without replay, against `json.loads` on each of its lines."""

import json
import random
import tempfile
from itertools import product
from pathlib import Path

from timing import medians, timed

from grepglass.search import open_audit
from grepglass.search.sessions import as_plain_text, audit_sections

LOG_SIZE = 100_000_000
FOLDER = "/srv/shop"
WORDS = [
    *("cart", "order", "price", "stock", "refund", "invoice"),
    *("ledger", "basket", "coupon", "parcel", "tariff", "voucher"),
]


class ClaudeLog:
    """Turns of searching, reading, editing and testing, in records as full as Claude Code's."""

    def __init__(self, file):
        self.file, self.random, self.records = file, random.Random(7), 0

    def name(self):
        return "_".join(self.random.sample(WORDS, 3))

    def path(self):
        return f"src/{self.random.choice(WORDS)}/{self.name()}.py"

    def code(self):
        return f'    {self.name()} = {self.random.choice(WORDS)}("{self.records}")'

    def record(self, kind, message, **fields):
        self.records += 1
        ids = [f"{n:08x}-0000-4000-8000-000000000000" for n in (self.records - 1, self.records, 0)]
        record = {"parentUuid": ids[0], "isSidechain": False, "userType": "external", "cwd": FOLDER}
        record |= {"sessionId": ids[2], "version": "2.1.0", "gitBranch": "main", "type": kind}
        record |= {"message": message, "uuid": ids[1], "timestamp": "2026-05-28T10:00:00.000Z"}
        self.file.write(json.dumps(record | fields, separators=(",", ":")) + "\n")

    def assistant(self, part):
        usage = {"input_tokens": 4, "cache_creation_input_tokens": 812, "output_tokens": 96}
        usage |= {"cache_read_input_tokens": 48_211, "service_tier": "standard"}
        message = {"id": f"msg_{self.records:024}", "type": "message", "role": "assistant"}
        message |= {"model": "m-1", "content": [part], "stop_reason": None, "usage": usage}
        self.record("assistant", message, requestId=f"req_{self.records:024}")

    def say(self, text):
        self.assistant({"type": "text", "text": text})

    def call(self, tool, args, text, **shown):
        call_id = f"toolu_{self.records:024}"
        self.assistant({"type": "tool_use", "id": call_id, "name": tool, "input": args})
        result = {"tool_use_id": call_id, "type": "tool_result", "content": text}
        self.record("user", {"role": "user", "content": [result]}, toolUseResult=shown)

    def grep(self, name, path):
        count = self.random.choices([0, 3, 12, 40, 250], [15, 40, 28, 15, 2])[0]
        paths = [path, *(self.path() for _ in range(count // 3))]
        hits = (
            f"{paths[n // 3]}:{self.random.randint(1, 400)}:{self.code()}" for n in range(count)
        )
        text = "\n".join(hits) or "No matches found"
        notice = "\n\n[Showing results with pagination = limit: 250]" if count == 250 else ""
        args = {"pattern": name, "output_mode": "content", "-n": True}
        self.call("Grep", args, text + notice, mode="content", content=text, numLines=count)
        return count

    def read(self, path):
        args, first = {"file_path": f"{FOLDER}/{path}"}, 1
        lines = [self.code() for _ in range(self.random.choice([40, 120, 300, 600]))]
        if self.random.random() < 0.4:
            first, lines = self.random.randint(2, 400), lines[:60]
            args |= {"offset": first, "limit": len(lines)}
        text = "\n".join(f"{number:6}\t{line}" for number, line in enumerate(lines, first))
        content = {"filePath": args["file_path"], "content": "\n".join(lines), "startLine": first}
        self.call("Read", args, text, type="text", file=content)
        return content["content"]

    def shell(self, command, count):
        text = "\n".join(f"{self.path()}:{n + 1}:{self.code()}" for n in range(count))
        self.call("Bash", {"command": command}, text, stdout=text, stderr="", interrupted=False)

    def short_search(self):
        self.shell(f"rg -n {self.name()} src", 10)

    def turn(self):
        self.record("user", {"role": "user", "content": f"Why is {self.name()} wrong?"})
        for _ in range(3):
            name, path = self.name(), self.path()
            self.say(f"Let me see where {name} is set, and what reads it.")
            if not self.grep(name, path) and self.random.random() < 0.3:
                self.say(f"There is no `{name}` in this project.")
            content = self.read(path)
        self.shell(f"rg -n {self.name()} src | head -20", 20)
        edit = {"file_path": f"{FOLDER}/{path}", "old_string": self.code()}
        self.call("Edit", edit | {"new_string": self.code()}, "Updated.", originalFile=content)
        self.shell(f"python -m pytest tests/test_{name}.py -q", 15)
        self.say(f"I changed {name} so that it does not round twice. The tests pass. " * 6)


def parse_lines(path):
    with path.open() as log:
        for line in log:
            json.loads(line)


def audit(path):
    with open_audit(path, replay=False) as result:
        as_plain_text(audit_sections(result))


def measure():
    shapes = {"mixed work": ClaudeLog.turn, "short searches alone": ClaudeLog.short_search}
    for (shape, add), size in product(shapes.items(), (LOG_SIZE, LOG_SIZE // 10)):
        with tempfile.TemporaryDirectory() as scratch:
            with (path := Path(scratch, "session.jsonl")).open("w") as file:
                log = ClaudeLog(file)
                while file.tell() < size:
                    add(log)
            ours, baseline = medians(timed(audit, path), timed(parse_lines, path), rounds=3)
            name = f"Audit {size // 1_000_000} MB of {shape}, to json.loads on each line (s)"
            yield name, ours, baseline, 2
