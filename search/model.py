"""The frozen values that a call takes and gives."""

import json
import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from itertools import islice
from typing import Any, Protocol

from grepglass.search.cancel import CancelToken
from grepglass.search.errors import ErrorKind

BYTES_PER_TOKEN = 4
"""The rate of GPT's tokenizers, and the one that harnesses assume when they cut a reply."""
_LONGEST_VALUE = 200

Span = tuple[int, int]


class Cause(StrEnum):
    """Why something did not reach the model. The ledger uses the first ten, in this order."""

    EXCLUDED = "excluded"
    IGNORED = "ignored"
    DOTFILE = "dotfile"
    SYMLINK = "symlink"
    TOO_LARGE = "too-large"
    BINARY = "binary"
    ENCODING = "encoding"
    ERROR = "error"
    OFFSET = "offset"
    CAP = "cap"
    WRAPPER = "wrapper"
    LINE_CUT = "line-cut"
    GLOB = "glob"
    CASE = "case"
    DIALECT = "dialect"
    MULTI_LINE = "multi-line"
    QUOTING = "quoting"
    LINE_ENDING = "line-ending"
    ARGUMENTS = "arguments"
    OUTSIDE_PATH = "outside-path"
    OUTSIDE_ROOTS = "outside-roots"
    RANK = "rank"
    NO_MATCH = "no-match"
    MISSING = "missing"


CAUSE_ORDER = {cause: rank for rank, cause in enumerate(Cause)}
"""Where several causes apply, the ledger counts the one with the lowest rank."""

_LABELS = {
    Cause.EXCLUDED: ("excluded", "excluded by"),
    Cause.IGNORED: ("ignored", "ignored by"),
    Cause.DOTFILE: ("in dotfiles", "in dotfiles, by"),
    Cause.SYMLINK: ("behind symbolic links", "behind symbolic links, by"),
    Cause.TOO_LARGE: ("in files too large", "in files too large, by"),
    Cause.BINARY: ("in binary files", "in binary files, by"),
    Cause.ENCODING: ("in another encoding", "in another encoding, by"),
    Cause.ERROR: ("lost to the error", "lost:"),
    Cause.OFFSET: ("before the offset", "before"),
    Cause.CAP: ("past the cap", "past"),
    Cause.WRAPPER: ("left out by a wrapper", "left out by"),
}


class Unit(StrEnum):
    """What a reply counts: matching lines (for a read, the file's lines) or files."""

    LINE = "line"
    FILE = "file"


class FlagKind(StrEnum):
    """The ways in which a reply's text misleads, or may differ from the real harness's."""

    SILENT_CAP = "silent-cap"
    FALSE_CAP = "false-cap"
    WRONG_COUNT = "wrong-count"
    SILENT_FAILURE = "silent-failure"
    ORDER_VARIES = "order-varies"
    LINE_CUT = "line-cut"
    MISLEADING = "misleading"
    STAND_IN = "stand-in"


@dataclass(frozen=True, slots=True)
class Call:
    """A tool and its arguments, in the profile's own names."""

    tool: str
    args: Mapping[str, Any] = field(default_factory=dict)

    def __str__(self) -> str:
        """Write the call as `grep pattern="a b" limit=5`, cutting long values short."""
        words = [self.tool]
        for name, value in self.args.items():
            text = json.dumps(value, ensure_ascii=False)
            ellipsis = "…" if len(text) > _LONGEST_VALUE else ""
            words.append(f"{name}={text[:_LONGEST_VALUE]}{ellipsis}")
        return " ".join(words)

    def to_json(self) -> dict[str, Any]:
        return {"tool": self.tool, "args": dict(self.args)}


@dataclass(frozen=True, slots=True)
class Failure:
    """Why a call failed, whether or not its text admits it."""

    kind: ErrorKind
    message: str
    rule: "DenyRule | None" = None
    """The user's rule that stopped the call, if one did."""


@dataclass(frozen=True, slots=True)
class Flag:
    """A warning about a reply's text."""

    kind: FlagKind
    message: str


@dataclass(frozen=True, slots=True)
class Rule:
    """The line of an ignore file, or the built-in rule or step, that hid something."""

    source: str
    line: int | None = None
    pattern: str = ""

    @property
    def location(self) -> str:
        return self.source if self.line is None else f"{self.source}:{self.line}"

    def __str__(self) -> str:
        return f"{self.location} {self.pattern}".rstrip()


