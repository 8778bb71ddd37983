"""A tool as a profile declares it, what running it gives, and what its logged replies say."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import TYPE_CHECKING, Any

from grepglass.search.errors import GrepglassError
from grepglass.search.model import Failure, Flag, Ranking, Reply, Row
from grepglass.search.pipeline.behaviour import Behaviour
from grepglass.search.pipeline.params import Args, Param, Role, read_arguments
from grepglass.search.pipeline.tracked_text import Text

if TYPE_CHECKING:
    from grepglass.search.pipeline.context import Context


class ToolKind(StrEnum):
    """The job that a tool does, whatever its harness calls it."""

    GREP = "grep"
    FIND = "find"
    LIST = "list"
    READ = "read"
    SEARCH = "search"
    SHELL = "shell"


class Refusal(GrepglassError):
    """A failure whose message is the harness's own wording."""


@dataclass(frozen=True, slots=True)
class Answer:
    """A tool's text, and what that text claims. The ledger checks the claims."""

    text: Text
    says_capped: bool = False
    """The text says that results were left out."""
    says_total: int | None = None
    """A number that the text gives as the count of all results, in the reply's unit."""
    error: Failure | None = None
    """A failure that the text admits."""
    silent_error: Failure | None = None
    """A failure that the text hides, and that no source has recorded."""
    flags: tuple[Flag, ...] = ()
    next_args: Args | None = None
    """The arguments to change so as to continue, if the reply turns out capped."""
    ranking: Ranking | None = None
    footer: Callable[[Reply], str] | None = None
    """Builds the closing words that depend on the finished ledger."""


@dataclass(frozen=True, slots=True)
class ParsedReply:
    """What a logged reply says, going by its text alone."""

    rows: tuple[Row, ...] | None = ()
    """The results, with the absolute paths of the machine that made the log.

    It is None if the text could not be parsed, and empty only if the text shows no results.
    """
    says_capped: bool = False
    says_total: int | None = None
    fills_cap: bool = False
    """The reply is as long as the cap allows, so it may have been cut without a notice."""
    failed: bool = False
    is_stub: bool = False
    """The reply says only that the file is as an earlier reply showed it. It has no `rows`."""


@dataclass(frozen=True, slots=True)
class LoggedOutput:
    """What a shell command printed, as far as its logged reply shows, without the wrapper."""

    head: str = ""
    """All of the output or, if the harness cut it, the whole lines before the cut."""
    tail: str | None = None
    """The whole lines after the cut. It is None if nothing was cut."""
    status: int | None = None
    """The exit status, if the reply gives it."""
    lines_cut: int | None = None
    """How many lines lie between `head` and `tail`, if the reply tells."""
    folder: str | None = None
    """The shell's folder after the command, if the reply names it."""
    refused: bool = False
    """The harness did not run the command."""
    unfinished: bool = False
    """The command was still running when the reply was sent."""


@dataclass(frozen=True, slots=True)
class Tool:
    """One tool of a harness: its arguments, how it runs, and how its replies are parsed."""

    name: str
    kind: ToolKind
    params: tuple[Param, ...]
    run: Callable[[Args, "Context"], Answer]
    behaviour: Behaviour = field(default_factory=Behaviour)
    description: str = ""
    offered: bool = True
    """False if the harness, as shipped, keeps the tool from the model."""
    aliases: tuple[str, ...] = ()
    """Other names under which the harness runs the tool, such as one that it used to have."""
    strict: bool = False
    """Whether an unknown argument is an error."""
    prepare: Callable[[Sequence[Param], Args], Args] = lambda params, given: given
    """What the harness does to the arguments before it checks them, such as reading "2" as 2."""
    preset: Mapping[str, Any] = field(default_factory=dict)
    """The arguments that make it do its kind's job, such as printing lines rather than files."""
    handles: Callable[[Args], bool] | None = None
    """Tells whether a call is for this tool, where several tools share a name."""
    parse_reply: Callable[[Args, str, str, Behaviour], ParsedReply | None] | None = None
    """Parses a logged reply, given the call's arguments, the text and the working folder.

    It returns None if the text is not in this tool's wording, so that another variant can try.
    """
    unwrap: Callable[[str], LoggedOutput | None] | None = None
    """Takes a shell tool's wrapper off a reply. It returns None for a wrapper it does not know."""
    cap_notices: tuple[str, ...] = ()
    """Phrases, of which every reply that says that it was capped holds at least one."""
    lists_files_by_time: bool = False
    """Whether a grep's list of files goes by time, though its lines have a fixed order."""
    preview: Callable[[Args, "Context"], Iterator[Row]] | None = None
    """Gives the reply's first rows before the search has ended, where that is possible."""

    def param(self, role: Role) -> Param | None:
        return next((param for param in self.params if param.role is role), None)

    def with_behaviour(self, **changes: Any) -> "Tool":
        return replace(self, behaviour=replace(self.behaviour, **changes))

    def with_scope(self, **changes: Any) -> "Tool":
        return self.with_behaviour(scope=replace(self.behaviour.effective_scope, **changes))

    def read_arguments(self, given: Args) -> Args:
        """Check a call's arguments, and fill in the defaults."""
        args = read_arguments(self.params, self.prepare(self.params, given), strict=self.strict)
        if (limit := self.param(Role.LIMIT)) and args[limit.name] is None:
            args[limit.name] = self.behaviour.limit
        return args

    def may_say_capped(self, text: str) -> bool:
        """A cheap test that spares parsing a reply which cannot hold a cap notice."""
        return any(notice in text for notice in self.cap_notices)
