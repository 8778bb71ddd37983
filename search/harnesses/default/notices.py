"""How the default profile ends a reply: with its backend, its counts, and all that it hides."""

from collections.abc import Callable

from grepglass.search.errors import GrepglassError
from grepglass.search.model import Cause, Reply
from grepglass.search.pipeline.source import Source
from grepglass.search.words import counted

_GROUPS_NAMED = 8


def raise_if_failed(source: Source) -> None:
    """Raise a search's failure, so that it never reads as "no matches"."""
    if source.failure:
        raise GrepglassError(source.failure.kind, source.failure.message)


def closing_notice(noun: str) -> Callable[[Reply], str]:
    """A footer for a list of results, each of which is one `noun`."""

    def footer(reply: Reply) -> str:
        return bracketed([_count(reply, noun), *hidden_notices(reply)], reply)

    return footer


def bracketed(notices: list[str], reply: Reply) -> str:
    """Put each notice in brackets on its own line, after a blank line if the reply has text."""
    footer = "\n".join(f"[{notice}]" for notice in notices)
    return f"\n\n{footer}" if reply.text else footer


def hidden_notices(reply: Reply) -> list[str]:
    """The notices for what paging would not reach."""
    notices = []
    unreachable = [g for g in reply.groups or () if g.cause not in (Cause.OFFSET, Cause.CAP)]
    if unreachable:
        named = [f"{group.count:,} {group.label}" for group in unreachable[:_GROUPS_NAMED]]
        if rest := sum(group.count for group in unreachable[_GROUPS_NAMED:]):
            named.append(f"{rest:,} by other rules")
        notices.append(f"Also hidden: {'; '.join(named)}.")
    if reply.skipped:
        causes = ", ".join(f"{count:,} {cause}" for cause, count in reply.skipped.items())
        notices.append(f"Could not be searched: {causes}.")
    if reply.backend.note:
        notices.append(reply.backend.note)
    return notices


def _count(reply: Reply, noun: str) -> str:
    hidden, total = reply.hidden or {}, reply.total or 0
    before, after = hidden.get(Cause.OFFSET, 0), hidden.get(Cause.CAP, 0)
    found = reply.count_prefix + counted(total, noun)
    if not before and not after:
        scope = " in scope" if hidden else ""
        return f"{reply.backend}: {found}{scope}; none past the cap."
    if not reply.shown:
        return f"{reply.backend}: the offset is past the end of {found}."
    sentence = f"{reply.backend}: showing {before + 1:,}-{before + reply.shown:,} of {found}."
    if after:
        sentence += f" CAPPED: {after:,} more."
    if reply.next_call and "offset" in reply.next_call.args:
        sentence += f" Continue with offset={reply.next_call.args['offset']}."
    return sentence
