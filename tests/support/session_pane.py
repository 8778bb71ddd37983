"""Made-up sessions for the Sessions pane, whose searches and reads the real engine answers."""

import os
import subprocess
import time

from grepglass.search import Call, Engine
from grepglass.search.sessions import sessions_at
from grepglass.tui.panes.sessions.source import SessionSource
from grepglass.tui.sessions_app import SessionsApp

from support.logs import START, iso, lines, write
from support.trees import numbered, write_tree

FILES = {
    ".gitignore": "build/\n",
    "build/tax.py": "def tax_rate(region):\n    return 0.2\n",
    "docs/refunds.md": numbered("Rule {} of refunds.", 12),
    "docs/shipping.md": numbered("Rule {} of shipping.", 12),
    "jobs/nightly.py": "from shop import refunds\n\nrefunds.issue_refund(stuck_order)\n",
    "jobs/weekly.py": "print('weekly')\n",
    "shop/cart.py": numbered("cart_step_{} = 0", 30),
    "shop/refunds.py": "def issue_refund(order):\n" + numbered("    check_{}(order)", 23),
    "shop/routes.py": numbered("route('/refund/{}', issue_refund)", 24),
}
FAILED_TEST = """Exit code 1
Traceback (most recent call last):
  File "jobs/nightly.py", line 3, in <module>
AttributeError: module 'shop.refunds' has no attribute 'issue_refund'"""
_TOKENS_AT_THE_START = 2000


def write_project(home):
    return write_tree(home / "shop", FILES, git=True)


def commit_all(root, second):
    """Commit the tree at a time relative to the logs' start, and return the commit's id."""
    when = f"{int(START + second)} +0000"
    identity = ["-c", "user.name=t", "-c", "user.email=t@example.com"]
    dates = os.environ | {"GIT_AUTHOR_DATE": when, "GIT_COMMITTER_DATE": when}
    for words in (["add", "."], ["commit", "-qm", "Change"]):
        subprocess.run(["git", "-C", root, *identity, *words], check=True, env=dates)
    return subprocess.check_output(["git", "-C", root, "rev-parse", "HEAD"], text=True).strip()


class Log:
    """Claude Code's log. Each request's input grows by a token for three bytes of text."""

    def __init__(self, root, prompt, session_id="a1", cwd=None, second=0):
        self.root, self.id, self.cwd, self.second = root, session_id, str(cwd or root), second
        self.records, self.tokens, self.subagent = [], _TOKENS_AT_THE_START, {}
        self.hears(prompt)

    def hears(self, text, **fields):
        self.tokens += len(text) // 3
        return self._add("user", message={"role": "user", "content": text}, **fields)

    def says(self, text):
        return self._answer({"type": "text", "text": text})

    def calls(self, tool, reply=None, is_error=False, **args):
        """With no `reply`, the engine gives it."""
        if reply is None:
            with Engine(self.root, profile="claude-code") as engine:
                reply = engine.call(Call(tool, args)).text.replace(str(self.root), self.cwd)
        call_id = f"t{len(self.records)}"
        self._answer({"type": "tool_use", "id": call_id, "name": tool, "input": args})
        self.tokens += 0 if self.subagent else len(reply) // 3
        result = {"type": "tool_result", "tool_use_id": call_id, "content": reply}
        content = [result | {"is_error": is_error}]
        return self._add("user", message={"role": "user", "content": content})

    def reads(self, path, **args):
        return self.calls("Read", file_path=path, **args)

    def greps(self, pattern, **args):
        return self.calls("Grep", pattern=pattern, output_mode="content", **args)

    def edits(self, path, old, new):
        file = self.root / path
        file.write_text(file.read_text().replace(old, new, 1))
        reply = f"The file {path} has been updated successfully."
        return self.calls("Edit", reply, file_path=path, old_string=old, new_string=new)

    def has_a_subagent_read(self, path):
        self.subagent = {"isSidechain": True, "agentId": "helper"}
        self.reads(path)
        self.subagent = {}
        return self

    def compacts(self):
        self._add("system", subtype="compact_boundary", compactMetadata={"trigger": "auto"})
        self.tokens = _TOKENS_AT_THE_START
        return self.hears("The work so far: a rename.", isCompactSummary=True)

    def write(self, home, *, is_running=False):
        path = write(home / ".claude/projects/shop" / f"{self.id}.jsonl", lines(self.records))
        if not is_running:
            # A log that was older than the project's files would put them in doubt.
            os.utime(path, (time.time() + 3600,) * 2)
        return path

    def _answer(self, part):
        usage = {"input_tokens": self.tokens, "output_tokens": 0}
        message = {"id": f"m{len(self.records)}", "role": "assistant", "content": [part]}
        return self._add("assistant", message=message | {"usage": usage, "model": "m-1"})

    def _add(self, kind, **fields):
        self.second += 1
        own = (r["uuid"] for r in reversed(self.records) if ("agentId" in r) == bool(self.subagent))
        record = {
            "type": kind,
            "uuid": f"u{len(self.records)}",
            "parentUuid": next(own, None),
            "sessionId": self.id,
            "timestamp": iso(self.second),
            "cwd": self.cwd,
            "gitBranch": "main",
        }
        self.records.append(record | self.subagent | fields)
        return self


def renaming(root, **facts):
    """Six calls: a cut search, a subagent, an edit, a compaction, and a run that fails."""
    commit_all(root, -60)
    log = Log(root, "Rename issue_refund to [bold]refund_order[/]", **facts)
    log.reads("shop/refunds.py").says("Now its uses.")
    log.greps("issue_refund", path="shop/routes.py", head_limit=6)
    log.has_a_subagent_read("shop/cart.py")
    log.edits("shop/refunds.py", "def issue_refund(", "def refund_order(").compacts()
    log.calls("Bash", FAILED_TEST, is_error=True, command="python -m pytest jobs")
    log.reads("docs/refunds.md", offset=1, limit=6)
    return log.says("The function has its new name.")


def misled(root, **facts):
    log = Log(root, "Where is tax_rate defined?", **facts).greps("def tax_rate")
    return log.says("There is no tax_rate function in this repository.")


def wasteful(root, **facts):
    log = Log(root, "Which steps are there?", **facts)
    for pattern in ('step_12"', "step_12", 'step_13"', "step_13"):
        log.greps(pattern)
    return log.says("There are thirty.")


def healthy(root, prompt="What is the first step?", **facts):
    return Log(root, prompt, **facts).reads("shop/cart.py").says("It is cart_step_1.")


def app_on(engine, log=None, **source):
    return SessionsApp(engine, SessionSource(named=sessions_at(log) if log else (), **source))


def text_in(user, widget):
    """A widget's text, with its borders, line breaks and padding gone."""
    x, y, width, height = widget.region
    text = " ".join(line[x : x + width] for line in user.lines()[y : y + height])
    return " ".join(text.translate(dict.fromkeys(map(ord, "│─╭╮╰╯"), " ")).split())
