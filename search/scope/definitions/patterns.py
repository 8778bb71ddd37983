"""Finds the names that source code defines, by patterns common to the popular languages."""

import re
from collections.abc import Iterator, Sequence

from grepglass.search.scope.definitions.definition import Definition, DefinitionKind, squeezed

_MODIFIERS = (
    rb"export|default|declare|public|private|protected|internal|static|abstract|final|sealed|open"
    rb"|override|async|unsafe|inline|extern|typedef|data|partial|local|pub(?:\(\w+\))?"
)
_KEYWORDS = (
    rb"def|cp?def|defp|defmodule|class|function\*?|func|fun|fn|sub|interface|type|enum|trait"
    rb"|module|namespace|object|protocol|record|macro_rules!|\#[ ]*define"
)
_DEFINITION = re.compile(
    rb"""\n(?:
        [ \t]*+ (?:(?:%b)[ ])*+ (?:
            (?:%b)[ ]+ (?:\([^)\n]*\)[ ])? (?:self\.)? \$?([A-Za-z_]\w*+)  # def name
            (?![ ][a-z]++[ ][a-z]++[ ])                                   # but not a sentence
          | (?:struct|union)[ ] (\w++) \s*+ [{<(:]                        # struct name {
          | (?!(?:if|for|while|switch|catch|return|else|new|with|await)\b)
            (?:[\w<>\[\]:]++[ ][*&]*+){0,4} (?:\w++::)?
            (\w++) \([^()'"{};]{0,300}+\) (?::[^\n{;=]++|[ ]\w[\w ,]*+)? \s*+ \{  # int name() {
        )
      | (?:export[ ])? (?:(?:const|let|var)[ ])? (?:\w++\.){0,2}+ \$?([A-Za-z_]\w*+)
        (?::[^=\n]++|[ ])=[ ]                                             # name = at the top level
        (?!require\( | [A-Za-z_][\w.]*+;?\r?\n (?<!True\n)(?<!False\n)(?<!None\n))  # but no alias
    )"""
    % (_MODIFIERS, _KEYWORDS),
    re.VERBOSE,
)
_OPENS_A_TYPE = re.compile(r"\b(?:class|struct|interface|trait|enum|object|protocol)\b")


def defined_names(code: bytes) -> list[bytes]:
    """The functions, types and top-level values in `code`, in order."""
    return [b"".join(groups) for groups in _DEFINITION.findall(b"\n" + code)]


def definitions_by_pattern(lines: Sequence[str]) -> Iterator[Definition]:
    """A definition's first line is its signature, and the lines indented under it are its body."""
    owner, owner_end = "", 0
    for start, line in enumerate(lines):
        for name in map(bytes.decode, defined_names(line.encode(errors="replace") + b"\n")):
            end = _end_of_block(lines, start)
            head, _, rest = line.partition(name)
            if _OPENS_A_TYPE.search(head):
                owner, owner_end = name, end
                yield Definition(name, DefinitionKind.TYPE, start + 1, end, "", squeezed(rest))
                continue
            signature, equals, value = rest.partition(" = ")
            is_value = equals and "(" not in signature
            kind = DefinitionKind.VALUE if is_value else DefinitionKind.FUNCTION
            body = squeezed("".join([value, *lines[start + 1 : end]])) or "{}"
            own = owner if start < owner_end else ""
            yield Definition(name, kind, start + 1, end, own, squeezed(signature), body)


def _end_of_block(lines: Sequence[str], start: int) -> int:
    def indent(line: str) -> int:
        return len(line) - len(line.lstrip())

    end = start + 1
    for index in range(end, len(lines)):
        if lines[index].strip():
            if indent(lines[index]) <= indent(lines[start]) and lines[index].strip() != "{":
                break
            end = index + 1
    return end
