"""A session for the Sessions pane, logged on another machine, and the app opened on it."""

import os
import subprocess

from grepglass.search import Call, Engine
from grepglass.search.sessions.discovery import sessions_at
from grepglass.tui.panes.sessions.launch import SessionsApp
from grepglass.tui.panes.sessions.source import SessionSource

from support.logs import CWD, START, pi_call, pi_entry, pi_header, write
from support.trees import numbered, write_tree

FILES = {
    ".gitignore": "build/\n",
    "build/tax.py": "def tax_rate(region):\n    return 0.2\n",
    "cart.py": numbered("step_{} = 0", 30),
    "routes.py": numbered("route('/page/{}')", 120) + "route('/checkout')\n",
}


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


def called(root, tool, **args):
    with Engine(root, profile="pi") as engine:
        return pi_call(f"{tool}{args}", tool, args, engine.call(Call(tool, args)).text)


def said(text):
    return pi_entry("assistant", [{"type": "text", "text": text}])


def misled(root, session_id="a1", cwd=CWD, second=0):
    return [
        pi_header(session_id, cwd, second),
        pi_entry("user", "Where is [bold]tax_rate[/] defined?"),
        *called(root, "read", path="cart.py", offset=3, limit=5),
        *called(root, "grep", pattern="route"),
        *called(root, "grep", pattern="def tax_rate"),
        said("There is no tax_rate function in this repository."),
    ]


def wasteful(root, session_id="c3", cwd=CWD, second=0):
    return [
        pi_header(session_id, cwd, second),
        pi_entry("user", "Which steps are there?"),
        *called(root, "grep", pattern='step_12"'),
        *called(root, "grep", pattern="step_12"),
        *called(root, "grep", pattern='step_13"'),
        *called(root, "grep", pattern="step_13"),
        *called(root, "read", path="cart.py"),
        said("There are thirty."),
    ]


def healthy(root, session_id="b2", cwd=CWD, second=0):
    return [
        pi_header(session_id, cwd, second),
        pi_entry("user", "What is the first step?"),
        *called(root, "read", path="cart.py"),
        said("It is step_1."),
    ]


def write_log(home, records):
    return write(home / ".pi/agent/sessions/shop" / f"{records[0]['id']}.jsonl", records)


def app_on(engine, log=None, **source):
    return SessionsApp(engine, SessionSource(named=sessions_at(log) if log else (), **source))
