"""Works out what to replay for a call that a hook rewrote, or that ran inside a wrapper.

A wrapper is a program, such as a token saver, that changes a command's output and that we cannot
run. The plain command is replayed in its place.
"""

import re

from grepglass.search.logs.builder import SessionBuilder, is_too_deep
from grepglass.search.logs.fields import Record
from grepglass.search.logs.session import LoggedCall
from grepglass.search.model import Call
from grepglass.search.shell.steps import steps_in

UNNAMED_HOOK = "a hook"

_RTK = "rtk"
_RTK_PREFIX = re.compile(r"(\A\s*|[;&|\n]\s*)rtk (?:proxy )?(read |grep )?")
_RECURSIVE_FLAG = re.compile(r"(?:[^\n;|&]* )?-(?:[a-zA-Z]*[rR]|-recursive)")
_NAMES_RTK = re.compile(r"(?:\A|[ /])rtk(?:-rewrite| hook| rewrite)\b")
_REGROUPED_MATCHES = re.compile(r" matches in \d+(?: files|F):\n\n(?:> |\[file\] ).+ \(\d+")
_START_OF_A_REPLY = 400
_COMMAND_FIELDS = ("command", "cmd")
_PROGRAM = re.compile(r"(?:\A|[;&|\n])\s*(?:[\w./~-]*/)?([\w.-]+)")
_REWRITTEN = "A hook rewrote some calls. They are shown and replayed as they really ran."


def note_rewrite(builder: SessionBuilder, call: LoggedCall, args: Record) -> None:
    """Note that a hook gave a call other arguments before it ran."""
    if not args or is_too_deep(args.values()):
        return
    rewritten = builder.tool_names.calls_to_replay(call.tool, args)
    typed, ran = command_in(call.replay), command_in(rewritten)
    if rewritten == call.replay or (typed and typed == ran):
        return
    if _refusals(ran) - _refusals(typed):
        added = [name for name in _PROGRAM.findall(ran) if name not in _PROGRAM.findall(typed)]
        call.wrapper = added[0] if added else UNNAMED_HOOK
    else:
        call.replay = rewritten
        builder.assume(_REWRITTEN)


def note_unlogged_rewrite(builder: SessionBuilder, call: LoggedCall) -> None:
    """Note that a hook rewrote a call, whether or not the log has said how."""
    if call.replay == builder.tool_names.calls_to_replay(call.tool, call.args):
        call.wrapper = call.wrapper or UNNAMED_HOOK


def note_hook(call: LoggedCall, hook_command: str) -> None:
    """Note a hook that ran before a call. The log has its command, but not what it did."""
    if _NAMES_RTK.search(hook_command) and command_in(call.replay):
        call.wrapper = _RTK


def unwrap(call: LoggedCall) -> None:
    """Notice a wrapper that the agent typed, or that only the layout of the reply gives away."""
    line = command_in(call.replay)
    if _RTK in line and _RTK_PREFIX.search(line):
        recurses = "Is a directory" not in (call.text or "")
        call.wrapper, call.replay = _RTK, tuple(_plain(each, recurses) for each in call.replay)
    elif line and not call.wrapper and has_regrouped_matches(call):
        call.wrapper = "a token saver"


def has_regrouped_matches(call: LoggedCall) -> bool:
    """Whether the reply lists a search's matches in a token saver's layout."""
    return bool(_REGROUPED_MATCHES.search(call.text or "", 0, _START_OF_A_REPLY))


def command_in(calls: tuple[Call, ...]) -> str:
    """Give the command line of the first call, or nothing if it is not a shell's."""
    lines = (calls[0].args.get(name) for name in _COMMAND_FIELDS) if calls else ()
    return next((line for line in lines if isinstance(line, str)), "")


def _plain(call: Call, recurses: bool) -> Call:
    """In most versions, `rtk grep` searches folders without being asked to."""

    def without_prefix(prefix: re.Match[str]) -> str:
        before, program = prefix[1], prefix[2] or ""
        if program == "grep " and recurses and not before.startswith("|"):
            program += "" if _RECURSIVE_FLAG.match(prefix.string, prefix.end()) else "-r "
        return before + program.replace("read", "cat")

    lines = {name: call.args.get(name) for name in _COMMAND_FIELDS}
    plain = {n: _RTK_PREFIX.sub(without_prefix, v) for n, v in lines.items() if isinstance(v, str)}
    return Call(call.tool, {**call.args, **plain})


def _refusals(line: str) -> set[str]:
    """Give the reasons why steps of a command line cannot be replayed."""
    return {step.refusal for step in steps_in(line) if step.refusal}
