"""Ignore files, in ripgrep's order of precedence. A match keeps its file and line."""

import os
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from grepglass.search.model import Rule
from grepglass.search.scope import git
from grepglass.search.scope.area import Scope
from grepglass.search.scope.globs import GlobSet
from grepglass.search.scope.roots import Roots, ancestors, as_prefix, is_under


class IgnoreMatch(NamedTuple):
    """The line of an ignore file that names an entry."""

    rule: Rule
    ignored: bool
    """False for a negation, which brings the entry back."""


class _IgnoreFile(NamedTuple):
    path: str
    base: str
    globs: GlobSet


class _FolderIgnores(NamedTuple):
    """The ignore files that apply inside one folder, deepest first."""

    named: tuple[tuple[_IgnoreFile, ...], ...]
    gitignores: tuple[_IgnoreFile, ...] = ()
    excludes: tuple[_IgnoreFile, ...] = ()
    in_repository: bool = False


class IgnoreRules:
    """The ignore files that apply under one searched path. Each is read when first needed."""

    def __init__(self, roots: Roots, scope: Scope, cwd: str, top: str) -> None:
        self._roots, self._scope, self._cwd, self._named_top = roots, scope, cwd, top
        # Under a folder that is named through a link, the rules are those of its real place.
        self._top = os.path.realpath(top) if os.path.isdir(top) else top
        self._chains: dict[str, _FolderIgnores] = {}
        self._ranked: dict[str, list[_IgnoreFile]] = {}

    def match(self, path: str, is_folder: bool) -> IgnoreMatch | None:
        """The strongest rule that names this entry itself; its folders are not considered."""
        if self._top != self._named_top and is_under(path, self._named_top):
            path = self._top + path.removeprefix(self._named_top)
        for file in self._files_for(path.rpartition("/")[0] or "/"):
            if glob := file.globs.last_match(path.removeprefix(file.base), is_folder):
                return IgnoreMatch(
                    Rule(self._name(file.path), glob.line, glob.text), not glob.negated
                )
        return None

    def _files_for(self, folder: str) -> list[_IgnoreFile]:
        if folder not in self._ranked:
            chain = self._chain(folder)
            files = [file for same_name in chain.named for file in same_name]
            if self._scope.gitignore and (chain.in_repository or not self._scope.require_git):
                files += [*chain.gitignores, *chain.excludes, *self._global]
            at_root, wins = self._at_root, self._scope.root_ignore_files_win
            self._ranked[folder] = [*at_root, *files] if wins else [*files, *at_root]
        return self._ranked[folder]

    def _chain(self, folder: str) -> _FolderIgnores:
        unknown = []
        while folder not in self._chains:
            unknown.append(folder)
            if (parent := os.path.dirname(folder)) == folder:
                break
            folder = parent
        chain = self._chains.get(folder, _FolderIgnores(((),) * len(self._scope.ignore_files)))
        for inner in reversed(unknown):
            chain = self._chains[inner] = self._entered(chain, inner)
        return chain

    def _entered(self, outer: _FolderIgnores, folder: str) -> _FolderIgnores:
        scope, base = self._scope, as_prefix(folder)
        is_repository = os.path.exists(base + ".git") or os.path.exists(base + ".jj")
        if not scope.parent_ignore_files and not is_under(folder, self._top):
            return outer._replace(in_repository=outer.in_repository or is_repository)
        pairs = zip(scope.ignore_files, outer.named, strict=True)
        named = tuple(_load(base + name, folder) + above for name, above in pairs)
        if not scope.gitignore or (
            scope.require_git and not (is_repository or outer.in_repository)
        ):
            return _FolderIgnores(named)
        if is_repository and scope.require_git:  # An outer repository's rules stop at an inner one.
            outer = _FolderIgnores(named)
        return _FolderIgnores(
            named,
            _load(base + ".gitignore", folder) + outer.gitignores,
            (_load(git.exclude_file(folder), folder) if is_repository else ()) + outer.excludes,
            outer.in_repository or is_repository,
        )

    @cached_property
    def _global(self) -> tuple[_IgnoreFile, ...]:
        return _load(git.global_ignore_file(), self._cwd)

    @cached_property
    def _at_root(self) -> list[_IgnoreFile]:
        root, names = self._roots.cwd, reversed(self._scope.root_ignore_files)
        return [file for name in names for file in _load(os.path.join(root, name), self._cwd)]

    def _name(self, path: str) -> str:
        shown = self._roots.display(path)
        if os.path.isabs(shown) and is_under(self._roots.cwd, os.path.dirname(path)):
            return os.path.relpath(path, self._roots.cwd)
        return shown


def rule_sources(
    roots: Roots, scope: Scope, tops: Iterable[str], dot_entries: Iterable[str]
) -> Iterator[str]:
    """Every path whose creation or change could alter which files are ignored under `tops`.

    `dot_entries` are the dotfiles and `.git` folders that a walk found there.
    """
    for path in _rule_entries(scope, tops, dot_entries):
        yield path
        if path.endswith("/.git") and os.path.exists(path):
            yield git.exclude_file(os.path.dirname(path))
    yield from (os.path.join(roots.cwd, name) for name in scope.root_ignore_files)
    yield from (*git.global_config_files(), git.SYSTEM_CONFIG, git.global_ignore_file())


def has_rules_outside_roots(
    roots: Roots, scope: Scope, tops: Iterable[str], dot_entries: Iterable[str]
) -> bool:
    """Whether a folder inside a root takes ignore rules from a file that is outside the roots.

    That happens where an ignore file is a link, or a worktree's repository is elsewhere.
    """
    entries = _rule_entries(scope, tops, dot_entries)
    named_at_root = (os.path.join(roots.cwd, name) for name in scope.root_ignore_files)
    files = [
        git.exclude_file(folder) if path.endswith("/.git") else path
        for path in entries
        if roots.covers(folder := os.path.dirname(path))
        and folder not in roots.folders
        and (path.endswith("/.git") or os.path.islink(path))
    ]
    return any(not roots.contains(path) and _load(path, "/") for path in (*files, *named_at_root))


def _rule_entries(scope: Scope, tops: Iterable[str], dot_entries: Iterable[str]) -> set[str]:
    """The ignore files and repositories inside `tops`, and the places for them at and above."""
    names = (*scope.ignore_files, ".gitignore", ".git", ".jj")
    starts = {top if os.path.isdir(top) else os.path.dirname(top) for top in tops}
    starts |= set(map(os.path.realpath, starts))
    folders = {folder for start in starts for folder in (start, *ancestors(start))}
    around = (os.path.join(folder, name) for folder in folders for name in names)
    inside = (path for path in dot_entries if os.path.basename(path) in names)
    return {*around, *inside}


def _load(path: str, base: str) -> tuple[_IgnoreFile, ...]:
    text = git.read_small(path)
    globs = GlobSet(text.split("\n")) if text else None
    return (_IgnoreFile(path, as_prefix(base), globs),) if globs and globs.globs else ()
