"""A changed name, and the places that use it. Paths are from the session's folder."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from grepglass.search.scope.definitions import (
    Definition,
    DefinitionKind,
    Reference,
    SourceFile,
    language_of,
)
from grepglass.search.scope.file_roles import is_test
from grepglass.search.sessions.context.states import LineState, Seen


class ChangeKind(StrEnum):
    """What happened to a name, gravest first. A name that was renamed or moved is `removed`."""

    REMOVED = "removed"
    SIGNATURE = "signature"
    BODY = "body"


class DefinitionEdit(NamedTuple):
    """What one call did to one definition. Overloads of a function count as one."""

    call: int
    path: str
    old: Sequence[Definition]
    new: Sequence[Definition]
    renamed_to: str = ""
    repeats: int = 0
    """An earlier call that gave the same result, as when this one pops a stash. Otherwise 0."""

    @property
    def definition(self) -> Definition:
        return (self.old or self.new)[0]


@dataclass(frozen=True, slots=True, eq=False)
class Change:
    """One name that the agent changed, as of some moment."""

    kind: ChangeKind
    edits: tuple[DefinitionEdit, ...]
    """In call order. A method of an interface has one more for each of its implementations."""
    last_call: int
    """The last call that changed the name in any way."""
    is_new: bool = False
    """The agent itself had defined the name, earlier in the session."""
    moved_to: str = ""

    @property
    def definition(self) -> Definition:
        return self.edits[0].definition

    @property
    def name(self) -> str:
        return self.definition.name

    @property
    def path(self) -> str:
        return self.edits[0].path

    @property
    def call(self) -> int:
        """The call since which the change has been in the files."""
        return self.edits[0].call

    @property
    def made_by(self) -> int:
        """The call that first made the change. It may have been put aside for a while since."""
        return self.edits[0].repeats or self.call

    @property
    def renamed_to(self) -> str:
        return self.edits[0].renamed_to

    @property
    def title(self) -> str:
        """The name as people know it, such as `Order.total` or `jobs/nightly.py`."""
        if self.definition.kind is DefinitionKind.FILE:
            return self.path
        owners = {edit.definition.owner for edit in self.edits}
        return f"{owner}.{self.name}" if len(owners) == 1 and (owner := min(owners)) else self.name

    @property
    def deed(self) -> str:
        """What the agent did, as in "renamed total to sum"."""
        if self.renamed_to:
            return f"renamed {self.title} to {self.renamed_to}"
        if self.moved_to:
            return f"moved {self.title} to {self.moved_to}"
        if self.kind is ChangeKind.REMOVED:
            return f"removed {self.title}"
        return f"changed the {self.part} of {self.title}"

    @property
    def part(self) -> str:
        """What is new about a name that still exists."""
        return _PARTS.get((self.kind, self.definition.kind), self.kind)

    @property
    def has_new_members(self) -> bool:
        return (
            self.kind is ChangeKind.BODY
            and self.edits[0].old != self.edits[0].new
            and self.definition.kind is DefinitionKind.TYPE
        )

    @property
    def new_members(self) -> set[str]:
        """The fields, variants and bare methods that a type has gained."""
        old, new = self.edits[0].old, self.edits[0].new
        return (
            set(new[0].body.split()) - set(old[0].body.split()) if self.has_new_members else set()
        )

    @property
    def has_new_result(self) -> bool:
        """Whether a function takes as many arguments as before, under another signature."""
        old, new = self.edits[0].old, self.edits[0].new
        return self.kind is ChangeKind.SIGNATURE and old[0].arity == new[0].arity

    @property
    def may_break_callers(self) -> bool:
        """False if only a body changed, or optional parameters were added."""
        if self.kind is not ChangeKind.SIGNATURE:
            return self.kind is ChangeKind.REMOVED or self.has_new_members
        old, new = self.edits[0].old[0].arity, self.edits[0].new[0].arity
        return not (old and new and new[0] <= old[0] and new[-1] > old[-1])

    def holds(self, file: SourceFile, line: int) -> bool:
        """Whether a line of the name's own file lies within its definition."""
        around, own = file.definition_around(line), self.definition
        return around is not None and (around.owner, around.name) == (own.owner, own.name)


