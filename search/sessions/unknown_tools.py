"""Names the tools in a log that its profile lacks, since any of them may search or read."""

from collections import Counter

from grepglass.search.logs.session import Session
from grepglass.search.sessions.variants import variants_of

_LISTED = 12
_ADVICE = (
    "If they are another harness's search or read tools, name its profile with `audit --profile`."
)


def unknown_tools_sentence(session: Session) -> str:
    """Say which tools went unchecked, and what to do about it. It is empty if there are none."""
    profile = variants_of(session)[0].profile
    unknown = Counter(
        call.tool
        for call in session.calls
        if not (call.edits or any(map(profile.tool_for, call.replay)))
    )
    if not unknown:
        return ""
    listing = ", ".join(f"{tool} ({count})" for tool, count in unknown.most_common(_LISTED))
    if len(unknown) > _LISTED:
        listing += f" and {len(unknown) - _LISTED} more"
    subject = f"The profile {profile.name}" if profile.tools else "grepglass"
    return (
        f"{subject} does not know these tools, so their calls are unchecked: {listing}. {_ADVICE}"
    )
