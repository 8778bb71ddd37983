"""A session for the Sessions pane, logged on another machine, and the app opened on it."""

from grepglass.search import Call, Engine
from grepglass.search.sessions.discovery import sessions_at
from grepglass.tui.panes.sessions.controller import SessionSource
from grepglass.tui.panes.sessions.launch import SessionsApp

from support.logs import CWD, pi_call, pi_entry, pi_header, write
from support.trees import numbered, write_tree

FILES = {
    ".gitignore": "build/\n",
    "build/tax.py": "def tax_rate(region):\n    return 0.2\n",
    "cart.py": numbered("step_{} = 0", 30),
    "routes.py": numbered("route('/page/{}')", 120) + "route('/checkout')\n",
}


def write_project(home):
    return write_tree(home / "shop", FILES, git=True)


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
