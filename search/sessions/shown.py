"""What a logged reply showed, by file and line."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial

from grepglass.search.logs.hooks import has_regrouped_matches
from grepglass.search.logs.session import LoggedCall
from grepglass.search.model import Call, Row
from grepglass.search.pipeline.tool import ParsedReply, ToolKind
from grepglass.search.sessions.log_paths import LogFolder
from grepglass.search.sessions.variants import Variant

_RANGES_NAMED = 8
LineRange = tuple[int, int]
"""The first and the last line, both included."""


@dataclass(frozen=True)
class ShownReply:
    """A parsed reply, with its paths relative to the session's folder."""

    parsed: ParsedReply
    variant: Variant
    name_of: Callable[[str], str]
    """Turns a logged path into one from the session's folder."""
    ignores_case: bool = False
    """Whether the agent's disk took `Readme.md` for `README.md`."""

    @cached_property
    def rows(self) -> tuple[Row, ...] | None:
        rows = self.parsed.rows
        return rows and tuple([_renamed(row, self._names[row.path]) for row in rows])

    @cached_property
    def count(self) -> int:
        """How many rows are results, and not context."""
        return sum(not row.context for row in self.parsed.rows or ())

    @cached_property
    def paths(self) -> Sequence[str]:
        return list(dict.fromkeys(self._names.values()))

    @cached_property
    def lines(self) -> Mapping[str, Sequence[LineRange]]:
        """The lines shown of each file that has numbered rows."""
        numbers: dict[str, list[LineRange]] = {}
        for row in self.parsed.rows or ():
            if row.line:
                numbers.setdefault(self._names[row.path], []).append((row.line, row.line))
        return {path: merged(own) for path, own in numbers.items()}

    def has(self, path: str, line: int) -> bool:
        return any(first <= line <= last for first, last in self.lines.get(path, ()))

    def rows_in(self, path: str) -> list[Row]:
        fold = str.lower if self.ignores_case else str
        own = {logged for logged, name in self._names.items() if fold(name) == fold(path)}
        rows = self.parsed.rows if own else None
        return [_renamed(row, path) for row in rows or () if row.path in own]

    @cached_property
    def _names(self) -> Mapping[str, str]:
        paths = dict.fromkeys([row.path for row in self.parsed.rows or ()])
        return {path: self.name_of(path) for path in paths}


@dataclass(frozen=True, slots=True)
class ReplyReader:
    """Parses one session's replies. Agents repeat themselves, so equal ones are parsed once."""

    variants: Sequence[Variant]
    folder: LogFolder
    _known: dict[Hashable, ShownReply] = field(default_factory=dict, compare=False)

    def read(self, logged: LoggedCall, call: Call | None) -> ShownReply:
        """`call` is the logged one in the profile's names, if it is a search or a read."""
        name_of = partial(self.folder.shown, cwd=logged.cwd)
        if logged.rows is not None:
            capped, failed = bool(logged.truncated), bool(logged.is_error)
            parsed = ParsedReply(logged.rows, capped, logged.total, failed=failed)
            return ShownReply(parsed, self.variants[0], name_of)
        if call is None or logged.text is None:
            return ShownReply(ParsedReply(None), self.variants[0], name_of)
        status = (
            logged.is_error,
            logged.exit_code,
            logged.is_reworded,
            logged.wrapper,
            logged.notice,
        )
        key = (repr(call), logged.cwd, logged.text, status)
        if key not in self._known:
            parsed, variant = self._parse_under_any_variant(call, logged.text, logged.cwd)
            self._known[key] = ShownReply(
                _with_logged_status(parsed, logged, variant, call),
                variant,
                name_of,
                self.folder.ignores_case,
            )
        return self._known[key]

    def _parse_under_any_variant(
        self, call: Call, text: str, cwd: str | None
    ) -> tuple[ParsedReply, Variant]:
        likeliest = self.variants[0]
        for variant in self.variants:
            tool = variant.profile.tool_for(call)
            if not (tool and tool.parse_reply):
                continue
            if parsed := tool.parse_reply(call.args, text, cwd or self.folder.path, tool.behaviour):
                inferred = Variant(variant.profile, "the reply is in its wording")
                return parsed, likeliest if variant is likeliest else inferred
        return ParsedReply(None), likeliest


def _with_logged_status(
    parsed: ParsedReply, logged: LoggedCall, variant: Variant, call: Call
) -> ParsedReply:
    # A refusal in words that we do not know is still no result. A shell's status 1 is no refusal.
    tool = variant.profile.tool_for(call)
    ran = tool and tool.kind is ToolKind.SHELL and (logged.exit_code is not None or parsed.rows)
    if logged.is_error and not (ran or has_regrouped_matches(logged)):
        return ParsedReply(failed=True)
    if logged.notice:
        parsed = replace(parsed, says_capped=True)
    # A wrapper has a layout of its own, which only looks like the plain command's.
    output = tool.unwrap(logged.text or "") if logged.wrapper and tool and tool.unwrap else None
    is_reworded = logged.is_reworded or (
        logged.wrapper and (output.head if output else parsed.rows)
    )
    return replace(parsed, rows=None) if is_reworded else parsed


def merged(ranges: Iterable[LineRange]) -> list[LineRange]:
    """Sorts the ranges, and joins those that overlap or touch."""
    joined: list[LineRange] = []
    for first, last in sorted(ranges):
        if joined and first <= joined[-1][1] + 1:
            joined[-1] = (joined[-1][0], max(last, joined[-1][1]))
        else:
            joined.append((first, last))
    return joined


def ranges_text(ranges: Sequence[LineRange]) -> str:
    """Gives `line 4`, or `lines 1-20, 42`."""
    parts = [str(first) if first == last else f"{first}-{last}" for first, last in ranges]
    noun = "line" if len(ranges) == 1 and ranges[0][0] == ranges[0][1] else "lines"
    listed = [*parts[:_RANGES_NAMED], "…"] if len(parts) > _RANGES_NAMED else parts
    return f"{noun} {', '.join(listed)}"


def _renamed(row: Row, path: str) -> Row:
    """The row under another path. This is quicker than `dataclasses.replace`."""
    flags = row.context, row.clipped, row.folder
    return Row(path, row.line, row.text, row.spans, *flags, end_line=row.end_line)
