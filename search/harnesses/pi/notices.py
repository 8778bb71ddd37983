"""The byte cap that pi's searches and listings share, and the notices that follow it."""

from collections.abc import Iterable
from dataclasses import dataclass

from grepglass.search.harnesses.kit.wording import one_decimal
from grepglass.search.model import Flag, FlagKind
from grepglass.search.pipeline.cuts import fit_lines
from grepglass.search.pipeline.tool import Answer
from grepglass.search.pipeline.tracked_text import Text, TrackedText, joined

MAX_BYTES = 50 * 1024
MAX_LINES = 2000

_USELESS_ADVICE = Flag(FlagKind.MISLEADING, "a higher limit shows no more: the byte cap came first")


def size_name(size: int) -> str:
    """A size as pi writes it: `512B` or `50.0KB`."""
    if size < 1024:
        return f"{size}B"
    amount, unit = (size / 1024, "KB") if size < 1024**2 else (size / 1024**2, "MB")
    return f"{one_decimal(amount)}{unit}"


@dataclass(frozen=True, slots=True)
class CappedLines:
    """The lines that fit the byte cap."""

    text: TrackedText
    byte_cap: int | None
    """The byte cap, if it left a line out."""

    @classmethod
    def within(cls, size: int | None, lines: Iterable[Text]) -> "CappedLines":
        fitted = fit_lines(lines, size=size)
        return cls(joined(fitted.kept), size if fitted.by_size else None)

    def answer(
        self, noun: str, limit: int | None, *more: str, flags: tuple[Flag, ...] = ()
    ) -> Answer:
        """`limit` is the cap on results, if it left one out; `more` are further notices."""
        notices = []
        if limit:
            advice = "" if noun == "entries" else ", or refine pattern"
            notices.append(f"{limit} {noun} limit reached. Use limit={limit * 2} for more{advice}")
        if self.byte_cap:
            notices.append(f"{size_name(self.byte_cap)} limit reached")
            flags += (_USELESS_ADVICE,) if limit else ()
        closing = ". ".join([*notices, *more])
        return Answer(
            self.text + (f"\n\n[{closing}]" if closing else ""),
            says_capped=bool(notices),
            flags=flags,
            next_args={"limit": limit * 2} if limit and not self.byte_cap else None,
        )
