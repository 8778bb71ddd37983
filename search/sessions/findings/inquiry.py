"""Did the agent ever see `path:line`? If not, which calls came closest, and why did they miss?"""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from grepglass.search.cancel import CancelToken
from grepglass.search.errors import ErrorKind, GrepglassError
from grepglass.search.explain.explanation import Explanation, why
from grepglass.search.explain.target import find_target, split_target
from grepglass.search.harnesses.registry import DEFAULT
from grepglass.search.model import Call, Cause
from grepglass.search.pipeline.tool import ToolKind
from grepglass.search.sessions.calls import SEARCHES, AuditedCall
from grepglass.search.sessions.findings.coverage import Coverage
from grepglass.search.sessions.replay.replayer import Replayer
from grepglass.search.sessions.shown import LineRange, merged, ranges_text
from grepglass.search.sessions.trees.paths import LogFolder
from grepglass.search.words import counted

_TRIED = 20
_LISTED = 5
_FAR = (Cause.NO_MATCH, Cause.MISSING, Cause.OUTSIDE_ROOTS)
_VAGUE = (Cause.OUTSIDE_PATH, Cause.ERROR, Cause.GLOB, Cause.ARGUMENTS)
"""These say little, unless the call was looking for the target."""


@dataclass(frozen=True, slots=True)
class NearCall:
    call: AuditedCall
    explanation: Explanation
    is_replayed: bool


@dataclass(frozen=True, slots=True)
class Inquiry:
    path: str
    line: int | None
    sentence: str
    ranges: Sequence[LineRange]
    """All the lines of the file that the agent saw."""
    shown_by: Sequence[AuditedCall]
    closest: Sequence[NearCall]
    unknown: Sequence[AuditedCall]
    """Calls that may have shown it, but whose replies cannot be read as lines."""

    @property
    def seen(self) -> bool:
        return bool(self.shown_by)


def inquire(
    target: str,
    folder: LogFolder,
    coverage: Coverage,
    replayer: Replayer | None,
    cancel: CancelToken,
) -> Inquiry:
    """`target` is `path[:line]`: from the session's folder, or in full on either machine."""
    name, line = split_target(target)
    if not name.strip() or line == 0:
        raise GrepglassError(ErrorKind.BAD_ARGUMENT, "give path or path:line; lines count from 1")
    path, absence = folder.shown(name), ""
    if replayer:
        path = replayer.engine.roots.display(path) if os.path.isabs(path) else path
    place = f"{path}:{line}" if line else path
    if replayer:
        try:
            find_target(place, replayer.engine.roots, cancel)
        except GrepglassError as error:
            replayer, absence = None, f" In this tree, {error.message}."
    ranges, shown_by = (
        coverage.ranges(path),
        [
            call
            for call, rows in coverage.showings(path)
            if not line or any(r.line == line for r in rows)
        ],
    )
    if shown_by:
        return Inquiry(path, line, _seen(place, line, ranges, shown_by), ranges, shown_by, (), ())
    unknown = coverage.unknown(path)
    sentence = f"The agent never saw {place}"
    if unknown:
        sentence = f"No reply that we can read shows {place}; {counted(len(unknown), 'other')} may"
    sentence += f". Of that file it saw {ranges_text(ranges)}." if ranges else "."
    near = list(_by_log(path, line, coverage))
    if replayer:
        near = _by_replay(path, place, near, coverage, replayer, cancel)
    return Inquiry(path, line, sentence + absence, ranges, (), near[:_LISTED], unknown)


def _seen(
    place: str, line: int | None, ranges: Sequence[LineRange], calls: Sequence[AuditedCall]
) -> str:
    what = (
        place
        if line
        else f"{ranges_text(ranges)} of {place}"
        if ranges
        else f"only the name {place}"
    )
    speakers = {call.logged.subagent for call in calls}
    who = "The agent" if None in speakers else f"Only a subagent ({calls[0].logged.subagent})"
    return f"{who} saw {what}, first in call {calls[0].number}."


def _by_log(path: str, line: int | None, coverage: Coverage) -> Iterator[NearCall]:
    """Calls that showed other lines of the file, nearest first; then capped searches of it."""
    showings = []
    for call, rows in coverage.showings(path) if line else ():
        if ranges := merged((row.line, row.line) for row in rows if row.line):
            distance = min(abs(end - (line or 0)) for ends in ranges for end in ends)
            cause = Cause.OFFSET if (line or 0) < ranges[0][0] else Cause.CAP
            sentence = f"It showed {ranges_text(ranges)}, {counted(distance, 'line')} away."
            explanation = Explanation(
                False, sentence, cause if call.kind is ToolKind.READ else None
            )
            showings.append((distance, NearCall(call, explanation, is_replayed=False)))
    yield from (near for _, near in sorted(showings, key=lambda pair: pair[0]))
    listed = {near.call for _, near in showings}
    for call in coverage.calls:
        if call.kind in SEARCHES and call not in listed and call.says_capped and call.covers(path):
            sentence = "It searched there and was capped, so it may have been cut off."
            yield NearCall(call, Explanation(False, sentence), is_replayed=False)


def _by_replay(
    path: str,
    place: str,
    by_log: Sequence[NearCall],
    coverage: Coverage,
    replayer: Replayer,
    cancel: CancelToken,
) -> list[NearCall]:
    text = f"{path} {_text_at(place, replayer, cancel)}".lower()
    hinted = {near.call: near for near in by_log}
    places = {call: place for place, call in enumerate(hinted)}

    def is_related(call: AuditedCall) -> bool:
        return any(term in text for term in call.request.terms)

    def promise(call: AuditedCall) -> tuple[bool, int, int]:
        return not is_related(call), places.get(call, len(places)), -call.number

    wanted = (
        call
        for call in coverage.calls
        if (call.may_show(path) if call.kind is ToolKind.READ else call.kind)
        and (is_related(call) or call.covers(path))
    )
    found: list[tuple[tuple[bool, bool], NearCall]] = []
    for call in sorted(wanted, key=promise)[:_TRIED]:
        explanation = _explained(call, place, replayer, cancel, with_remedy=False)
        if explanation is None and call in hinted:
            found.append(((True, True), hinted[call]))
        elif explanation and not explanation.seen and explanation.cause not in _FAR:
            is_vague = explanation.cause in _VAGUE
            if not is_vague or is_related(call) or call.kind is ToolKind.READ:
                is_listing = call.kind in (ToolKind.FIND, ToolKind.LIST)
                found.append(((is_vague, is_listing), NearCall(call, explanation, True)))
    closest = [near for _, near in sorted(found, key=lambda pair: pair[0])[:_LISTED]]
    for near in closest[:1]:
        remedied = _explained(near.call, place, replayer, cancel, with_remedy=True)
        closest[0] = replace(near, explanation=remedied or near.explanation)
    return closest


def _explained(
    call: AuditedCall, place: str, replayer: Replayer, cancel: CancelToken, *, with_remedy: bool
) -> Explanation | None:
    try:
        replayed = replayer.run(call, cancel)
    except GrepglassError:
        return None
    reply = replayed.joined.reply
    return why(replayed.engine, reply.call, place, reply, cancel, with_remedy=with_remedy)


def _text_at(place: str, replayer: Replayer, cancel: CancelToken) -> str:
    name, line = split_target(place)
    window = {"offset": line, "limit": 1} if line else {}
    reply = replayer.engine.using(DEFAULT).call(
        Call("read_file", {"path": name, **window}), cancel=cancel
    )
    return " ".join(row.text for row in reply.rows)