@dataclass(frozen=True, slots=True)
class DenyRule(Rule):
    """A rule by which the user keeps something from the agent. No remedy may get round it."""


@dataclass(frozen=True, slots=True)
class Backend:
    """The program that answered. `stands_in_for` names the agent's, where that is another."""

    name: str
    dialect: str = ""
    stands_in_for: str = ""
    note: str = ""

    def __str__(self) -> str:
        return f"{self.name} for {self.stands_in_for}" if self.stands_in_for else self.name


@dataclass(frozen=True, slots=True)
class Score:
    """Why `file_search` ranked a file where it did. The three shares add up to `total`."""

    rank: int
    keyword: float
    vector: float
    boost: float
    terms: tuple[str, ...] = ()
    ranks: Mapping[str, int] = field(default_factory=dict)
    """The file's rank under each mode (keyword, vector, hybrid) that ranks it at all."""
    is_weak: bool = False
    """The file lacks most of the query's words, and is not near the query in meaning."""

    @property
    def total(self) -> float:
        return self.keyword + self.vector + self.boost


@dataclass(unsafe_hash=True, slots=True)
class Row:
    """One result: a line, or a file. Lines count from 1, whatever the harness prints.

    Do not change one. It is not frozen only because that makes each five times as slow to build.
    """

    path: str
    line: int | None = None
    text: str = ""
    spans: tuple[Span, ...] = ()
    """Where the pattern matched, as offsets into `text`."""
    context: bool = False
    clipped: bool = False
    """The model got this row, but not its match."""
    folder: bool = False
    size: int | None = None
    modified: float | None = None
    end_line: int | None = None
    page: int | None = None
    """The page of a PDF that the text is on."""
    score: Score | None = None

    def to_json(self) -> dict[str, Any]:
        fields: dict[str, Any] = {"path": self.path, "line": self.line}
        for name in ("text", "clipped", "folder", "size", "modified", "end_line", "page"):
            value = getattr(self, name)
            if value is not None and value is not False and value != "":
                fields[name] = value
        if score := self.score:
            shares = ("total", "keyword", "vector", "boost")
            fields["score"] = {name: round(getattr(score, name), 4) for name in shares}
            fields["score"] |= {"terms": list(score.terms), "ranks": dict(score.ranks)}
        return fields


class RowStore(Protocol):
    """Finds a hidden group's rows again when asked, so that none has to be kept."""

    def rows(self, offset: int, cancel: CancelToken) -> Iterator[Row]: ...

    def holds(self, path: str, line: int | None, cancel: CancelToken) -> bool: ...

    def files(self) -> Mapping[str, int]: ...


@dataclass(frozen=True, slots=True)
class HiddenGroup:
    """The matches that one cause, and one rule, kept from the model."""

    cause: Cause
    count: int
    rule: Rule | None
    _store: RowStore = field(compare=False, repr=False)

    @property
    def label(self) -> str:
        """Words to follow the count: "past the cap of 100", "ignored by .gitignore:1 build/"."""
        return cause_label(self.cause, self.rule)

    def rows(
        self, offset: int = 0, limit: int | None = None, cancel: CancelToken | None = None
    ) -> Iterator[Row]:
        """Search for the hidden rows from `offset` on. The files may have changed since."""
        return islice(self._store.rows(offset, cancel or CancelToken()), limit)

    def holds(self, path: str, line: int | None = None, cancel: CancelToken | None = None) -> bool:
        """Whether this line, or with no `line` any match in the file, is in the group."""
        return self._store.holds(path, line, cancel or CancelToken())

    def files(self) -> Mapping[str, int]:
        """How many of the group's matches each file has."""
        return self._store.files()

    def to_json(self) -> dict[str, Any]:
        return {
            "cause": self.cause.value,
            "count": self.count,
            "rule": self.rule.location if self.rule else None,
            "rule_pattern": self.rule.pattern if self.rule else None,
        }


@dataclass(frozen=True, slots=True)
class Ranking:
    """How `file_search` ranked: how far the index had got, and whether anything matched well."""

    mode: str
    stage: str
    model: str | None
    embedded: float
    """The share of files, from 0 to 1, that have vectors at this stage."""
    is_weak: bool = False
    """Even the best matches are weak, so the files may hold no answer."""
    on_demand: bool = False
    """The index is not whole, so the best candidates were embedded for this query."""

    def to_json(self) -> dict[str, Any]:
        fields = {name: getattr(self, name) for name in ("mode", "stage", "model", "embedded")}
        return fields | {"weak": self.is_weak, "on_demand": self.on_demand}


