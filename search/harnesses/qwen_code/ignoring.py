"""Qwen's own ignore files, which it checks by itself whatever the backend did."""

from dataclasses import replace

from grepglass.search.scope.area import EVERYTHING, Scope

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
