"""Decides, for one path, whether a search asked about it and which rule puts it out of scope."""

import os
import re
from collections.abc import Collection, Mapping, Sequence

from grepglass.search.cancel import CancelToken
from grepglass.search.model import CAUSE_ORDER, Cause, Rule
from grepglass.search.scope import git
from grepglass.search.scope.area import Area, Exclusion
from grepglass.search.scope.globs import Glob, GlobSet, checked_glob, expand_braces, ripgrep_globs
from grepglass.search.scope.ignore import IgnoreRules
from grepglass.search.scope.roots import Roots, as_prefix, is_under

BUILT_IN = "built-in rule"
NESTED_REPOSITORY = Rule(BUILT_IN, None, "nested repository")

FileTypes = Mapping[str, Sequence[str]]
"""The name globs of each of ripgrep's file types."""

_PLAIN_NAME = re.compile(r"(?:\*\*/)?([\w.-]+)(?:/\*{0,2})?")
_ENDING = re.compile(r"(?:\*\*/)?\*([\w.-]+)")


def size_rule(limit: int) -> Rule:
    return Rule(BUILT_IN, None, f"{limit:,} bytes")


def first_exclusion(*exclusions: Exclusion | None) -> Exclusion | None:
    """Of the exclusions that apply to one entry, give the one that the ledger counts."""
    return min(filter(None, exclusions), key=lambda one: CAUSE_ORDER[one.cause], default=None)


