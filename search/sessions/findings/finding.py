"""A finding as plain data. `reports/wording.py` turns it into sentences."""

from dataclasses import dataclass
from enum import StrEnum

from grepglass.search.model import Call, Cause, Rule, Unit
from grepglass.search.sessions.shown import LineRange


class Severity(StrEnum):
    """How much harm a finding shows, from most to least."""

    MISLED = "misled"
    """The agent said something that the files contradict, and a call hid the answer."""
    WASTED = "wasted"
    """A call failed or was empty because of how it was put, or of what the tool hides."""
    NOTE = "note"
    """A cut or a risk, with no sign of harm."""


class FindingKind(StrEnum):
    """What happened to the call."""

    CAPPED = "capped"
    SILENT_CAP = "silent-cap"
    FALSE_EMPTY = "false-empty"
    SILENT_FAILURE = "silent-failure"
    OFF_BY_ONE = "off-by-one"
    PARTIAL_READ = "partial-read"
    BLIND_EDIT = "blind-edit"
    ORDER_VARIES = "order-varies"
    OUT_OF_SCOPE = "out-of-scope"
    RETRIED = "retried"
    FAILED = "failed"

    @property
    def label(self) -> str:
        return _KIND_LABELS[self]


_KIND_LABELS = {
    FindingKind.CAPPED: "capped and never continued",
    FindingKind.SILENT_CAP: "capped with no notice",
    FindingKind.FALSE_EMPTY: "empty although matches exist",
    FindingKind.SILENT_FAILURE: "a failure that read as empty",
    FindingKind.OFF_BY_ONE: "a read that starts one line past the match",
    FindingKind.PARTIAL_READ: "a partial read never continued",
    FindingKind.BLIND_EDIT: "a file edited after only a grep hit",
    FindingKind.ORDER_VARIES: "results that depend on thread order",
    FindingKind.OUT_OF_SCOPE: "a claim wider than its search",
    FindingKind.RETRIED: "empty until it was put another way",
    FindingKind.FAILED: "a call that failed",
}


class Fault(StrEnum):
    """Why a call failed or was empty. Wasted calls are grouped by it."""

    STRAY_QUOTE = "stray-quote"
    BAD_REGEX = "bad-regex"
    DIALECT = "dialect"
    CASE = "case"
    MULTI_LINE = "multi-line"
    NARROW_PATTERN = "narrow-pattern"
    GLOB_NAMES_FOLDER = "glob-names-folder"
    GLOB = "glob"
    WRONG_PATH = "wrong-path"
    WORKING_FOLDER = "working-folder"
    HIDDEN_FILES = "hidden-files"
    READ_TOO_LARGE = "read-too-large"
    SHELL_QUOTING = "shell-quoting"
    UNMATCHED_GLOB = "unmatched-glob"
    BAD_ARGUMENTS = "bad-arguments"
    MISSING_PROGRAM = "missing-program"

    @property
    def label(self) -> str:
        return _FAULT_LABELS[self]

    @property
    def reason(self) -> str:
        """A clause that can follow "because"."""
        return _REASONS[self]

    @property
    def cause(self) -> Cause:
        """The nearest of the causes that `why` gives."""
        return _CAUSES.get(self, Cause.ERROR)


