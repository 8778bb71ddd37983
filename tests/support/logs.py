"""Writes small agent logs, and reads them back."""

import json
import sqlite3
import zipfile
from contextlib import closing
from datetime import UTC, datetime

from click.testing import CliRunner

from grepglass.search.logs.session import (
    Attachment,
    Clearing,
    Compaction,
    LoggedCall,
    Message,
    Usage,
)
from grepglass.search.sessions.loading import load_summary, resolve_sessions
from grepglass.tui.cli import audit

START = 1_780_000_000
CWD = "/srv/shop"


def iso(second=0):
    return datetime.fromtimestamp(START + second, UTC).isoformat().replace("+00:00", "Z")


def millis(second=0):
    return (START + second) * 1000


def lines(records):
    return "".join(json.dumps(r, separators=(",", ":"), ensure_ascii=False) + "\n" for r in records)


def write(path, body):
    """Write text, bytes, one record, or a list of records as JSONL."""
    if isinstance(body, dict | list):
        body = lines(body if isinstance(body, list) else [body])
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(body.encode() if isinstance(body, str) else body)
    return path


def write_store(path, **tables):
    """Write an SQLite store in WAL mode from lists of rows; objects and lists become JSON."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(path)) as store, store:
        store.execute("PRAGMA journal_mode = WAL")
        for name, rows in tables.items():
            columns = list(dict.fromkeys(column for row in rows for column in row))
            store.execute(f"CREATE TABLE {name} ({', '.join(columns)})")
            for row in rows:
                values = [row.get(column) for column in columns]
                values = [json.dumps(v) if isinstance(v, dict | list) else v for v in values]
                store.execute(f"INSERT INTO {name} VALUES ({','.join('?' * len(values))})", values)
    return path


def zip_folder(folder, archive):
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as bundle:
        for path in sorted(folder.rglob("*")):
            bundle.write(path, path.relative_to(folder))
    return archive


def load(name, home=None, project=None):
    (summary,) = resolve_sessions(str(name), home, project)
    return load_summary(summary)


def transcript(session):
    """Give a line for each event, such as `user: …` or `[SUBAGENT] TOOL -> TEXT`."""
    pairs = zip(session.timeline, outline(session), strict=True)
    return [line for event, line in pairs if isinstance(event, Message | LoggedCall)]


def outline(session):
    """Give a line for every event. One that refers to others lists them."""
    return [
        f"[{event.subagent}] {_line(event)}" if event.subagent else _line(event)
        for event in session.timeline
    ]


def _line(event):
    match event:
        case Message():
            return f"{event.speaker}: {event.text}"
        case LoggedCall():
            return f"{event.tool} -> {event.text}"
        case Usage():
            return f"request {event.input_tokens}/{event.output_tokens}"
        case Attachment():
            return f"{event.kind} {event.source}".strip() + f": {event.text}"
        case Compaction():
            return f"compaction keeps {[*map(_line, event.kept)]}"
        case Clearing():
            what = "replies" if event.replies_only else "all"
            restored = f", restores {[*map(_line, event.restored)]}" if event.restored else ""
            return f"clears {what} of {[*map(_line, event.cleared)]}{restored}"
    return "gap"


def pi_header(session_id="a1", cwd=CWD, second=0):
    return {"type": "session", "version": 3, "id": session_id, "timestamp": iso(second), "cwd": cwd}


def pi_entry(role, content, second=0, **fields):
    message = {"role": role, "content": content, **fields}
    return {"type": "message", "parentId": None, "timestamp": iso(second), "message": message}


def pi_call(call_id, tool, args, text, second=0, api="anthropic-messages", **result):
    request = {"type": "toolCall", "id": call_id, "name": tool, "arguments": args}
    content = [{"type": "text", "text": text}]
    return [
        pi_entry("assistant", [request], second, api=api, model="m-1"),
        pi_entry("toolResult", content, second, toolCallId=call_id, toolName=tool, **result),
    ]


def pi_log(session_id="a1", cwd=CWD, second=0):
    """A whole session, in the simplest of the formats."""
    return [
        pi_header(session_id, cwd, second),
        pi_entry("user", "Where is the café's total?", second),
        *pi_call("c1", "grep", {"pattern": "total"}, "cart.py:3: total = 0", second),
        pi_entry("assistant", [{"type": "text", "text": "In cart.py."}], second),
    ]


PI_TRANSCRIPT = [
    "user: Where is the café's total?",
    "grep -> cart.py:3: total = 0",
    "agent: In cart.py.",
]


def audit_of(log, root, *options):
    """Run `grepglass audit --json` on a log, and return what it prints."""
    result = CliRunner().invoke(audit.command, [str(log), "--root", str(root), "--json", *options])
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)
