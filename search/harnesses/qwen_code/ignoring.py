"""Qwen's own ignore files, which it checks by itself whatever the backend did."""

from collections.abc import Callable
from dataclasses import replace

from grepglass.search.pipeline.context import Context
from grepglass.search.scope.area import EVERYTHING, Area, Exclusion, Scope
from grepglass.search.scope.roots import is_under
from grepglass.search.scope.rules import ScopeRules

IGNORE_FILES = (".aiignore", ".agentignore", ".qwenignore")
OWN_RULES = replace(EVERYTHING, root_ignore_files=IGNORE_FILES)

LISTING_SCOPE = Scope(
    dotfiles=True,
    dot_folders=True,
    ignore_files=(),
    root_ignore_files=IGNORE_FILES,
    excluded=(".git",),
    named_paths=False,
)


def rules(scope: Scope, context: Context) -> Callable[[str], Exclusion | None]:
    """Judges a path from the workspace down. Even a folder is taken for a file, as Qwen does."""
    judge = ScopeRules(context.roots, Area(context.cwd, (), scope), context.cwd, {})
    return lambda path: judge.exclusion_of(path) if is_under(path, context.cwd) else None
