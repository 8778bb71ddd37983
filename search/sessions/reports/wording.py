"""The sentences that every report shares."""

from grepglass.search.model import Call
from grepglass.search.sessions.calls import AuditedCall
from grepglass.search.sessions.context.patch_coverage import PatchCoverage
from grepglass.search.words import counted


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


def capitalised(words: str) -> str:
    return words[:1].upper() + words[1:]
