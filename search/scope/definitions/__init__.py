"""What a file defines, and where it refers to a name.

`SourceFile` parses the languages that have a grammar, and reads the others by the patterns behind
`defined_names`. Semantic search uses those patterns for every language, because it works on
passages that do not parse alone, and must read a whole repository in seconds.
"""

from grepglass.search.scope.definitions.definition import (
    Definition,
    DefinitionKind,
    Reference,
    ReferenceForm,
    squeezed,
)
from grepglass.search.scope.definitions.languages import Visibility, language_of
from grepglass.search.scope.definitions.patterns import defined_names
from grepglass.search.scope.definitions.source import SourceFile

__all__ = [
    "Definition",
    "DefinitionKind",
    "Reference",
    "ReferenceForm",
    "SourceFile",
    "Visibility",
    "defined_names",
    "language_of",
    "squeezed",
]
