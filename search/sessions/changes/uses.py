"""Decides which places use a changed name, and which only look as if they did.

There is no compiler to ask, so a place is judged by three things. A *compound* name, such as
`issue_refund`, is seldom chosen twice, while a plain word such as `total` often is. A file is
*close* to a definition if it shares its file or package, or names its module or its type. And a
*namesake* is another definition of the name, which takes the places that are closer to it.
"""

import posixpath
import re
from collections.abc import Iterator, Sequence
from enum import IntEnum
from functools import cached_property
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
from grepglass.search.scope.file_roles import is_prose
from grepglass.search.sessions.changes.change import Change, ChangeKind, Use
from grepglass.search.sessions.changes.project import Project

_COMPOUND = re.compile(r"[^\W_][_-]+[^\W_]|[a-z\d][A-Z]|[A-Z]{2}[a-z]{2}")
_NAMED_BY_THEIR_FOLDER = ("__init__", "index", "mod", "lib")
_WORDS = (ReferenceForm.STRING, ReferenceForm.COMMENT)
_IMPORTED_BY_PATH = (DefinitionKind.FILE, DefinitionKind.NAMESPACE, DefinitionKind.DEPENDENCY)


class _Closeness(IntEnum):
    NONE = 0
    NEIGHBOUR = 1
    NAMES_IT = 2
    SAME_FILE = 3


class _Home(NamedTuple):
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
        is_package = language_of(self.path).visibility is Visibility.FOLDER
        return (
            posixpath.basename(self.folder)
            if is_package or stem in _NAMED_BY_THEIR_FOLDER
            else stem
        )


def is_compound(name: str) -> bool:
    return bool(_COMPOUND.search(name))


def word_for(change: Change) -> str:
    """What the users of a name write. Code spells a package's hyphen as an underscore."""
    is_package = change.definition.kind is DefinitionKind.DEPENDENCY
    is_respelt = is_package and change.path.endswith((".toml", ".txt"))
    return change.name.lower().replace("-", "_") if is_respelt else change.name


