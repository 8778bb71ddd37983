"""OpenClaw's pages of a file: as many whole lines as leave room for the notice."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from grepglass.search.harnesses.kit.reading import Lines, count_split_lines
from grepglass.search.harnesses.kit.wording import plural
from grepglass.search.harnesses.openclaw import budget
from grepglass.search.harnesses.pi.notices import MAX_BYTES, size_name
from grepglass.search.pipeline.behaviour import Behaviour
from grepglass.search.pipeline.cuts import Measure, fit_lines
from grepglass.search.pipeline.tracked_text import TrackedText, joined, quote

_PAGES_A_READ = 4


class ReadPosition(NamedTuple):
    """Where a page starts: a line from 1, and a position in it. `limit` is the lines wanted."""

    line: int
    cursor: int | None = None
    limit: int | None = None


class ReadPage(NamedTuple):
    """One page's text, its closing notice, and where the next page starts."""

    text: TrackedText
    notice: str = ""
    next: ReadPosition | None = None


@dataclass(frozen=True, slots=True)
class ReadPager:
    """Splits a file's lines into OpenClaw's pages."""

    lines: Lines
    behaviour: Behaviour
    read_bytes: int | None
    """The most that one read may join up. With None it gives one page, and names its range."""

    def read(self, start: ReadPosition) -> ReadPage:
        """Join as many whole pages as one read may hold."""
        done = self._page(start)
        for _ in range(_PAGES_A_READ - 1):
            if not (self.read_bytes and done.next and start.limit is None):
                break
            page = self._page(done.next)
            separator = "\n" if done.next.cursor is None else ""
            text = done.text + separator + page.text
            if not self._fits(text + page.notice, self.read_bytes):
                break
            done = page._replace(text=text)
        return done

    def last_line(self, start: ReadPosition) -> int:
        return min(start.line - 1 + (start.limit or len(self.lines)), len(self.lines))

    def texts(self, start: ReadPosition) -> Iterator[TrackedText]:
        source = self.lines.source
        wanted = [(source.file.path, start.line - 1, self.last_line(start))]
        for hit in source.fetch(wanted, self.lines.cancel):
            text = Measure.UTF16.clip(quote(hit), self.behaviour.line_limit)
            if start.cursor and hit.line == start.line:
                text = text[len(Measure.UTF16.head(text, start.cursor)) :]
            yield text

    def arguments(self, place: ReadPosition) -> dict[str, int]:
        offset = self.behaviour.offset_of(place.line)
        named = {"offset": offset, "cursor": place.cursor, "limit": place.limit}
        return {name: value for name, value in named.items() if value is not None}

    def _page(self, start: ReadPosition) -> ReadPage:
        fitted = fit_lines(self.texts(start), most=self.behaviour.limit, size=MAX_BYTES)
        if fitted.next is not None:
            return self._shortened([*fitted.kept, fitted.next], start)
        whole, last = ReadPage(joined(fitted.kept)), self.last_line(start)
        if left := len(self.lines) - last:
            advice = f"Use offset={self.behaviour.offset_of(last + 1)} to continue"
            notice = f"\n\n[{plural(left, 'more line')} in file. {advice}.]"
            whole = ReadPage(whole.text, notice, ReadPosition(last + 1, limit=start.limit))
        elif count_split_lines(self.lines) > last:
            whole = ReadPage(whole.text + "\n")
        fits = self._fits(whole.text + whole.notice, MAX_BYTES)
        return whole if fits else self._shortened(fitted.kept, start)

    def _shortened(self, texts: list[TrackedText], start: ReadPosition) -> ReadPage:
        cursor = start.cursor or 0
        furthest = (
            start._replace(cursor=cursor + Measure.UTF16.of(texts[0])),
            ReadPosition(len(self.lines) + 1, limit=start.limit),
        )
        reserved = max(len(self._notice(start, place)) for place in furthest)
        room = Measure.BYTES.head(joined(texts), MAX_BYTES - reserved)
        if characters := self.behaviour.output_limit:
            room = budget.head(room, characters - reserved)
        kept = fit_lines(texts, most=self.behaviour.limit, size=Measure.BYTES.of(room)).kept
        if not kept:
            following = start._replace(cursor=cursor + Measure.UTF16.of(room))
            return ReadPage(room, self._notice(start, following), following)
        line = start.line + len(kept)
        following = ReadPosition(
            line, limit=start.limit and max(1, self.last_line(start) - line + 1)
        )
        if line > len(self.lines):
            return ReadPage(joined(kept))
        return ReadPage(joined(kept), self._notice(start, following), following)

    def _notice(self, start: ReadPosition, following: ReadPosition) -> str:
        arguments = ", ".join(
            f"{name}={value}" for name, value in self.arguments(following).items()
        )
        if self.read_bytes:
            size = size_name(self.read_bytes).replace(".0KB", "KB")
            words = f"Read output capped at {size} for this call. Use"
        elif following.cursor is None:
            shown = f"lines {start.line}-{following.line - 1} of {len(self.lines)}"
            words = f"Showing {shown} ({size_name(MAX_BYTES)} limit). Use"
        else:
            words = (
                f"Showing part of line {start.line} ({size_name(MAX_BYTES)} limit). Use read with"
            )
        return f"\n\n[{words} {arguments} to continue.]"

    def _fits(self, text: TrackedText, size: int) -> bool:
        most = self.behaviour.output_limit
        return Measure.BYTES.of(text) <= size and (most is None or budget.weight(text) <= most)
