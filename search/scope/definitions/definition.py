"""Definitions of names, and references to them. Lines count from 1."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, StrEnum, auto


class DefinitionKind(StrEnum):
    FUNCTION = "function"
    """With an owner, it is a method."""
    CONSTRUCTOR = "constructor"
    """It has its type's name, since that is what its callers write."""
    TYPE = "type"
    VALUE = "value"
    """A constant or a variable. With an owner, it is a field."""
    NAMESPACE = "namespace"
    FILE = "file"
    """A file or a folder, which others name in an import or a path."""
    DEPENDENCY = "dependency"


@dataclass(frozen=True, slots=True)
class Definition:
    """`signature` and `body` are `squeezed` and have no comments, so they are for comparing."""

    name: str
    kind: DefinitionKind
    line: int
    last_line: int
    owner: str = ""
    """The type that it is a member of."""
    signature: str = ""
    """What its users depend on: parameters, a result, a declared type or base types."""
    body: str = ""
    """A type's body lists its fields."""
    arity: range | None = None
    """How many arguments a call may pass."""

    @property
    def is_declaration(self) -> bool:
        """Whether it is a function with no body, as in a header or an interface."""
        return self.kind is DefinitionKind.FUNCTION and not self.body


class ReferenceForm(Enum):
    BARE = auto()
    QUALIFIED = auto()
    """It follows `.`, `::` or `->`."""
    KEY = auto()
    """It labels a value, as in `Order(total=1)` or `{total: 1}`."""
    IMPORT = auto()
    DEFINITION = auto()
    LOCAL = auto()
    """It declares a parameter or a local variable."""
    STRING = auto()
    """It is in a string, or in a file of settings."""
    COMMENT = auto()
    """It is in a comment, or in a document."""


@dataclass(frozen=True, slots=True)
class Reference:
    """One place where a name stands as a whole word."""

    line: int
    last_line: int
    """Where the call or the import that holds it ends."""
    form: ReferenceForm
    context: str = ""
    """The word before the dot of a qualified name, or the whole of an import."""
    is_call: bool = False
    arguments: int | None = None
    """How many arguments the call passes, if they can be counted."""

    @property
    def is_code(self) -> bool:
        return self.form not in (ReferenceForm.STRING, ReferenceForm.COMMENT)

    def fits_only(self, these: Sequence[Definition], others: Sequence[Definition]) -> bool:
        """Whether this call's number of arguments fits one of `these`, and none of `others`."""
        count = self.arguments
        fits = [any(count in (each.arity or ()) for each in own) for own in (these, others)]
        return count is not None and fits == [True, False]


def squeezed(code: str) -> str:
    """Drops what a formatter may change: white space, and the comma that ends a list."""
    return "".join(code.split()).replace(",)", ")")
