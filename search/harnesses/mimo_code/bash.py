"""MiMo Code's bash: opencode's, but it keeps both ends of a long output."""

import re
from dataclasses import replace

from grepglass.search.harnesses.kit.shell_tool import shell_tool, split_at_cut
from grepglass.search.harnesses.kit.truncation import TextEnds, without_bom
from grepglass.search.harnesses.opencode import bash as opencode
from grepglass.search.model import BYTES_PER_TOKEN, estimate_tokens
from grepglass.search.pipeline.context import Context
from grepglass.search.pipeline.cuts import Measure
from grepglass.search.pipeline.params import Args, Param
from grepglass.search.pipeline.tool import Answer, LoggedOutput

_WARNING = re.compile(r"Warning: truncated output \(original token count: \d+\)\n\n")
_MIDDLE = re.compile(r"\n…\d+ tokens truncated…\n")
_SAVED = re.compile(r"\n\nFull output saved to: .*\Z")


def _run(args: Args, context: Context) -> Answer:
    output, tokens = opencode.output_of(args, context), args["max_output_tokens"]
    whole, most = without_bom(output.text), context.behaviour.limit
    size = BYTES_PER_TOKEN * tokens if tokens else context.behaviour.output_limit or 0
    if Measure.BYTES.of(whole) <= size and not (most and whole.plain.count("\n") >= most):
        return output.answer(whole or opencode.NO_OUTPUT, shows_status=False)
    head = Measure.BYTES.head(whole, size // 2)
    tail = opencode.end_of(whole[len(head) :], most, size - Measure.BYTES.of(head))
    lost = estimate_tokens(whole.plain[len(head) : len(whole) - len(tail)])
    warning = f"Warning: truncated output (original token count: {estimate_tokens(whole.plain)})"
    text = f"{warning}\n\n" + TextEnds(head, tail).around(f"\n…{lost} tokens truncated…\n")
    text += f"\n\n{opencode.save_and_point(whole, context)}"
    return output.answer(text, says_capped=True, shows_status=False)


def _unwrap(text: str) -> LoggedOutput:
    if warning := _WARNING.match(text):
        return split_at_cut(_SAVED.sub("", text[warning.end() :]), _MIDDLE)
    return opencode.unwrap(text)


BASH = shell_tool(
    opencode.BASH.name,
    (
        *opencode.BASH.params,
        Param("description", required=True),
        Param("max_output_tokens", int, minimum=1),
        Param("interactive", bool),
    ),
    _run,
    replace(opencode.BASH.behaviour, limit=None, output_limit=120_000),
    shell=opencode.SHELL,
    unwrap=_unwrap,
    cap_notices=(*opencode.BASH.cap_notices, " tokens truncated…"),
    prepare=opencode.BASH.prepare,
)