@dataclass(frozen=True, slots=True)
class Reply:
    """The text that the model gets, and the facts behind it.

    `groups` is None where the counts are unknown: while `counting`, or when the hidden
    matches could not be counted. `hidden` and `total` are then None too, never 0.
    """

    call: Call
    profile: str
    text: str
    backend: Backend
    unit: Unit = Unit.LINE
    rows: tuple[Row, ...] = ()
    """What the text shows, in its order, context lines included."""
    groups: tuple[HiddenGroup, ...] | None = None
    total_is_exact: bool = True
    is_estimate: bool = False
    """The true counts may be lower as well as higher. Other inexact counts are only too low."""
    skipped: Mapping[str, int] = field(default_factory=dict)
    """How many files could not be searched at all, by reason."""
    error: Failure | None = None
    flags: tuple[Flag, ...] = ()
    spill: str | None = None
    command: str = ""
    next_call: Call | None = None
    """The call that continues a capped reply, where the tool can page."""
    ranking: Ranking | None = None
    counting: bool = False
    seconds: float = 0.0
    bytes_per_token: float = BYTES_PER_TOKEN
    logged_tokens: int | None = None
    """For a logged reply, its size as the session's own counts give it."""

    @property
    def results(self) -> tuple[Row, ...]:
        """The rows that are counted, which are all but the context lines."""
        return tuple([row for row in self.rows if not row.context])

    @property
    def shown(self) -> int:
        return len(self.results)

    @property
    def hidden(self) -> Mapping[Cause, int] | None:
        """How many results each cause hid."""
        if self.groups is None:
            return None
        counts: dict[Cause, int] = {}
        for group in self.groups:
            counts[group.cause] = counts.get(group.cause, 0) + group.count
        return counts

    @property
    def hidden_count(self) -> int | None:
        return None if self.groups is None else sum(group.count for group in self.groups)

    @property
    def total(self) -> int | None:
        """How many results the tool could reach by paging."""
        if (hidden := self.hidden) is None:
            return None
        return self.shown + hidden.get(Cause.OFFSET, 0) + hidden.get(Cause.CAP, 0)

    @property
    def count_prefix(self) -> str:
        """The words to put before `total` or a hidden count, if they are not exact."""
        if self.total_is_exact:
            return ""
        return "about " if self.is_estimate else "at least "

    @property
    def capped(self) -> bool:
        """Whether a limit left something out."""
        return Cause.CAP in (self.hidden or {})

    @property
    def tokens(self) -> int:
        """Unless a log tells, this is an estimate at the rate of the profile's usual model."""
        return self.logged_tokens or estimate_tokens(self.text, self.bytes_per_token)

    def as_estimate(self) -> "Reply":
        return replace(self, total_is_exact=False, is_estimate=True)

    def to_json(self) -> dict[str, Any]:
        error, hidden, ranking = self.error, self.hidden, self.ranking
        return {
            "text": self.text,
            "error": error and {"kind": error.kind.value, "message": error.message},
            "profile": self.profile,
            "backend": str(self.backend),
            "dialect": self.backend.dialect or None,
            "backend_note": self.backend.note or None,
            "command": self.command or None,
            "capped": self.capped,
            "shown": self.shown,
            "total": self.total,
            "total_is_exact": self.total_is_exact and hidden is not None,
            "unit": self.unit.value,
            "hidden": None if hidden is None else {c.value: n for c, n in hidden.items()},
            "groups": None if self.groups is None else [g.to_json() for g in self.groups],
            "skipped": dict(self.skipped),
            "flags": [flag.message for flag in self.flags],
            "flag_kinds": [flag.kind.value for flag in self.flags],
            "spill": self.spill,
            "next": self.next_call and self.next_call.to_json(),
            "ranking": ranking and ranking.to_json(),
            "tokens": self.tokens,
            "seconds": round(self.seconds, 4),
            "results": [row.to_json() for row in self.results],
        }


def cause_label(cause: Cause, rule: Rule | None) -> str:
    """Words to follow a count of hidden things."""
    alone, before_rule = _LABELS.get(cause, (cause.value, cause.value + ":"))
    if cause is Cause.CAP and rule and rule.line:
        return f"past the cap set by {rule}"
    return f"{before_rule} {rule}" if rule else alone


def estimate_tokens(text: str, bytes_per_token: float = BYTES_PER_TOKEN) -> int:
    return math.ceil(len(text.encode("utf-8", "replace")) / bytes_per_token)
