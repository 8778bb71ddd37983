"""A finding as plain data, with one record for each kind and one for each fault."""

import re
from dataclasses import dataclass
from enum import StrEnum
from typing import Self

from grepglass.search.model import Call, Cause, Rule


class Severity(StrEnum):
    """What came of a miss, worst first."""

    MISLED = "misled"
    """The agent never had a line, and then denied it, defined its name again or left it behind."""
    WASTED = "wasted"
    """The call failed or was empty, and had to be made another way."""
    NOTE = "note"
    """Nothing that we can see."""


class FindingKind(StrEnum):
    """What happened. Findings of one severity are listed in this order."""

    label: str

    def __new__(cls, value: str, label: str = "") -> Self:
        member = str.__new__(cls, value)
        member._value_, member.label = value, label
        return member

    LEFT_BEHIND = "left-behind", "a use left behind"
    DUPLICATE = "duplicate", "a name defined twice"
    SILENT_FAILURE = "silent-failure", "a failure that read as empty"
    FALSE_EMPTY = "false-empty", "empty although matches exist"
    SILENT_CAP = "silent-cap", "cut with no notice"
    CAPPED = "capped", "cut and then acted on"
    OUT_OF_SCOPE = "out-of-scope", "a claim wider than its search"
    OFF_BY_ONE = "off-by-one", "a read that starts one line past the match"
    PARTIAL_READ = "partial-read", "a partial read never continued"
    BLIND_EDIT = "blind-edit", "a file edited after only a grep hit"
    RETRIED = "retried", "empty until it was put another way"
    FAILED = "failed", "a call that failed"


@dataclass(frozen=True, slots=True)
class _Record:
    name: str
    label: str
    causes: tuple[Cause, ...] = ()
    """The causes that `why` gives for it. The first stands for the others."""
    message: str = ""
    """A regex for the error messages that show it."""
    advice: str = ""
    """A line for the agent's instructions that would prevent it."""
    may_be_meant: bool = False
    """An agent may choose a path or a letter case on purpose, but never a stray quote."""


