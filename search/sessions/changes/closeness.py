"""Measures how close a reference is to a definition, by the rules of its language."""

import posixpath
import re
from enum import IntEnum
from typing import NamedTuple

from grepglass.search.scope.definitions import (
    Definition,
    DefinitionKind,
    Reference,
    ReferenceForm,
    SourceFile,
    Visibility,
    language_of,
)

_COMPOUND = re.compile(r"[^\W_][_-]+[^\W_]|[a-z\d][A-Z]|[A-Z]{2}[a-z]{2}")
_LINES_OF_A_LITERAL = 8
_NAMED_BY_THEIR_FOLDER = ("__init__", "index", "mod", "lib")


class Closeness(IntEnum):
    IMPOSSIBLE = 0
    """A reference of this form, in this file, cannot mean the definition."""
    POSSIBLE = 1
    NEIGHBOUR = 2
    """Its file is in the same folder, or mentions the module."""
    NAMES_IT = 3
    """Its file names the type, imports the name from the module, or is in the package."""
    SAME_FILE = 4
    TYPED = 5
    """It is a member of something that seems to be of the type."""


class DefinitionSite(NamedTuple):
    """A definition, and the file that has or had it."""

    path: str
    definition: Definition

    @property
    def folder(self) -> str:
        return posixpath.dirname(self.path)

    @property
    def module(self) -> str:
        """The word by which other files import it."""
        stem = posixpath.basename(self.path).partition(".")[0]
        if language_of(self.path).visibility is Visibility.FOLDER or stem in _NAMED_BY_THEIR_FOLDER:
            return posixpath.basename(self.folder)
        return stem

    def may_be_close_to(self, file: SourceFile) -> bool:
        """A quick test that spares most files from being parsed."""
        words = self.module, posixpath.basename(self.folder)
        if file.path == self.path or self.definition.owner:
            return file.path == self.path or file.mentions(self.definition.owner)
        if file.language.visibility is Visibility.FILE:
            dotted = f"{self.module}.{self.definition.name}"
            return any(map(file.may_import, words)) or dotted in file.text
        return self._is_beside(file) or any(map(file.mentions, words))

    def closeness_of(self, reference: Reference, file: SourceFile) -> Closeness:
        if self.definition.owner:
            return self._to_member(reference, file)
        if reference.form is ReferenceForm.QUALIFIED:
            return self._to_qualified(reference, file)
        if reference.form is ReferenceForm.KEY or self._is_shadowed_in(file):
            return Closeness.IMPOSSIBLE
        return Closeness.SAME_FILE if file.path == self.path else self._to_bare(reference, file)

    def _to_member(self, reference: Reference, file: SourceFile) -> Closeness:
        names_owner, form = file.mentions(self.definition.owner), reference.form
        # Only some languages let a class leave out `this.`, and only a field can be a key.
        is_implicit = file.language.visibility is Visibility.PROJECT and not self._is_shadowed_in(
            file
        )
        is_field = self.definition.kind is DefinitionKind.VALUE
        is_allowed = is_field if form is ReferenceForm.KEY else is_implicit
        if form is not ReferenceForm.QUALIFIED and not (names_owner and is_allowed):
            return Closeness.IMPOSSIBLE
        if names_owner and self._is_typed(reference, file):
            return Closeness.TYPED
        if names_owner:
            return Closeness.SAME_FILE if file.path == self.path else Closeness.NAMES_IT
        is_near = self._is_beside(file) or file.mentions(self.module)
        return Closeness.NEIGHBOUR if is_near else Closeness.POSSIBLE

    def _is_typed(self, reference: Reference, file: SourceFile) -> bool:
        """Whether the reference seems to be made on a value of the definition's own type.

        It does inside that type's code, or if the word before it shares a line with the type's
        name.
        """
        owner, holder = self.definition.owner, reference.context
        if reference.form is ReferenceForm.BARE or holder in ("self", "this", "cls"):
            around = file.definition_around(reference.line)
            return around is not None and owner in (around.owner, around.name)
        if not holder:
            start = max(
                0, reference.line - 1 - _LINES_OF_A_LITERAL * (reference.form is ReferenceForm.KEY)
            )
            return any(owner in line for line in file.lines[start : reference.line])
        lines = (file.lines[each.line - 1] for each in file.references(owner))
        return any(holder in re.findall(r"\w+", line) for line in lines)

    def _to_qualified(self, reference: Reference, file: SourceFile) -> Closeness:
        prefix = reference.context
        imports = [r.context for r in file.references(prefix) if r.form is ReferenceForm.IMPORT]
        if self.module in (prefix, *re.findall(r"[\w-]+", "".join(imports[:1]))[-2:]):
            return Closeness.NAMES_IT
        # A package may pass on what its modules define.
        is_its_package = prefix in self.folder.split("/") or (
            imports and file.mentions(self.module)
        )
        return Closeness.POSSIBLE if is_its_package else Closeness.IMPOSSIBLE

    def _to_bare(self, reference: Reference, file: SourceFile) -> Closeness:
        name, visibility = self.definition.name, file.language.visibility
        if imports := [r.context for r in file.references(name) if r.form is ReferenceForm.IMPORT]:
            words = set(re.findall(r"[\w-]+", imports[0]))
            if visibility is Visibility.PROJECT and self.module == name:
                is_its_own = posixpath.basename(self.folder) in words
                return Closeness.NAMES_IT if is_its_own else Closeness.IMPOSSIBLE
            if self.module in words:
                return Closeness.NAMES_IT
            is_from_its_package = not words.isdisjoint(self.folder.split("/"))
            return Closeness.NEIGHBOUR if is_from_its_package else Closeness.POSSIBLE
        if visibility is Visibility.FOLDER:
            return Closeness.NAMES_IT if self._is_beside(file) else Closeness.IMPOSSIBLE
        if visibility is Visibility.FILE:
            # It may have come by an import of everything.
            return Closeness.POSSIBLE if reference.is_call else Closeness.IMPOSSIBLE
        if self.module != name and file.mentions(self.module):
            return Closeness.NAMES_IT
        is_type = self.definition.kind in (DefinitionKind.TYPE, DefinitionKind.CONSTRUCTOR)
        is_near = self._is_beside(file) or (
            is_type and file.mentions(posixpath.basename(self.folder))
        )
        return Closeness.NEIGHBOUR if is_near or is_compound(name) else Closeness.POSSIBLE

    def _is_beside(self, file: SourceFile) -> bool:
        return posixpath.dirname(file.path) == self.folder

    def _is_shadowed_in(self, file: SourceFile) -> bool:
        return any(r.form is ReferenceForm.LOCAL for r in file.references(self.definition.name))


def is_compound(name: str) -> bool:
    """Whether a name has several words, as `issue_refund` has, and so is seldom chosen twice."""
    return bool(_COMPOUND.search(name))
