"""What came before and after a call: the evidence that it did harm, or that the agent recovered."""

import os
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from grepglass.search.logs.session import Message, Speaker
from grepglass.search.pipeline.params import Role
from grepglass.search.pipeline.tool import ToolKind
from grepglass.search.scope.roots import is_under
from grepglass.search.sessions.calls import SEARCHES, AuditedCall
from grepglass.search.sessions.findings.claims import SearchClaim, claims_in, code_names
from grepglass.search.sessions.log_paths import file_name

MEMORY = 40
"""How many calls apart a cause and its effect can be."""
_JUST_BEFORE = 3
_MOST_CALLS_BEHIND_A_CLAIM = 4
_LONGEST_PROMPT = 400
_WHAT_IS_SEARCHED = (Role.PATTERN, Role.PATH, Role.GLOB, Role.FILES, Role.FILE_TYPE)
_SEPARATORS = str.maketrans(dict.fromkeys("/'\"();|<>:", " "))
_claims_in = lru_cache(maxsize=4096)(claims_in)


@dataclass(frozen=True, slots=True)
class Conclusion:
    """A claim, at its place in the session."""

    claim: SearchClaim
    after: int
    """The number of the last call before it."""
    calls: tuple[int, ...]
    """The searches and reads that it rests on, latest first."""
    names: frozenset[str]
    """The code that it is about. Those of a bare claim come from the search or the prompt."""


@dataclass(frozen=True)
class Timeline:
    events: Sequence[Message | AuditedCall]
    calls: Sequence[AuditedCall]

    def before(self, call: AuditedCall, most: int = MEMORY) -> Sequence[AuditedCall]:
        """The calls that came just before, nearest first."""
        return self.calls[max(0, call.number - 1 - most) : call.number - 1][::-1]

    def after(self, call: AuditedCall, most: int = MEMORY) -> Sequence[AuditedCall]:
        return self.calls[call.number : call.number + most]

    def own_after(self, call: AuditedCall, most: int) -> Sequence[AuditedCall]:
        """The next calls of the same agent or subagent, up to the user's next prompt."""
        turn_end = self._turn_ends[bisect_left(self._turn_ends, call.number)]
        later = self.calls[call.number : min(turn_end, call.number + MEMORY)]
        return [each for each in later if each.logged.subagent == call.logged.subagent][:most]

    def conclusions_from(self, call: AuditedCall) -> tuple[Conclusion, ...]:
        return self._conclusions_by_call.get(call.number, ())

    def is_followed_up(self, call: AuditedCall) -> bool:
        """Whether a capped search was paged on, narrowed, or read from its spill file."""
        return any(
            opens_spill_of(later, call) or _refines(later, call) for later in self.after(call)
        )

    def knew_of(self, name: str, call: AuditedCall) -> bool:
        """Whether an earlier call read, edited or ran something on a file of this name."""
        if any(name in _files_handled(earlier) for earlier in self.before(call, _JUST_BEFORE)):
            return True  # This is the usual case, and it spares building the index.
        return self._first_handled.get(name, call.number) < call.number

    @cached_property
    def conclusions(self) -> Sequence[Conclusion]:
        """The claims that rest on some search or read of the same turn."""
        found: list[Conclusion] = []
        last, turn_start, prompt = 0, 0, ""
        last_spoke: dict[str | None, int] = {}
        for event in self.events:
            if isinstance(event, AuditedCall):
                last = event.number
            elif event.speaker is Speaker.USER:
                if event.subagent is None:
                    turn_start, prompt = last, event.text[:_LONGEST_PROMPT]
            elif claims := _claims_in(event.text):
                recent = self.calls[max(turn_start, last - MEMORY) : last][::-1]
                looks = [
                    c for c in recent if c.kind and event.subagent in (None, c.logged.subagent)
                ]
                fresh = [c for c in looks if c.number > last_spoke.get(event.subagent, 0)]
                drawn = (_conclusion(claim, last, looks, fresh, prompt) for claim in claims)
                found += [conclusion for conclusion in drawn if conclusion.calls]
            if isinstance(event, Message):
                last_spoke[event.subagent] = last
        return found

    @cached_property
    def _conclusions_by_call(self) -> Mapping[int, tuple[Conclusion, ...]]:
        by_call: dict[int, tuple[Conclusion, ...]] = {}
        for conclusion in self.conclusions:
            for number in conclusion.calls:
                by_call[number] = (*by_call.get(number, ()), conclusion)
        return by_call

    @cached_property
    def _turn_ends(self) -> Sequence[int]:
        """The number of the last call before each prompt, and of the very last."""
        ends, last = [], 0
        for event in self.events:
            if isinstance(event, AuditedCall):
                last = event.number
            elif event.speaker is Speaker.USER and event.subagent is None:
                ends.append(last)
        return [*ends, last]

    @cached_property
    def _first_handled(self) -> dict[str, int]:
        return {name: call.number for call in reversed(self.calls) for name in _files_handled(call)}


