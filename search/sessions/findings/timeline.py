"""What came before and after a call: the evidence that it did harm, or that the agent recovered."""

import os
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from grepglass.search.logs.session import Message, Speaker
from grepglass.search.pipeline.params import Role
from grepglass.search.pipeline.tool import ToolKind
from grepglass.search.scope.roots import is_under
from grepglass.search.sessions.calls import SEARCHES, AuditedCall
from grepglass.search.sessions.findings.claims import Denial, denials_in
from grepglass.search.sessions.trees.paths import file_name

MEMORY = 40
"""How many calls away an event can be, and still be taken for a cause or an effect."""
_JUST_BEFORE = 3
_TELLING_LENGTH = 5
_WHAT_IS_SEARCHED = (Role.PATTERN, Role.PATH, Role.GLOB, Role.FILES, Role.FILE_TYPE)
_READER = re.compile(r"\b(?:sed|cat|nl|awk) ")
_SEPARATORS = str.maketrans(dict.fromkeys("/'\"();|<>:", " "))


class AbsenceClaim(NamedTuple):
    """A denial that followed a call."""

    denial: Denial
    after: int
    """The number of the last call before it."""
    names_it: bool
    """It is about what the call looked for, rather than merely next."""


@dataclass(frozen=True)
class Timeline:
    timeline: Sequence[Message | AuditedCall]
    calls: Sequence[AuditedCall]

    def before(self, call: AuditedCall, most: int = MEMORY) -> Sequence[AuditedCall]:
        """Nearest first."""
        return self.calls[max(0, call.number - 1 - most) : call.number - 1][::-1]

    def after(self, call: AuditedCall, said: AbsenceClaim | None = None) -> Sequence[AuditedCall]:
        """The calls that soon followed. What came only after a denial was no recovery."""
        stop = said.after if said and said.names_it else call.number + MEMORY
        return self.calls[call.number : stop]

    def said_after(self, call: AuditedCall) -> AbsenceClaim | None:
        """The agent's words, in the same turn, that something does not exist."""
        numbers, denials = self._denials
        start = bisect_left(numbers, call.number)
        if not (near := denials[start : bisect_right(numbers, call.number + MEMORY, start)]):
            return None
        own = [
            (after, denial)
            for after, turn_start, speaker, denial in near
            if turn_start < call.number and speaker in (call.logged.subagent, None)
        ]
        for after, denial in own:
            if denial.is_about(self._subject(call)):
                return AbsenceClaim(denial, after, names_it=True)
        for after, denial in own[:1]:
            if after - call.number < _JUST_BEFORE:
                return AbsenceClaim(denial, after, names_it=False)
        return None

    def denied_names(self, call: AuditedCall) -> frozenset[str]:
        """What to look out for among the results that the call hid."""
        if not (said := self.said_after(call)):
            return frozenset()
        if said.denial.names or not said.names_it or call.kind is ToolKind.READ:
            return said.denial.names
        terms = call.request.terms
        if call.kind is ToolKind.GREP:
            return terms
        # Every listed file fits the pattern, so the denial's other words must tell them apart.
        words = (word for word in said.denial.words if len(word) >= _TELLING_LENGTH)
        return frozenset(w for w in words if not any(w in term or term in w for term in terms))

    def is_followed_up(self, call: AuditedCall, said: AbsenceClaim | None) -> bool:
        """Whether a capped search was paged on, narrowed, or read from its spill file."""
        spill = call.logged.spill and os.path.basename(call.logged.spill.path)
        return any(
            (spill and spill in later.typed) or _refines(later, call)
            for later in self.after(call, said)
        )

    def retries(self, call: AuditedCall, said: AbsenceClaim | None) -> Iterator[AuditedCall]:
        """Later searches for the same thing that found something."""
        for later in self.after(call, said):
            if later.kind is call.kind and _shares_terms(later, call) and later.reading.rows:
                yield later

    def edits_after(self, call: AuditedCall) -> Iterator[AuditedCall]:
        edits = self._edits
        yield from edits[bisect_right(edits, call.number, key=lambda edit: edit.number) :]

    def knew_of(self, name: str, call: AuditedCall) -> bool:
        """Whether an earlier call read, edited or ran something on a file of this name."""
        if any(name in _files_handled(earlier) for earlier in self.before(call, _JUST_BEFORE)):
            return True  # The usual case, which spares building the index.
        return self._first_handled.get(name, call.number) < call.number

    @cached_property
    def _first_handled(self) -> dict[str, int]:
        return {name: call.number for call in reversed(self.calls) for name in _files_handled(call)}

    def _subject(self, call: AuditedCall) -> frozenset[str]:
        if call.kind is ToolKind.READ:
            return frozenset(os.path.basename(path).lower() for path in call.request.paths)
        return call.request.terms

    @cached_property
    def _edits(self) -> list[AuditedCall]:
        return [call for call in self.calls if call.logged.edited]

    @cached_property
    def _denials(self) -> tuple[list[int], list[tuple[int, int, str | None, Denial]]]:
        """Each denial with the last call before it, the last before its turn, and its speaker."""
        found = []
        last, turn_start, prompt = 0, 0, ""
        for event in self.timeline:
            if isinstance(event, AuditedCall):
                last = event.number
            elif event.speaker is Speaker.AGENT:
                denials = denials_in(event.text, prompt)
                found += [(last, turn_start, event.subagent, denial) for denial in denials]
            elif event.subagent is None:
                turn_start, prompt = last, event.text
        return [each[0] for each in found], found


def _files_handled(call: AuditedCall) -> Sequence[str]:
    if call.logged.edited:
        return list(map(file_name, call.logged.edited))
    if call.command and (call.kind not in SEARCHES or _READER.search(call.command)):
        return call.command.translate(_SEPARATORS).split()
    return [file_name(call.values.get(Role.PATH, ""))] if call.kind is ToolKind.READ else ()


def _shares_terms(later: AuditedCall, call: AuditedCall) -> bool:
    typed = (later.command or later.request.pattern).lower()
    # A glob such as `*.py` has no name in it, so its ending stands for it.
    terms = call.request.terms or {call.request.pattern.rpartition("*")[2].lower()}
    return any(term and term in typed for term in terms)


def _shows_no_more(later: AuditedCall, call: AuditedCall) -> bool:
    """The same search of the same files, cut as early or earlier."""
    if later.command or Role.OFFSET in later.values:
        return False
    if any(later.values.get(role) != call.values.get(role) for role in _WHAT_IS_SEARCHED):
        return False
    return later.says_capped and len(later.reading.rows or ()) <= len(call.reading.rows or ())


def _refines(later: AuditedCall, call: AuditedCall) -> bool:
    if later.kind not in SEARCHES or later.call == call.call:
        return False
    if (later.kind is ToolKind.GREP) == (call.kind is ToolKind.GREP) and _shares_terms(later, call):
        return not _shows_no_more(later, call)
    if call.kind is ToolKind.GREP:
        return False
    # A listing is narrowed by a search of a folder in it; one of everything, by any search.
    own = [call.name_of(path) for path in call.request.paths] or ["."]
    return not any(map(str.isalnum, call.request.pattern)) or any(
        path != folder and (folder == "." or is_under(path, folder))
        for path in map(
            later.name_of, later.request.paths if later.kind is not ToolKind.GREP else ()
        )
        for folder in own
    )
