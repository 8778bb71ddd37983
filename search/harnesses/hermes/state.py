"""What Hermes remembers between calls, and the warnings that it draws from that."""

import json
import os
from collections import Counter
from dataclasses import dataclass, field, replace

from grepglass.search.harnesses.kit.repeats import RepeatCounter
from grepglass.search.pipeline.context import Context
from grepglass.search.pipeline.cuts import plain_text
from grepglass.search.pipeline.tool import Answer

TERMINAL = "terminal"

Region = tuple[str, int, int]
"""The part of a file that one read asks for: its path, an offset and a limit."""

_SEARCHED_FOR_FAILURE = 500
_FAILURES_OF_A_TOOL = 3
_TOOL_FAILS = (
    "{} has failed {} times this turn. This looks like a loop. Do not switch to text-only replies;"
    " keep using tools, but diagnose before retrying. First inspect the latest error/output and"
    " verify your assumptions. "
)
_TERMINAL_ADVICE = (
    "For terminal failures, run a small diagnostic such as `pwd && ls -la` in the same tool, then"
    " try an absolute path, a simpler command, a different working directory, or a different tool"
    " such as read_file/write_file/patch."
)
_OTHER_ADVICE = (
    "Try different arguments, a narrower query/path, an absolute path when relevant, or a different"
    " tool that can make progress. If the blocker is external, report the blocker after one"
    " diagnostic attempt instead of repeating the same failing path."
)
_CALL_FAILS = (
    "{} has failed {} times with identical arguments. This looks like a loop; inspect the error and"
    " change strategy instead of retrying it unchanged."
)
_NO_PROGRESS = (
    "{} returned the same result {} times. Use the result already provided or change the query"
    " instead of repeating it unchanged."
)


@dataclass
class HermesState:
    """What Hermes keeps for the length of one conversation."""

    folder: str | None = None
    """Where the terminal has moved to. Searches and reads start there too."""
    in_a_row: RepeatCounter = field(default_factory=RepeatCounter)
    read_at: dict[Region, int] = field(default_factory=dict)
    """The time that each region's file had when it was read."""
    rereads: Counter[Region] = field(default_factory=Counter)
    failures: Counter[str] = field(default_factory=Counter)
    """The failures since the last success, counted by tool and also by whole call."""
    results: dict[str, RepeatCounter] = field(default_factory=dict)


def state_of(context: Context) -> HermesState:
    return context.conversation.memory(HermesState)


def located(typed: str, context: Context) -> str:
    """Resolve a path that the agent typed, from the terminal's folder."""
    return context.resolve(os.path.expanduser(typed), state_of(context).folder)


def with_loop_warning(answer: Answer, context: Context) -> Answer:
    """Record how the call went, and add Hermes's warning if the agent is repeating itself."""
    if warning := _record_outcome(plain_text(answer.text), context):
        code, count, words = warning
        notice = f"{code}_warning; count={count}; {words.format(context.call.tool, count)}"
        return replace(answer, text=answer.text + f"\n\n[Tool loop warning: {notice}]")
    return answer


def _record_outcome(text: str, context: Context) -> tuple[str, int, str] | None:
    """Count the reply. Return the code, count and words of the warning that is due, if any."""
    state, tool = state_of(context), context.call.tool
    call = json.dumps(context.call.to_json(), sort_keys=True, default=str)
    if not _counts_as_failure(tool, text):
        del state.failures[tool], state.failures[call]
        same = (
            1
            if tool == TERMINAL
            else state.results.setdefault(call, RepeatCounter()).record(hash(text))
        )
        return ("idempotent_no_progress", same, _NO_PROGRESS) if same > 1 else None
    state.results.pop(call, None)
    state.failures.update([tool, call])
    if state.failures[call] > 1:
        return "repeated_exact_failure", state.failures[call], _CALL_FAILS
    if state.failures[tool] >= _FAILURES_OF_A_TOOL:
        advice = _TERMINAL_ADVICE if tool == TERMINAL else _OTHER_ADVICE
        return "same_tool_failure", state.failures[tool], _TOOL_FAILS + advice
    return None


def _counts_as_failure(tool: str, text: str) -> bool:
    if tool == TERMINAL:
        return '", "exit_code": 0, ' not in text
    return '"error"' in text[:_SEARCHED_FOR_FAILURE]
