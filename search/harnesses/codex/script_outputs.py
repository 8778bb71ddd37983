"""Finds each command's output in what a Codex script printed, where that is beyond doubt."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby

from grepglass.search.harnesses.codex.script_trace import Printed
from grepglass.search.harnesses.codex.script_values import (
    Concatenation,
    ExitCodeOf,
    JsonOf,
    OutputOf,
)
from grepglass.search.logs.records import parse_value

_NUMBER = r"(-?[0-9]{1,9}|undefined|null)"


@dataclass
class ScriptOutputs:
    """What was printed of each tool call, by the call's index in the script."""

    texts: dict[int, str] = field(default_factory=dict)
    exit_codes: dict[int, int] = field(default_factory=dict)


def outputs_in(parts: Sequence[str], prints: Sequence[Printed]) -> ScriptOutputs:
    """Match the parts of a script's reply, after its header, with the script's `text()` calls."""
    found = ScriptOutputs()
    if len(prints) != len(parts):
        prints = [printed for printed in prints if printed.is_certain]
    # Codex leaves out a part that is empty.
    parts = parts or [""] * len(prints)
    if len(prints) == len(parts):
        for printed, part in zip(prints, parts, strict=True):
            _collect(printed.value, part, found)
    return found


def _collect(expected: object, actual: object, found: ScriptOutputs) -> None:
    """Walk a value from the script beside the one printed, and note what its markers stand for."""
    match expected, actual:
        case OutputOf(call), str(text):
            found.texts[call] = text
        case ExitCodeOf(call), int(code):
            found.exit_codes[call] = code
        case JsonOf(value), str(text):
            _collect(value, parse_value(text), found)
        case Concatenation(pieces), str(text):
            _collect_pieces(pieces, text, found)
        case dict(members), dict(printed):
            for name in members.keys() & printed.keys():
                _collect(members[name], printed[name], found)
        case list(items), list(printed) if len(items) == len(printed):
            for item, printed_item in zip(items, printed, strict=True):
                _collect(item, printed_item, found)


def _collect_pieces(pieces: Sequence[object], text: str, found: ScriptOutputs) -> None:
    """Cut a text at the script's own labels, unless one of them also occurs in an output."""
    runs = [(is_label, list(run)) for is_label, run in groupby(pieces, key=_is_label)]
    matched: list[tuple[object, object]] = []
    position, waiting = 0, None
    for index, (is_label, run) in enumerate(runs):
        if not is_label:
            # Nothing tells where one of two adjacent outputs ends.
            waiting = run[0] if len(run) == 1 else None
            continue
        label = re.compile(_label_pattern(run) + (r"\Z" if index == len(runs) - 1 else ""))
        match = label.search(text, position) if index else label.match(text)
        if match is None:
            return
        if 0 < index < len(runs) - 1 and _repeats(label, text, match.start(), runs[index + 1 :]):
            return
        matched.append((waiting, text[position : match.start()]))
        codes = [piece for piece in run if isinstance(piece, ExitCodeOf)]
        matched += zip(codes, map(parse_value, match.groups()), strict=True)
        position, waiting = match.end(), None
    for expected, actual in [*matched, (waiting, text[position:])]:
        _collect(expected, actual, found)


def _repeats(
    label: re.Pattern[str], text: str, start: int, later: Sequence[tuple[bool, list[object]]]
) -> bool:
    """Whether the label occurs after `start` more often than the later labels account for."""
    own = "\0".join(
        "".join(piece if isinstance(piece, str) else "0" for piece in run)
        for is_label, run in later
        if is_label
    )
    overlapping = re.compile(f"(?={label.pattern})")
    return len(overlapping.findall(text, start + 1)) > len(overlapping.findall(own))


def _is_label(piece: object) -> bool:
    return isinstance(piece, str | ExitCodeOf)


def _label_pattern(run: Sequence[object]) -> str:
    return "".join(re.escape(piece) if isinstance(piece, str) else _NUMBER for piece in run)
