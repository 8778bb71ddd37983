"""What a command line is mainly for, whether or not it can be replayed."""

import os
import re
import shlex
from itertools import pairwise

from grepglass.search.pipeline.tool import ToolKind
from grepglass.search.shell.syntax.parser import MAX_NESTING, skim

_KINDS = {
    **dict.fromkeys(
        ("rg", "grep", "egrep", "fgrep", "ugrep", "ag", "ack", "git grep"), ToolKind.GREP
    ),
    **dict.fromkeys(("find", "fd", "fdfind", "bfs", "git ls-files"), ToolKind.FIND),
    **dict.fromkeys(("ls", "tree"), ToolKind.LIST),
    **dict.fromkeys(("cat", "nl", "head", "tail", "sed", "awk", "wc", "bat"), ToolKind.READ),
}
_NEUTRAL = (
    *("cd", "pwd", "echo", "printf", "true", "false", ":", "test", "exit", "set"),
    *("sort", "uniq", "cut", "tr", "column", "basename", "dirname", "file", "stat"),
)
_WRAPPERS = ("command", "xargs", "time")
_GIT = re.compile(r"git (?:(?:-[Cc] \S+|--?[\w-]+) )*(\S+)")
_WRITES = re.compile(r"(?:1|&)?>>? (?!/dev/)|<<")
_EDITS = re.compile(r"sed .*(?<= )(?:-[a-zA-Z]*i|--in-place)|find .* -delete")
_EXECUTED = ("-exec", "-execdir")
_ALWAYS_COMMANDS = ("rg", "grep", "egrep", "fgrep", "git grep", "git ls-files")
_FIRST_WORD = re.compile(r"\s*([a-z][\w.-]*)(?: |\Z)")
_KNOWN_STARTS = frozenset(
    (*_KINDS, *_NEUTRAL, *_WRAPPERS, "git", "bash", "sh", "zsh", "for", "if", "while")
)
_BY_RANK = (ToolKind.GREP, ToolKind.FIND, ToolKind.READ, ToolKind.LIST)


def classify(command: str) -> ToolKind | None:
    """GREP, FIND, LIST or READ; None if the line also builds, tests or edits, or does no search."""
    if (first := _FIRST_WORD.match(command)) and first[1] not in _KNOWN_STARTS:
        return None  # Most of a log's commands end here, unparsed.
    kinds = _kinds_in(command, MAX_NESTING)
    return None if None in kinds else next((kind for kind in _BY_RANK if kind in kinds), None)


def looks_like_command(text: str) -> bool:
    """For a box that takes a pattern too. `cat food` is a pattern; `cat src/a.py` is not."""
    words = next(iter(skim(text)), [])
    program, arguments = _program(words)
    if not arguments or not text.lstrip().startswith(words[0] + " "):
        return False
    if program in _ALWAYS_COMMANDS:
        return True
    if program in ("cd", "bash", "sh"):
        return classify(text) is not None
    is_shell_like = re.search(r" (?:--?\w|\.\.?(?: |$)|\S*\w[/.]\w|\S+/(?: |$)|\| )", text)
    return program in _KINDS and bool(is_shell_like)


def _kinds_in(command: str, depth: int) -> set[ToolKind | None]:
    kinds: set[ToolKind | None] = set()
    for words in skim(command):
        is_piped = words[:1] == ["|"] and words[1:2] != ["xargs"]
        words = words[words[:1] == ["|"] :]
        line = " ".join(words)
        if re.match(r"[\d&]* ?[<>]", line):
            kinds |= {None} if _WRITES.match(re.sub(r"^(\d) ", r"\1", line)) else set()
            continue
        program, arguments = _program(words)
        if program in ("bash", "sh", "zsh") and len(arguments) == 2 and depth:
            kinds |= _kinds_in(_unquoted(arguments[1]), depth - 1)
        elif _EDITS.match(line) or program not in (*_KINDS, *_NEUTRAL):
            kinds.add(None)
        elif program in _KINDS and not is_piped:
            kinds.add(
                ToolKind.FIND if (program, True) == ("rg", "--files" in words) else _KINDS[program]
            )
            ran = (after for flag, after in pairwise(words) if flag in _EXECUTED)
            kinds |= {_KINDS.get(name) for name in ran}
    return kinds


def _program(words: list[str]) -> tuple[str, list[str]]:
    """Its name and arguments, past any wrapper."""
    if words and words[0] in _WRAPPERS:
        names = (n for n, word in enumerate(words) if n and re.match(r"[a-z/]", word))
        words = words[next(names, len(words)) :]
    if git := _GIT.match(" ".join(words)):
        return f"git {git[1]}", words[1:]
    return (os.path.basename(words[0]), words[1:]) if words else ("", [])


def _unquoted(word: str) -> str:
    try:
        return " ".join(shlex.split(word))
    except ValueError:
        return word
