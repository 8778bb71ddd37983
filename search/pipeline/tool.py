"""A tool as a profile declares it, and what running one gives."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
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
    """One that it does not, and that no source knows of."""
    flags: tuple[Flag, ...] = ()
    next_args: Args | None = None
    """The arguments to change so as to continue, if the reply turns out capped."""
    ranking: Ranking | None = None
    footer: Callable[[Reply], str] | None = None
    """Closing words that need the finished ledger."""


@dataclass(frozen=True, slots=True)
class ParsedReply:
    """What a logged reply says, going by its text alone."""

    rows: tuple[Row, ...] | None = ()
    """With absolute paths, as on the machine that made the log; None if the text cannot tell."""
    says_capped: bool = False
    says_total: int | None = None
    fills_cap: bool = False
    """It is as long as the cap allows, so it may have been cut without a word."""
    failed: bool = False


@dataclass(frozen=True, slots=True)
class Tool:
    name: str
    kind: ToolKind
    params: tuple[Param, ...]
    run: Callable[[Args, "Context"], Answer]
    behaviour: Behaviour = field(default_factory=Behaviour)
    description: str = ""
    offered: bool = True
    """False if the harness, as shipped, keeps it from the model."""
    strict: bool = False
    """Whether an unknown argument is an error."""
    prepare: Callable[[Sequence[Param], Args], Args] = lambda params, given: given
    """What the harness does to the arguments before it checks them, such as reading "2" as 2."""
    preset: Mapping[str, Any] = field(default_factory=dict)
    """The arguments that make it do its kind's job, such as printing lines rather than files."""
    handles: Callable[[Args], bool] | None = None
    """Picks among tools of one name."""
    parse_reply: Callable[[Args, str, str, Behaviour], ParsedReply | None] | None = None
    """Given a logged call's arguments, text and folder. None if the text is not this tool's."""
    preview: Callable[[Args, "Context"], Iterator[Row]] | None = None
    """The reply's first rows, where they can be had before the search has ended."""

    def param(self, role: Role) -> Param | None:
        return next((param for param in self.params if param.role is role), None)

    def read_arguments(self, given: Args) -> Args:
        args = read_arguments(self.params, self.prepare(self.params, given), strict=self.strict)
        if (limit := self.param(Role.LIMIT)) and args[limit.name] is None:
            args[limit.name] = self.behaviour.limit
        return args
