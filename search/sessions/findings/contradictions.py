"""Decides whether a line that the agent never saw contradicts what it said.

A false accusation is worse than a missed one, so each rule here leans towards "no".
"""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from grepglass.search.model import Cause, Row
from grepglass.search.pipeline.tool import ToolKind
from grepglass.search.scope.file_roles import FileRole, is_prose, role_of
from grepglass.search.sessions.calls import AuditedCall
from grepglass.search.sessions.findings.claim_phrases import ClaimKind
from grepglass.search.sessions.findings.claims import ClaimScope, SearchClaim
from grepglass.search.sessions.findings.knowledge import AgentKnowledge
from grepglass.search.sessions.findings.missed_matches import (
    FileCategory,
    MissedMatch,
    category_of,
    is_code,
    is_comment,
    is_noise,
)
from grepglass.search.sessions.findings.timeline import Conclusion, Timeline

_OUTSIDE_THE_SEARCH = (None, Cause.OUTSIDE_PATH, Cause.GLOB)
_ABOUT_OTHER_FILES = (ClaimKind.UNTESTED, ClaimKind.UNDOCUMENTED)
_NOT_THE_LIVE_PROJECT = (FileRole.HISTORY, FileRole.GENERATED)
_TRANSCRIPT = re.compile(r"\.(jsonl|ndjson|log|patch|diff)$")
_TEST_SUPPORT = re.compile(r"[_-]test/|(^|/)test[_-]?(utils?|helpers?|support)\b")
_WORKING_NOTES = re.compile(r"(^|/)(\.|(plans?|adrs?|notes|specs?)/)")
_IDENTIFIER = re.compile(r"[A-Za-z_$][\w$]{2,}(?:(?:\.|::)[A-Za-z_]\w*)*")
_PLAIN_WORD = re.compile(r"[A-Za-z][a-z]*")
_STRING = re.compile(r'"[^"]*"|\'[^\']*\'')
_IMPORT = re.compile(r"\s*(?:import|from|export|use|using)\b[^(=]*$")
_SHORTEST_TELLING_WORD = 4


