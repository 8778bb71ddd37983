"""Reads the error messages of search programs, shells and harnesses."""

import re
from typing import NamedTuple

from grepglass.search.errors import ErrorKind
from grepglass.search.masking import masked
from grepglass.search.model import Failure
from grepglass.search.pipeline.tool import ToolKind
from grepglass.search.sessions.calls import AuditedCall
from grepglass.search.sessions.findings.finding import Fault
from grepglass.search.sessions.log_paths import LogFolder

_STAND_INS = {"ugrep": "grep", "egrep": "grep", "fgrep": "grep", "bfs": "find"}
_SHELL_MESSAGE = re.compile(
    r"^(?:\S*/)?(?:(?P<shell>zsh|bash|sh|\(eval\))(?::(?: -c:| eval:)?(?: line)? ?\d+)?"
    r"|(?P<program>[a-z]+)): .*(?:\n\s+.*\n\s+\^.*\nerror: .*)?",
    re.MULTILINE,
)
_BROKEN_QUOTING = re.compile(
    r"""unmatched ["'`]|unexpected EOF|parse error|syntax error|bad (?:pattern|substitution)"""
)
_BRACKETED_NAME = re.compile(r"[/ ]\[+(?:\.{3})?[A-Za-z_]\w+\]+(?:[/.]|$)")
"""A name such as `app/[slug]`, which the agent meant as a path and never as a glob."""
_NOT_A_COMMAND = re.compile(
    r"(?:command not found|no such file or directory|permission denied): (\S+)"
    r"|(\S+): (?:command not found|No such file or directory|Permission denied)$"
)
_OF_THE_CALL = (ErrorKind.BAD_PATTERN, ErrorKind.BAD_ARGUMENT, ErrorKind.MISSING)
_TAG = re.compile(r"</?\w*error>")
_SCANNED = 2000
_LONGEST_MESSAGE = 200


class CallFailure(NamedTuple):
    fault: Fault
    message: str


def failure_in_message(message: str) -> CallFailure | None:
    """None for a message that does not blame the call, such as a denied permission or a crash."""
    fault = Fault.in_message(message[:_SCANNED])
    return CallFailure(fault, _brief(message)) if fault else None


def logged_failure(call: AuditedCall) -> CallFailure | None:
    """Why the call failed, if its reply says that it did."""
    if not call.command:
        return _refusal_of_a_tool(call)
    messages = list(_SHELL_MESSAGE.finditer(call.text, 0, _SCANNED))
    if not messages or _is_in_a_file(call):
        return None
    for message in messages:
        if message["shell"]:
            failure = _from_the_shell(message[0], call.command)
        else:
            failure = _from_a_program(message[0], message["program"], call)
        if failure:
            return failure
    return None


def replayed_failure(error: Failure | None, root: str) -> CallFailure | None:
    """Why a replay in `root` failed, if that was the call's doing, and not our backend's."""
    if not (error and error.kind in _OF_THE_CALL):
        return None
    failure = failure_in_message(LogFolder(root).without_folder(error.message))
    return failure if failure and failure.fault is not Fault.MISSING_PROGRAM else None


def _refusal_of_a_tool(call: AuditedCall) -> CallFailure | None:
    may_have_failed = call.logged.is_error or len(call.text) < _SCANNED
    if not (may_have_failed and call.parsed.failed and (failure := failure_in_message(call.text))):
        return None
    is_possible = call.kind is ToolKind.READ or failure.fault is not Fault.READ_TOO_LARGE
    return failure if is_possible else None


def _is_in_a_file(call: AuditedCall) -> bool:
    """Whether any error message is just a line of a file that was read, such as a build log."""
    is_a_read = call.kind is ToolKind.READ and not (call.logged.exit_code or call.logged.is_error)
    return is_a_read and len(call.parsed.rows or ()) > 1


def _from_a_program(message: str, program: str, call: AuditedCall) -> CallFailure | None:
    speakers = {each.program for each in call.shell_commands}
    if call.parsed.failed and not call.other_work:
        # Some programs start a message with "error:", and here only a search can have printed it.
        speakers.add("error")
    if _STAND_INS.get(program, program) not in speakers:
        return None
    # A search of several paths still answers for those that exist.
    may_have_answered = call.parsed.rows or (call.parsed.rows is None and not call.logged.exit_code)
    return None if may_have_answered else failure_in_message(message)


def _from_the_shell(message: str, command: str) -> CallFailure | None:
    if "no matches found" in message:
        is_its_own = message.rpartition(": ")[2].strip().rpartition("/")[2] in command
        fault = Fault.SHELL_QUOTING if _BRACKETED_NAME.search(message) else Fault.UNMATCHED_GLOB
        return CallFailure(fault, _brief(message)) if is_its_own else None
    word = _NOT_A_COMMAND.search(message)
    ran_backticks = word and f"`{word[1] or word[2]}" in command
    if ran_backticks or (_BROKEN_QUOTING.search(message) and re.search(r"[\"'`(]", command)):
        return CallFailure(Fault.SHELL_QUOTING, _brief(message))
    if Fault.in_message(message) is Fault.MISSING_PROGRAM:
        return CallFailure(Fault.MISSING_PROGRAM, _brief(message))
    if re.search(r"\bcd\b.*no such file", message, re.IGNORECASE):
        return CallFailure(Fault.WRONG_PATH, _brief(message))
    return None


def _brief(message: str) -> str:
    """The first sentence. Ripgrep draws a bad pattern first, and then says what is wrong."""
    lines = _TAG.sub("", masked(message)).strip().splitlines() or [""]
    reason = next((line for line in lines[1:] if line.startswith("error: ")), "")
    if not reason and lines[0].endswith(":"):
        reason = "".join(lines[1:2]).strip()
    first = f"{lines[0]} {reason.removeprefix('error: ')}".strip()
    return first.partition(". ")[0][:_LONGEST_MESSAGE].rstrip(".")
