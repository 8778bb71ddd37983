"""Text that remembers which result each span shows, through any number of cuts."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from grepglass.search.tools.source import Hit


class Piece(NamedTuple):
    text: str
    hit: Hit | None = None
    is_match: bool = False
    """The result counts as intact for as long as one such piece is whole."""


class Worded:
    """Behaves like a `str` where it can: `+`, `len`, slices, `split` and `strip`.

    A result is shown if any of its text is left, and intact if its match is.
    """

    __slots__ = ("pieces", "plain")

    def __init__(self, *parts: "str | Worded | Piece") -> None:
        pieces: list[Piece] = []
        for part in parts:
            if isinstance(part, Worded):
                pieces += part.pieces
            elif part:
                pieces.append(Piece(part) if isinstance(part, str) else part)
        self.pieces: tuple[Piece, ...] = tuple(pieces)
        self.plain = "".join(piece.text for piece in pieces)

    def __repr__(self) -> str:
        return f"Worded({self.plain!r})"

    def __len__(self) -> int:
        return len(self.plain)

    def __add__(self, other: "Text") -> "Worded":
        return Worded(self, other)

    def __radd__(self, other: str) -> "Worded":
        return Worded(other, self)

    def __getitem__(self, span: slice) -> "Worded":
        start, stop, _ = span.indices(len(self))
        if (start, stop) == (0, len(self)):
            return self
        kept, place = [], 0
        for piece in self.pieces:
            end = place + len(piece.text)
            if start <= place and end <= stop and (place < stop or stop == len(self) > start):
                kept.append(piece)
            elif max(start, place) < min(stop, end):
                kept.append(Piece(piece.text[max(0, start - place) : stop - place], piece.hit))
            if (place := end) > stop:
                break
        return Worded(*kept)

    def split(self, separator: str = "\n") -> list["Worded"]:
        parts: list[list[Piece]] = [[]]
        for piece in self.pieces:
            first, *rest = piece.text.split(separator)
            if first or not rest:
                parts[-1].append(piece._replace(text=first))
            parts += [[piece._replace(text=text)] if text else [] for text in rest]
        return [Worded(*part) for part in parts]

    def strip(self, characters: str | None = None) -> "Worded":
        return self.rstrip(characters).lstrip(characters)

    def lstrip(self, characters: str | None = None) -> "Worded":
        return self[len(self) - len(self.plain.lstrip(characters)) :]

    def rstrip(self, characters: str | None = None) -> "Worded":
        return self[: len(self.plain.rstrip(characters))]

    def removesuffix(self, suffix: str) -> "Worded":
        return self[: len(self.plain.removesuffix(suffix))]

    def respelled(self, change: Callable[[str], str]) -> "Worded":
        """Apply a change that loses nothing, such as JSON's escaping, to each piece."""
        return Worded(*(piece._replace(text=change(piece.text)) for piece in self.pieces))

    def hits(self) -> dict[Hit, bool]:
        """The results that the text shows, in order, and whether each is intact."""
        found: dict[Hit, bool] = {}
        for _, hit, is_match in self.pieces:
            if hit:
                found[hit] = is_match or found.get(hit, False)
        return found


Text = str | Worded


def joined(parts: Iterable[Text], separator: str = "\n") -> Worded:
    def interleaved() -> Iterator[Text]:
        for place, part in enumerate(parts):
            if place:
                yield separator
            yield part

    return Worded(*interleaved())


def quote(hit: Hit, text: str | None = None) -> Worded:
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
            pieces += [Piece(shown[place:start], hit), Piece(shown[start:stop], hit, True)]
            place = stop
    pieces.append(Piece(shown[place:], hit))
    return Worded(*[piece for piece in pieces if piece.text or piece.is_match] or pieces)


def without_match(hit: Hit, text: str) -> Worded:
    """Text that stands for a result but does not show its match, as "line omitted" does."""
    return Worded(Piece(text, hit))
