"""Decides which places use a changed name, and which only look as if they did.

There is no compiler to ask. So a plain word such as `total` counts only close to its definition,
while a compound name counts from further off. Another definition of the name, a namesake, takes
the places that are closer to it.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property

from grepglass.search.scope.definitions import (
    Definition,
    DefinitionKind,
    Reference,
    ReferenceForm,
    SourceFile,
    Visibility,
    language_of,
)
from grepglass.search.scope.file_roles import is_code, is_prose
from grepglass.search.sessions.changes.change import Change, ChangeKind, DefinitionEdit, Use
from grepglass.search.sessions.changes.closeness import Closeness, DefinitionSite, is_compound
from grepglass.search.sessions.changes.imports import names_dependency, names_file, names_namespace
from grepglass.search.sessions.changes.project import Project

_IMPORTED_BY_PATH = (DefinitionKind.FILE, DefinitionKind.NAMESPACE, DefinitionKind.DEPENDENCY)
_MOST_CALLERS = 6
_FEW_FILES = 60
"""A name that more files hold is looked for only close to its definition, as a plain word is."""
_NEEDS_EVERY_MEMBER = (
    r"\b(?:implements|impl|extends|case)\b.*{0}"
    r"|{0}(?:<[^>]*>)?(?:\(|\{{| = \{{| \{{.*:|::\w+.*=>)"
)
"""A line that implements a type, builds one, or has a branch for each of its variants."""


def word_for(change: Change) -> str:
    """What the users of a name write. Code spells a package's hyphen as an underscore."""
    is_package = change.definition.kind is DefinitionKind.DEPENDENCY
    is_respelt = is_package and change.path.endswith((".toml", ".txt"))
    return change.name.lower().replace("-", "_") if is_respelt else change.name


def uses_of(path: str, definition: Definition, project: Project, before: int) -> list[Use]:
    """The code that uses a name which has not changed."""
    edit = DefinitionEdit(before, path, [definition], [definition])
    return UseFinder(Change(ChangeKind.BODY, (edit,), before), project, before).all()


def callers_of(change: Change, project: Project, before: int) -> list[Definition]:
    """The functions of its own file that lead to a changed name, nearest first."""
    if not (file := project.source(change.path, before)):
        return []
    found = [change.definition]
    for callee in found:
        lines = (each.line for each in file.references(callee.name) if each.is_code)
        around = filter(None, dict.fromkeys(map(file.definition_around, lines)))
        found += [e for e in around if e.kind is DefinitionKind.FUNCTION and e not in found]
    return [each for each in found[1:] if each.name != change.name][:_MOST_CALLERS]


