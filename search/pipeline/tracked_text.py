"""Text that remembers which result each span shows, through any number of cuts."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from grepglass.search.pipeline.source import Hit


class TrackedSpan(NamedTuple):
    text: str
    hit: Hit | None = None
    is_match: bool = False
    """The result counts as intact for as long as one such piece is whole."""


class TrackedText:
    """Behaves like a `str` where it can: `+`, `len`, slices, `split` and `strip`.

    A result is shown if any of its text is left, and intact if its match is.
    """

    __slots__ = ("pieces", "plain")

    def __init__(self, *parts: "str | TrackedText | TrackedSpan") -> None:
        pieces: list[TrackedSpan] = []
        for part in parts:
            if isinstance(part, TrackedText):
                pieces += part.pieces
            elif part:
                pieces.append(TrackedSpan(part) if isinstance(part, str) else part)
        self.pieces: tuple[TrackedSpan, ...] = tuple(pieces)
        self.plain = "".join(piece.text for piece in pieces)

    def __repr__(self) -> str:
        return f"Worded({self.plain!r})"

    def __len__(self) -> int:
        return len(self.plain)

    def __add__(self, other: "Text") -> "TrackedText":
        return TrackedText(self, other)

    def __radd__(self, other: str) -> "TrackedText":
        return TrackedText(other, self)

    def __getitem__(self, span: slice) -> "TrackedText":
        start, stop, _ = span.indices(len(self))
        if (start, stop) == (0, len(self)):
            return self
        kept, place = [], 0
        for piece in self.pieces:
            end = place + len(piece.text)
            if start <= place and end <= stop and (place < stop or stop == len(self) > start):
                kept.append(piece)
            elif max(start, place) < min(stop, end):
                kept.append(
                    TrackedSpan(piece.text[max(0, start - place) : stop - place], piece.hit)
                )
            if (place := end) > stop:
                break
        return TrackedText(*kept)

    def split(self, separator: str = "\n") -> list["TrackedText"]:
        parts: list[list[TrackedSpan]] = [[]]
        for piece in self.pieces:
            first, *rest = piece.text.split(separator)
            if first or not rest:
                parts[-1].append(piece._replace(text=first))
            parts += [[piece._replace(text=text)] if text else [] for text in rest]
        return [TrackedText(*part) for part in parts]

    def strip(self, characters: str | None = None) -> "TrackedText":
        return self.rstrip(characters).lstrip(characters)

    def lstrip(self, characters: str | None = None) -> "TrackedText":
        return self[len(self) - len(self.plain.lstrip(characters)) :]

    def rstrip(self, characters: str | None = None) -> "TrackedText":
        return self[: len(self.plain.rstrip(characters))]

    def removesuffix(self, suffix: str) -> "TrackedText":
        return self[: len(self.plain.removesuffix(suffix))]

    def map_text(self, change: Callable[[str], str]) -> "TrackedText":
        """Apply a change that loses nothing, such as JSON's escaping, to each piece."""
        return TrackedText(*(piece._replace(text=change(piece.text)) for piece in self.pieces))

    def hits(self) -> dict[Hit, bool]:
        """The results that the text shows, in order, and whether each is intact."""
        found: dict[Hit, bool] = {}
        for _, hit, is_match in self.pieces:
            if hit:
                found[hit] = is_match or found.get(hit, False)
        return found


Text = str | TrackedText


def joined(parts: Iterable[Text], separator: str = "\n") -> TrackedText:
    def interleaved() -> Iterator[Text]:
        for place, part in enumerate(parts):
            if place:
                yield separator
            yield part

    return TrackedText(*interleaved())


def quote(hit: Hit, text: str | None = None) -> TrackedText:
    """A result's own text. Give `text` for a file's path, or for a line that the tool alters."""
    shown = hit.text if text is None else text
    if hit.partial:
        return without_match(hit, shown)
    spans = [(0, len(shown))] if hit.spans is None else list(hit.spans) or [(0, 0)]
    if hit.spans and shown != hit.text:
        matches = (hit.text[start:stop].strip() for start, stop in hit.spans)
        spans = sorted({(at, at + len(m)) for m in matches if (at := shown.find(m)) >= 0})
    pieces, place = [], 0
    for start, stop in spans:
        # Tools trim white space freely, and that takes nothing from a match.
        match = shown[start:stop]
        if match.strip():
            start, stop = stop - len(match.lstrip()), start + len(match.rstrip())
        if start >= place:
            pieces += [
                TrackedSpan(shown[place:start], hit),
                TrackedSpan(shown[start:stop], hit, True),
            ]
            place = stop
    pieces.append(TrackedSpan(shown[place:], hit))
    return TrackedText(*[piece for piece in pieces if piece.text or piece.is_match] or pieces)


def without_match(hit: Hit, text: str) -> TrackedText:
    """Text that stands for a result but does not show its match, as "line omitted" does."""
    return TrackedText(TrackedSpan(text, hit))