class UseFinder:
    """Finds the uses of one changed name, among the files as they were before some call."""

    def __init__(self, change: Change, project: Project, before: int) -> None:
        self._change, self._project, self._before = change, project, before
        self._word, self._old = word_for(change), change.definition
        self._homes = [_Home(edit.path, edit.definition) for edit in change.edits]
        self._is_compound = is_compound(self._word)

    def all(self) -> list[Use]:
        return [use for file in self._files for use in self.within(file)]

    def within(self, file: SourceFile) -> list[Use]:
        """One use for each line. The file may be another version than that of the moment."""
        uses: dict[int, Use] = {}
        for reference in file.references(self._word):
            if (is_certain := self._judge(reference, file)) is not None:
                text = "\n".join(file.lines[reference.line - 1 : reference.last_line])
                use = Use(file.path, reference, text, is_certain and not self._change.moved_to)
                if use.is_code or use.line not in uses:
                    uses[use.line] = use
        return list(uses.values())

    @cached_property
    def _files(self) -> Sequence[SourceFile]:
        is_telling = self._is_compound or self._old.kind in _IMPORTED_BY_PATH
        anchors = [] if is_telling else [a for home in self._homes for a in _anchors_of(home)]
        return list(self._project.holding(self._word, self._before, anchors))

    @cached_property
    def _namesakes(self) -> Sequence[_Home]:
        own = {(home.path, home.definition.owner) for home in self._homes}
        family = language_of(self._change.path).family
        return [
            _Home(file.path, each)
            for file in self._files
            if file.language.family == family
            for each in file.definitions
            if each.name == self._old.name
            and (file.path, each.owner) not in own
            and not self._must_agree(each, file)
        ]

    def _judge(self, reference: Reference, file: SourceFile) -> bool | None:
        """None if the reference is not a use. Otherwise, whether it is one for certain."""
        if self._old.kind in _IMPORTED_BY_PATH:
            return self._imports_it(reference, file) or None
        is_foreign = file.language.family != language_of(self._change.path).family
        if reference.form in _WORDS:
            return self._mentions_it(reference, file) or None
        if is_foreign or reference.form is ReferenceForm.LOCAL:
            return None
        if reference.form is ReferenceForm.DEFINITION:
            own = (each for each in file.definitions if each.line == reference.line)
            return False if any(self._must_agree(each, file) for each in own) else None
        if self._old.kind is DefinitionKind.CONSTRUCTOR and not reference.is_call:
            return None
        closeness = max(self._closeness(reference, file, home) for home in self._homes)
        rival = max((self._closeness(reference, file, h) for h in self._namesakes), default=-1)
        is_tied = closeness == rival and not (self._old.owner and closeness > _Closeness.NONE)
        if closeness < rival or is_tied or closeness < self._closeness_needed(reference):
            return None
        return rival < 0 and (self._is_compound or not self._old.owner) and closeness > self._doubt

    @property
    def _doubt(self) -> int:
        """Data from anywhere may have a field of the same name, and so needs a close file."""
        is_method = self._old.owner and self._old.kind is DefinitionKind.FUNCTION
        return -1 if is_method else 1 if self._old.owner or not self._is_compound else 0

    def _closeness_needed(self, reference: Reference) -> int:
        is_field = self._old.owner and self._old.kind is DefinitionKind.VALUE
        if self._is_compound:
            return _Closeness.NEIGHBOUR if is_field else _Closeness.NONE
        return _Closeness.NAMES_IT if self._old.owner else _Closeness.NEIGHBOUR

    def _closeness(self, reference: Reference, file: SourceFile, home: _Home) -> int:
        """It is negative if a reference of this form cannot mean that definition."""
        if home.definition.owner:
            return _closeness_to_member(reference, file, home)
        return _closeness_to_top_level(reference, file, home)

    def _must_agree(self, other: Definition, file: SourceFile) -> bool:
        """Whether another definition declares or implements this one as it used to be."""
        old = self._old
        if self._change.kind is ChangeKind.BODY or old.kind is not DefinitionKind.FUNCTION:
            return False
        if (other.name, other.arity, bool(other.owner)) != (old.name, old.arity, bool(old.owner)):
            return False
        if other.owner == old.owner:
            return not other.body and file.path not in (home.path for home in self._homes)
        types = (each for each in file.definitions if each.name == other.owner)
        is_related = not old.body or any(old.owner in each.signature for each in types)
        is_signature = self._change.kind is ChangeKind.SIGNATURE
        return is_signature and is_related and other.signature == old.signature

    def _mentions_it(self, reference: Reference, file: SourceFile) -> bool:
        """A string, a setting or a document goes stale with a name, but not with its body."""
        kind = self._change.kind
        is_remark = reference.form is ReferenceForm.COMMENT and not is_prose(file.path)
        if kind is ChangeKind.BODY or (kind is ChangeKind.SIGNATURE and is_remark):
            return False
        line = file.lines[reference.line - 1]
        prefixes = (home.definition.owner or home.module for home in self._homes)
        if any(
            re.search(rf"\b{re.escape(p)}(\.|::|#){re.escape(self._word)}", line) for p in prefixes
        ):
            return True
        is_field = self._old.owner and self._old.kind is DefinitionKind.VALUE
        return self._is_compound and not (is_field or self._namesakes)

    def _imports_it(self, reference: Reference, file: SourceFile) -> bool:
        old, is_import = self._old, reference.form is ReferenceForm.IMPORT
        text = reference.context if is_import else file.lines[reference.line - 1]
        is_with_parent = re.search(
            rf"\b{re.escape(old.owner)}([./\\]|::| import .*\b){re.escape(old.name)}\b", text
        )
        if old.kind is DefinitionKind.DEPENDENCY:
            is_in_scope = file.path.startswith(self._homes[0].folder)
            is_package = re.search(rf"""(?:^|[\s"']){re.escape(self._word)}(?![\w-])""", text)
            return is_import and is_in_scope and bool(is_package)
        if old.kind is DefinitionKind.NAMESPACE:
            is_code = reference.form not in (*_WORDS, ReferenceForm.DEFINITION)
            is_meant = is_code and is_with_parent if old.owner else is_import
            return bool(is_meant)
        others = [p for p in self._paths_with_the_name if not old.signature or old.signature in p]
        if old.signature and old.name + old.signature in text:
            return not others or bool(old.owner and is_with_parent and not self._is_replaced)
        if self._is_replaced or (old.signature and not is_import):
            return False
        if old.owner and is_with_parent:
            return True
        is_beside = posixpath.dirname(file.path) == self._homes[0].folder
        is_relative = is_beside and re.search(rf"\./?{re.escape(old.name)}\b", text)
        is_telling = (self._is_compound or not old.owner) and not self._paths_with_the_name
        if is_import:
            return bool(is_relative) or is_telling
        return self._is_compound and is_telling

    @cached_property
    def _paths_with_the_name(self) -> Sequence[str]:
        named = re.compile(rf"(?:^|/){re.escape(self._old.name)}[./]")
        return list(filter(named.search, self._project.paths(self._before)))

    @cached_property
    def _is_replaced(self) -> bool:
        """Whether the same import now finds another file, as when `a.js` became `a.ts`."""
        stem = self._change.path.removesuffix(self._old.signature)
        return any(path.startswith((f"{stem}.", f"{stem}/")) for path in self._paths_with_the_name)


