"""Names the tools in a log that its profile lacks, since any of them may search or read."""

from collections import Counter

from grepglass.search.logs.session import Session
from grepglass.search.sessions.variants import variants_of

_LISTED = 12
_ADVICE = (
    "If they are another harness's search or read tools, name its profile with `audit --profile`."
)


def unknown_tools(session: Session) -> str:
    """List the tools that went unchecked, each with its count of calls. It may be empty."""
    profile = variants_of(session)[0].profile
    unknown = Counter(
        call.tool
        for call in session.calls
        if not (call.edits or any(map(profile.tool_for, call.replay)))
    )
    listing = ", ".join(f"{tool} ({count})" for tool, count in unknown.most_common(_LISTED))
    if len(unknown) > _LISTED:
        listing += f" and {len(unknown) - _LISTED} more"
    return listing


def unknown_tools_sentence(session: Session) -> str:
    """For a log whose harness is in doubt, also say what to do about those tools."""
    if not (listing := unknown_tools(session)):
        return ""
    profile = variants_of(session)[0].profile
    subject = f"The profile {profile.name}" if profile.tools else "grepglass"
    return (
        f"{subject} does not know these tools, so their calls are unchecked: {listing}. {_ADVICE}"
    )
