"""Decides, for one path, whether a search asked about it and which rule puts it out of scope."""

import os
import re
from collections.abc import Mapping, Sequence

from grepglass.search.model import Cause, Rule
from grepglass.search.scope import git
from grepglass.search.scope.area import Area, Exclusion
from grepglass.search.scope.globs import Glob, GlobSet, checked_glob, expand_braces, ripgrep_globs
from grepglass.search.scope.ignore import IgnoreRules
from grepglass.search.scope.roots import Roots, as_prefix, is_under

BUILT_IN = "built-in rule"

FileTypes = Mapping[str, Sequence[str]]
"""The name globs of each of ripgrep's file types."""

_ENDING = re.compile(r"(?:\*\*/)?\*([\w.-]+)")
_PRECEDENCE = {cause: place for place, cause in enumerate(Cause)}


def first_exclusion(*verdicts: Exclusion | None) -> Exclusion | None:
    """Of the verdicts that apply, the one that the ledger counts."""
    return min(filter(None, verdicts), key=lambda v: _PRECEDENCE[v.cause], default=None)


class ScopeRules:
    """Rules on the paths under `top`, one of the paths that an area names."""

    def __init__(self, roots: Roots, area: Area, top: str, file_types: FileTypes) -> None:
        self._area, self._scope, self._top = area, area.scope, top
        self._cwd, self._prefix = as_prefix(area.cwd), as_prefix(top)
        self._ignore = IgnoreRules(roots, area.scope, area.cwd, top)
        self._own, self._own_selects = ripgrep_globs(area.globs)
        self._excluded = GlobSet(area.scope.excluded)
        self._by_default = GlobSet(area.scope.excluded_by_default)
        self._excludes = bool(
            area.scope.excluded
            or area.scope.excluded_by_default
            or not area.scope.nested_repositories
        )
        self._types = GlobSet(_type_globs(area.types, file_types))
        self._types_select = any(not name.startswith("!") for name in area.types)
        self._only = checked_glob(area.only) if area.only else None
        outermost = top if area.scope.named_paths else git.repository_of(top) or roots.cwd
        self._folders: dict[str, Exclusion | None] = {
            outermost if is_under(top, outermost) else top: None
        }

    @property
    def filters(self) -> bool:
        area = self._area
        return bool(area.globs or area.types or area.only or area.accepts)

    @property
    def endings(self) -> tuple[str, ...]:
        """Where the one filter is the likes of `*.{c,h}`: the endings. They are far quicker."""
        area = self._area
        if not area.only or area.globs or area.types or area.accepts:
            return ()
        found = [_ENDING.fullmatch(choice) for choice in expand_braces(area.only)]
        return tuple(ending[1] for ending in found if ending) if all(found) else ()

    def enters(self, folder: str) -> bool:
        """False for a folder that the call itself left out, as with `--glob !tests`."""
        glob = self._own_glob(folder, True)
        return not (glob and glob.negated)

    def asks_about(self, path: str, is_folder: bool = False) -> bool:
        """Whether the entry passes the call's filters."""
        named = path == self._top
        if self._area.globs and not named:
            glob = self._own_glob(path, is_folder)
            if glob.negated if glob else self._own_selects:
                return False
            if glob:  # ripgrep lets a matching glob outrank the file types.
                return self.passes_extra_filters(path, is_folder)
        if self._area.types and not named:
            kind = self._types.last_match(path)
            if kind.negated if kind else self._types_select:
                return False
        return self.passes_extra_filters(path, is_folder)

    def passes_extra_filters(self, path: str, is_folder: bool = False) -> bool:
        """The filters that are ours to apply, since no backend has a flag for them."""
        if self._only:
            base = self._cwd if path == self._top else self._prefix
            matched = self._only.last_match(path.removeprefix(base), is_folder)
            if bool(matched) == self._only.globs[0].negated:
                return False
        return not self._area.accepts or self._area.accepts(path)

    def exclusion_of(self, path: str, is_folder: bool = False) -> Exclusion | None:
        """Why the entry is out of scope, by a rule on it or on a folder above it."""
        if path in self._folders:
            return self._folders[path]
        folder = path.rpartition("/")[0] or "/"
        inherited = self._folders.get(folder) or self._folder_verdict(folder)
        if inherited and inherited.cause is Cause.EXCLUDED:
            return inherited
        if inherited and inherited.cause is Cause.IGNORED:
            return (self._excludes and self._exclusion(path, is_folder)) or inherited
        return first_exclusion(inherited, self._own_verdict(path, is_folder))

    def excludes_contents(self, folder: str) -> bool:
        """Whether a built-in rule covers any name at all in the folder."""
        return bool(self._exclusion(folder + "/*", False))

    def _folder_verdict(self, folder: str) -> Exclusion | None:
        unknown, above = [], folder
        while above not in self._folders:
            unknown.append(above)
            above = os.path.dirname(above)
        for inner in reversed(unknown):
            self._folders[inner] = self.exclusion_of(inner, True)
        return self._folders[folder]

    def _own_verdict(self, path: str, is_folder: bool) -> Exclusion | None:
        if exclusion := self._exclusion(path, is_folder):
            return exclusion
        if not self._own_glob(path, is_folder):
            ruling = self._ignore.match(path, is_folder)
            if ruling and ruling.ignored:
                return Exclusion(Cause.IGNORED, ruling.rule)
            if not ruling and self._hides_dot(path, is_folder):
                return Exclusion(Cause.DOTFILE)
        if (
            self._scope.max_size is not None
            and not is_folder
            and file_size(path) > self._scope.max_size
        ):
            return Exclusion(
                Cause.TOO_LARGE, Rule(BUILT_IN, None, f"{self._scope.max_size:,} bytes")
            )
        return None

    def _exclusion(self, path: str, is_folder: bool) -> Exclusion | None:
        scope, relative = self._scope, path.removeprefix(self._cwd)
        glob = self._excluded.last_match(relative, is_folder) if scope.excluded else None
        if not glob and scope.excluded_by_default and not self._own_glob(path, is_folder):
            glob = self._by_default.last_match(relative, is_folder)
        if glob:
            return Exclusion(Cause.EXCLUDED, Rule(BUILT_IN, None, glob.text))
        if is_folder and not scope.nested_repositories and os.path.exists(path + "/.git"):
            return Exclusion(Cause.EXCLUDED, Rule(BUILT_IN, None, "nested repository"))
        return None

    def _hides_dot(self, path: str, is_folder: bool) -> bool:
        if not os.path.basename(path).startswith("."):
            return False
        if is_folder:
            return not self._scope.dot_folders
        return not self._scope.dotfiles and not self._types.last_match(path)

    def _own_glob(self, path: str, is_folder: bool) -> Glob | None:
        if not self._own.globs:
            return None
        return self._own.last_match(path.removeprefix(self._cwd), is_folder)


def _type_globs(types: Sequence[str], file_types: FileTypes) -> list[str]:
    return [
        "!" * name.startswith("!") + glob
        for name in types
        for glob in file_types.get(name.removeprefix("!"), ())
    ]


def file_size(path: str) -> int:
    try:
        return os.stat(path).st_size
    except OSError:
        return 0
