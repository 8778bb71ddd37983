"""The searches that we make beside a call's replay, while its files are at hand.

Only their few results are kept, so that findings can be made again without the files.
"""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from grepglass.search.cancel import CancelToken
from grepglass.search.engine import Engine
from grepglass.search.explain.candidates import calls_searching_for
from grepglass.search.explain.command_edits import editor_for
from grepglass.search.explain.edits import CallEditor
from grepglass.search.explain.explanation import why
from grepglass.search.explain.interpretations import ACROSS_LINES, spanning_lines
from grepglass.search.explain.near_misses import find_near_misses
from grepglass.search.harnesses.registry import DEFAULT
from grepglass.search.model import Call, Cause
from grepglass.search.pipeline.tool import ToolKind
from grepglass.search.sessions.calls import AuditedCall
from grepglass.search.sessions.findings.claim_phrases import ClaimKind
from grepglass.search.sessions.findings.contradictions import ClaimCheck
from grepglass.search.sessions.findings.failures import (
    CallFailure,
    logged_failure,
    replayed_failure,
)
from grepglass.search.sessions.findings.faults import fits_the_glob
from grepglass.search.sessions.findings.missed_matches import (
    FileCategory,
    MissedMatch,
    category_of,
    hidden_matches,
    names_defined,
    shortened,
)
from grepglass.search.sessions.findings.remedies import as_the_agent_would_call
from grepglass.search.sessions.findings.timeline import Conclusion, Timeline
from grepglass.search.sessions.replay.replayer import ReplayRun

MOST_KEPT = 50
"""How many missed matches are kept for each cause."""


@dataclass(frozen=True, slots=True)
class Experiments:
    misses: tuple[MissedMatch, ...] = ()
    """The likeliest of the results that an empty or a capped search lacked."""
    contradictions: Mapping[Conclusion, MissedMatch] = field(default_factory=dict)
    failure: CallFailure | None = None
    """Why the replay failed, where the logged reply was only empty."""
    path_exists_from_root: bool = False
    """The call failed on a path that is right from the session's folder."""


def run_experiments(
    call: AuditedCall, run: ReplayRun, is_verified: bool, timeline: Timeline, cancel: CancelToken
) -> Experiments:
    """Learns nothing from files that the log shows to be wrong."""
    has_failed = logged_failure(call) is not None
    if not (is_verified or has_failed or _differs_only_in_unknown_files(run)):
        return Experiments()
    experimenter = _Experimenter(call, run, cancel)
    checks = (ClaimCheck(each, call, timeline) for each in timeline.conclusions_from(call))
    results = ((check.conclusion, experimenter.contradiction(check)) for check in checks)
    misses: list[MissedMatch] = []
    if call.kind is not ToolKind.READ and call.is_empty:
        misses = experimenter.misses or experimenter.across_lines()
    elif call.kind is not ToolKind.READ and run.joined.reply.capped:
        # Most caps get no note, and reading what they cut is the dearest part of an audit.
        is_dismissed = call.request.is_limited or timeline.is_followed_up(call)
        misses = [] if is_dismissed else experimenter.misses
    failure = replayed_failure(run.fresh.error, run.engine.roots.cwd) if call.is_empty else None
    return Experiments(
        misses=_likeliest(misses, call),
        contradictions={conclusion: miss for conclusion, miss in results if miss},
        failure=failure,
        path_exists_from_root=bool(has_failed or failure) and experimenter.has_paths_from_root(),
    )


def _differs_only_in_unknown_files(run: ReplayRun) -> bool:
    """Then the rest of the tree is as the log says, and no miss is taken from those files."""
    joined = run.joined
    paths = {row.path for row in (*joined.gone, *joined.only_in_replay)}
    return bool(paths) and paths <= run.files.unknown.keys()


def _likeliest(misses: Iterable[MissedMatch], call: AuditedCall) -> tuple[MissedMatch, ...]:
    def unlikeliness(miss: MissedMatch) -> tuple[bool, bool, FileCategory, bool]:
        is_definition = not call.request.terms.isdisjoint(names_defined(miss.row.text))
        path = miss.row.path
        return miss.is_newer, not fits_the_glob(call, path), category_of(path), not is_definition

    by_cause: dict[Cause | None, list[MissedMatch]] = {}
    for miss in misses:
        by_cause.setdefault(miss.cause, []).append(miss)
    kept: list[MissedMatch] = []
    for own in by_cause.values():
        kept += sorted(own, key=unlikeliness)[:MOST_KEPT]
    return tuple(kept)


