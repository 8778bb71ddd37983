"""MiMo Code's bash: opencode's, but it keeps both ends of a long output."""

import re
from dataclasses import replace

from grepglass.search.harnesses.kit.tails import decoded
from grepglass.search.harnesses.opencode import bash as opencode
from grepglass.search.model import BYTES_PER_TOKEN, estimate_tokens
from grepglass.search.pipeline.behaviour import Behaviour
from grepglass.search.pipeline.context import Context
from grepglass.search.pipeline.cuts import Measure
from grepglass.search.pipeline.params import Args, Param
from grepglass.search.pipeline.tool import Answer, ParsedReply

_HEAD = re.compile(
    r"Warning: truncated output \(original token count: \d+\)\n\n(.*?)\n…\d+ tokens truncated…\n",
    re.DOTALL,
)


def _run(args: Args, context: Context) -> Answer:
    output, tokens = opencode.output_of(args, context), args["max_output_tokens"]
    whole, most = decoded(output.text), context.behaviour.limit
    size = BYTES_PER_TOKEN * tokens if tokens else context.behaviour.output_limit or 0
    if Measure.BYTES.of(whole) <= size and not (most and whole.plain.count("\n") >= most):
        return output.answer(whole or opencode.NO_OUTPUT, shows_status=False)
    head = Measure.BYTES.head(whole, size // 2)
    tail = opencode.end_of(whole[len(head) :], most, size - Measure.BYTES.of(head))
    lost = estimate_tokens(whole.plain[len(head) : len(whole) - len(tail)])
    warning = f"Warning: truncated output (original token count: {estimate_tokens(whole.plain)})"
    text = f"{warning}\n\n" + head + f"\n…{lost} tokens truncated…\n" + tail
    text += f"\n\n{opencode.saved(whole, context)}"
    return output.answer(text, says_capped=True, shows_status=False)


def _parse_reply(args: Args, text: str, cwd: str, behaviour: Behaviour) -> ParsedReply:
    """Of a cut output, only the start can be placed."""
    head = _HEAD.match(text)
    reading = opencode.parse_reply(args, head[1] if head else text, cwd, behaviour)
    return replace(reading, says_capped=True) if head else reading


BASH = replace(
    opencode.BASH,
    params=(
        *opencode.BASH.params,
        Param("description", required=True),
        Param("max_output_tokens", int, minimum=1),
        Param("interactive", bool),
    ),
    run=_run,
    behaviour=replace(opencode.BASH.behaviour, limit=None, output_limit=120_000),
    parse_reply=_parse_reply,
)
