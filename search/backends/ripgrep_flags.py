"""Spells a pattern and an area as ripgrep's flags."""

import os

from grepglass.search.backends.matcher import Pattern
from grepglass.search.scope.area import RIPGREP_IGNORE_FILES, Area, Links, Scope
from grepglass.search.scope.globs import expand_braces


def can_express(scope: Scope) -> bool:
    """Whether ripgrep's own walk can take this scope. Only ours follows links within the roots."""
    return (
        scope.dotfiles == scope.dot_folders
        and scope.ignore_files in (RIPGREP_IGNORE_FILES, ())
        and scope.links is Links.NONE
        and scope.nested_repositories
        and scope.named_paths
    )


def pattern_flags(pattern: Pattern) -> list[str]:
    switches = {
        "--ignore-case": pattern.ignore_case,
        "--fixed-strings": pattern.literal,
        "--multiline": pattern.multiline,
        "--multiline-dotall": pattern.multiline,
    }
    return [*(flag for flag, on in switches.items() if on), "-e", pattern.text, *pattern.flags]


def area_flags(area: Area, root: str) -> list[str]:
    scope = area.scope
    switches = {
        "--hidden": scope.dotfiles,
        "--no-ignore-vcs": not scope.gitignore,
        "--no-ignore-dot": not scope.ignore_files,
        "--no-ignore-parent": not scope.parent_ignore_files,
        "--no-require-git": not scope.require_git,
        "--text": scope.binary,
        f"--max-filesize={scope.max_size}": scope.max_size is not None,
        f"--max-depth={area.max_depth}": area.max_depth is not None,
    }
    ignore_files = (os.path.join(root, name) for name in scope.root_ignore_files)
    return [
        *(flag for flag, on in switches.items() if on),
        *(f"--ignore-file={path}" for path in ignore_files if os.path.isfile(path)),
        *(f"--glob=!{glob}" for glob in scope.excluded_by_default),
        *(f"--glob={glob}" for glob in area.globs),
        *(f"--glob=!{glob}" for glob in scope.excluded),
        *(f"--type-not={n[1:]}" if n.startswith("!") else f"--type={n}" for n in area.types),
        *_narrowing(area),
    ]


def _narrowing(area: Area) -> list[str]:
    """`only` as a file type, which spares ripgrep the other files and overrides no ignore rule."""
    if not area.only or area.types or area.only.startswith("!") or ":" in area.only:
        return []
    names = [choice.rpartition("/")[2] for choice in expand_braces(area.only)]
    if any(not name.strip("*") or not set(name).isdisjoint("{}[]?\\ \t\r\n") for name in names):
        return []
    return [*(f"--type-add=only:{name}" for name in dict.fromkeys(names)), "--type=only"]