def _anchors_of(home: _Home) -> Iterator[str]:
    """A file that is close to a definition holds one of these, or has it in its path."""
    yield home.path
    yield home.definition.owner or home.module
    if not home.definition.owner:
        yield f"{home.folder}/" if home.folder else ""
        yield posixpath.basename(home.folder)


def _closeness_to_member(reference: Reference, file: SourceFile, home: _Home) -> int:
    names_owner = file.mentions(home.definition.owner)
    if reference.form in (ReferenceForm.BARE, ReferenceForm.IMPORT):
        # Only some languages let a class leave out `this.`.
        is_implicit = file.language.visibility is Visibility.PROJECT and names_owner
        if not is_implicit or _is_shadowed(home.definition.name, file):
            return -1
    if reference.form is ReferenceForm.KEY and not names_owner:
        return -1
    if file.path == home.path:
        return _Closeness.SAME_FILE
    if names_owner:
        return _Closeness.NAMES_IT
    is_neighbour = posixpath.dirname(file.path) == home.folder or file.mentions(home.module)
    return _Closeness.NEIGHBOUR if is_neighbour else _Closeness.NONE


def _closeness_to_top_level(reference: Reference, file: SourceFile, home: _Home) -> int:
    name, visibility = home.definition.name, file.language.visibility
    if reference.form is ReferenceForm.QUALIFIED:
        if reference.context == home.module:
            return _Closeness.NAMES_IT
        is_possible = is_compound(name) and reference.context not in ("self", "this")
        return _Closeness.NONE if is_possible and file.mentions(home.module) else -1
    if reference.form is ReferenceForm.KEY or _is_shadowed(name, file):
        return -1
    if file.path == home.path:
        return _Closeness.SAME_FILE
    if imports := [r.context for r in file.references(name) if r.form is ReferenceForm.IMPORT]:
        words = set(re.findall(r"[\w-]+", imports[0]))
        if home.module in words:
            return _Closeness.NAMES_IT
        # A package may pass on what its modules define.
        return _Closeness.NONE if words.isdisjoint(home.folder.split("/")) else _Closeness.NEIGHBOUR
    is_beside = posixpath.dirname(file.path) == home.folder
    if visibility is Visibility.FOLDER:
        return _Closeness.NAMES_IT if is_beside else -1
    if visibility is Visibility.FILE:
        return _Closeness.NONE if reference.is_call else -1
    is_type = home.definition.kind in (DefinitionKind.TYPE, DefinitionKind.CONSTRUCTOR)
    if not is_type and file.mentions(home.module):
        return _Closeness.NAMES_IT
    is_near = is_beside or is_compound(name) or file.mentions(posixpath.basename(home.folder))
    return _Closeness.NEIGHBOUR if is_near else _Closeness.NONE


def _is_shadowed(name: str, file: SourceFile) -> bool:
    return any(each.form is ReferenceForm.LOCAL for each in file.references(name))
