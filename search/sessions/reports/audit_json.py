"""An audit as JSON. It is for programs, so nothing is masked: `text` is what the model got."""

from dataclasses import asdict
from typing import Any

from grepglass.search.sessions.audit import Audit
from grepglass.search.sessions.calls import AuditedCall
from grepglass.search.sessions.changes.change import PlaceToCheck, ReviewedChange
from grepglass.search.sessions.context.costs import ContextUse
from grepglass.search.sessions.context.file_use import FileUse
from grepglass.search.sessions.context.patch_coverage import FileCoverage, PatchCoverage
from grepglass.search.sessions.context.places import NearCall
from grepglass.search.sessions.context.target import TargetAnswer
from grepglass.search.sessions.findings.finding import Finding
from grepglass.search.sessions.replay.replayer import ReplaySummary
from grepglass.search.sessions.reports.review import review_of

Json = dict[str, Any]


def audit_json(
    audit: Audit,
    inquiry: TargetAnswer | None = None,
    patch: PatchCoverage | None = None,
    *,
    reveal: bool = False,
) -> Json:
    """With `reveal`, findings quote the line that was hidden."""
    findings = [_finding(rank, each, reveal) for rank, each in enumerate(audit.findings, 1)]
    by_call: dict[int, list[Json]] = {}
    for finding in findings:
        by_call.setdefault(finding["call"], []).append(finding)
    return audit.session.to_json() | {
        "profile": audit.variant.profile.name,
        "profile_evidence": audit.variant.evidence or None,
        "tree": audit.tree_description if audit.has_tree else None,
        "verdict": review_of(audit).summary,
        "tokens": audit.verdict.tokens,
        "assumptions": audit.session.assumptions,
        "settings": [{"rule": s.location, "rule_pattern": s.pattern} for s in audit.settings],
        "commits": [asdict(commit) for commit in audit.commits],
        "replayed": audit.replayed,
        "verified": audit.verified,
        "searches_and_reads": len(audit.searches_and_reads),
        "skipped": dict(audit.session.skipped),
        "findings": findings,
        "changes": list(map(_change, audit.changes)),
        "to_check": list(map(_place_to_check, audit.to_check)),
        "context": _context(audit.context),
        "files": list(map(_file_use, audit.files)),
        "target": inquiry and _inquiry(inquiry),
        "patch": patch and _patch(patch),
        "calls": [_call(call, by_call.get(call.number, []), audit) for call in audit.calls],
    }


def _change(reviewed: ReviewedChange) -> Json:
    change = reviewed.change
    return {
        "name": change.name,
        "owner": change.definition.owner or None,
        "kind": change.definition.kind,
        "path": change.path,
        "change": change.kind,
        "renamed_to": change.renamed_to or None,
        "moved_to": change.moved_to or None,
        "call": change.made_by,
        "uses": reviewed.uses,
        "uses_seen": reviewed.uses_seen,
        "uses_unknown": reviewed.uses_unknown,
    }


def _place_to_check(place: PlaceToCheck) -> Json:
    return {
        "path": place.path,
        "line": place.line,
        "name": place.name,
        "seen": place.seen,
        "is_broken": place.is_broken,
    }


def _context(context: ContextUse) -> Json:
    return {
        "peak": context.peak,
        "compactions": [{"before_call": call} for call in context.compactions],
        "requests": [request._asdict() for request in context.requests],
        "carried": context.carried_by_filler(),
        "bytes_per_token": round(context.bytes_per_token, 2),
    }


def _file_use(file: FileUse) -> Json:
    return {
        "path": file.path,
        "seen": file.states.state.seen,
        "lines": file.states.counts,
        "is_whole": file.states.is_whole,
        "reads": len(file.reads),
        "edits": len(file.edits),
        "tokens": file.tokens,
        "carried": file.carried,
    }


def _call(call: AuditedCall, findings: list[Json], audit: Audit) -> Json:
    logged, replay = call.logged, audit.replays.get(call.number)
    cost = audit.context.cost_of(call)
    return {
        "number": call.number,
        "id": logged.id,
        "tool": logged.tool,
        "args": logged.args,
        "text": logged.text,
        "notice": logged.notice,
        "kind": call.kind,
        "subagent": logged.subagent,
        "tokens": cost.tokens,
        "tokens_is_estimate": cost.is_estimate,
        "carried": cost.carried,
        "findings": findings,
        "replay": replay and _replay(replay),
    }


def _replay(replay: ReplaySummary) -> Json:
    difference = replay.difference
    return {
        "profile": replay.variant.profile.name,
        "verified": replay.verified,
        "not_replayed": replay.refusal,
        "commit": replay.commit,
        "shown": None if replay.refusal else replay.shown,
        "hidden": replay.hidden,
        "hidden_is_exact": replay.hidden_is_exact,
        "difference": difference
        and {
            "reason": difference.reason,
            "sentence": difference.sentence,
            "only_in_log": difference.only_in_log,
            "only_in_replay": difference.only_in_replay,
        },
    }


def _finding(rank: int, finding: Finding, reveal: bool) -> Json:
    return {
        "rank": rank,
        "call": finding.call,
        "kind": finding.kind,
        "severity": finding.severity,
        "evidence": finding.evidence,
        "sentence": finding.sentence,
        "target": finding.target,
        "cause": finding.cause,
        "rule": finding.rule and finding.rule.location,
        "fault": finding.fault,
        "claim": finding.claim or None,
        "remedy": finding.remedy and finding.remedy.to_json(),
        "related_call": finding.related_call,
        "tokens_lost": finding.tokens_lost,
        "name": finding.name or None,
        "may_not_have_existed": finding.may_not_have_existed,
        "excerpt": (finding.excerpt or None) if reveal else None,
    }


def _inquiry(inquiry: TargetAnswer) -> Json:
    return {
        "text": inquiry.text,
        "path": inquiry.path or None,
        "line": inquiry.line,
        "seen": inquiry.seen,
        "state": inquiry.state,
        "places": None if inquiry.places is None else len(inquiry.places),
        "places_seen": inquiry.places_seen,
        "place_list": [
            {"path": place.path, "line": place.line, "seen": place.state.seen}
            for place in inquiry.places or ()
        ],
        "sentence": inquiry.sentence,
        "lines_seen": inquiry.ranges,
        "shown_by": [call.number for call in inquiry.shown_by],
        "unknown": [call.number for call in inquiry.unknown],
        "closest": [_near_call(near) for near in inquiry.closest],
    }


def _near_call(near: NearCall) -> Json:
    evidence = "replay" if near.is_replayed else "log"
    return {"call": near.call.number, "evidence": evidence} | near.explanation.to_json()


def _patch(patch: PatchCoverage) -> Json:
    return {"lines": patch.lines, "seen": patch.seen, "files": list(map(_file, patch.files))}


def _file(file: FileCoverage) -> Json:
    return {
        "path": file.path,
        "lines": file.lines,
        "seen": file.seen,
        "is_missing": file.is_missing,
        "first_seen": [{"line": line, "call": call} for line, call in file.first_seen.items()],
        "unseen": [
            {
                "first": own.first,
                "last": own.last,
                "is_unknown": own.is_unknown,
                "closest": own.closest and _near_call(own.closest),
            }
            for own in file.unseen
        ],
    }