class Fault(StrEnum):
    """Why a call failed or was empty. Of several that fit a message or a cause, the first wins."""

    _record: _Record

    def __new__(cls, record: _Record) -> Self:
        member = str.__new__(cls, record.name)
        member._value_, member._record = record.name, record
        return member

    READ_TOO_LARGE = _Record(
        "read-too-large",
        "a read that was too large",
        message=r"exceeds? (?:the )?max|too (?:large|big|long)|size limit",
        advice="Search a large file first, and then read only the lines that you need.",
    )
    MULTI_LINE = _Record(
        "multi-line",
        "a match across lines",
        (Cause.MULTI_LINE,),
        r"literal \W{1,3}n\W{1,2} is not allowed",
        "Search reads one line at a time: look for a name, not a whole phrase.",
        may_be_meant=True,
    )
    BAD_REGEX = _Record(
        "bad-regex",
        "an invalid regex",
        message=r"regex parse error|error parsing regex|invalid (?:regex|regular expr|pattern)"
        r"|unmatched \\?[(\[{)]|unclosed (?:group|char)|not balanced|trailing backslash|look-around"
        r"|invalid (?:preceding|range end|back ?reference)|repetition.operator|unterminated group",
        advice="Search patterns are regexes: escape ( [ { or search for a fixed string.",
    )
    MISSING_PROGRAM = _Record(
        "missing-program",
        "a search program that could not be started",
        message=r"\b(?:posix_)?spawn\b|\b(?:rg|fd|ag|tree): (?:command )?not found"
        r"|command not found: (?:rg|fd|ag|tree)$",
    )
    BAD_ARGUMENTS = _Record(
        "bad-arguments",
        "arguments that the tool did not take as meant",
        (Cause.ARGUMENTS, Cause.OFFSET),
        r"(?:unrecognized|unknown|invalid|illegal) (?:flag|option|primary|predicate|file type"
        r"|argument|param|input|tool param)|unexpected argument|must precede expression"
        r"|validation ?error|is a directory|EISDIR|out of range|must be (?:an )?absolute",
    )
    WRONG_PATH = _Record(
        "wrong-path",
        "a wrong path",
        (Cause.OUTSIDE_PATH,),
        r"no such file|does not exist|(?:file|path|directory) not found|ENOENT"
        r"|cannot find (?:the )?(?:path|file)|not a (?:valid )?directory",
        "Do not guess paths: find a file by its name before you read or search it.",
        may_be_meant=True,
    )
    WORKING_FOLDER = _Record(
        "working-folder",
        "a working folder that an earlier cd had moved",
        (Cause.OUTSIDE_PATH,),
        advice="Stay in the project's root: pass paths to commands, and do not cd.",
    )
    SHELL_QUOTING = _Record(
        "shell-quoting",
        "shell quoting",
        (Cause.QUOTING,),
        advice="Put single quotes around every pattern and path in a shell command.",
    )
    UNMATCHED_GLOB = _Record(
        "unmatched-glob",
        "an unmatched glob, which stops a command in zsh",
        (Cause.QUOTING,),
        advice="The shell is zsh: quote every glob, as in --include='*.py'.",
        may_be_meant=True,
    )
    STRAY_QUOTE = _Record(
        "stray-quote",
        "a stray quote in the pattern",
        (Cause.QUOTING,),
        advice="When a search finds nothing, check that no stray quote ends its pattern.",
    )
    DIALECT = _Record(
        "dialect",
        "regex syntax that the tool reads another way",
        (Cause.DIALECT, Cause.LINE_ENDING),
        advice=r"In ripgrep, write a|b and never a\|b. With grep, pass -E.",
    )
    CASE = _Record(
        "case",
        "letter case",
        (Cause.CASE,),
        advice="Ignore case when you search for a name that you have not seen spelt.",
        may_be_meant=True,
    )
    GLOB = _Record(
        "glob",
        "a glob that left the files out",
        (Cause.GLOB,),
        advice="Start a glob with **/ unless you know how deep the files lie.",
        may_be_meant=True,
    )
    GLOB_NAMES_FOLDER = _Record(
        "glob-names-folder",
        "a glob that names a folder",
        (Cause.GLOB,),
        advice="A glob matches files: to list a folder, end the glob with /**.",
        may_be_meant=True,
    )
    NARROW_PATTERN = _Record(
        "narrow-pattern", "a pattern that was too narrow", (Cause.NO_MATCH,), may_be_meant=True
    )
    HIDDEN_FILES = _Record(
        "hidden-files",
        "files that the tool skips",
        (
            *(Cause.IGNORED, Cause.EXCLUDED, Cause.DOTFILE, Cause.SYMLINK),
            *(Cause.TOO_LARGE, Cause.BINARY, Cause.ENCODING),
        ),
        may_be_meant=True,
    )

    @property
    def label(self) -> str:
        return self._record.label

    @property
    def advice(self) -> str:
        return self._record.advice

    @property
    def may_be_meant(self) -> bool:
        return self._record.may_be_meant

    @property
    def cause(self) -> Cause:
        return next(iter(self._record.causes), Cause.ERROR)

    @classmethod
    def of_cause(cls, cause: Cause | None) -> Self | None:
        return next((fault for fault in cls if cause in fault._record.causes), None)

    @classmethod
    def in_message(cls, message: str) -> Self | None:
        """None for a message that does not blame the call, such as a denied permission."""
        known = (fault for fault in cls if fault._record.message)
        return next((f for f in known if re.search(f"(?im){f._record.message}", message)), None)


class Evidence(StrEnum):
    LOG = "log"
    """The log alone shows it. Replay may have added counts and a target."""
    REPLAY = "replay"


@dataclass(frozen=True, slots=True, kw_only=True)
class Finding:
    """One thing that went wrong. Paths are from the session's folder."""

    kind: FindingKind
    severity: Severity
    call: int
    """The search that came closest, or else the edit."""
    evidence: Evidence
    sentence: str
    """It quotes neither the agent nor a hidden line."""
    gist: str = ""
    """The sentence in a few words, for a row or an opening."""
    fault: Fault | None = None
    """Why a call failed or was empty, if that is known."""
    cause: Cause | None = None
    rule: Rule | None = None

    path: str | None = None
    """With `line`, the place that was missed."""
    line: int | None = None
    before: int | None = None
    """`line` counts in the file just before this call. None stands for `call` itself."""
    excerpt: str = ""
    """The text at that place. It may be a hidden file's, so reports show it only if asked."""
    name: str = ""
    """The name that was left behind, defined again or denied."""
    claim: str = ""
    """The agent's own sentence, which that place contradicts."""
    remedy: Call | None = None
    """A call that we ran, and that showed what this one missed."""
    related_call: int | None = None
    """The retry that got there, the edit that did the harm, or the grep that led to a trap."""
    tokens_lost: int = 0
    """For a wasted call, the input of the request that it took."""
    may_not_have_existed: bool = False
    """It rests on a file whose past we do not know."""

    @property
    def target(self) -> str | None:
        """`path[:line]`, as `why` takes it."""
        return f"{self.path}:{self.line}" if self.path and self.line else self.path