_PARTS = {
    (ChangeKind.SIGNATURE, DefinitionKind.VALUE): "type",
    (ChangeKind.SIGNATURE, DefinitionKind.TYPE): "declaration",
    (ChangeKind.SIGNATURE, DefinitionKind.CONSTRUCTOR): "constructor's signature",
    (ChangeKind.BODY, DefinitionKind.CONSTRUCTOR): "constructor's body",
    (ChangeKind.BODY, DefinitionKind.VALUE): "value",
    (ChangeKind.BODY, DefinitionKind.TYPE): "members",
    (ChangeKind.BODY, DefinitionKind.DEPENDENCY): "version",
}


class Use(NamedTuple):
    """A line that uses a changed name."""

    path: str
    reference: Reference
    text: str
    """The line, with any others that its call runs over."""
    is_certain: bool
    """Nothing else in the project could be meant."""

    @property
    def line(self) -> int:
        return self.reference.line

    def is_broken_by(self, change: Change) -> bool:
        """Whether it is code that names what is gone, or passes a wrong number of arguments."""
        if change.kind is ChangeKind.REMOVED:
            return self.is_certain and self.reference.is_code
        old = [each for edit in change.edits for each in edit.old]
        new = [each for edit in change.edits for each in edit.new]
        return self.is_certain and self.reference.fits_only(old, new)

    def is_ruled_out(self, change: Change, last_pass: int) -> bool:
        """Whether a later good build shows that this line does not use the changed name.

        The compiler would have refused the line if it did.
        """
        is_built = language_of(self.path).is_compiled and not is_test(self.path)
        is_gone = change.kind is ChangeKind.REMOVED and self.reference.is_code
        return is_built and change.call < last_pass and (is_gone or self.is_broken_by(change))


@dataclass(frozen=True, slots=True)
class PlaceToCheck:
    """A use that the agent has not touched since the change, as the session left its file."""

    change: Change
    path: str
    line: int
    text: str
    state: LineState
    is_code: bool
    is_broken: bool
    through: str = ""
    """For a test that does not use the name itself, the function by which it reaches it."""

    @property
    def seen(self) -> Seen:
        return self.state.seen

    @property
    def name(self) -> str:
        return self.change.name


@dataclass(frozen=True, slots=True)
class ReviewedChange:
    """A change with its uses: those that the agent went on to edit, and those that it left."""

    change: Change
    uses: int
    uses_seen: int
    uses_unknown: int
    """How many others it may have seen, in something that the log does not hold."""
    untouched: tuple[PlaceToCheck, ...]
    """The likeliest to break come first."""


@dataclass(frozen=True, slots=True)
class StrandedUse:
    """A use that a build failed on, or that a turn left naming what no longer exists."""

    change: Change
    path: str
    line: int
    before: int
    """`line` counts in the file just before this call, which is the build if there is one."""
    has_failed: bool
    is_harmful: bool
    """False for a comment or a document, and where the change is only a suspect."""
    route: str = "which uses it"
    """How the line that failed depends on the name."""

    @property
    def fate(self) -> str:
        place = f"{self.path}:{self.line}"
        if not self.has_failed:
            return f"When the turn ended, {place} still named it."
        return f"Call {self.before} then failed at {place}, {self.route}."


class FailedPlace(NamedTuple):
    """A line at which a build or a test failed."""

    path: str
    line: int
    message: str
    is_diagnostic: bool
    """A compiler or a linter objects to the line. Otherwise a test failed at it, or passed by."""


@dataclass(frozen=True, slots=True)
class SessionChanges:
    """What became of the names that a session changed."""

    is_reviewed: bool = True
    """If not, `names` and `to_check` were not asked for, and are empty."""
    names: Sequence[ReviewedChange] = ()
    to_check: Sequence[PlaceToCheck] = ()
    stranded: Sequence[StrandedUse] = ()
    added: Sequence[DefinitionEdit] = ()
    """The definitions that the agent wrote."""
    failed_places: Mapping[int, Sequence[FailedPlace]] = field(default_factory=dict)
    """By the call that ran the build or the tests."""