@dataclass(frozen=True)
class _Experimenter:
    call: AuditedCall
    run: ReplayRun
    cancel: CancelToken

    @cached_property
    def misses(self) -> list[MissedMatch]:
        """What the call's own pattern finds once a cap, a rule or a mistake is out of the way."""
        hidden = hidden_matches(self.run.joined.reply.groups or (), self.cancel)
        return self._trusted([*self._near_misses(), *hidden])

    def across_lines(self) -> list[MissedMatch]:
        """What `a.*b` finds if it may span lines. That is too loose to contradict a claim."""
        typed = self.call.request.pattern
        editor = self._editor if ".*" in typed and "|" not in typed else None
        if not (editor and editor.pattern):
            return []
        calls = calls_searching_for(editor, editor.pattern, spanning_lines(editor.pattern))
        if not (call := next(filter(None, calls), None)):
            return []
        return self._trusted(self._found_by(call, Cause.MULTI_LINE, ACROSS_LINES))

    def contradiction(self, check: ClaimCheck) -> MissedMatch | None:
        further = self._trusted([*self._named(check), *self._outside_the_path(check)])
        if not (miss := check.best_of([*self.misses, *further])):
            return None
        row, reply = miss.row, self.run.joined.reply
        target = f"{row.path}:{row.line}" if row.line else row.path
        found = why(self._engine, reply.call, target, reply, self.cancel)
        if found.seen and not self.call.found_nothing:
            return None
        if miss.cause is None:
            miss = replace(miss, cause=found.cause, rule=found.rule)
        if self.call.found_nothing and self.run.fresh.shown:
            return miss  # The call works in replay, so no change is known to mend it.
        return replace(miss, remedy=self._restated(found.remedy) or miss.remedy)

    def has_paths_from_root(self) -> bool:
        paths = [path for path in self.call.request.paths if not os.path.isabs(path)]
        root = self._engine.roots.cwd
        if not (paths and self.call.has_drifted):
            return False
        return all(os.path.lexists(os.path.join(root, path)) for path in paths)

    @property
    def _engine(self) -> Engine:
        return self.run.engine

    @cached_property
    def _editor(self) -> CallEditor | None:
        return editor_for(self._engine.profile, self.run.fresh.call, self._engine.roots.cwd, None)

    def _near_misses(self) -> Iterator[MissedMatch]:
        if self.call.kind is ToolKind.READ or not self.call.is_empty:
            return
        # To the agent, a grep that failed in silence was an empty one.
        fresh = self.run.fresh
        as_read = replace(fresh, error=None) if self.call.kind is ToolKind.GREP else fresh
        for near in find_near_misses(self._engine, as_read, self.cancel).misses:
            if near.call:
                yield from self._found_by(near.call, near.cause, near.condition)

    def _named(self, check: ClaimCheck) -> Iterator[MissedMatch]:
        """Every line of the tree that holds a name from the claim."""
        if not check.identifiers:
            return
        kind = check.conclusion.claim.kind
        names = "|".join(re.escape(name) for name in check.identifiers)
        # A test is often named after its subject, as in `TestTotal`.
        pattern = names if kind is ClaimKind.UNTESTED else rf"\b(?:{names})\b"
        search = Call("grep", {"pattern": pattern})
        reply = self._engine.using(DEFAULT).call(search, cancel=self.cancel)
        hidden = (miss.row for miss in hidden_matches(reply.groups or (), self.cancel))
        yield from (MissedMatch(shortened(row), None) for row in (*reply.results, *hidden))

    def _outside_the_path(self, check: ClaimCheck) -> Iterator[MissedMatch]:
        is_needed = check.is_wider_than_search and not (check.identifiers or self.call.is_empty)
        if not (is_needed and self.call.kind is ToolKind.GREP and self.call.paths):
            return
        if widened := self._editor and self._editor.with_path(self._engine.roots.cwd):
            found = self._found_by(widened, Cause.OUTSIDE_PATH)
            yield from (miss for miss in found if not self.call.covers(miss.row.path))

    def _found_by(self, changed: Call, cause: Cause, condition: str = "") -> Iterator[MissedMatch]:
        remedy = self._restated(changed)
        for row in self._engine.results_of(changed, self.cancel):
            yield MissedMatch(shortened(row), cause, None, condition, remedy)

    def _restated(self, remedy: Call | None) -> Call | None:
        return as_the_agent_would_call(remedy, self.call, self._engine)

    def _trusted(self, misses: Iterable[MissedMatch]) -> list[MissedMatch]:
        """Drops the misses in files that are known to be wrong, and marks those in newer files."""
        files, is_newer, trusted = self.run.files, dict[str, bool](), []
        for miss in misses:
            path = miss.row.path
            if path in files.unknown or category_of(path) is FileCategory.CACHE:
                continue
            if path not in is_newer:
                is_newer[path] = files.is_doubtful(path)
            trusted.append(replace(miss, is_newer=True) if is_newer[path] else miss)
        return trusted
