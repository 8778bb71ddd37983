"""Outlines what the agent saw of a target, or of a patch."""

from collections.abc import Iterator

from grepglass.search.sessions.context.patch_coverage import FileCoverage, PatchCoverage
from grepglass.search.sessions.context.places import NearCall
from grepglass.search.sessions.context.target import TargetAnswer
from grepglass.search.sessions.reports.outline import Code, Indented, Line, Section
from grepglass.search.sessions.reports.wording import call_name, describe_patch, remedy_text
from grepglass.search.sessions.shown import merged, ranges_text
from grepglass.search.words import counted

_LISTED = 10
_PLACES_LISTED = 30


def answer_sections(inquiry: TargetAnswer | None, patch: PatchCoverage | None) -> list[Section]:
    """The answers to whichever of `--target` and `--patch` were given."""
    sections = [_inquiry_section(inquiry)] if inquiry else []
    if patch:
        sections.append(Section(describe_patch(patch), (), list(map(_file_section, patch.files))))
    return sections


def _inquiry_section(inquiry: TargetAnswer) -> Section:
    shown_by = inquiry.shown_by[:_LISTED] if inquiry.seen else ()
    lines: list[Line] = [Code(c.title, f"{call_name(c)}:") for c in shown_by]
    lines += [Code(c.title, f"{call_name(c)} may have:") for c in inquiry.unknown[:_LISTED]]
    if len(places := inquiry.places or ()) > 1:
        lines = [
            Code(f"{p.path}:{p.line}", f"{p.state.label.capitalize()}:")
            for p in places[:_PLACES_LISTED]
        ]
        if more := places[_PLACES_LISTED:]:
            lines.append(f"And {len(more):,} more; --json lists them all.")
        if inquiry.closest:
            lines.append(f"These calls came closest to {inquiry.path}:{inquiry.line}.")
    parts = [Section(_near_heading(near), list(_near_lines(near))) for near in inquiry.closest]
    if inquiry.path and not (inquiry.seen or lines or parts):
        lines.append("No call came close.")
    return Section(inquiry.sentence, lines, parts)


def _file_section(file: FileCoverage) -> Section:
    if not file.lines:
        return Section(f"{file.path}: the patch changes no old line of it")
    if file.is_missing:
        return Section(f"{file.path}: the session's tree has no such file")
    lines: list[Line] = []
    for number in sorted(set(file.first_seen.values()), key=lambda call: call or 0):
        own = merged((line, line) for line, call in file.first_seen.items() if call == number)
        route = f"in call {number}" if number else "outside any call"
        lines.append(f"Seen first {route}: {ranges_text(own)}")
    for unseen in file.unseen:
        state = "Unknown" if unseen.is_unknown else "Never seen"
        never = f"{state}: {ranges_text([(unseen.first, unseen.last)])}"
        if near := unseen.closest:
            lines += [f"{never}. Closest: {_near_heading(near)}", *map(Indented, _near_lines(near))]
        else:
            lines.append(f"{never}. No call came close.")
    return Section(f"{file.path}: {file.seen:,} of {counted(file.lines, 'line')}", lines)


def _near_heading(near: NearCall) -> str:
    evidence = "from replay" if near.is_replayed else "from the log"
    return f"{near.explanation.cause or 'near'} ({call_name(near.call)}, {evidence})"


def _near_lines(near: NearCall) -> Iterator[Line]:
    yield Code(near.call.title)
    yield near.explanation.sentence
    if remedy := remedy_text(near.explanation.remedy, near.call):
        yield Code(remedy, "Remedy:")
