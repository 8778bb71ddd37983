"""Spells a pattern and an area as ripgrep's flags."""

import os
from collections.abc import Iterable, Sequence

from grepglass.search.backends.matcher import Pattern
from grepglass.search.scope.area import RIPGREP_IGNORE_FILES, Area, Links, Scope
from grepglass.search.scope.globs import expand_braces
from grepglass.search.scope.inventory import FileInventory

RG = ("rg", "--no-config")

_FLAGS_FOR_ONE_LINE = frozenset(
    {"-e", "-w", "-x", "-S", "-P", "--word-regexp", "--line-regexp", "--smart-case", "--pcre2"}
)


def can_express(scope: Scope) -> bool:
    """Whether ripgrep's own walk can take this scope. Only ours follows links within the roots."""
    return (
        scope.dotfiles == scope.dot_folders
        and scope.ignore_files in (RIPGREP_IGNORE_FILES, ())
        and scope.links is Links.NONE
        and scope.nested_repositories
        and scope.named_paths
    )


def spans_lines(pattern: Pattern) -> bool:
    return pattern.multiline or not {"-U", "--multiline"}.isdisjoint(pattern.flags)


def reads_line_by_line(pattern: Pattern) -> bool:
    """Whether ripgrep is sure to read files as usual, taking any with a NUL byte for binary."""
    flags = (flag for flag in pattern.flags if flag.startswith("-"))
    return not pattern.multiline and _FLAGS_FOR_ONE_LINE.issuperset(flags)


def walk_argv(
    flags: Sequence[str], inventory: FileInventory, typed: Iterable[str] | None = None
) -> list[str]:
    """The command that walks the area's paths, or only the `typed` ones among them."""
    area = inventory.area
    paths = [as_passed(path, inventory) for path in typed or inventory.tops] if area.paths else []
    return [*RG, *flags, *area_flags(area, inventory.roots.cwd), "--", *paths]


def as_passed(typed: str, inventory: FileInventory) -> str:
    """ripgrep matches globs against a path as typed, so keep it unless it names another place."""
    top = inventory.tops[typed]
    is_same = os.path.normpath(os.path.join(inventory.area.cwd, typed)) == top
    return typed if is_same and typed not in ("", "-") else top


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
        *_only_as_a_type(area),
    ]


def _only_as_a_type(area: Area) -> list[str]:
    """Spell `only` as a file type, which skips the other files but overrides no ignore rule."""
    if not area.only or area.types or area.only.startswith("!") or ":" in area.only:
        return []
    names = [choice.rpartition("/")[2] for choice in expand_braces(area.only)]
    if any(not name.strip("*") or not set(name).isdisjoint("{}[]?\\ \t\r\n") for name in names):
        return []
    return [*(f"--type-add=only:{name}" for name in dict.fromkeys(names)), "--type=only"]