class UseFinder:
    """Finds the uses of one changed name, among the files as they were before some call."""

    def __init__(self, change: Change, project: Project, before: int) -> None:
        self._change, self._project, self._before = change, project, before
        self._word, self._old = word_for(change), change.definition
        self._sites = [DefinitionSite(edit.path, edit.definition) for edit in change.edits]
        self._family = language_of(change.path).family
        self._is_compound = is_compound(self._word)

    def all(self) -> list[Use]:
        return [use for file in self._files for use in self.within(file)]

    def within(self, file: SourceFile) -> list[Use]:
        """List a file's uses, one for each line. The file may be from any moment."""
        uses: dict[int, Use] = {}
        for reference in self._references_in(file):
            if (is_certain := self._judge(reference, file)) is not None:
                text = "\n".join(file.lines[reference.line - 1 : reference.last_line])
                if reference.is_code or reference.line not in uses:
                    uses[reference.line] = Use(file.path, reference, text, is_certain)
        return list(uses.values())

    def _references_in(self, file: SourceFile) -> Iterator[Reference]:
        yield from file.references(self._word)
        # When the name is gone, only the import that gives it an alias has to change.
        if self._change.kind is not ChangeKind.REMOVED and not self._old.owner:
            for alias in file.aliases(self._word):
                yield from (e for e in file.references(alias) if e.form is ReferenceForm.BARE)

    @cached_property
    def _files(self) -> Sequence[SourceFile]:
        is_rare = self._is_compound and self._project.count_holding(self._word) <= _FEW_FILES
        is_telling = is_rare or self._old.kind in _IMPORTED_BY_PATH

        def is_wanted(file: SourceFile) -> bool:
            return is_telling or any(site.may_be_close_to(file) for site in self._sites)

        return list(self._project.holding(self._word, self._before, is_wanted))

    @cached_property
    def _namesakes(self) -> Sequence[DefinitionSite]:
        own = {(site.path, site.definition.owner) for site in self._sites}
        return [
            DefinitionSite(file.path, each)
            for file in self._files
            if file.language.family == self._family
            for each in file.definitions
            if each.name == self._old.name and (file.path, each.owner) not in own
            if not self._must_agree(each, file)
        ]

    @cached_property
    def _paths_with_the_name(self) -> Sequence[str]:
        return [path for path in self._project.paths(self._before) if self._word in path]

    def _judge(self, reference: Reference, file: SourceFile) -> bool | None:
        """None if the reference is not a use. Otherwise, whether it is one for certain."""
        if self._old.kind in _IMPORTED_BY_PATH:
            return self._imports_it(reference, file) or None
        if not reference.is_code:
            return self._judge_mention(reference, file)
        if file.language.family != self._family or not self._is_affected(reference, file):
            return None
        if reference.form is ReferenceForm.DEFINITION:
            return False
        closeness = max(site.closeness_of(reference, file) for site in self._sites)
        # A call through an interface may reach this implementation of it.
        rivals = [site for site in self._namesakes if not site.definition.is_declaration]
        if self._fits_only(reference, rivals):
            return None
        rival = max((site.closeness_of(reference, file) for site in rivals), default=0)
        is_in_reach = not self._old.owner and file.language.visibility is not Visibility.FILE
        if self._change.kind is ChangeKind.REMOVED and is_in_reach and rival >= Closeness.NEIGHBOUR:
            return None  # The name now finds the other definition.
        is_shared = closeness == rival > Closeness.POSSIBLE and self._old.owner
        if closeness < self._closeness_needed or not (closeness > rival or is_shared):
            return None
        if self._old.owner:
            is_telling = self._old.kind is DefinitionKind.FUNCTION and self._is_compound
            return not self._namesakes and (is_telling or closeness is Closeness.TYPED)
        if self._family == "shell" and not self._is_compound:
            return False  # A plain word may also be a program on the PATH.
        is_alone = self._is_compound and not self._namesakes
        return closeness >= (Closeness.NEIGHBOUR if is_alone else Closeness.NAMES_IT)

    def _fits_only(self, call: Reference, rivals: Sequence[DefinitionSite]) -> bool:
        """Whether a call passes as many arguments as a rival takes, and the name never took."""
        versions = [each for edit in self._change.edits for each in (*edit.old, *edit.new)]
        is_known = all(each.arity for each in versions)
        return is_known and call.fits_only([site.definition for site in rivals], versions)

    @property
    def _closeness_needed(self) -> Closeness:
        """How close to the definition a reference must be, to count as its use.

        A field must be closer than a function, since unrelated data may have a field of that name.
        """
        if self._old.owner and not self._is_compound:
            return Closeness.TYPED
        if self._change.moved_to:
            return Closeness.NAMES_IT
        is_field = self._old.owner and self._old.kind is DefinitionKind.VALUE
        return Closeness.POSSIBLE if self._is_compound and not is_field else Closeness.NEIGHBOUR

    def _is_affected(self, reference: Reference, file: SourceFile) -> bool:
        """Whether this sort of change matters to this sort of reference."""
        if reference.form is ReferenceForm.DEFINITION:
            own = (each for each in file.definitions if each.line == reference.line)
            return any(self._must_agree(each, file) for each in own)
        if reference.form is ReferenceForm.IMPORT:
            return self._change.kind is ChangeKind.REMOVED
        if self._old.kind is DefinitionKind.CONSTRUCTOR:
            return reference.is_call
        if self._change.has_new_members:
            builds_it = _NEEDS_EVERY_MEMBER.format(re.escape(self._word))
            return bool(re.search(builds_it, file.lines[reference.line - 1]))
        return reference.form is not ReferenceForm.LOCAL

    def _must_agree(self, other: Definition, file: SourceFile) -> bool:
        """Whether another definition declares or implements this one as it used to be."""
        old, kind = self._old, self._change.kind
        is_alike = (other.name, other.arity, bool(other.owner)) == (
            old.name,
            old.arity,
            bool(old.owner),
        )
        if kind is ChangeKind.BODY or old.kind is not DefinitionKind.FUNCTION or not is_alike:
            return False
        if other.owner == old.owner:
            return other.is_declaration and file.path not in (site.path for site in self._sites)
        types = (each for each in file.definitions if each.name == other.owner)
        is_related = old.is_declaration or any(old.owner in each.signature for each in types)
        return kind is ChangeKind.SIGNATURE and is_related and other.signature == old.signature

    def _judge_mention(self, reference: Reference, file: SourceFile) -> bool | None:
        """As `_judge`, for a name in a string, a setting or a document.

        Such a mention goes stale when the name is removed, but not when only its body changes.
        """
        kind, line = self._change.kind, file.lines[reference.line - 1]
        if kind is ChangeKind.BODY or (kind is ChangeKind.SIGNATURE and not is_prose(file.path)):
            return None
        if prefixed := re.search(rf"(\w+)(?:\.|::|#|:){re.escape(self._word)}\b", line):
            own = (site.definition.owner or site.module for site in self._sites)
            return prefixed[1].lower() in map(str.lower, own) or None
        is_field = self._old.owner and self._old.kind is DefinitionKind.VALUE
        if is_field or self._namesakes or not self._is_compound:
            return None
        # Code has many strings that only echo a name, such as keys and messages.
        return reference.form is ReferenceForm.COMMENT or not is_code(file.path)

    def _imports_it(self, reference: Reference, file: SourceFile) -> bool:
        if self._old.kind is DefinitionKind.DEPENDENCY:
            return names_dependency(self._word, self._change, reference, file)
        if self._old.kind is DefinitionKind.NAMESPACE:
            return names_namespace(self._change, reference, file)
        is_named = names_file(self._change, reference, file, self._paths_with_the_name)
        return is_named and not self._is_older_than_the_file(reference, file)

    def _is_older_than_the_file(self, reference: Reference, file: SourceFile) -> bool:
        """A mention that stood before the file was made, as of an output, does not need it."""
        if reference.form is ReferenceForm.IMPORT or self._project.has(self._change.path, 1):
            return False
        at_start = self._project.source(file.path, 1)
        return at_start is not None and file.lines[reference.line - 1] in at_start.lines