def opens_spill_of(later: AuditedCall, call: AuditedCall) -> bool:
    spill = call.logged.spill
    return spill is not None and os.path.basename(spill.path) in later.typed


def _conclusion(
    claim: SearchClaim,
    after: int,
    looks: Sequence[AuditedCall],
    fresh: Sequence[AuditedCall],
    prompt: str,
) -> Conclusion:
    """`looks` are the turn's searches and reads, and `fresh` those since the agent last spoke."""
    names = claim.names
    if claim.is_bare:
        calls = list(fresh[:1])
        names = _implied_names(calls[0], prompt) if calls else names
    else:
        calls = [call for call in looks if call.kind in SEARCHES and _looked_for(call, claim)]
        # A read or a listing shows things that its arguments do not name.
        calls += [call for call in fresh[:_JUST_BEFORE] if call.kind is not ToolKind.GREP]
    numbers = tuple(dict.fromkeys(call.number for call in calls))
    return Conclusion(claim, after, numbers[:_MOST_CALLS_BEHIND_A_CLAIM], names)


def _implied_names(call: AuditedCall, prompt: str) -> frozenset[str]:
    """What "it" stands for just after the call, where that is beyond doubt."""
    if call.kind is ToolKind.READ:
        asked = code_names(prompt)
        return asked if len(asked) == 1 else frozenset()
    return frozenset(filter(None, [call.request.sole_name]))


def _looked_for(call: AuditedCall, claim: SearchClaim) -> bool:
    request = call.request
    return any(map(request.mentions, claim.names)) or not request.terms.isdisjoint(claim.words)


def _files_handled(call: AuditedCall) -> Sequence[str]:
    if call.logged.edited:
        return list(map(file_name, call.logged.edited))
    also_reads = any(each.kind is ToolKind.READ and each.paths for each in call.shell_commands)
    if call.command and (call.kind not in SEARCHES or also_reads):
        return call.command.translate(_SEPARATORS).split()
    return [file_name(call.values.get(Role.PATH, ""))] if call.kind is ToolKind.READ else ()


def _shares_terms(later: AuditedCall, call: AuditedCall) -> bool:
    typed = (later.command or later.request.pattern).lower()
    # A glob such as `*.py` has no name in it, so its ending stands for it.
    terms = call.request.terms or {call.request.pattern.rpartition("*")[2].lower()}
    return any(term and term in typed for term in terms)


def _shows_no_more(later: AuditedCall, call: AuditedCall) -> bool:
    """Whether `later` is the same search of the same files, cut as early or earlier."""
    if later.command or Role.OFFSET in later.values:
        return False
    if any(later.values.get(role) != call.values.get(role) for role in _WHAT_IS_SEARCHED):
        return False
    return later.says_capped and len(later.parsed.rows or ()) <= len(call.parsed.rows or ())


def _refines(later: AuditedCall, call: AuditedCall) -> bool:
    if later.kind not in SEARCHES or later.call == call.call:
        return False
    if (later.kind is ToolKind.GREP) == (call.kind is ToolKind.GREP) and _shares_terms(later, call):
        return not _shows_no_more(later, call)
    if call.kind is ToolKind.GREP:
        return False
    lists_everything = not any(map(str.isalnum, call.request.pattern))
    return lists_everything or _lists_a_subfolder(later, call)


def _lists_a_subfolder(later: AuditedCall, call: AuditedCall) -> bool:
    if later.kind is ToolKind.GREP:
        return False
    return any(
        path != folder and (folder == "." or is_under(path, folder))
        for path in later.paths
        for folder in call.paths or ["."]
    )
