"""Text that remembers which result each span shows, through any number of cuts."""

from collections.abc import Callable, Iterable

from grepglass.search.pipeline.source import Hit

TrackedSpan = tuple[str, Hit | None, bool]
"""A piece of text, the result that it belongs to, if any, and whether it is a match.

A result counts as intact for as long as one of its matches is whole. This is a plain tuple for
speed, since every line of a reply is several.
"""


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
            elif isinstance(part, tuple):
                pieces.append(part)
                texts.append(part[0])
            elif part:
                pieces.append((part, None, False))
                texts.append(part)
        self.pieces: tuple[TrackedSpan, ...] = tuple(pieces)
        self.plain: str = "".join(texts)

    def __repr__(self) -> str:
        return f"TrackedText({self.plain!r})"

    def __len__(self) -> int:
        return len(self.plain)

    def __add__(self, other: "Text") -> "TrackedText":
        if not isinstance(other, str):
            return _of(self.pieces + other.pieces, self.plain + other.plain)
        return _of((*self.pieces, (other, None, False)), self.plain + other) if other else self

    def __radd__(self, other: str) -> "TrackedText":
        return _of(((other, None, False), *self.pieces), other + self.plain) if other else self

    def __getitem__(self, span: slice) -> "TrackedText":
        start, stop, _ = span.indices(length := len(self.plain))
        if (start, stop) == (0, length):
            return self
        kept, offset = [], 0
        for piece in self.pieces:
            text, hit, _ = piece
            end = offset + len(text)
            # An empty piece at the very end, such as an empty line, stays with the text before it.
            if start <= offset and end <= stop and (offset < stop or start < stop == length):
                kept.append(piece)
            elif start < end and max(start, offset) < min(stop, end):
                kept.append((text[max(0, start - offset) : stop - offset], hit, False))
            offset = end
            if offset > stop:
                break
        return _of(tuple(kept), self.plain[start:stop])

    def split(self, separator: str = "\n") -> list["TrackedText"]:
        parts: list[list[TrackedSpan]] = [[]]
        for text, hit, is_match in self.pieces:
            first, *rest = text.split(separator)
            if first or not rest:
                parts[-1].append((first, hit, is_match))
            for later in rest:
                parts.append([(later, hit, is_match)] if later else [])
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
        return TrackedText(*[(change(text), hit, is_match) for text, hit, is_match in self.pieces])

    def hits(self) -> dict[Hit, bool]:
        """The results that the text shows, in order, and whether each is intact."""
        found: dict[Hit, bool] = {}
        for _, hit, is_match in self.pieces:
            if hit and (is_match or hit not in found):
                found[hit] = is_match
        return found


Text = str | TrackedText


def _of(pieces: tuple[TrackedSpan, ...], plain: str) -> TrackedText:
    """A quick constructor, for the steps that every line of a reply goes through."""
    text = object.__new__(TrackedText)
    text.pieces, text.plain = pieces, plain
    return text


def tracked(text: Text) -> TrackedText:
    """The text as a `TrackedText`, with no copy made of one."""
    return text if isinstance(text, TrackedText) else TrackedText(text)


def joined(parts: Iterable[Text], separator: str = "\n") -> TrackedText:
    """Join texts as `str.join` does, keeping track of their results."""
    between = TrackedText(separator).pieces
    pieces: list[TrackedSpan] = []
    texts = []
    for part in map(tracked, parts):
        pieces += between
        pieces += part.pieces
        texts.append(part.plain)
    return _of(tuple(pieces[len(between) :]), separator.join(texts))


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
    pieces: list[TrackedSpan] = []
    offset = 0
    for start, stop in spans:
        # Tools trim white space freely, and that takes nothing from a match.
        match = shown[start:stop]
        if match.strip():
            start, stop = stop - len(match.lstrip()), start + len(match.rstrip())
        if start >= offset:
            if before := shown[offset:start]:
                pieces.append((before, hit, False))
            pieces.append((shown[start:stop], hit, True))
            offset = stop
    if (after := shown[offset:]) or not pieces:
        pieces.append((after, hit, False))
    return _of(tuple(pieces), shown)


def _quoted_whole(hit: Hit, shown: str) -> TrackedText:
    """A text that is all match, less the white space around it. Every line of a read is one."""
    match = shown.strip() or shown
    pieces: tuple[TrackedSpan, ...] = ((match, hit, True),)
    if len(match) < len(shown):
        before, _, after = shown.partition(match)
        if before:
            pieces = ((before, hit, False), *pieces)
        if after:
            pieces += ((after, hit, False),)
    return _of(pieces, shown)


def without_match(hit: Hit, text: str) -> TrackedText:
    """Text that stands for a result but does not show its match, as "line omitted" does."""
    return TrackedText((text, hit, False))
