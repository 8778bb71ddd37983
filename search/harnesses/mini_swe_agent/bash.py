"""mini-swe-agent's only tool: a new shell for each command, whose output a template wraps."""

import json
import re
from collections.abc import Callable
from functools import partial

from grepglass.search.harnesses.kit.arguments import COMMAND
from grepglass.search.harnesses.kit.shell_tool import (
    shell_tool,
    without_first_fragment,
    without_last_fragment,
)
from grepglass.search.harnesses.kit.truncation import TextEnds, keep_ends
from grepglass.search.logs.fields import first_string, integer, string
from grepglass.search.logs.records import parse_object
from grepglass.search.pipeline.behaviour import Behaviour
from grepglass.search.pipeline.context import Context
from grepglass.search.pipeline.cuts import Measure
from grepglass.search.pipeline.params import Args
from grepglass.search.pipeline.tool import Answer, LoggedOutput, Tool
from grepglass.search.pipeline.tracked_text import TrackedText
from grepglass.search.shell.interpreter import replay
from grepglass.search.shell.settings import ShellSettings

_SHELL = ShellSettings(name="bash: line 1")
_WARNING = (
    "The output of your last command was too long.\n"
    "Please try a different command that produces less output.\n"
    "If you're looking at a file you can try use head, tail or sed to view a smaller number of"
    " lines selectively.\n"
    "If you're using grep or find and it produced too much output, you can use a more selective"
    " search pattern.\n"
    "If you really need to see something from the full command's output, you can redirect output"
    " to a file and then search in that file."
)
_STATUS = re.compile(r"(<exception>.*?</exception>\n)?<returncode>(-?\d{1,3})</returncode>\n", re.S)
_WHOLE = re.compile(r"<output>\n(.*)</output>\s*", re.DOTALL)
_ENDS = re.compile(r"<output_head>\n(.*?)\n</output_head>\n.*?<output_tail>\n(.*)", re.DOTALL)
# Jinja's `tojson` also escapes the characters that matter in HTML.
_HTML_ESCAPES = {ord(character): f"\\u{ord(character):04x}" for character in "<>&'"}

Template = Callable[[int, TrackedText, TextEnds | None], TrackedText]
"""Words a reply, given the exit status, the whole output, and its ends if it is to be cut."""


def _run(template: Template, args: Args, context: Context) -> Answer:
    output, behaviour = replay(args["command"], context, _SHELL), context.behaviour
    # Python reads the output in text mode, which turns every line ending into a newline.
    text = output.text.map_text(lambda piece: piece.replace("\r\n", "\n").replace("\r", "\n"))
    limit, ends = behaviour.output_limit, None
    if limit is not None and len(text) >= limit:
        head, tail = behaviour.kept_ends or (limit // 2, limit // 2)
        ends = keep_ends(text, head, tail, Measure.CHARACTERS)
    return output.answer(template(output.status, text, ends), says_capped=ends is not None)


def _in_tags(status: int, text: TrackedText, ends: TextEnds | None) -> TrackedText:
    opening = f"<returncode>{status}</returncode>\n"
    if ends is None:
        return TrackedText(opening, "<output>\n", text, "</output>")
    elided = f"<elided_chars>\n{_elided(text, ends)} characters elided\n</elided_chars>"
    return TrackedText(
        f"{opening}<warning>\n{_WARNING}\n</warning><output_head>\n",
        ends.around(f"\n</output_head>\n{elided}\n<output_tail>\n"),
        "\n</output_tail>",
    )


def _in_json(status: int, text: TrackedText, ends: TextEnds | None) -> TrackedText:
    opening = f'{{\n  "returncode": {status},\n'
    if ends is None:
        return TrackedText(opening, '  "output": "', _escaped(text), '"\n}')
    return TrackedText(
        f'{opening}  "output_head": "',
        TextEnds(*map(_escaped, ends)).around('",\n  "output_tail": "'),
        f'",\n  "elided_chars": {_elided(text, ends)},\n  "warning": "Output too long."\n}}',
    )


def _elided(text: TrackedText, ends: TextEnds) -> int:
    return len(text) - len(ends.head) - len(ends.tail)


def _escaped(text: TrackedText) -> TrackedText:
    return text.map_text(lambda piece: json.dumps(piece)[1:-1].translate(_HTML_ESCAPES))


def unwrap_tags(text: str) -> LoggedOutput | None:
    """Take the output from a reply in tags. Give None if the reply is worded otherwise."""
    if not (opening := _STATUS.match(text)):
        return None
    status, is_unfinished = int(opening[2]), opening[1] is not None
    if whole := _WHOLE.fullmatch(text, opening.end()):
        return LoggedOutput(whole[1], status=status, unfinished=is_unfinished)
    if ends := _ENDS.match(text, max(text.find("<output_head>"), 0)):
        return _cut_output(ends[1], ends[2].rstrip().removesuffix("\n</output_tail>"), status)
    return None


def unwrap_json(text: str) -> LoggedOutput | None:
    """Take the output from a reply in JSON. Give None if the reply is worded otherwise."""
    reply = parse_object(text)
    if (status := integer(reply, "returncode")) is None:
        return None
    if (whole := first_string(reply, "output")) is not None:
        return LoggedOutput(whole, status=status, unfinished="exception_info" in reply)
    return _cut_output(string(reply, "output_head"), string(reply, "output_tail"), status)


def _cut_output(head: str, tail: str, status: int) -> LoggedOutput:
    return LoggedOutput(without_last_fragment(head), without_first_fragment(tail), status)


def _bash(template: Template, unwrap: Callable[[str], LoggedOutput | None]) -> Tool:
    return shell_tool(
        "bash",
        (COMMAND,),
        partial(_run, template),
        Behaviour(output_limit=10_000, says_cap=True, says_total=False),
        shell=_SHELL,
        unwrap=unwrap,
        cap_notices=("output_head",),
    )


BASH_IN_TAGS = _bash(_in_tags, unwrap_tags)
BASH_IN_JSON = _bash(_in_json, unwrap_json)
