"""One version of one file, read for its definitions and references."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

from grepglass.search.scope.definitions.definition import (
    Definition,
    DefinitionKind,
    Reference,
    ReferenceForm,
    squeezed,
)
from grepglass.search.scope.definitions.languages import language_of, parse
from grepglass.search.scope.definitions.manifests import dependencies_in
from grepglass.search.scope.definitions.patterns import definitions_by_pattern
from grepglass.search.scope.definitions.syntax import definitions_under, reference_at
from grepglass.search.scope.file_roles import is_code, is_prose

if TYPE_CHECKING:
    from tree_sitter import Node

_LARGEST_PARSED = 1_000_000
_TREES_KEPT = 128
_COMMENT_LINE = re.compile(r"\s*(?://|#|/?\*|--\s|<!--|;)")
_IMPORT_LINE = re.compile(r"\s*(?:import|use|using|require|include|alias|from)\b")
_MAY_IMPORT = re.compile(r"import|from |use |require|source |::")
_QUALIFIER = re.compile(r"(\w*)(?:\.|::|->)$")


class SourceFile:
    """Each answer is worked out when it is first asked for, and then kept."""

    def __init__(self, path: str, text: str) -> None:
        self.path, self.language = path, language_of(path)
        self.text = text.removeprefix("\ufeff").replace("\r\n", "\n")
        self._references: dict[str, Sequence[Reference]] = {}
        self._mentions: dict[str, bool] = {}

    @cached_property
    def lines(self) -> Sequence[str]:
        return self.text.split("\n")

    @cached_property
    def definitions(self) -> Sequence[Definition]:
        if self._root:
            found = list(definitions_under(self._root))
            return [_with_fields(each, found) for each in found]
        if dependencies := list(dependencies_in(self.path, self.text)):
            return dependencies
        return list(definitions_by_pattern(self.lines)) if is_code(self.path) else []

    @cached_property
    def has_syntax_error(self) -> bool:
        return bool(self._root and self._root.has_error)

    def references(self, name: str) -> Sequence[Reference]:
        """Each place where `name` stands as a whole word, its definitions included."""
        if name not in self._references:
            self._references[name] = list(self._find(name)) if self.mentions(name) else []
        return self._references[name]

    def aliases(self, name: str) -> list[str]:
        """The other names under which the file imports `name`."""
        imports = (
            each.context for each in self.references(name) if each.form is ReferenceForm.IMPORT
        )
        found = re.findall(
            rf"(?<![\w$]){re.escape(name)}(?:\s+as\s+|: *)([\w$]+)", "\n".join(imports)
        )
        return [alias for alias in dict.fromkeys(found) if alias != name]

    def mentions(self, word: str) -> bool:
        if word not in self._mentions:
            self._mentions[word] = bool(word and _whole_word(word).search(self._bytes))
        return self._mentions[word]

    def may_import(self, word: str) -> bool:
        """A quick test, with no parse, of whether the file gets anything from a module."""
        return bool(word) and word in self._import_lines

    def has_code(self, code: str) -> bool:
        """Whether the file holds `code`, however it is indented or wrapped."""
        return squeezed(code) in self._squeezed

    def definition_around(self, line: int) -> Definition | None:
        """The innermost definition that holds a line."""
        around = [each for each in self.definitions if each.line <= line <= each.last_line]
        return min(around, key=lambda each: each.last_line - each.line, default=None)

    @cached_property
    def _bytes(self) -> bytes:
        return self.text.encode(errors="replace")

    @cached_property
    def _import_lines(self) -> str:
        return "\n".join(filter(_MAY_IMPORT.search, self.lines))

    @cached_property
    def _squeezed(self) -> str:
        return squeezed(self.text)

    @property
    def _root(self) -> "Node | None":
        is_parsed = self.language.grammar and len(self.text) <= _LARGEST_PARSED
        return _tree_of(self) if is_parsed else None

    def _find(self, name: str) -> Iterator[Reference]:
        defining = {each.line for each in self.definitions if each.name == name}
        root = self._root
        for match in _whole_word(name).finditer(self._bytes):
            if root:
                found = reference_at(root, self._bytes, *match.span())
            else:
                found = self._reference_by_pattern(*match.span())
            if found.line in defining:
                found = Reference(found.line, found.line, ReferenceForm.DEFINITION)
            yield found

    def _reference_by_pattern(self, start: int, end: int) -> Reference:
        code = self._bytes
        line = code.count(b"\n", 0, start) + 1
        before = code[code.rfind(b"\n", 0, start) + 1 : start].decode(errors="replace")
        if is_prose(self.path) or _COMMENT_LINE.match(before):
            return Reference(line, line, ReferenceForm.COMMENT)
        if is_code(self.path) and _IMPORT_LINE.match(before):
            return Reference(line, line, ReferenceForm.IMPORT, self.lines[line - 1])
        if not is_code(self.path) or before.count('"') % 2:
            return Reference(line, line, ReferenceForm.STRING)
        qualifier = _QUALIFIER.search(before[-100:])
        form = ReferenceForm.QUALIFIED if qualifier else ReferenceForm.BARE
        is_call = code.startswith(b"(", end)
        return Reference(line, line, form, qualifier[1] if qualifier else "", is_call)


@lru_cache(maxsize=_TREES_KEPT)
def _tree_of(file: SourceFile) -> "Node":
    """A tree is many times the size of its text, so only the latest are kept."""
    return parse(file.text.encode(errors="replace"), file.language)


def _with_fields(found: Definition, others: Sequence[Definition]) -> Definition:
    """A type's users supply its bare methods, and with no constructor its fields."""
    if found.kind is not DefinitionKind.TYPE:
        return found
    members = [each for each in others if each.owner == found.name]
    if any(each.kind is DefinitionKind.CONSTRUCTOR and each.name == found.name for each in others):
        members = [each for each in members if each.is_declaration]
    needed = {
        each.name for each in members if each.kind is DefinitionKind.VALUE or each.is_declaration
    }
    return replace(found, body=" ".join(sorted(needed)))


@lru_cache(maxsize=1024)
def _whole_word(word: str) -> re.Pattern[bytes]:
    # With the word first, the regex engine can skip straight to it.
    escaped = re.escape(word.encode(errors="replace"))
    edge = rb"[\w$-]" if "-" in word else rb"[\w$]"
    return re.compile(rb"%b(?<!%b%b)(?!%b)" % (escaped, edge, escaped, edge))
