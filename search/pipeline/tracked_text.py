"""Text that remembers which result each span shows, through any number of cuts."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from grepglass.search.pipeline.source import Hit


class TrackedSpan(NamedTuple):
    """A piece of text, and the result that it belongs to, if any."""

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
        texts = []
        for part in parts:
            if isinstance(part, TrackedText):
                pieces += part.pieces
                texts.append(part.plain)
            elif isinstance(part, TrackedSpan):
                pieces.append(part)
                texts.append(part.text)
            elif part:
                pieces.append(TrackedSpan(part))
                texts.append(part)
        self.pieces: tuple[TrackedSpan, ...] = tuple(pieces)
        self.plain: str = "".join(texts)

    def __repr__(self) -> str:
        return f"TrackedText({self.plain!r})"

    def __len__(self) -> int:
        return len(self.plain)

    def __add__(self, other: "Text") -> "TrackedText":
        if not isinstance(other, str):
            return TrackedText(self, other)
        return _of((*self.pieces, TrackedSpan(other)), self.plain + other) if other else self

    def __radd__(self, other: str) -> "TrackedText":
        return _of((TrackedSpan(other), *self.pieces), other + self.plain) if other else self

    def __getitem__(self, span: slice) -> "TrackedText":
        start, stop, _ = span.indices(len(self))
        if (start, stop) == (0, len(self)):
            return self
        kept, offset = [], 0
        for piece in self.pieces:
            end = offset + len(piece.text)
            # An empty piece at the very end, such as an empty line, stays with the text before it.
            starts_inside = offset < stop or start < stop == len(self)
            if start <= offset and end <= stop and starts_inside:
                kept.append(piece)
            elif max(start, offset) < min(stop, end):
                kept.append(
                    TrackedSpan(piece.text[max(0, start - offset) : stop - offset], piece.hit)
                )
            offset = end
            if offset > stop:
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


def _of(pieces: tuple[TrackedSpan, ...], plain: str) -> TrackedText:
    """A quick constructor, for the steps that every line of a reply goes through."""
    text = TrackedText.__new__(TrackedText)
    text.pieces, text.plain = pieces, plain
    return text


def tracked(text: Text) -> TrackedText:
    """The text as a `TrackedText`, with no copy made of one."""
    return text if isinstance(text, TrackedText) else TrackedText(text)


def joined(parts: Iterable[Text], separator: str = "\n") -> TrackedText:
    """Join texts as `str.join` does, keeping track of their results."""
    between = TrackedText(separator)
    return TrackedText(*[each for part in parts for each in (between, part)][1:])


def quote(hit: Hit, text: str | None = None) -> TrackedText:
    """A result's own text. Give `text` for a file's path, or for a line that the tool alters."""
    shown = hit.text if text is None else text
    if hit.partial:
        return without_match(hit, shown)
    if hit.spans is None:
        return _quoted_whole(hit, shown)
    spans = list(hit.spans) or [(0, 0)]
    if hit.spans and shown != hit.text:
        # The tool has altered the line, so the matches are found again in what it shows.
        matches = (hit.text[start:stop].strip() for start, stop in hit.spans)
        spans = sorted({(at, at + len(m)) for m in matches if (at := shown.find(m)) >= 0})
    pieces, offset = [], 0
    for start, stop in spans:
        # Tools trim white space freely, and that takes nothing from a match.
        match = shown[start:stop]
        if match.strip():
            start, stop = stop - len(match.lstrip()), start + len(match.rstrip())
        if start >= offset:
            pieces += [
                TrackedSpan(shown[offset:start], hit),
                TrackedSpan(shown[start:stop], hit, True),
            ]
            offset = stop
    pieces.append(TrackedSpan(shown[offset:], hit))
    needed = [piece for piece in pieces if piece.text or piece.is_match]
    return TrackedText(*(needed or pieces))


def _quoted_whole(hit: Hit, shown: str) -> TrackedText:
    """A text that is all match, less the white space around it. Every line of a read is one."""
    match = shown.strip() or shown
    before, _, after = shown.partition(match) if match else ("", "", "")
    pieces = [TrackedSpan(match, hit, True)]
    if before:
        pieces.insert(0, TrackedSpan(before, hit))
    if after:
        pieces.append(TrackedSpan(after, hit))
    return _of(tuple(pieces), shown)


def without_match(hit: Hit, text: str) -> TrackedText:
    """Text that stands for a result but does not show its match, as "line omitted" does."""
    return TrackedText(TrackedSpan(text, hit))
