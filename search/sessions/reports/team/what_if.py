"""Replays a session's searches and reads under other profiles, and counts what would change.

The agent's later choices are held fixed: it makes the same calls, whatever it is shown.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields, replace
from difflib import SequenceMatcher
from typing import Any

from grepglass.search.cancel import CancelToken
from grepglass.search.errors import GrepglassError
from grepglass.search.harnesses.profile import Profile, Verification
from grepglass.search.harnesses.registry import family_of, load_profile
from grepglass.search.harnesses.translation import translate, values_of
from grepglass.search.model import Reply
from grepglass.search.pipeline.behaviour import Behaviour
from grepglass.search.pipeline.tool import ToolKind
from grepglass.search.sessions.audit import Audit
from grepglass.search.sessions.calls import AuditedCall
from grepglass.search.sessions.context.showings import Showing
from grepglass.search.sessions.replay.replayer import Replayer, ReplayRun
from grepglass.search.sessions.reports.team.counts import Counts
from grepglass.search.sessions.trees.record.text_edits import split_lines
from grepglass.search.sessions.variants import Variant, variants_of

Place = tuple[str, int | None]


@dataclass(frozen=True, slots=True)
class WhatIf(Counts):
    """What one profile would have changed. A negative saving is a cost."""

    calls_changed: int = 0
    calls_unchecked: int = 0
    """Calls that replay did not verify, or that the profile has no tool for."""
    tokens_saved: int = 0
    carried_saved: int = 0
    needed_lines_lost: int = 0
    """Lines that the agent was shown and later edited, and would not have been shown at all."""


def what_ifs(
    audit: Audit, calls: Sequence[AuditedCall], profiles: Sequence[str], cancel: CancelToken
) -> tuple[WhatIf, ...]:
    """Give the outcome under each profile, for these of the session's searches and reads."""
    verified = [c for c in calls if (replay := audit.replays.get(c.number)) and replay.verified]
    trials = [_Trial(audit, name, len(calls) - len(verified)) for name in profiles]
    if audit.replayer:
        replayer = replace(audit.replayer, is_lasting=False)
        for call in verified:
            if affected := [trial for trial in trials if trial.may_change(call)]:
                run = replayer.run(call, cancel)
                for trial in affected:
                    trial.add(call, run, replayer, cancel)
    return tuple(trial.outcome() for trial in trials)


class _Trial:
    """One profile, tried on one session."""

    def __init__(self, audit: Audit, profile: str, unchecked: int) -> None:
        self._audit, self._counts = audit, WhatIf(calls_unchecked=unchecked)
        self._named = variants_of(replace(audit.session, chosen_profile=profile))[0]
        self._changes = _changes_to_harness(load_profile(profile), audit.session.harness)
        self._dropped: dict[int, set[Place]] = {}
        """By call, the lines that its reply would lose."""

    def may_change(self, call: AuditedCall) -> bool:
        assert call.call
        own = self._audit.variant_of(call)
        return self._in_place_of(own).profile.tool_for(call.call) != own.profile.tool_for(call.call)

    def add(
        self, call: AuditedCall, run: ReplayRun, replayer: Replayer, cancel: CancelToken
    ) -> None:
        try:
            old, new = run.fresh, self._reply(run, replayer, cancel)
        except GrepglassError:
            self._counts += WhatIf(calls_unchecked=1)
            return
        if _is_same(old, new, order_varies=self._audit.replays[call.number].order_varies):
            return
        self._dropped[call.number] = _places(old) - _places(new)
        context, saved_bytes = self._audit.context, len(old.text.encode()) - len(new.text.encode())
        cost = context.cost_of(call)
        if saved_bytes > 0:
            saved = round(cost.tokens * saved_bytes / len(old.text.encode()))
        else:
            saved = round(saved_bytes / context.bytes_per_token)
        carried = saved * cost.carried // max(cost.tokens, 1)
        self._counts += WhatIf(calls_changed=1, tokens_saved=saved, carried_saved=carried)

    def outcome(self) -> WhatIf:
        return replace(self._counts, needed_lines_lost=sum(self._losses()))

    def _in_place_of(self, own: Variant) -> Variant:
        """A profile that adjusts the session's own harness keeps its version and its variant."""
        return self._named if self._changes is None else Variant(own.profile.pinning(self._changes))

    def _reply(self, run: ReplayRun, replayer: Replayer, cancel: CancelToken) -> Reply:
        engine = replayer.engine_for(self._in_place_of(run.variant), run.files).assuming_unchanged()
        request, tool = run.fresh.call, run.variant.profile.tool_for(run.fresh.call)
        assert tool
        other = engine.profile.tool_for(request)
        if not other or other.params != tool.params:
            values = values_of(tool, request)
            request = translate(engine.profile, tool.kind, values, engine.roots.cwd).call
        return engine.call(request, cancel=cancel)

    def _losses(self) -> Iterator[int]:
        """For each edit of a file, count the edited lines that only dropped rows had shown."""
        audit, tree = self._audit, self._audit.tree
        paths = {path for places in self._dropped.values() for path, _ in places}
        for call in audit.calls if tree and paths else ():
            assert tree
            for path in paths.intersection(tree.changed_by(call.number)):
                texts = (tree.text_of(path, call.number + step) or "" for step in (0, 1))
                old, new = map(split_lines, texts)
                showings = audit.seen.of(path, call.number).showings
                yield sum(self._is_lost(path, n, old, showings) for n in _edited(old, new))

    def _is_lost(
        self, path: str, line: int, lines: Sequence[str], showings: Sequence[Showing]
    ) -> bool:
        def is_dropped(showing: Showing) -> bool:
            call = showing.stay.entry.call
            if showing.is_written or not call or call.number not in self._dropped:
                return False
            then = self._audit.seen.line_in(path, line, lines, call.number)
            return (path, then) in self._dropped[call.number]

        holders = [showing for showing in showings if showing.span_of(line)]
        return bool(holders) and all(map(is_dropped, holders))


def _changes_to_harness(profile: Profile, harness: str) -> dict[ToolKind, dict[str, Any]] | None:
    """The settings that a custom profile gives, if it extends this harness's."""
    main = next(iter(family_of(harness)), None)
    if not main or profile.evidence is not Verification.CUSTOM:
        return None
    if [tool.run for tool in profile.tools] != [tool.run for tool in main.tools]:
        return None
    changes: dict[ToolKind, dict[str, Any]] = {}
    for tool, usual in zip(profile.tools, main.tools, strict=True):
        for name in (field.name for field in fields(Behaviour)):
            value = getattr(tool.behaviour, name)
            if (tool.kind, name) in profile.pinned or value != getattr(usual.behaviour, name):
                changes.setdefault(tool.kind, {})[name] = value
    return changes


def _is_same(old: Reply, new: Reply, *, order_varies: bool) -> bool:
    """Whether two replies show the same. Where the order varies, only the counts are compared."""
    if order_varies:
        return (old.shown, old.hidden) == (new.shown, new.hidden)
    return sorted(old.text.split("\n")) == sorted(new.text.split("\n"))


def _places(reply: Reply) -> set[Place]:
    return {(row.path, row.line) for row in reply.rows if row.line}


def _edited(old: Sequence[str], new: Sequence[str]) -> Iterator[int]:
    """The numbers of the old lines that were changed or removed."""
    for change, start, end, _, _ in SequenceMatcher(None, old, new).get_opcodes():
        if change != "equal":
            yield from range(start + 1, end + 1)
