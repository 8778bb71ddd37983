"""The sentences that every report shares."""

from grepglass.search.model import Call, Cause, Unit
from grepglass.search.sessions.calls import AuditedCall
from grepglass.search.sessions.context.patch_coverage import PatchCoverage
from grepglass.search.sessions.findings.finding import Fault, Finding, FindingKind
from grepglass.search.sessions.shown import ranges_text
from grepglass.search.words import counted

_WHY_MISSED = {
    Cause.EXCLUDED: "is excluded by the harness",
    Cause.IGNORED: "is ignored",
    Cause.DOTFILE: "is in a dotfile or a dot folder, which this search skips",
    Cause.SYMLINK: "is behind a symbolic link",
    Cause.TOO_LARGE: "is in a file too large for this tool",
    Cause.BINARY: "is in a file that this tool takes for binary",
    Cause.ENCODING: "is in another encoding",
    Cause.OFFSET: "comes before the call's offset",
    Cause.CAP: "comes past the cap",
    Cause.OUTSIDE_PATH: "is outside the path that was searched",
    Cause.GLOB: "is left out by the call's glob",
}

_SELF_EXPLAINING = (
    Fault.STRAY_QUOTE,
    Fault.WRONG_PATH,
    Fault.WORKING_FOLDER,
    Fault.GLOB_NAMES_FOLDER,
)


def describe(finding: Finding) -> str:
    """Says what happened to the call. It quotes neither the agent nor a hidden line."""
    match finding.kind:
        case FindingKind.CAPPED | FindingKind.SILENT_CAP:
            return _cap(finding)
        case FindingKind.ORDER_VARIES:
            return "Which results survive this cap depends on thread order."
        case FindingKind.FALSE_EMPTY | FindingKind.RETRIED:
            return _empty(finding)
        case FindingKind.SILENT_FAILURE | FindingKind.FAILED:
            return _failure(finding)
        case FindingKind.OUT_OF_SCOPE:
            return f"The search showed other results, but {_missed(finding)}."
        case FindingKind.PARTIAL_READ:
            return _partial_read(finding)
        case FindingKind.OFF_BY_ONE:
            match_place = f"call {finding.related_call}'s match at {finding.target}"
            because = f", because {finding.detail}" if finding.detail else ""
            return f"The read starts one line past {match_place}{because}."
        case FindingKind.BLIND_EDIT:
            seen = ranges_text(finding.lines_shown) if finding.lines_shown else "its name"
            return (
                f"{finding.path} was edited unread: call {finding.related_call} showed only {seen}."
            )


def describe_patch(patch: PatchCoverage) -> str:
    absent = counted(missing := sum(file.is_missing for file in patch.files), "file")
    lacking = f"The patch changes {absent} that the session's tree does not have."
    if not patch.lines:
        return lacking if missing else "The patch changes no line that the agent could have seen."
    return (
        f"The agent saw {patch.seen:,} of the {counted(patch.lines, 'line')} that the patch"
        f" changes, and some of {patch.files_seen:,} of its {counted(patch.old_files, 'file')}."
    ) + f" {lacking}" * bool(missing)


def call_name(call: AuditedCall) -> str:
    subagent = call.logged.subagent
    return f"call {call.number} by {subagent}" if subagent else f"call {call.number}"


def remedy_text(remedy: Call | None, call: AuditedCall) -> str:
    """Paths stay in full where the agent had left the session's folder."""
    if not remedy:
        return ""
    return str(remedy) if call.has_drifted and not call.command else call.title_of(remedy)


def _cap(finding: Finding) -> str:
    noun = "file" if finding.unit is Unit.FILE else "matching line"
    if not finding.shown:
        words = "The reply was cut"
    elif finding.total:
        words = f"The agent got {finding.shown:,} of {counted(finding.total, noun)}"
    else:
        words = f"The reply stopped at {counted(finding.shown, noun)}"
    if finding.is_own_limit:
        words += ", by its own limit"
    elif finding.kind is FindingKind.SILENT_CAP:
        words += ", with no notice" if finding.total else ", exactly the cap, with no notice"
    if finding.claim:
        words += f", and never saw {finding.target}."
    else:
        words += ", and the search was never continued or narrowed"
        words += f"; it missed {finding.target}, for one." if finding.target else "."
    return f"{words} Thread order chose which results it got." if finding.order_varies else words


def _empty(finding: Finding) -> str:
    fault = finding.fault
    if fault is None and finding.cause is None:
        return (
            f"The reply was empty, but call {finding.related_call} later showed {finding.target}."
        )
    if fault in (None, Fault.HIDDEN_FILES) and finding.cause in _WHY_MISSED:
        return f"The reply was empty, but {_missed(finding)}.{_recovery(finding)}"
    if fault is Fault.WRONG_PATH and finding.claim:
        return f"The reply was empty, but {_missed(finding)}."
    words = f"The reply was empty because {fault.reason}" if fault else "The reply was empty"
    if finding.cause is Cause.ERROR and finding.detail:
        words += f". The error was “{finding.detail}”"
    elif finding.detail and fault not in _SELF_EXPLAINING:
        words += f": {finding.target} matches {finding.detail}"
    elif finding.target and (finding.claim or not finding.related_call):
        words += f", so it missed {finding.target}"
    return f"{words}.{_recovery(finding)}"


def _failure(finding: Finding) -> str:
    words = "The call failed"
    if finding.kind is FindingKind.SILENT_FAILURE:
        words = "The search failed, but read as no matches"
    if finding.fault:
        words += f": {finding.fault.reason}"
    if finding.detail:
        words += f". The error was “{finding.detail}”"
    missed = f" It missed {finding.target}." if finding.target else ""
    return f"{words}.{missed}{_recovery(finding)}"


def _partial_read(finding: Finding) -> str:
    got = ranges_text(finding.lines_shown) if finding.lines_shown else "only some lines"
    of_total = f" of {finding.total:,}" if finding.total else ""
    rest = f"saw line {finding.line}" if finding.claim else "read the rest"
    return f"The agent got {got}{of_total} in {finding.path}, and never {rest}."


def _missed(finding: Finding) -> str:
    if finding.cause not in _WHY_MISSED:
        return f"its pattern missed {finding.target}"
    words = f"{finding.target} matches and {_WHY_MISSED[finding.cause]}"
    if finding.rule and finding.cause is Cause.IGNORED:
        return f"{words} by {finding.rule}"
    return f"{words} ({finding.rule})" if finding.rule and finding.cause is not Cause.CAP else words


def _recovery(finding: Finding) -> str:
    return f" Call {finding.related_call} got there." if finding.related_call else ""
