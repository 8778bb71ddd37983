"""Finds the files that a profile's default grep never reaches."""

import os
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from typing import Any

from grepglass.search.cancel import CancelToken
from grepglass.search.engine import Engine
from grepglass.search.errors import ErrorKind, GrepglassError
from grepglass.search.harnesses.translation import call_for, translate
from grepglass.search.model import Call, Cause, Rule
from grepglass.search.pipeline.params import Role
from grepglass.search.pipeline.searches import LineSearch
from grepglass.search.pipeline.tool import ToolKind
from grepglass.search.scope.area import VCS_FOLDERS, Area, Exclusion, Scope
from grepglass.search.scope.inventory import FileInventory
from grepglass.search.scope.roots import ancestors, is_under
from grepglass.search.scope.rules import ScopeRules

_EVERY_LINE = "^"
_REACHED_BY_PAGING = (Cause.CAP, Cause.OFFSET)
_ANY_NAME = "any-name"


@dataclass(frozen=True, slots=True)
class UnsearchedPath:
    """The topmost file or folder that one rule keeps from a grep."""

    path: str
    is_folder: bool
    files: int
    tracked: int | None
    """How many of the files git tracks; None outside a repository."""
    cause: Cause
    rule: Rule | None

    def to_json(self) -> dict[str, Any]:
        return {
            "path": self.path,
            "folder": self.is_folder,
            "files": self.files,
            "tracked": self.tracked,
            "cause": self.cause.value,
            "rule": self.rule and self.rule.location,
            "rule_pattern": (self.rule and self.rule.pattern) or None,
        }


class GrepReach:
    """Searches for every line, to learn which files the profile's grep can and cannot show."""

    def __init__(self, engine: Engine, cancel: CancelToken) -> None:
        self._roots, top = engine.roots, engine.roots.cwd
        reply, context = engine.trace(_search_for_every_file(engine), cancel)
        search = next((s for s in context.sources if isinstance(s, LineSearch)), None)
        if not search or reply.groups is None:
            reason = reply.error.message if reply.error else "its hidden matches are not known"
            raise GrepglassError(ErrorKind.BACKEND, f"its grep could not be tried: {reason}")
        self._rules = ScopeRules(self._roots, search.inventory.area, top, {})

        reached = {row.path for row in reply.rows}
        hidden: dict[str, Exclusion] = {}
        for group in reply.groups:
            # An error here is the reply's own, such as output that was too large.
            if group.cause in (*_REACHED_BY_PAGING, Cause.ERROR):
                reached.update(group.files())
            else:
                hidden |= dict.fromkeys(group.files(), Exclusion(group.cause, group.rule))

        self.exclusions: dict[str, Exclusion | None] = {}
        """Each file's absolute path, with what keeps it from the grep, if anything does."""
        for path in search.inventory.entries:
            shown = self._roots.display(path)
            if _is_version_control(shown):
                continue
            if shown in reached:
                self.exclusions[path] = None
            else:
                # An empty file has no line to hide, so only the scope's rules can tell.
                self.exclusions[path] = hidden.get(shown) or search.inventory.exclusion_of(path)

    def unsearched(self, tracked: Collection[str] | None) -> list[UnsearchedPath]:
        """List what the grep never reaches: paths with tracked files first, then the largest."""
        searched_folders = {
            folder
            for parent in {os.path.dirname(p) for p, why in self.exclusions.items() if not why}
            for folder in (parent, *ancestors(parent))
        }
        tops: dict[str, tuple[str, Exclusion] | None] = {}
        groups: dict[tuple[str, Exclusion], list[str]] = {}
        for path, exclusion in self.exclusions.items():
            if exclusion:
                top = self._topmost_excluded(os.path.dirname(path), searched_folders, tops)
                groups.setdefault(top or (path, exclusion), []).append(path)
        found = [
            UnsearchedPath(
                path=self._roots.display(top),
                is_folder=top != files[0],
                files=len(files),
                tracked=None if tracked is None else sum(path in tracked for path in files),
                cause=exclusion.cause,
                rule=exclusion.rule,
            )
            for (top, exclusion), files in groups.items()
        ]
        return sorted(found, key=lambda each: (-(each.tracked or 0), -each.files, each.path))

    def _topmost_excluded(
        self,
        folder: str,
        searched_folders: Collection[str],
        known: dict[str, tuple[str, Exclusion] | None],
    ) -> tuple[str, Exclusion] | None:
        """The highest folder, from this one up, that a rule keeps from the grep as a whole."""
        if folder in searched_folders or not is_under(os.path.dirname(folder), self._roots.cwd):
            return None
        if folder not in known:
            above = self._topmost_excluded(os.path.dirname(folder), searched_folders, known)
            exclusion = None if above else self._exclusion_of_folder(folder)
            known[folder] = (folder, exclusion) if exclusion else above
        return known[folder]

    def _exclusion_of_folder(self, folder: str) -> Exclusion | None:
        # A rule may name the folder itself or, as `build/*` does, all that is in it.
        exclusion = self._rules.exclusion_of(folder, True)
        exclusion = exclusion or self._rules.exclusion_of(os.path.join(folder, _ANY_NAME))
        return exclusion or (Exclusion(Cause.SYMLINK) if os.path.islink(folder) else None)


def _search_for_every_file(engine: Engine) -> Call:
    """A grep that any line matches. It asks for files rather than lines, where it can."""
    root = engine.roots.cwd
    if tool := engine.profile.tool(ToolKind.GREP):
        request = {Role.PATTERN: _EVERY_LINE, Role.PATH: "."}
        return call_for(replace(tool, preset={}), request, root).call
    program = "grep -r" if engine.profile.prefers_grep else "rg"
    command = {Role.COMMAND: f"{program} --files-with-matches {_EVERY_LINE} ."}
    return translate(engine.profile, ToolKind.SHELL, command, root).call


def files_by_scope(engine: Engine, cancel: CancelToken) -> Iterator[tuple[str, Exclusion | None]]:
    """Every file, with the scope rule that keeps it from the profile's grep, if one does.

    No file is opened, so this is quick, and knows nothing of binary files.
    """
    tool = engine.profile.tool(ToolKind.GREP)
    scope = tool.behaviour.effective_scope if tool else Scope()
    inventory = FileInventory(engine.roots, Area(engine.roots.cwd, scope=scope), cancel)
    for path in inventory.cancellable(inventory.entries):
        if not _is_version_control(shown := engine.roots.display(path)):
            yield shown, inventory.exclusion_of(path)


def _is_version_control(path: str) -> bool:
    return not set(VCS_FOLDERS).isdisjoint(path.split("/"))
