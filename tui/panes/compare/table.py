"""A row for each profile: its backend, counts, tokens and flags."""

from collections.abc import Sequence

from textual.content import Content

from grepglass.search.explain import ProfileReply
from grepglass.search.model import Reply, Unit
from grepglass.tui.drawing import BAD, LINE, MUTED, WARN, compact_number, plain
from grepglass.tui.widgets.status import warnings_of

_HEADINGS = ("profile", "backend", "unit", "shown", "hidden", "tokens", "flags")
_NUMBER_WIDTHS = (7, 7, 8, 7)


def heading(entries: Sequence[ProfileReply], width: int) -> Content:
    return "  " + _row([plain(name, MUTED) for name in _HEADINGS], entries, width - 3)


def entry_line(
    entry: ProfileReply, entries: Sequence[ProfileReply], is_pinned: bool, width: int
) -> Content:
    name = plain(entry.profile, "bold") + plain(" ◆" * is_pinned, "$secondary")
    notes = [plain(note, MUTED) for note in entry.notes]
    if not (reply := entry.reply):
        return _row([name, *[plain("–", MUTED)] * 5, Content("; ").join(notes)], entries, width)
    flags = [plain(f"failed: {reply.error.message}", BAD)] if reply.error else []
    flags += [plain("CAPPED", f"bold {LINE}")] * reply.capped
    warnings = dict.fromkeys([*(flag.message for flag in reply.flags), *warnings_of(reply)])
    flags += [*(plain(words, WARN) for words in warnings), *notes]
    unit = plain(f"{reply.unit}s", MUTED if reply.unit is Unit.LINE else "bold")
    cells = [plain(str(reply.backend)), unit, plain(f"{reply.shown:,}"), _hidden(reply)]
    cells.append(plain(f"~{compact_number(reply.tokens)}"))
    return _row([name, *cells, plain("; ", MUTED).join(flags)], entries, width)


def _hidden(reply: Reply) -> Content:
    if reply.hidden_count is None:
        return plain("unknown", MUTED)
    floor = "" if reply.total_is_exact else "≥"
    return plain(f"{floor}{reply.hidden_count:,}", LINE if reply.hidden_count else MUTED)


def _row(cells: Sequence[Content], entries: Sequence[ProfileReply], width: int) -> Content:
    name, backend, *numbers, flags = cells
    longest = max((len(entry.profile) for entry in entries), default=0)
    name_width = max(len(_HEADINGS[0]), min(longest + 2, width // 4))
    backends = (len(str(entry.reply.backend)) for entry in entries if entry.reply)
    backend_width = min(max(backends, default=len(_HEADINGS[1])), width // 4)
    return Content.assemble(
        name.truncate(name_width, ellipsis=True, pad=True),
        " ",
        backend.truncate(backend_width, ellipsis=True, pad=True),
        *(
            number.pad_left(max(1, room - number.cell_length))
            for number, room in zip(numbers, _NUMBER_WIDTHS, strict=True)
        ),
        "  ",
        flags,
    )