_FAULT_LABELS = {
    Fault.STRAY_QUOTE: "a stray quote in the pattern",
    Fault.BAD_REGEX: "an invalid regex",
    Fault.DIALECT: "regex syntax that the tool reads another way",
    Fault.CASE: "letter case",
    Fault.MULTI_LINE: "a match across lines",
    Fault.NARROW_PATTERN: "a pattern that was too narrow",
    Fault.GLOB_NAMES_FOLDER: "a glob that names a folder",
    Fault.GLOB: "a glob that left the files out",
    Fault.WRONG_PATH: "a wrong path",
    Fault.WORKING_FOLDER: "a working folder that had drifted",
    Fault.HIDDEN_FILES: "files that the tool skips",
    Fault.READ_TOO_LARGE: "a read that was too large",
    Fault.SHELL_QUOTING: "shell quoting",
    Fault.UNMATCHED_GLOB: "an unmatched glob, which stops a command in zsh",
    Fault.BAD_ARGUMENTS: "arguments that the tool did not take as meant",
    Fault.MISSING_PROGRAM: "a search program that could not be started",
}
_REASONS = {
    Fault.STRAY_QUOTE: "the pattern has a stray quote",
    Fault.BAD_REGEX: "the pattern is not a valid regex",
    Fault.DIALECT: "this tool reads the regex another way",
    Fault.CASE: "the letter case differs",
    Fault.MULTI_LINE: "the pattern spans lines",
    Fault.NARROW_PATTERN: "the pattern was too narrow",
    Fault.GLOB_NAMES_FOLDER: "the glob names a folder, and matches only files",
    Fault.GLOB: "the glob left the files out",
    Fault.WRONG_PATH: "it looked in the wrong place",
    Fault.WORKING_FOLDER: "an earlier cd had moved the working folder",
    Fault.HIDDEN_FILES: "the tool skips the files",
    Fault.READ_TOO_LARGE: "the file is too large to read whole",
    Fault.SHELL_QUOTING: "the shell did not pass the words on as typed",
    Fault.UNMATCHED_GLOB: "zsh stops a command whose unquoted glob matches no file",
    Fault.BAD_ARGUMENTS: "the tool did not take the arguments as meant",
    Fault.MISSING_PROGRAM: "the search program could not be started",
}
_CAUSES = {
    Fault.STRAY_QUOTE: Cause.QUOTING,
    Fault.SHELL_QUOTING: Cause.QUOTING,
    Fault.UNMATCHED_GLOB: Cause.QUOTING,
    Fault.CASE: Cause.CASE,
    Fault.DIALECT: Cause.DIALECT,
    Fault.MULTI_LINE: Cause.MULTI_LINE,
    Fault.NARROW_PATTERN: Cause.NO_MATCH,
    Fault.GLOB: Cause.GLOB,
    Fault.GLOB_NAMES_FOLDER: Cause.GLOB,
    Fault.WRONG_PATH: Cause.OUTSIDE_PATH,
    Fault.WORKING_FOLDER: Cause.OUTSIDE_PATH,
    Fault.READ_TOO_LARGE: Cause.TOO_LARGE,
    Fault.BAD_ARGUMENTS: Cause.ARGUMENTS,
}


class Evidence(StrEnum):
    LOG = "log"
    """The log alone shows it. Replay may have added counts and a target."""
    REPLAY = "replay"


@dataclass(frozen=True, slots=True, kw_only=True)
class Finding:
    """One thing that went wrong with one call. Paths are relative to the session's folder."""

    kind: FindingKind
    severity: Severity
    call: int
    """The call's number, from 1."""
    evidence: Evidence
    fault: Fault | None = None
    """Every wasted call has one."""
    cause: Cause | None = None
    rule: Rule | None = None
    detail: str = ""
    """The tool's error message, or the condition under which the call would have matched."""

    path: str | None = None
    """With `line`, the best place to open. For a misled agent, it contradicts the claim."""
    line: int | None = None
    excerpt: str = ""
    """The text at that place. It is a hidden file's content, so reports show it only if asked."""
    claim: str = ""
    """The agent's own sentence, which that place contradicts."""
    remedy: Call | None = None
    """A call that we ran, and that showed what this one missed."""
    related_call: int | None = None
    """The later call that got there, or the grep that came before a late read or a blind edit."""
    tokens_lost: int = 0
    """An estimate for a wasted call and its reply. Each wasted call has one finding."""

    shown: int | None = None
    total: int | None = None
    unit: Unit = Unit.LINE
    lines_shown: tuple[LineRange, ...] = ()
    """The lines of `path` that the agent got."""
    is_own_limit: bool = False
    """The agent chose the limit that cut the reply."""
    order_varies: bool = False
    """Thread order chose which results survived the cap."""
    may_not_have_existed: bool = False
    """It rests on files that were modified after the call."""

    @property
    def target(self) -> str | None:
        """`path[:line]`, as `why` takes it."""
        return f"{self.path}:{self.line}" if self.path and self.line else self.path
