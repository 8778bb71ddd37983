"""Gitignore-style patterns, matched against one entry at a time, as a walk meets it."""

import os
import re
import warnings
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from grepglass.search.errors import ErrorKind, GrepglassError
from grepglass.search.scope.roots import checked_name

MAX_ALTERNATIVES = 1000
MAX_GLOB_LENGTH = 10_000

# pathspec lets a pattern match everything below what it names. Ending both pattern and path
# with a part that no real path has pins the match to the entry itself.
_FILE, _FOLDER, _EITHER = "/\0f", "/\0d", "/\0?"
_INNER_BRACES = re.compile(r"\\.|\[[^]]+\]|\{((?:\\.|[^{}\\])*)\}")
_GLOB_WORD = re.compile(r"(?:\{[^{}\s]*\}|[^,\s])+")
_COMMA = re.compile(r"(?<!\\),")
_STARS = re.compile(r"(?:\[\^/]\*)+")
_BETWEEN_STARS = re.compile(r"\[\^/]\*((?:\\.|\[\^/](?!\*)|\[[\w-]+]|[^\\[/()])+)(?=\[\^/]\*)")
_GROUP_NAME = re.compile(r"\(\?P<\w+>")


class Glob(NamedTuple):
    """One line of an ignore file, or one `--glob`."""

    text: str
    line: int
    negated: bool
    anchored: bool
    regex: str


class GlobSet:
    """Patterns in order; the last that matches decides. Lines that are no pattern are skipped."""

    def __init__(
        self, lines: Iterable[str], *, ignore_case: bool = False, bytewise: bool = True
    ) -> None:
        """To ripgrep and git, `?` and a class stand for one byte, not one character."""
        self._bytewise = bytewise
        parsed = (_parse(text, number, bytewise) for number, text in enumerate(lines, 1))
        self.globs = [glob for glob in parsed if glob]
        self._flags = re.DOTALL | (re.IGNORECASE if ignore_case else 0)
        self._compiled: dict[str, re.Pattern[str]] = {}
        # Most paths match nothing, and most patterns look at the name alone.
        self._any_name, self._any_path = self._union(anchored=False), self._union(anchored=True)

    def last_match(self, relative: str, is_folder: bool = False) -> Glob | None:
        """The pattern that decides this entry, if any matches it."""
        end = _FOLDER if is_folder else _FILE
        if self._bytewise and not relative.isascii():
            relative = _as_bytes(relative)
        name, path = relative[relative.rfind("/") + 1 :] + end, relative + end
        if self._any_name.match(name) or self._any_path.match(path):
            for glob in reversed(self.globs):
                if self._compile(glob.regex).match(path if glob.anchored else name):
                    return glob
        return None

    def _union(self, *, anchored: bool) -> re.Pattern[str]:
        return self._compile("|".join(g.regex for g in self.globs if g.anchored == anchored))

    def _compile(self, regex: str) -> re.Pattern[str]:
        if regex not in self._compiled:
            self._compiled[regex] = re.compile(regex or "(?!)", self._flags)
        return self._compiled[regex]


def checked_glob(text: str) -> GlobSet:
    """Compile a glob that a caller typed. Unlike an ignore file's line, it has to be valid."""
    expand_braces(checked_name(text, "a glob"))
    line = "\\" + text if text.startswith("#") else text
    globs = GlobSet([line], bytewise=False)
    if not globs.globs:
        raise GrepglassError(ErrorKind.BAD_PATTERN, f"{text!r} is not a valid glob")
    return globs


def ripgrep_globs(texts: Iterable[str]) -> tuple[GlobSet, bool]:
    """A call's `--glob`s, and whether they leave out the files that none of them matches."""
    lines = [text for text in texts if text.strip() and not text.startswith("#")]
    for line in lines:
        expand_braces(line)  # This raises past our limit, where ripgrep would still obey it.
    globs = GlobSet("!**" if line.rstrip() == "!" else line for line in lines)
    return globs, any(not line.startswith("!") for line in lines)


def split_globs(text: str) -> list[str]:
    """Split a list of globs at spaces, and at commas outside braces."""
    return _GLOB_WORD.findall(text)


def escape_glob(name: str) -> str:
    """A glob that matches only this name."""
    return re.sub(r"[][*?{}\\]|^[!#]| $", r"\\\g<0>", name)


def either_case(text: str) -> str:
    """Make a glob or a regex ignore case where there is no switch for that."""
    tokens = re.compile(r"\\.|\[[^]]*\]|([^\W\d_])")
    return tokens.sub(lambda m: f"[{m[1]}{m[1].swapcase()}]" if m[1] else m[0], text)


def expand_braces(pattern: str) -> list[str]:
    """Expand `*.{c,h}` into `*.c` and `*.h`."""
    if len(pattern) > MAX_GLOB_LENGTH:
        message = f"the glob is over the limit of {MAX_GLOB_LENGTH:,} characters"
        raise GrepglassError(ErrorKind.LIMIT, message)
    done: dict[str, None] = {}
    waiting = [pattern]
    for _ in range(2 * MAX_ALTERNATIVES):
        if not waiting:
            return list(done)
        text = waiting.pop()
        if braces := next((m for m in _INNER_BRACES.finditer(text) if m[1] is not None), None):
            head, tail = text[: braces.start()], text[braces.end() :]
            waiting += [head + choice + tail for choice in reversed(_COMMA.split(braces[1]))]
        else:
            done[text] = None
    message = f"a glob's braces may stand for at most {MAX_ALTERNATIVES:,} patterns"
    raise GrepglassError(ErrorKind.LIMIT, message)


@lru_cache(maxsize=4096)
def _parse(text: str, line: int, bytewise: bool) -> Glob | None:
    if not text.endswith("\\ "):
        text = text.rstrip()
    body = text.removeprefix("!")
    if text.startswith("#") or not body.strip("/"):
        return None
    end = _FOLDER if body.endswith("/") else _EITHER
    body = body.removesuffix("/")
    anchored = "/" in body
    try:
        body = _as_bytes(body) if bytewise else body
        regex = "|".join(_regex(choice, end) for choice in expand_braces(body.removeprefix("/")))
    except (ValueError, re.error, GrepglassError):
        return None
    return Glob(text, line, text.startswith("!"), anchored, regex)


def _as_bytes(text: str) -> str:
    return os.fsencode(text).decode("latin-1")


def _regex(body: str, end: str) -> str:
    from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

    if body == "**" or body.endswith("/**"):
        body += "/*"
    regex, _ = GitIgnoreSpecPattern.pattern_to_regex(f"/{body}{end}")
    if not isinstance(regex, str):
        raise ValueError(body)
    # To a glob these are plain members of a class; Python warns that they may become operators.
    regex = _GROUP_NAME.sub("(?:", re.sub(r"(?<!\\)\[\[", r"[\\[", regex))
    # What lies between two stars is best matched at once. Trying each place takes exponential time.
    regex = _BETWEEN_STARS.sub(r"(?>[^/]*?\1)", _STARS.sub("[^/]*", regex))
    with warnings.catch_warnings(action="ignore"):
        re.compile(regex)
    return regex
