"""What a search pane says when it has no rows to show."""

from collections.abc import Sequence

from textual.content import Content

from grepglass.search.errors import ErrorKind
from grepglass.search.model import Reply
from grepglass.tui.drawing import BAD, BRAND, MUTED, WARN, multiline, plain, rule

_LONGEST_MESSAGE = 1500
_HEADLINES = {
    ErrorKind.BAD_PATTERN: "The pattern cannot be read",
    ErrorKind.BAD_ARGUMENT: "An argument was refused",
    ErrorKind.MISSING: "The path does not exist",
    ErrorKind.OUTSIDE_ROOTS: "The path is outside the roots",
    ErrorKind.NOT_REPLAYED: "This command line cannot be replayed",
}


THE_LINE = Content("\n").join(
    (
        plain("Above the line is what the agent gets.", "bold"),
        rule("the agent sees nothing below", 46),
        plain("Below it is what the agent misses, and why.", MUTED),
    )
)


def welcome(introduction: Content | str, examples: Sequence[tuple[str, str]]) -> Content:
    """Introduce a pane, with examples of what to type."""
    width = max(len(example) for example, _ in examples) + 3
    lines = [
        plain(f"{typed:<{width}}", BRAND) + plain(meaning, MUTED) for typed, meaning in examples
    ]
    heading = plain(introduction, "bold") if isinstance(introduction, str) else introduction
    return Content("\n").join([heading, Content(), *lines])


def failure(headline: str, message: str) -> Content:
    if len(message) > _LONGEST_MESSAGE:
        message = message[:_LONGEST_MESSAGE] + "…"
    body = multiline(message.strip("\n"))
    return Content.assemble(plain(f"✗ {headline}", BAD), "\n\n", body, "\n")


def for_reply(reply: Reply) -> Content:
    """Explain a reply that failed, is empty or is weak. Any other needs no notice."""
    if reply.error:
        return failure(_HEADLINES.get(reply.error.kind, "The call failed"), reply.error.message)
    if reply.rows and reply.ranking and reply.ranking.is_weak:
        return plain("! Even the best match is weak. These files may hold no answer.", WARN) + "\n"
    if reply.rows or reply.counting:
        return Content()
    return plain("The agent gets no results.", "bold") + "\n"
