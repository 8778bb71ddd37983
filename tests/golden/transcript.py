"""Makes a profile's golden calls, and writes down each reply in a form that never varies."""

import hashlib
import json
import os
import re
import shlex
import shutil
from contextlib import suppress
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from grepglass.search import Call, Conversation, Engine, Reply

LONGEST_LINE = 500
MOST_LINES = 30
LONGEST_RUN = 4
NAMES_THE_LOCAL_BASH = ("opencode", "opencode-2", "mimo-code")


class Exchange(NamedTuple):
    record: str
    reply: Reply


def transcript(profile, calls, root):
    """Each reply and its record, under the line of `calls` that asked for it and its number."""
    records = {}
    conversation = None
    with Engine(root, profile=profile) as engine:
        for number, line in _lines_for(profile, calls):
            if not line.startswith("+ "):
                conversation = Conversation()
            call = _parse_call(line.removeprefix("+ ").replace("$ROOT", str(root)))
            reply = engine.call(call, conversation=conversation)
            names = {conversation.spill_folder: "$SPILLS", os.environ["HOME"]: "$HOME"}
            names |= _names_for(str(root))
            if profile in NAMES_THE_LOCAL_BASH:
                names[shutil.which("bash")] = "$BASH"
            records[number, line] = Exchange(_record(reply, names), replace(reply, groups=None))
    return records


def _names_for(root):
    """A cap can cut through the root's path, so its pieces are masked too, longest first."""
    ends = {root[start:]: "$END_OF_ROOT" for start in range(1, root.rindex("/"))}
    starts = {root[:end]: "$START_OF_ROOT" for end in range(len(root) - 1, len("/tmp"), -1)}
    return {root: "$ROOT", **ends, **starts}


def _lines_for(profile, calls):
    applies = True
    for number, line in enumerate(calls.splitlines()):
        if line.startswith("["):
            applies = profile in line.strip("[]").split()
        elif applies and line and not line.startswith("#"):
            yield number, line


def _parse_call(line):
    tool, *words = shlex.split(line)
    args = {}
    for word in words:
        name, _, value = word.partition("=")
        with suppress(ValueError):
            value = json.loads(value)
        args[name] = value
    return Call(tool, args)


def _record(reply, names):
    text = _masked(reply.text, names)
    lines = text.split("\n")
    kept = _abridged(lines)
    facts = [_masked(fact, names) for fact in _facts(reply)]
    if kept != lines:
        digest = hashlib.sha256(text.encode()).hexdigest()[:12]
        facts.append(f"abridged from {len(text)} characters, digest {digest}")
    rows = [*(f"| {line}" for line in kept), *(f"= {fact}" for fact in facts)]
    return "".join(_visible(row) + "\n" for row in rows)


def _facts(reply):
    if reply.groups is None:
        hidden = "hidden unknown"
    else:
        hidden = "; ".join(f"{group.count} {group.label}" for group in reply.groups)
    yield f"{reply.backend}: {reply.shown} shown; {hidden or 'none hidden'}"
    if reply.error:
        yield f"error {reply.error.kind}"
    for flag in reply.flags:
        yield f"flag {flag.kind}: {flag.message}"
    if reply.next_call:
        yield f"next {reply.next_call.tool} {json.dumps(dict(reply.next_call.args))}"


def _masked(text, names):
    for real, name in names.items():
        if real:
            text = text.replace(real, name)
    text = re.sub(r"(grep|python) \d+(?:\.\d+)+", r"\1", text)
    text = re.sub(r"Wall time: [\d.]+", "Wall time: $TIME", text)
    text = re.sub(r"  \d+ ?\w+ old\b", "  $AGE old", text)
    return re.sub(r"terminal_output_[0-9a-f]{8}", "terminal_output_$DIGEST", text)


def _abridged(lines):
    """Keep the ends of each run of like lines, so that a notice between two runs stays in view."""
    kept = []
    for _, run in groupby(lines, lambda line: re.sub(r"[\d\s]+", "", line)):
        kept += _ends([_shortened(line) for line in run], LONGEST_RUN)
    return _ends(kept, MOST_LINES)


def _ends(lines, most):
    if len(lines) <= most:
        return lines
    each = (most - 1) // 2
    return [*lines[:each], f"⟪{len(lines) - 2 * each} lines⟫", *lines[-each:]]


def _shortened(line):
    line = re.sub(r"(\w)\1{19,}", lambda run: f"⟪{len(run[0])} {run[1]}⟫", line)
    if len(line) <= LONGEST_LINE:
        return line
    each = LONGEST_LINE // 2
    return f"{line[:each]}⟪{len(line) - 2 * each} characters⟫{line[-each:]}"


def _visible(row):
    """Spell out control characters, and white space that an editor would strip."""
    row = "".join(c if c.isprintable() or c == "\t" else f"⟪{ord(c):02x}⟫" for c in row)
    if row == "| ":
        return "|"
    return row + "⟪end⟫" if row[-1].isspace() else row
