"""Hermes's terminal: both streams in one JSON field, cut in the middle."""

import re

from grepglass.search.harnesses.hermes.payload import to_json
from grepglass.search.harnesses.hermes.privacy import mask_secrets
from grepglass.search.harnesses.hermes.reply_parser import fields_of
from grepglass.search.harnesses.hermes.state import TERMINAL, located, state_of
from grepglass.search.harnesses.kit.arguments import COMMAND
from grepglass.search.harnesses.kit.shell_tool import shell_tool, split_at_cut, without_escape_codes
from grepglass.search.harnesses.kit.truncation import keep_ends
from grepglass.search.pipeline.behaviour import Behaviour
from grepglass.search.pipeline.context import Context
from grepglass.search.pipeline.cuts import Measure
from grepglass.search.pipeline.params import Args, Param, Role
from grepglass.search.pipeline.tool import Answer, LoggedOutput
from grepglass.search.pipeline.tracked_text import TrackedText
from grepglass.search.shell.interpreter import replay
from grepglass.search.shell.settings import ShellSettings
from grepglass.search.shell.syntax.nodes import NotReplayed

_SHELL = ShellSettings("/usr/bin/bash: line 3")
_TRAILER = 56
"""The length of the mark, apart from the folder's name, by which Hermes follows a `cd`."""
_HEAD_SHARE = 0.4
_CUT_MARK = "\n\n... [OUTPUT TRUNCATED - "
_CUT_NOTICE = re.compile(re.escape(_CUT_MARK) + r".*\n\n")
_NO_MATCHES = "No matches found (not an error)"
_MEANINGS_OF_1 = {
    **dict.fromkeys(("rg", "grep", "egrep", "fgrep"), _NO_MATCHES),
    "find": "Some directories were inaccessible (partial results may still be valid)",
    "git": "Non-zero exit (often normal — e.g. 'git diff' returns 1 when files differ)",
}


def _run(args: Args, context: Context) -> Answer:
    if args["background"] or args["pty"]:
        raise NotReplayed("it runs in the background, or on a terminal of its own")
    command, state = args["command"], state_of(context)
    output = replay(command, context, _SHELL, located(args["workdir"] or ".", context))
    state.folder = output.cwd
    state.in_a_row.record(TERMINAL)
    state.rereads.clear()
    kept = _cut(output.text, _TRAILER + len(output.cwd), context.behaviour.output_limit)
    text = without_escape_codes(kept).strip()
    fields: dict[str, object] = {"output": mask_secrets(text, context, in_terminal=True)}
    fields |= {"exit_code": output.status, "error": None}
    last_words = re.split(r"&&|[|;]", command)[-1].split()
    last_program = next((word for word in last_words if "=" not in word), "").rpartition("/")[2]
    if output.status == 1 and last_program in _MEANINGS_OF_1:
        fields["exit_code_meaning"] = _MEANINGS_OF_1[last_program]
    return output.answer(to_json(fields), says_capped=kept is not output.text)


def _cut(text: TrackedText, trailer: int, size: int | None) -> TrackedText:
    total = len(text) + trailer
    if size is None or total <= size:
        return text
    notice = ""
    for _ in range(3):  # The notice counts towards the size, and so changes its own number.
        room = max(size - len(notice), 0)
        notice = f"{_CUT_MARK}{total - room:,} chars omitted out of {total:,} total] ...\n\n"
    head = int(room * _HEAD_SHARE)
    return keep_ends(text, head, room - head - trailer, Measure.CHARACTERS).around(notice)


def _unwrap(text: str) -> LoggedOutput | None:
    fields = fields_of(text) or {}
    printed, status = fields.get("output"), fields.get("exit_code")
    if not isinstance(printed, str):
        return None
    return split_at_cut(printed, _CUT_NOTICE, status if isinstance(status, int) else None)


TERMINAL_TOOL = shell_tool(
    TERMINAL,
    (
        COMMAND,
        Param("workdir", role=Role.WORKDIR),
        Param("background", bool, False),
        Param("pty", bool, False),
    ),
    _run,
    Behaviour(output_limit=50_000, says_cap=True, says_total=False),
    shell=_SHELL,
    unwrap=_unwrap,
    cap_notices=("[OUTPUT TRUNCATED - ",),
)
