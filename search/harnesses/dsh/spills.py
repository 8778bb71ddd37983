"""dsh's spill files, and the cut that it makes in any result but a read's."""

import secrets
from dataclasses import replace

from grepglass.search.harnesses.kit.truncation import keep_halves
from grepglass.search.model import Flag, FlagKind
from grepglass.search.pipeline.context import Context
from grepglass.search.pipeline.cuts import Measure
from grepglass.search.pipeline.tool import Answer
from grepglass.search.pipeline.tracked_text import Text

OUTPUT_LIMIT = 50_000

_CUT_BY_THEMSELVES = ("read", "str_replace_editor")
_SPLICED = Flag(FlagKind.MISLEADING, "the middle is gone, and the halves are joined with no mark")


def save_and_point(text: Text, name: str, context: Context) -> str:
    """Save `text`, and return the words that tell the model where it is."""
    # The path counts toward the cut, so ours is made as long as dsh's.
    path = context.spill(text, f"session-{secrets.token_hex(5)}/{secrets.token_hex(6)}-{name}")
    return f"stored at: {path}. Use read with offset/limit, or grep this path to search within it."


def cut_large_result(answer: Answer, context: Context) -> Answer:
    text, limit = answer.text, context.behaviour.output_limit
    if (
        context.call.tool in _CUT_BY_THEMSELVES
        or limit is None
        or (size := Measure.BYTES.of(text)) <= limit
    ):
        return answer
    where = save_and_point(text, f"{context.call.tool}.txt", context)

    def notice(omitted: int) -> str:
        return f"\n\n(Omitted {omitted} bytes. Full formatted result {where})"

    room = max(0, limit - Measure.BYTES.of(notice(size)))
    kept = keep_halves(text, room, Measure.BYTES).around("")
    text = kept + notice(size - Measure.BYTES.of(kept))
    return replace(answer, text=text, says_capped=True, flags=(*answer.flags, _SPLICED))