@dataclass(frozen=True)
class ClaimCheck:
    """One conclusion, and one of the calls that it rests on."""

    conclusion: Conclusion
    call: AuditedCall
    timeline: Timeline

    @cached_property
    def identifiers(self) -> Sequence[str]:
        """The names to search the whole tree for. A claim that says more than a name has none."""
        is_about_a_name = not self._claim.words and self._claim.kind is not ClaimKind.ONLY_PLACE
        if not (is_about_a_name and self.call.kind is ToolKind.GREP and self.is_wider_than_search):
            return ()
        names = filter(_IDENTIFIER.fullmatch, self.conclusion.names)
        return sorted(name for name in names if self.call.request.mentions(name))

    @cached_property
    def is_wider_than_search(self) -> bool:
        """Whether the claim speaks for places that the call did not search."""
        if self._claim.scope is not ClaimScope.UNSTATED:
            return self._claim.scope is ClaimScope.EVERYWHERE
        names = [os.path.basename(path) for path in self.call.paths]
        is_of_files = bool(names) and all("." in name[1:] for name in names)
        if not is_of_files or self._claim.kind in _ABOUT_OTHER_FILES:
            return True
        # After a search of one file, "it is unused" means in that file, unless it is defined there.
        rows = (row for row in self.call.rows or () if self.call.covers(row.path))
        is_defined_there = any(map(self._known.defines_subject, rows))
        return self._claim.kind is ClaimKind.UNUSED and is_defined_there

    def best_of(self, misses: Iterable[MissedMatch]) -> MissedMatch | None:
        """The miss that contradicts the claim most plainly, if any does."""
        misses = [miss for miss in misses if self._is_admissible(miss.row)]
        if self._is_ambiguous(misses):
            misses = [miss for miss in misses if miss.cause not in _OUTSIDE_THE_SEARCH]
        fitting = sorted(filter(self._contradicts, misses), key=self._vagueness)
        return next((miss for miss in fitting if self._known.is_news(miss.row, self.call)), None)

    @property
    def _claim(self) -> SearchClaim:
        return self.conclusion.claim

    @cached_property
    def _known(self) -> AgentKnowledge:
        return AgentKnowledge(self.conclusion, self.timeline)

    @cached_property
    def _subjects(self) -> frozenset[str]:
        """What the call looked for and the claim is about, in lower case."""
        request = self.call.request
        names = (name.lower() for name in self.conclusion.names if request.mentions(name))
        return frozenset(names) or self._claim.words & request.terms

    def _is_admissible(self, row: Row) -> bool:
        claim = self._claim
        if _TRANSCRIPT.search(row.path) or self.call.request.leaves_out(row):
            return False
        if claim.admits_some and os.path.basename(row.path) in claim.quote:
            return False
        return not claim.paths or any(path.strip("./") in row.path for path in claim.paths)

    def _is_ambiguous(self, misses: Sequence[MissedMatch]) -> bool:
        """Whether the name may stand for another thing outside the search."""
        is_a_plain_word = any(map(_PLAIN_WORD.fullmatch, self.conclusion.names))
        if self._claim.kind is ClaimKind.ABSENT:
            return is_a_plain_word and self._claim.scope is not ClaimScope.EVERYWHERE
        rows = (miss.row for miss in misses if not is_noise(miss.row.path))
        defining = {row.path for row in rows if self._known.defines_subject(row)}
        return len(defining) > 1 or (is_a_plain_word and not defining)

    def _contradicts(self, miss: MissedMatch) -> bool:
        if self.call.kind is ToolKind.READ:
            is_of_this_file = self._claim.scope is not ClaimScope.LOCAL or bool(self._claim.paths)
            return is_of_this_file and self._is_denied_definition(miss.row)
        if self.call.kind is ToolKind.GREP:
            return self._is_denied_line(miss)
        return self._is_denied_file(miss)

    def _is_denied_line(self, miss: MissedMatch) -> bool:
        row, claim, is_outside = miss.row, self._claim, miss.cause in _OUTSIDE_THE_SEARCH
        if is_outside and (claim.words or not self.is_wider_than_search):
            return False
        if claim.scope is ClaimScope.LOCAL and not (claim.paths or self.call.found_nothing):
            return False
        if self._is_denied_definition(row):
            return not (is_outside and _is_test(row.path))
        is_about_code = bool(self.conclusion.names) or claim.scope is ClaimScope.LOCAL
        if miss.cause is Cause.CASE and is_about_code:
            return False  # In code, a name in another case is another name.
        if is_noise(row.path) or role_of(row.path, b"") in _NOT_THE_LIVE_PROJECT:
            return False
        return self._holds_subject(row) and self._fits_kind(row, is_outside)

    def _holds_subject(self, row: Row) -> bool:
        if self._claim.is_bare and not self._subjects:
            return self.call.found_nothing
        return any(subject in row.text.lower() for subject in self._subjects)

    def _fits_kind(self, row: Row, is_outside: bool) -> bool:
        # Other words in the claim say which tests, documents or uses the subject lacks.
        is_unqualified = not self._claim.words
        match self._claim.kind:
            case ClaimKind.UNTESTED:
                return is_unqualified and _is_test(row.path)
            case ClaimKind.UNDOCUMENTED:
                return is_unqualified and is_prose(row.path) and not _WORKING_NOTES.search(row.path)
            case ClaimKind.UNUSED:
                return is_unqualified and self._is_unknown_use(row)
            case ClaimKind.ONLY_PLACE:
                return self._counts_each_match and self._is_use(row) and not _is_test(row.path)
            case ClaimKind.ALL_REPLACED:
                return self.call.found_nothing and (self._is_use(row) or not is_outside)
            case ClaimKind.UNMENTIONED:
                return self._is_use(row) or not is_outside
            case ClaimKind.ABSENT:
                return not (is_outside or is_comment(row.text) or self._saw_the_like_of(row))

    def _is_denied_definition(self, row: Row) -> bool:
        claim = self._claim
        if claim.kind is not ClaimKind.ABSENT or claim.words or is_prose(row.path):
            return False
        is_a_dependency = category_of(row.path) is FileCategory.DEPENDENCY
        if is_a_dependency and claim.scope is not ClaimScope.UNSTATED:
            return False  # "It is not defined in this repository" is still true.
        return self._known.defines_subject(row) and not self._known.has_definition

    def _is_denied_file(self, miss: MissedMatch) -> bool:
        claim, path = self._claim, miss.row.path
        is_of_its_kind = claim.kind is ClaimKind.UNTESTED and _is_test(path)
        if is_noise(path) or not (is_of_its_kind or claim.kind is ClaimKind.ABSENT):
            return False
        if miss.cause is Cause.OUTSIDE_PATH and claim.scope is not ClaimScope.EVERYWHERE:
            return False
        if claim.is_bare:
            return self.call.found_nothing and miss.cause is not Cause.GLOB
        words = [w.removesuffix("s") for w in claim.words if len(w) >= _SHORTEST_TELLING_WORD]
        wanted = [name.strip("./").lower() for name in claim.names] or words

        def is_wanted(name: str) -> bool:
            return bool(wanted) and all(each in name.lower() for each in wanted)

        return is_wanted(path) and not any(map(is_wanted, self.call.shown.paths))

    def _is_use(self, row: Row) -> bool:
        """Whether the row is code that uses the subject, and does not just define or mention it."""
        if not is_code(row.path) or is_comment(row.text):
            return False
        if self._known.defines_subject(row) or _IMPORT.match(row.text):
            return False
        code, names = _STRING.sub("", row.text), self.conclusion.names
        return not names or any(re.search(rf"(?<!\w){re.escape(n)}(?!\w)", code) for n in names)

    def _is_unknown_use(self, row: Row) -> bool:
        if not self._is_use(row) or _is_test(row.path):
            return False
        if any(seen.path == row.path for seen in self._known.results):
            return False
        # An agent that saw uses, and then says "it is not called", means in some one case.
        uses = (seen for seen in self._known.results if seen.text and self._is_use(seen))
        return self._claim.admits_some or all(_is_test(use.path) for use in uses)

    @cached_property
    def _counts_each_match(self) -> bool:
        """A search for a bare name also matches the places that merely read it, so it does not."""
        request = self.call.request
        return len(request.terms) == 1 and not _IDENTIFIER.fullmatch(request.pattern)

    def _saw_the_like_of(self, row: Row) -> bool:
        """If the agent did, then "there is none" was about something finer than its pattern."""
        subjects = [subject for subject in self._subjects if subject in row.text.lower()]
        texts = (seen.text.lower() for seen in self._known.results)
        return any(not text or subject in text for text in texts for subject in subjects)

    def _vagueness(self, miss: MissedMatch) -> tuple[int, ...]:
        """A definition is the plainest, and then code beside the results that the agent saw."""
        row = miss.row
        return (
            miss.is_newer,
            not self._known.defines_subject(row),
            is_comment(row.text),
            category_of(row.path),
            -self._known.results_by_folder[os.path.dirname(row.path)],
            miss.cause is None,
        )


def _is_test(path: str) -> bool:
    return role_of(path, b"") is FileRole.TEST or bool(_TEST_SUPPORT.search(path))