class ScopeRules:
    """The call's filters and the tool's scope, as they apply under one searched path, `top`."""

    def __init__(self, roots: Roots, area: Area, top: str, file_types: FileTypes) -> None:
        self._area, self._scope, self._top = area, area.scope, top
        self._cwd, self._prefix = as_prefix(area.cwd), as_prefix(top)
        self._ignore = IgnoreRules(roots, area.scope, area.cwd, top)
        self._call_globs, self._globs_select = ripgrep_globs(area.globs)
        self._excluded = GlobSet(area.scope.excluded)
        self._by_default = GlobSet(area.scope.excluded_by_default)
        self._has_built_in_rules = bool(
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
        self._skipped_folders: dict[str, str | None] = {}

    @property
    def filters_depend_on_route(self) -> bool:
        """Whether the filters could pass a file by one of its paths and not by another."""
        area = self._area
        globs = [*area.globs, area.only or ""]
        names_folders = any(
            glob.startswith("!") or "/" in glob.removeprefix("**/") for glob in globs
        )
        return names_folders or area.accepts is not None or area.max_depth is not None

    @property
    def endings(self) -> tuple[str, ...]:
        """The name endings, if the only filter is a glob such as `*.{c,h}`.

        Testing an ending is far quicker than matching a glob.
        """
        area = self._area
        globs = [*area.globs, area.only] if area.only else area.globs
        if len(globs) != 1 or area.types or area.accepts:
            return ()
        found = [_ENDING.fullmatch(choice) for choice in expand_braces(globs[0])]
        return tuple(ending[1] for ending in found if ending) if all(found) else ()

    def apply_filters(
        self, entries: list[str], folders: Collection[str], cancel: CancelToken
    ) -> list[str]:
        """The entries that pass the call's filters."""
        if not self._area.has_filters:
            return entries
        if endings := self.endings:
            return [path for path in entries if path.endswith(endings)]
        passing = []
        for path in entries:
            cancel.check()
            if self.asks_about(path, path in folders):
                passing.append(path)
        return passing

    def enters(self, folder: str) -> bool:
        """Whether the call asks about anything in the folder. `--glob !tests` rules one out."""
        glob = self._call_glob(folder, True)
        return not (glob and glob.negated)

    def asks_about(self, path: str, is_folder: bool = False) -> bool:
        """Whether the entry passes the call's filters."""
        named = path == self._top
        if self._area.globs and not named:
            glob = self._call_glob(path, is_folder)
            if glob.negated if glob else self._globs_select:
                return False
            if glob:  # ripgrep lets a matching glob outrank the file types.
                return self.passes_extra_filters(path, is_folder)
        if self._area.types and not named:
            kind = self._types.last_match(path)
            if kind.negated if kind else self._types_select:
                return False
        return self.passes_extra_filters(path, is_folder)

    def passes_extra_filters(self, path: str, is_folder: bool = False) -> bool:
        """Whether the entry passes the filters that no backend has a flag for."""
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
        inherited = self._folders.get(folder) or self._folder_exclusion(folder)
        if inherited and inherited.cause is Cause.EXCLUDED:
            return inherited
        if inherited and inherited.cause is Cause.IGNORED:
            return (
                self._has_built_in_rules and self._built_in_exclusion(path, is_folder)
            ) or inherited
        return first_exclusion(inherited, self._own_exclusion(path, is_folder))

    def excludes_contents(self, folder: str) -> bool:
        """Whether a built-in rule covers any name at all in the folder."""
        return bool(self._built_in_exclusion(folder + "/*", False))

    def skipped_folder_around(self, folder: str) -> str | None:
        """The outermost out-of-scope folder below the top that is `folder` or holds it."""
        if folder not in self._skipped_folders:
            outermost, above = None, folder
            while above.startswith(self._prefix) and above != self._top:
                if not self.exclusion_of(above, True):
                    break
                outermost, above = above, os.path.dirname(above)
            self._skipped_folders[folder] = outermost
        return self._skipped_folders[folder]

    def decides_for_all(self, folder: str, paths: Sequence[str]) -> bool:
        """Whether the folder's exclusion outranks any other that these entries in it have."""
        exclusion = self.exclusion_of(folder, True)
        if exclusion and exclusion.cause is Cause.IGNORED:
            return not self._built_in_rule_may_apply(paths)
        return bool(exclusion and exclusion.cause is Cause.EXCLUDED)

    def _built_in_rule_may_apply(self, paths: Sequence[str]) -> bool:
        """A quick test. Most built-in rules are one plain name, which few paths hold."""
        if not self._has_built_in_rules:
            return False
        globs = (*self._scope.excluded, *self._scope.excluded_by_default)
        names = [_PLAIN_NAME.fullmatch(glob) for glob in globs]
        if not self._scope.nested_repositories or not all(names):
            return True
        text = "/".join([*paths, ""])
        return any(f"/{name[1]}/" in text for name in names if name)

    def _folder_exclusion(self, folder: str) -> Exclusion | None:
        unknown, above = [], folder
        while above not in self._folders:
            unknown.append(above)
            above = os.path.dirname(above)
        for inner in reversed(unknown):
            self._folders[inner] = self.exclusion_of(inner, True)
        return self._folders[folder]

    def _own_exclusion(self, path: str, is_folder: bool) -> Exclusion | None:
        if exclusion := self._built_in_exclusion(path, is_folder):
            return exclusion
        if not self._call_glob(path, is_folder):
            ignore_match = self._ignore.match(path, is_folder)
            if ignore_match and ignore_match.ignored:
                return Exclusion(Cause.IGNORED, ignore_match.rule)
            if not ignore_match and self._hides_dot(path, is_folder):
                return Exclusion(Cause.DOTFILE)
        limit = self._scope.max_size
        if limit is not None and not is_folder and file_size(path) > limit:
            return Exclusion(Cause.TOO_LARGE, size_rule(limit))
        return None

    def _built_in_exclusion(self, path: str, is_folder: bool) -> Exclusion | None:
        scope, relative = self._scope, path.removeprefix(self._cwd)
        glob = self._excluded.last_match(relative, is_folder) if scope.excluded else None
        if not glob and scope.excluded_by_default and not self._call_glob(path, is_folder):
            glob = self._by_default.last_match(relative, is_folder)
        if glob:
            return Exclusion(Cause.EXCLUDED, Rule(BUILT_IN, None, glob.text))
        if is_folder and not scope.nested_repositories and os.path.exists(path + "/.git"):
            return Exclusion(Cause.EXCLUDED, NESTED_REPOSITORY)
        return None

    def _hides_dot(self, path: str, is_folder: bool) -> bool:
        if not path.rpartition("/")[2].startswith("."):
            return False
        if is_folder:
            return not self._scope.dot_folders
        return not self._scope.dotfiles and not self._types.last_match(path)

    def _call_glob(self, path: str, is_folder: bool) -> Glob | None:
        if not self._call_globs.globs:
            return None
        return self._call_globs.last_match(path.removeprefix(self._cwd), is_folder)


def _type_globs(types: Sequence[str], file_types: FileTypes) -> list[str]:
    return [
        f"!{glob}" if name.startswith("!") else glob
        for name in types
        for glob in file_types.get(name.removeprefix("!"), ())
    ]


def file_size(path: str) -> int:
    try:
        return os.stat(path).st_size
    except OSError:
        return 0
