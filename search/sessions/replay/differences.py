"""Words how a replay differs from the logged reply, and gives a reason only on evidence."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from grepglass.search.errors import ErrorKind
from grepglass.search.model import FlagKind, Reply, Row
from grepglass.search.pipeline.tool import ToolKind
from grepglass.search.sessions.calls import AuditedCall
from grepglass.search.sessions.log_paths import LogFolder
from grepglass.search.sessions.replay.comparison import Agreement, ReplyComparison
from grepglass.search.sessions.trees.files import FilesAtCall
from grepglass.search.sessions.trees.logged_lines import is_masked
from grepglass.search.words import counted, place_text

_EXAMPLES = 5
_FILES_LOOKED_UP = 10
_SENTENCE_END = re.compile(r"\n|(?<=[^\s.])\. ")
_SAYS_TOO_LARGE = re.compile(r"(?i)exceeds|too large")
_SAYS_STOPPED = re.compile(
    r"(?i)\A.{0,80}(?<![\w/.-])"
    r"(?:sibling tool call|cancell?ed|interrupted|aborted|user (?:rejected|doesn't))"
    r"(?![\w/-]|\.\w)"
)
"""The words must stand alone, since an error may quote a path such as `jobs/cancelled.py`."""


class Reason(StrEnum):
    """Why a replay differs from the log."""

    FILES = "files-changed"
    VERSION = "harness-version"
    ORDER = "order"
    WRAPPER = "wrapper"
    UNKNOWN = "unknown"


@dataclass(frozen=True, slots=True)
class Difference:
    """How a replay differs from the logged reply, in a sentence for people."""

    reason: Reason
    sentence: str
    only_in_log: tuple[str, ...]
    only_in_replay: tuple[str, ...]
    """The first few of each, as `path[:line]`."""


@dataclass(frozen=True, slots=True)
class DifferenceFinder:
    """Explains the comparison of one call's replies."""

    audited: AuditedCall
    fresh: Reply
    files: FilesAtCall
    version: str | None
    """The version of the harness that made the log."""
    is_windows: bool

    def difference(self, comparison: ReplyComparison) -> Difference | None:
        """None if both replies show the same. Wording alone is no difference."""
        if comparison.agreement is Agreement.SAME:
            return None
        if comparison.agreement is Agreement.REORDERED:
            return Difference(Reason.ORDER, "The same lines came in another order.", (), ())
        reason, why = self._reason(comparison)
        sentence = f"{self._what_differs(comparison)}; {why}."
        lost, added = _places(comparison.only_in_log), _places(comparison.only_in_replay)
        return Difference(reason, sentence[0].upper() + sentence[1:], lost, added)

    def _what_differs(self, comparison: ReplyComparison) -> str:
        error, unit = self.fresh.error, self.fresh.unit.value
        if self.audited.parsed.failed and comparison.agreement is Agreement.OTHER_FAILURE:
            replay = "fails in another way" if error else "does not"
            return f"the logged call failed and the replay {replay}"
        if error and not self.fresh.rows and comparison.agreement is not Agreement.OTHER_TEXT:
            message = LogFolder(self.files.engine.roots.cwd).without_folder(error.message)
            return f"the replay fails ({_SENTENCE_END.split(message)[0]})"
        lost, added = len(comparison.only_in_log), len(comparison.only_in_replay)
        if comparison.agreement is Agreement.OTHER_TEXT:
            lost = comparison.lines_only_in_log
            added = comparison.lines_only_in_replay
            unit = "line"
        facts = [f"{counted(lost, unit)} only in the log"] if lost else []
        facts += [f"{counted(added, unit)} only in the replay"] if added else []
        return ", ".join(facts) or "the lines are in another order"

    def _reason(self, comparison: ReplyComparison) -> tuple[Reason, str]:
        agreement = comparison.agreement
        rows = (*comparison.only_in_log, *comparison.only_in_replay)
        if agreement is Agreement.OTHER_SURVIVORS:
            return Reason.ORDER, "the search is the same, but the cap fell on another order"
        paths = sorted({row.path for row in rows})
        if not paths and (self.audited.kind is ToolKind.READ or self.fresh.error):
            paths = [self.audited.name_of(path) for path in self.audited.request.paths]
        if reason := self._reason_in_the_log(comparison):
            return Reason.UNKNOWN, reason
        if reason := self._doubt_about(paths):
            return Reason.FILES, reason
        if (wrapper := self.audited.logged.wrapper) and not self._newer_files(paths):
            return Reason.WRAPPER, f"the output went through {wrapper}, which we cannot run"
        if self.is_windows:
            return Reason.UNKNOWN, "the reason is unknown, as the call ran on Windows"
        if agreement is Agreement.OTHER_FAILURE and _SAYS_TOO_LARGE.search(self.audited.text):
            return Reason.UNKNOWN, "it met a limit on size that we can only estimate"
        if agreement is Agreement.CUT_ELSEWHERE:
            return self._other_limit()
        if agreement is Agreement.OTHER_FAILURE and not self.fresh.error:
            return Reason.UNKNOWN, "the reason is unknown"
        return self._other_files(paths, agreement)

    def _doubt_about(self, paths: Sequence[str]) -> str | None:
        files = self.files
        if ignored := list(filter(files.lacks_ignored, paths[:_FILES_LOOKED_UP])):
            return f"this tree lacks {ignored[0]}, which git ignores"
        if unknown := [path for path in paths if path in files.unknown]:
            return f"{unknown[0]} is unknown here, as {files.unknown[unknown[0]]}"
        return None

    def _newer_files(self, paths: Sequence[str]) -> str | None:
        newer = list(filter(self.files.doubts.is_newer, paths))
        return f"{_some(newer)} changed after the call" if newer else None

    def _reason_in_the_log(self, comparison: ReplyComparison) -> str | None:
        """A reason that has nothing to do with the files."""
        lost, audited = comparison.only_in_log, self.audited
        if audited.parsed.failed and not audited.rows and _SAYS_STOPPED.search(audited.text):
            return "the harness or the user stopped the call"
        if lost and all(is_masked(row.path + row.text) for row in lost):
            return "the log masks part of the text"
        names = {row.path for row in comparison.only_in_replay if row.line is None}
        starts = (row.path.partition("  ")[0] for row in lost if "  " in row.path)
        if audited.command and not names.isdisjoint(starts):
            return "an alias or a wrapper seems to have added to the names"
        return None

    def _other_limit(self) -> tuple[Reason, str]:
        """A version is blamed only if one reply is cut and the other is not, on the same files."""
        ours, fresh = self.audited.variant.profile.version, self.fresh
        is_estimated = any(flag.kind is FlagKind.STAND_IN for flag in fresh.flags)
        is_other_limit = self.audited.parsed.says_capped != fresh.capped and not is_estimated
        if is_other_limit and self.version and ours and self.version != ours:
            versions = f"the log is from version {self.version}, the profile from {ours}"
            return Reason.VERSION, f"the lines agree but the limit does not, and {versions}"
        return Reason.UNKNOWN, "the logged reply was cut at another place, perhaps by a setting"

    def _other_files(self, paths: Sequence[str], agreement: Agreement) -> tuple[Reason, str]:
        files, error = self.files, self.fresh.error
        root = files.engine.roots.cwd
        if agreement is Agreement.OTHER_RESULTS or (error and error.kind is ErrorKind.MISSING):
            names = [path for path in paths if not {"*", "\0"}.intersection(path)]
            if absent := [name for name in names if not os.path.lexists(os.path.join(root, name))]:
                return Reason.FILES, f"this tree lacks {_some(absent)}"
        if newer := self._newer_files(paths):
            return Reason.FILES, newer
        if self.audited.kind is ToolKind.SEARCH:
            return Reason.UNKNOWN, "a ranking depends on how much of the semantic index is built"
        if agreement is Agreement.OTHER_RESULTS and self.audited.kind is ToolKind.READ and paths:
            return Reason.FILES, f"the agent had another text of {_some(paths)}"
        if writer := files.last_writer:
            return Reason.UNKNOWN, f"the files are unknown, as call {writer} may have changed them"
        return Reason.UNKNOWN, "the reason is unknown"


def _some(paths: Sequence[str]) -> str:
    return paths[0] + (f" and {counted(len(paths) - 1, 'other file')}" if paths[1:] else "")


def _places(rows: tuple[Row, ...]) -> tuple[str, ...]:
    return tuple(place_text(row.path, row.line) for row in rows[:_EXAMPLES])
