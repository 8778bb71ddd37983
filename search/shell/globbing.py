"""Finds the paths that an unquoted glob names, as bash and zsh do by default."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import NamedTuple

from grepglass.search.cancel import CancelToken
from grepglass.search.scope.roots import Roots
from grepglass.search.shell.syntax.nodes import NotReplayed, WordPart

MAX_ARGUMENTS = 100_000
WILDCARD = re.compile(r"[*?\[]")

_IS_GLOB = re.compile(r"[*?]|\[.+\]")


class _Component(NamedTuple):
    """One name between a word's slashes."""

    name: str
    glob: str | None
    """In `fnmatch`'s syntax. It is None if the name has no wildcard outside quotes."""


def is_glob(parts: Sequence[WordPart]) -> bool:
    """Whether the shell would match this word against the names of files."""
    if not any(not part.quoted and WILDCARD.search(part.text) for part in parts):
        return False
    return any(component.glob for component in _components(parts))


@dataclass(frozen=True, slots=True)
class Globber:
    """Expands globs from one folder. It refuses to look outside the roots."""

    cwd: str
    roots: Roots
    cancel: CancelToken
    is_recursive: bool
    """Whether `**/` stands for any number of folders, as in zsh. In bash it is the same as `*/`."""

    def matches(self, parts: Sequence[WordPart]) -> list[str]:
        """The matching paths, sorted. There are none if the word is not a glob."""
        if not is_glob(parts):
            return []
        *folders, last = _components(parts)
        prefixes = [""]
        for component in folders:
            if self.is_recursive and component.glob == "***":
                raise NotReplayed("zsh's ***/, which follows links, is not modelled")
            if self.is_recursive and component.glob == "**":
                prefixes = _limited([each for top in prefixes for each in self._folders_from(top)])
            else:
                prefixes = [path + "/" for path in self._extended(prefixes, component)]
        paths = self._extended(prefixes, last)
        if last.name and not last.glob:
            for prefix in prefixes:
                self._check_inside(prefix.rstrip("/") or prefix)
        return sorted(path for path in paths if path and os.path.lexists(self._absolute(path)))

    def _extended(self, prefixes: list[str], component: _Component) -> list[str]:
        if not (glob := component.glob):
            return [prefix + component.name for prefix in prefixes]
        return _limited(
            [
                prefix + name
                for prefix in prefixes
                for name in self._names_in(prefix)
                if fnmatchcase(name, glob) and (glob.startswith(".") or not name.startswith("."))
            ]
        )

    def _folders_from(self, top: str) -> Iterator[str]:
        """`top` and the folders below it, apart from dot folders and links."""
        waiting = [top]
        while waiting:
            yield (folder := waiting.pop())
            for name in self._names_in(folder):
                path = self._absolute(folder + name)
                if (
                    not name.startswith(".")
                    and os.path.isdir(path)
                    and not self.roots.is_link(path)
                ):
                    waiting.append(f"{folder}{name}/")

    def _names_in(self, folder: str) -> list[str]:
        self.cancel.check()
        self._check_inside(folder)
        try:
            return os.listdir(self._absolute(folder))
        except OSError:
            return []

    def _check_inside(self, folder: str) -> None:
        if not self.roots.contains(self._absolute(folder)):
            raise NotReplayed(f"a glob would look in {folder or '.'}, outside the allowed roots")

    def _absolute(self, typed: str) -> str:
        return os.path.join(self.cwd, typed)


def _limited(paths: list[str]) -> list[str]:
    if len(paths) > MAX_ARGUMENTS:
        raise NotReplayed(f"a glob matches over {MAX_ARGUMENTS:,} paths")
    return paths


def _components(parts: Sequence[WordPart]) -> Iterator[_Component]:
    characters = [(character, part.quoted) for part in parts for character in part.text]
    name = unquoted = glob = ""
    for character, is_quoted in [*characters, ("/", True)]:
        if character != "/":
            name += character
            unquoted += "_" if is_quoted else character
            glob += f"[{character}]" if is_quoted and WILDCARD.match(character) else character
            continue
        if "[:" in unquoted and ":]" in unquoted:
            raise NotReplayed("a character class in a glob is not modelled")
        yield _Component(name, glob.replace("[^", "[!") if _IS_GLOB.search(unquoted) else None)
        name = unquoted = glob = ""
