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
from grepglass.search.scope.roots import is_under
from grepglass.search.sessions.calls import AuditedCall
from grepglass.search.sessions.findings.claims import ClaimKind, ClaimScope
from grepglass.search.sessions.findings.missed_matches import (
    FileCategory,
    MissedMatch,
    category_of,
    is_comment,
    is_noise,
    names_defined,
)
from grepglass.search.sessions.findings.timeline import Conclusion, Timeline

_OUTSIDE_THE_SEARCH = (None, Cause.OUTSIDE_PATH, Cause.GLOB)
_ABOUT_A_NAME_ALONE = (ClaimKind.UNTESTED, ClaimKind.UNDOCUMENTED, ClaimKind.UNUSED)
_RECORDS_OF_THE_PAST = (FileRole.HISTORY, FileRole.GENERATED)
_TRANSCRIPT = re.compile(r"\.(jsonl|ndjson|log|patch|diff)$")
_TEST_SUPPORT = re.compile(r"[_-]test/|(^|/)test[_-]?(utils?|helpers?|support)\b")
_WORKING_NOTES = re.compile(r"(^|/)(\.|(plans?|adrs?|notes|specs?)/)")
_SETTINGS = re.compile(r"\.(json[lc5]?|ya?ml|toml|ini|cfg|xml|csv|html|lock|mod|sum)$")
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
        claim, call = self.conclusion.claim, self.call
        if claim.words or claim.kind is ClaimKind.ONLY_PLACE or not self.is_wider_than_search:
            return ()
        if call.kind is not ToolKind.GREP:
            return ()
        names = filter(_IDENTIFIER.fullmatch, self.conclusion.names)
        return sorted(name for name in names if call.request.mentions(name))

    @cached_property
    def is_wider_than_search(self) -> bool:
        """Whether the claim speaks for places that the call did not search."""
        claim = self.conclusion.claim
        if claim.scope is not ClaimScope.UNSTATED:
            return claim.scope is ClaimScope.EVERYWHERE
        if any(map(_PLAIN_WORD.fullmatch, self.conclusion.names)):
            return False  # Elsewhere, a name such as `start` is likely another thing's.
        # After a search of one file, "it is unused" means in that file.
        names = [os.path.basename(path) for path in self.call.paths]
        is_of_files = bool(names) and all("." in name[1:] for name in names)
        return not is_of_files and claim.words.isdisjoint(name.lower() for name in names)

    def best_of(self, misses: Iterable[MissedMatch]) -> MissedMatch | None:
        """The miss that contradicts the claim most plainly, if any does."""
        misses = [miss for miss in misses if self._is_admissible(miss.row)]
        if self._is_ambiguous(misses):
            misses = [miss for miss in misses if miss.cause not in _OUTSIDE_THE_SEARCH]
        fitting = sorted(filter(self._contradicts, misses), key=self._plainness)
        return next((miss for miss in fitting if self._is_news(miss.row)), None)

    def _is_admissible(self, row: Row) -> bool:
        if category_of(row.path) is FileCategory.CACHE or _TRANSCRIPT.search(row.path):
            return False
        claim = self.conclusion.claim
        if claim.admits_some and os.path.basename(row.path) in claim.quote:
            return False
        paths = claim.paths
        if paths and not any(path.strip("./") in row.path for path in paths):
            return False
        return not self.call.request.leaves_out(row)

    def _is_ambiguous(self, misses: Sequence[MissedMatch]) -> bool:
        """Whether several things have the name, so that a use elsewhere may be of another."""
        if self.conclusion.claim.kind is ClaimKind.ABSENT:
            return False
        rows = (miss.row for miss in misses if not is_noise(miss.row.path))
        return len({row.path for row in rows if self._defines_subject(row)}) > 1

    def _contradicts(self, miss: MissedMatch) -> bool:
        row, claim = miss.row, self.conclusion.claim
        is_outside = miss.cause in _OUTSIDE_THE_SEARCH
        if self.call.kind is ToolKind.READ:
            return self._is_denied_definition(row)
        if self.call.kind is not ToolKind.GREP:
            return claim.kind in (ClaimKind.ABSENT, ClaimKind.UNTESTED) and self._is_denied_file(
                miss
            )
        if is_outside and (claim.words or not self.is_wider_than_search):
            return False
        if claim.scope is ClaimScope.LOCAL and not (claim.paths or self.call.found_nothing):
            return False
        if self._is_denied_definition(row):
            return not (is_outside and _is_test(row.path))
        if miss.cause is Cause.CASE and self.conclusion.names:
            return False  # In code, a name in another case is another name.
        if is_noise(row.path) or role_of(row.path, b"") in _RECORDS_OF_THE_PAST:
            return False
        return self._holds_subject(row) and self._fits_kind(row, is_outside)

    def _fits_kind(self, row: Row, is_outside: bool) -> bool:
        claim = self.conclusion.claim
        if claim.words and claim.kind in _ABOUT_A_NAME_ALONE:
            return False  # The words say which tests, documents or uses it lacks.
        match claim.kind:
            case ClaimKind.UNTESTED:
                return _is_test(row.path)
            case ClaimKind.UNDOCUMENTED:
                return is_prose(row.path) and not _WORKING_NOTES.search(row.path)
            case ClaimKind.UNUSED:
                if self._saw_a_use and not claim.admits_some:
                    return False  # The agent knew of uses, so it meant "not in this case".
                is_new_file = not any(row.path in call.shown.paths for call in self._searches)
                return self._is_use(row) and is_new_file and not _is_test(row.path)
            case ClaimKind.ONLY_PLACE:
                return self._is_use(row) and not _is_test(row.path) and self._is_specific
            case ClaimKind.ALL_REPLACED:
                return self.call.found_nothing and (self._is_use(row) or not is_outside)
            case ClaimKind.UNMENTIONED:
                return self._is_use(row) or not is_outside
            case ClaimKind.ABSENT:
                return not (is_outside or is_comment(row.text) or self._saw_subject(row))

    @cached_property
    def _is_specific(self) -> bool:
        """Whether each match of the pattern is a case of what the agent counted.

        A search for a bare name also matches every place that merely reads it.
        """
        request = self.call.request
        return len(request.terms) == 1 and not _IDENTIFIER.fullmatch(request.pattern)

    def _is_denied_definition(self, row: Row) -> bool:
        claim = self.conclusion.claim
        if claim.kind is not ClaimKind.ABSENT or claim.words or not self._defines_subject(row):
            return False
        if (
            category_of(row.path) is FileCategory.DEPENDENCY
            and claim.scope is not ClaimScope.UNSTATED
        ):
            return False
        if claim.scope is ClaimScope.LOCAL and self.call.kind is ToolKind.READ and not claim.paths:
            return False
        return not is_prose(row.path) and not self._saw_definition

    def _is_denied_file(self, miss: MissedMatch) -> bool:
        claim, path = self.conclusion.claim, miss.row.path
        if is_noise(path) or (claim.kind is ClaimKind.UNTESTED and not _is_test(path)):
            return False
        is_outside = miss.cause is Cause.OUTSIDE_PATH
        if is_outside and claim.scope is not ClaimScope.EVERYWHERE:
            return False
        if claim.is_bare:
            return self.call.found_nothing and miss.cause is not Cause.GLOB
        wanted = [name.strip("./").lower() for name in claim.names] or [
            word.removesuffix("s") for word in claim.words if len(word) >= _SHORTEST_TELLING_WORD
        ]

        def has_all(name: str) -> bool:
            return bool(wanted) and all(each in name.lower() for each in wanted)

        return has_all(path) and not any(map(has_all, self.call.shown.paths))

    def _is_use(self, row: Row) -> bool:
        """Whether the row is code that uses the subject, and does not just define or mention it."""
        if is_prose(row.path) or _SETTINGS.search(row.path) or is_comment(row.text):
            return False
        if self._defines_subject(row) or _IMPORT.match(row.text):
            return False
        code = _STRING.sub("", row.text)
        names = self.conclusion.names
        return not names or any(re.search(rf"(?<!\w){re.escape(n)}(?!\w)", code) for n in names)

    @cached_property
    def _subjects(self) -> frozenset[str]:
        """What the call looked for and the claim is about, in lower case."""
        request = self.call.request
        names = (name.lower() for name in self.conclusion.names if request.mentions(name))
        return frozenset(names) or self.conclusion.claim.words & request.terms

    def _holds_subject(self, row: Row) -> bool:
        if self.conclusion.claim.is_bare and not self._subjects:
            return self.call.found_nothing
        return any(subject in row.text.lower() for subject in self._subjects)

    def _defines_subject(self, row: Row) -> bool:
        names = {re.split(r"[.:]", name)[-1].lower() for name in self.conclusion.names}
        text = row.text.lower()
        return any(name in text for name in names) and not names.isdisjoint(names_defined(row.text))

    @cached_property
    def _searches(self) -> Sequence[AuditedCall]:
        calls = (self.timeline.calls[number - 1] for number in self.conclusion.calls)
        return [call for call in calls if call.kind is ToolKind.GREP]

    @cached_property
    def _earlier(self) -> Sequence[AuditedCall]:
        """Every call before the claim."""
        return self.timeline.calls[: self.conclusion.after]

    @cached_property
    def _saw_definition(self) -> bool:
        """If it did, or edited one, then the agent knew of the thing and meant something else."""
        names = [re.split(r"[.:]", name)[-1].lower() for name in self.conclusion.names]
        for call in self._earlier:
            if call.logged.edited and any(name in call.typed.lower() for name in names):
                return True
            may_show = call.kind and any(name in call.text.lower() for name in names)
            if may_show and any(map(self._defines_subject, call.rows or ())):
                return True
        return False

    @cached_property
    def _saw_a_use(self) -> bool:
        rows = (row for call in self._searches for row in call.rows or () if row.text)
        return any(self._is_use(row) and not _is_test(row.path) for row in rows)

    def _saw_subject(self, row: Row) -> bool:
        """If it did, then "there is none" was about something finer than the pattern."""
        subjects = [subject for subject in self._subjects if subject in row.text.lower()]
        shown = (each for call in self._searches for each in call.rows or ())
        return any(
            not each.text or subject in each.text.lower() for each in shown for subject in subjects
        )

    def _is_news(self, row: Row) -> bool:
        """Whether the agent had not seen the row, and had not changed its file since the call."""
        since = self._earlier[self.call.number :]
        if any(_may_change(call, row.path) for call in since):
            return False
        return not any(self._gave_away(call, row) for call in self._earlier)

    def _gave_away(self, call: AuditedCall, row: Row) -> bool:
        name, text = os.path.basename(row.path), row.text.strip()
        if name not in call.text and name not in call.typed:
            return False
        if call.logged.edited:
            return _may_change(call, row.path) and text in call.typed
        if call.rows is None or call.says_capped:
            return (text or row.path) in call.text
        # A listing gives a file away, and so does a grep that prints only names.
        tells_file = not text or call in self._searches
        shown = call.shown.rows_in(row.path)
        return any(text in own.text or (tells_file and not own.text) for own in shown)

    def _plainness(self, miss: MissedMatch) -> tuple[bool, bool, bool, int, bool]:
        row = miss.row
        is_definition = self._defines_subject(row)
        category = category_of(row.path)
        return miss.is_newer, not is_definition, is_comment(row.text), category, miss.cause is None


def _is_test(path: str) -> bool:
    return role_of(path, b"") is FileRole.TEST or bool(_TEST_SUPPORT.search(path))


def _may_change(call: AuditedCall, path: str) -> bool:
    """Whether a call edits the file, or does other work that names it or a folder above it."""
    typed = call.logged.edited or [word.strip("'\"") for word in call.other_work.split()]
    return any(word and is_under(path, call.name_of(word)) for word in typed)
