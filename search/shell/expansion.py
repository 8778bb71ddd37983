"""Turns a word into arguments as bash does: braces, then variables, then globs."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from itertools import islice, pairwise

from grepglass.search.cancel import CancelToken
from grepglass.search.scope.roots import Roots
from grepglass.search.shell.flags import Argument
from grepglass.search.shell.syntax.nodes import NotReplayed, Part, Word

MAX_ALTERNATIVES = 1000
MAX_ARGUMENTS = 100_000
_MOST_BRACES = 30
_LONGEST_VALUE = 4096
_HOME = "~ is the agent's home folder, which is outside the roots"

_Parts = Sequence[Part]
_OPEN, _COMMA, _CLOSE = Part("{"), Part(","), Part("}")
_RANGE = re.compile(r"(0|[1-9]\d{0,8})\.\.(0|[1-9]\d{0,8})", re.ASCII)
_OTHER_RANGE = re.compile(r"(-?\d+\.\.-?\d+|[A-Za-z]\.\.[A-Za-z])(\.\.-?\d+)?", re.ASCII)
_SPECIAL = re.compile(r"[*?\[]")


def expand(
    word: Word, variables: Mapping[str, str], cwd: str, roots: Roots, cancel: CancelToken
) -> Iterator[Argument]:
    if word.parts.count(_OPEN) > _MOST_BRACES:
        raise NotReplayed(f"a word has over {_MOST_BRACES} pairs of braces")
    choices = list(islice(_braces(word.parts), MAX_ALTERNATIVES + 1))
    if len(choices) > MAX_ALTERNATIVES:
        raise NotReplayed(f"braces may stand for at most {MAX_ALTERNATIVES:,} words")
    for choice in filter(None, choices):
        parts = [part for given in choice for part in _substituted(given, variables)]
        if parts[:1] == [Part("~")]:
            raise NotReplayed(_HOME)
        texts = _matches(parts, cwd, roots, cancel) or ["".join(part.text for part in parts)]
        yield from (Argument(text, word.span) for text in texts)


def assigned(word: Word, variables: Mapping[str, str]) -> str:
    """The value of `name=word`, where bash expands neither braces nor globs."""
    if Part("~") in word.parts:
        raise NotReplayed(_HOME)
    parts = (_substituted(part._replace(quoted=True), variables)[0] for part in word.parts)
    if len(value := "".join(part.text for part in parts)) > _LONGEST_VALUE:
        raise NotReplayed(f"a variable would hold over {_LONGEST_VALUE:,} characters")
    return value


def _braces(word: _Parts) -> Iterator[_Parts]:
    waiting = [word]
    while waiting:
        parts = waiting.pop()
        if found := _first_braces(parts):
            start, stop, choices = found
            waiting += [(*parts[:start], *choice, *parts[stop:]) for choice in reversed(choices)]
        else:
            yield parts


def _first_braces(parts: _Parts) -> tuple[int, int, list[_Parts]] | None:
    """The span of the leftmost braces that expand, and what they stand for."""
    first = None
    opened: list[list[int]] = []
    for place, part in enumerate(parts):
        if part == _OPEN:
            opened.append([place])
        elif part == _COMMA and opened:
            opened[-1].append(place)
        elif part == _CLOSE and opened:
            marks = [*opened.pop(), place]
            choices = [parts[a + 1 : b] for a, b in pairwise(marks)]
            choices = choices if len(choices) > 1 else _range(choices[0])
            if choices and (not first or marks[0] < first[0]):
                first = marks[0], place + 1, choices
    return first


def _range(parts: _Parts) -> list[_Parts]:
    text = "".join("'" if part.quoted else part.text for part in parts[:30])
    if ends := _RANGE.fullmatch(text):
        first, last = int(ends[1]), int(ends[2])
        numbers = range(first, last + 1) if first <= last else range(first, last - 1, -1)
        return [[Part(str(number))] for number in numbers[: MAX_ALTERNATIVES + 1]]
    if _OTHER_RANGE.fullmatch(text):
        raise NotReplayed(f"the range {{{text}}} is not modelled")
    return []


def _substituted(part: Part, variables: Mapping[str, str]) -> _Parts:
    if not part.is_variable:
        return [part]
    if part.text not in variables:
        raise NotReplayed(f"the value of ${part.text} is not known")
    value = variables[part.text]
    if not part.quoted and (value.split() != [value] or _SPECIAL.search(value)):
        raise NotReplayed(f"splitting ${part.text} into words is not modelled")
    return [Part(value, quoted=True)]


def _matches(parts: _Parts, cwd: str, roots: Roots, cancel: CancelToken) -> list[str]:
    if not any(not part.quoted and _SPECIAL.search(part.text) for part in parts):
        return []
    found, steps = [""], list(_steps(parts))
    if not any(glob for _, glob in steps):
        return []
    for place, (name, glob) in enumerate(steps, 1):
        cancel.check()
        if glob:
            found = [path + match for path in found for match in _names(glob, path, cwd, roots)]
        else:
            found = [path + name for path in found]
        if len(found) > MAX_ARGUMENTS:
            raise NotReplayed(f"a glob matches over {MAX_ARGUMENTS:,} paths")
        found = [path + "/" * (place < len(steps)) for path in found]
    for path in () if steps[-1][1] else found:
        if not path.endswith("/"):
            _check_inside(os.path.dirname(path), cwd, roots)
    return sorted(path for path in found if os.path.lexists(os.path.join(cwd, path)))


def _steps(parts: _Parts) -> Iterator[tuple[str, str | None]]:
    """Each name between slashes, and its glob if it is one."""
    name = bare = glob = ""
    for character, quoted in [*((c, p.quoted) for p in parts for c in p.text), ("/", True)]:
        if character == "/":
            if "[:" in bare and ":]" in bare:
                raise NotReplayed("a character class in a glob is not modelled")
            is_glob = re.search(r"[*?]|\[.+\]", bare)
            yield name, glob.replace("[^", "[!") if is_glob else None
            name = bare = glob = ""
        else:
            name, bare = name + character, bare + ("_" if quoted else character)
            glob += f"[{character}]" if quoted and _SPECIAL.match(character) else character


def _names(glob: str, typed: str, cwd: str, roots: Roots) -> list[str]:
    _check_inside(typed, cwd, roots)
    try:
        names = os.listdir(os.path.join(cwd, typed))
    except OSError:
        return []
    return [n for n in names if fnmatchcase(n, glob) and (glob[0] == "." or n[0] != ".")]


def _check_inside(typed: str, cwd: str, roots: Roots) -> None:
    if not roots.contains(os.path.join(cwd, typed)):
        raise NotReplayed(f"a glob would look in {typed or '.'}, outside the allowed roots")
