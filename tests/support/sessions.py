"""Plays an agent: its calls go to the real engine, and are logged as if on another machine."""

from pathlib import Path

from grepglass.search.engine import Engine
from grepglass.search.harnesses.registry import built_in_profiles
from grepglass.search.harnesses.translation import translate
from grepglass.search.logs.edits import WriteFile
from grepglass.search.logs.session import LoggedCall, Message, Session, Speaker
from grepglass.search.model import Call
from grepglass.search.pipeline.params import Role
from grepglass.search.pipeline.tool import ToolKind
from grepglass.search.sessions.auditor import Auditor
from grepglass.search.sessions.trees.checkout import open_checkout

from support.logs import CWD, START
from support.trees import numbered

HARNESSES = [p.name for p in built_in_profiles() if "." not in p.name and p.name != "default"]
SHOP = {
    ".gitignore": "gen/\nnode_modules/\n",
    "gen/tax.py": "\ndef lookup_tax(region):\n    return 0.2\n",
    "node_modules/pad/index.js": "left_pad()\n",
    "src/a_calls.py": numbered("issue_refund({})", 100),
    "src/cart.py": numbered("# {}", 29) + "def apply_coupon(cart):\n    return lookup_tax(cart)\n",
    "src/long.py": numbered("# {}", 2500) + "def late_fee():\n    pass\n",
    "src/refunds.py": "def issue_refund(order):\n    pass\n",
}


class Agent:
    def __init__(self, root, profile="opencode", **facts):
        self.root, self.facts, self.events = str(root), facts, []
        self.engine = Engine(root, profile=profile)

    def hears(self, text):
        self.events.append(Message(Speaker.USER, text, START))
        return self

    def says(self, text):
        self.events.append(Message(Speaker.AGENT, text, START))
        return self

    def calls(self, tool, args, text=None, **facts):
        """With no `text`, the reply is the engine's."""
        if text is None:
            text = self.engine.call(Call(tool, args)).text
        args = {
            name: value.replace(self.root, CWD) if isinstance(value, str) else value
            for name, value in args.items()
        }
        facts = {"time": START, "cwd": CWD, "replay": (Call(tool, args),)} | facts
        call_id = f"c{len(self.events)}"
        self.events.append(LoggedCall(call_id, tool, args, text.replace(self.root, CWD), **facts))
        return self

    def asks(self, kind, text=None, facts=None, **values):
        roles = {Role(name.replace("_", "-")): value for name, value in values.items()}
        call = translate(self.engine.profile, kind, roles, self.root).call
        return self.calls(call.tool, call.args, text, **facts or {})

    def greps(self, pattern, **values):
        return self.asks(ToolKind.GREP, pattern=pattern, **values)

    def reads(self, path, **values):
        return self.asks(ToolKind.READ, path=path, **values)

    def runs(self, command, text=None, **facts):
        return self.asks(ToolKind.SHELL, text, facts, command=command)

    def writes(self, path, content=""):
        return self.calls(
            "write", {"path": path, "content": content}, "Done.", edits=(WriteFile(path, content),)
        )

    @property
    def session(self):
        harness = self.engine.profile.name.partition(".")[0]
        facts = {"id": "s1", "harness": harness, "path": Path("/logs/s1.jsonl"), "cwd": CWD}
        return Session(timeline=tuple(self.events), **facts | self.facts)

    def auditor(self):
        return Auditor(self.session, open_checkout(self.session, self.root))

    def audit(self):
        return self.auditor().finished()

    def audit_of_log(self):
        return Auditor(self.session).audit


def brief(audit):
    return [(f.kind.value, f.call, f.evidence.value, f.target) for f in audit.findings]
