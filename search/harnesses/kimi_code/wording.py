"""What Kimi Code says about a call itself: that it failed, was malformed, or is a repeat."""

import time
from dataclasses import replace

from grepglass.search.harnesses.kimi_code.wrapper import header
from grepglass.search.harnesses.kit.arguments import is_file_tool
from grepglass.search.harnesses.kit.repeats import RepeatCounter
from grepglass.search.model import Call
from grepglass.search.pipeline.context import Context
from grepglass.search.pipeline.cuts import plain_text
from grepglass.search.pipeline.params import ArgumentError, ArgumentProblem
from grepglass.search.pipeline.tool import Answer
from grepglass.search.pipeline.tracked_text import TrackedText

FAILED = header("", "any output", failed=True, seconds=None)
REMINDER = "\n\n<system-reminder>\n"

_REPEATED = {
    8: (
        "Write your final response now, without any further tool calls. Cover: the current "
        "blocker, each approach you have tried and what it established, and the specific "
        "information or decision you need from the user to unblock progress. Text only."
    ),
    5: (
        "The same tool call has now been issued {times} times in a row. Choose exactly one of the "
        "following and state your choice before acting:\n"
        "(1) Falsification check: run the cheapest test that could conclusively disprove your "
        "current approach, if such a test exists.\n"
        "(2) Missing input: tell the user precisely what information or decision you need to "
        "proceed, and ask for it.\n"
        "(3) Conclude: deliver your best result based on the evidence already gathered, listing "
        "anything that remains uncertain."
    ),
    3: (
        "The same tool call has been repeated several times in a row. Before making your next "
        "call, write one sentence stating what new information you expect it to produce. Then act "
        "on that sentence: if it names something this result does not already give you, choose "
        "the action that best provides it; otherwise, continue with the evidence you already have."
    ),
}


def finish(answer: Answer, context: Context) -> Answer:
    """Add the header, whose wall time is that of our own search, and any warning of a repeat."""
    text, times = (
        TrackedText(answer.text),
        context.conversation.memory(RepeatCounter).record(context.call),
    )
    if words := next((words for least, words in _REPEATED.items() if times >= least), None):
        text += f"{REMINDER}{words.format(times=times)}\n</system-reminder>"
    seconds = time.perf_counter() - context.started
    opening = header(context.call.tool, plain_text(text), failed=False, seconds=seconds)
    return replace(answer, text=opening + text)


def unknown_tool(call: Call) -> str | None:
    return f'{FAILED}Tool "{call.tool}" not found' if is_file_tool(call.tool) else None


def bad_argument(error: ArgumentError, call: Call) -> str | None:
    name, least = error.param.name, error.param.minimum
    if name == "line_offset":
        kinds = (">= 1", "< 0") if error.value == 0 else ("integer", "integer")
        fault = "".join(f"/{name} must be {kind}; " for kind in kinds)
        fault += f"/{name} must match a schema in anyOf"
    else:
        fault = {
            ArgumentProblem.MISSING: f"must have required property '{name}'",
            ArgumentProblem.UNKNOWN: f"must NOT have additional property '{name}'",
            ArgumentProblem.TYPE: f"/{name} must be {error.param.json_type}",
            ArgumentProblem.CHOICE: f"/{name} must be equal to one of the allowed values",
            ArgumentProblem.TOO_SMALL: f"/{name} must be {'> 0' if least else '>= 0'}",
        }.get(error.problem, "")
    return f'{FAILED}Invalid args for tool "{call.tool}": {fault}' if fault else None
