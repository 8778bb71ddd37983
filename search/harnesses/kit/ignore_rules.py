"""Ignore rules that a harness applies itself, to a named path or to what a search has found."""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

from grepglass.search.model import Cause
from grepglass.search.pipeline.context import Context
from grepglass.search.pipeline.selection import Selection
from grepglass.search.pipeline.source import Slice, Source
from grepglass.search.scope.area import Area, Exclusion, Scope
from grepglass.search.scope.roots import is_under
from grepglass.search.scope.rules import ScopeRules

S = TypeVar("S", bound=Source)

ExclusionTest = Callable[[str], Exclusion | None]
"""Tells why an absolute path is left out, or gives None if it is kept."""


def workspace_rules(scope: Scope, context: Context) -> ExclusionTest:
    """Apply a scope from the working folder down. A folder is tested as if it were a file."""
    rules = ScopeRules(context.roots, Area(context.cwd, (), scope), context.cwd, {})
    return lambda path: rules.exclusion_of(path) if is_under(path, context.cwd) else None


def hide_excluded(found: Selection[S], exclusion_of: ExclusionTest) -> Selection[S]:
    """Hide each excluded file, under its own cause and rule."""
    groups: dict[Exclusion | None, list[Slice]] = {}
    for piece in found.slices:
        groups.setdefault(exclusion_of(piece[0]), []).append(piece)
    for exclusion, slices in groups.items():
        if exclusion:
            found.source.drop(exclusion.cause, exclusion.rule, slices)
    return replace(found, slices=groups.get(None, []))


def hide_denied(found: Selection[S], context: Context) -> Selection[S]:
    """Hide the files that the user's deny rules cover."""
    if not (denied := context.behaviour.denied):
        return found

    def exclusion_of(path: str) -> Exclusion | None:
        return Exclusion(Cause.EXCLUDED, rule) if (rule := denied(path)) else None

    return hide_excluded(found, exclusion_of)
