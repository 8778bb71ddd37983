"""Finds the names that source code defines, by patterns common to the popular languages."""

import re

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


def defined_names(code: bytes) -> list[bytes]:
    """The functions, types and top-level values in `code`, in order."""
    return [b"".join(groups) for groups in _DEFINITION.findall(b"\n" + code)]
