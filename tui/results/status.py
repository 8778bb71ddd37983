"""The words for a reply's cap, hidden count, warnings and time."""

from textual.content import Content

from grepglass.search.harnesses import Profile, is_chosen_range
from grepglass.search.model import Cause, FlagKind, Reply
from grepglass.search.words import counted
from grepglass.tui.drawing import BAD, GOOD, HIDDEN, MUTED, WARN, plain


def warnings_of(reply: Reply) -> list[str]:
    """List everything that qualifies a reply's counts, or that misleads in its text."""
    found = [flag.message for flag in reply.flags if flag.kind is not FlagKind.ORDER_VARIES]
    if reply.skipped:
        skipped = (f"{counted(files, 'file')} ({cause})" for cause, files in reply.skipped.items())
        found.append(f"not searched: {', '.join(skipped)}")
    return [*found, reply.backend.note] if reply.backend.note else found


def cap_status(reply: Reply, profile: Profile | None = None) -> Content:
    """With the reply's `profile`, a range that the agent chose to read is not called capped."""
    if reply.error:
        return plain("FAILED", BAD)
    if reply.counting:
        return plain(f"{reply.shown:,} shown, counting…")
    if reply.total is None:
        return plain(f"{reply.shown:,} of unknown", WARN)
    counts = f"{reply.shown:,} of {reply.count_prefix}{reply.total:,}"
    if reply.capped and profile and is_chosen_range(reply, profile):
        return plain(f"lines {reply.rows[0].line:,}–{reply.rows[-1].line:,} of {reply.total:,}")
    if reply.capped:
        return plain(f"CAPPED {counts}", f"bold {HIDDEN}")
    if Cause.OFFSET in (reply.hidden or {}):
        return plain(f"last {counts}")
    return plain(f"complete {counts}", GOOD) if reply.total_is_exact else plain(counts, WARN)


def hidden_status(reply: Reply) -> Content:
    if reply.hidden_count is None:
        return plain("counting…" if reply.counting else "unknown", MUTED)
    style = f"bold {HIDDEN}" if reply.hidden_count else ""
    return plain(f"{reply.count_prefix}{reply.hidden_count:,}", style)


def duration(seconds: float) -> str:
    return f"{seconds * 1000:.0f} ms" if seconds < 1 else f"{seconds:.1f} s"
