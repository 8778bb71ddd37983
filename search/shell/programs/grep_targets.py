"""Where a typed grep looks: its operands, its name filters and the links that it follows."""

import os
from collections.abc import Callable
from dataclasses import replace
from fnmatch import fnmatchcase
from typing import NamedTuple

from grepglass.search.errors import ErrorKind
from grepglass.search.scope.area import Area, Links, Scope
from grepglass.search.scope.globs import GlobSet
from grepglass.search.scope.roots import as_prefix
from grepglass.search.shell.invocation import ErrorText, Invocation, path_error
from grepglass.search.shell.programs.kit.listing import followed_links, printed_path
from grepglass.search.shell.programs.kit.search_printer import SearchedPath
from grepglass.search.shell.syntax.command import ParsedCommand

RECURSIVE = ("--recursive", "--dereference-recursive")

_NameFilter = Callable[[str], bool] | None


class GrepTargets(NamedTuple):
    area: Area
    operands: list[SearchedPath]
    errors: dict[str, ErrorText]
    """For each absolute path that cannot be searched, what grep says of it."""


def targets_of(call: Invocation, scope: Scope, *, is_ugrep: bool = False) -> GrepTargets:
    """Without `-r`, GNU grep refuses a folder. ugrep looks one level in, unless it lists files."""
    command, is_recursive = call.command, call.command.has(*RECURSIVE)
    template = ("ugrep: warning" if is_ugrep else "grep") + ": {path}: {why}"
    given = [SearchedPath(typed, call.resolve(typed)) for typed in command.paths]
    errors = {
        top: path_error(template, typed, error)
        for typed, top in given
        if (error := call.open_error(typed, wants_file=not (is_recursive or is_ugrep)))
    }
    lists_files = command.has("--files-with-matches", "--files-without-match")
    if is_ugrep and lists_files and not is_recursive:
        errors |= {
            top: ErrorText(
                f"ugrep: {os.path.normpath(typed)} is a directory\n", ErrorKind.NOT_A_FILE
            )
            for typed, top in given
            if os.path.isdir(top)
        }
    skipped = list(filter(None, (glob.rstrip("/") for glob in command.values("--exclude-dir"))))
    operands = [
        operand
        for operand in given or [SearchedPath("", call.resolve("."))]
        if not _is_skipped_folder(operand, skipped)
    ]
    if command.has("--dereference-recursive"):
        scope = replace(scope, links=Links.ALL)
        errors |= _broken_links(call, operands, skipped, template)
    levels_entered = 1 if operands and is_ugrep and not lists_files else 0
    area = Area(
        call.cwd,
        tuple(typed or "." for typed, _ in operands) or tuple(command.paths),
        scope,
        globs=tuple(f"!{_rooted(glob)}/" for glob in skipped if is_ugrep or "/" not in glob),
        accepts=_ugrep_name_filter(call) if is_ugrep else _gnu_name_filter(command, given),
        max_depth=None if operands and is_recursive else levels_entered,
    )
    if command.has("--no-messages"):
        errors = {path: error._replace(is_muted=True) for path, error in errors.items()}
    return GrepTargets(area, operands, errors)


def _is_skipped_folder(operand: SearchedPath, skipped: list[str]) -> bool:
    is_named_folder = bool(operand.typed) and os.path.isdir(operand.top)
    return is_named_folder and any(_ending_matches(operand.typed, glob) for glob in skipped)


def _broken_links(
    call: Invocation, operands: list[SearchedPath], skipped: list[str], template: str
) -> dict[str, ErrorText]:
    def follows(path: str) -> bool:
        name = os.path.basename(path)
        return not (os.path.isdir(path) and any(fnmatchcase(name, glob) for glob in skipped))

    return {
        link: path_error(template, printed_path(typed, top, link, call.cwd), error)
        for typed, top in operands
        for link in followed_links(call, [top], follows)
        if (error := call.open_error(link))
    }


def _gnu_name_filter(command: ParsedCommand, given: list[SearchedPath]) -> _NameFilter:
    """The last rule that matches decides. If none does, the opposite of the first rule applies."""
    rules = [option for option in command.options if option.name in ("--include", "--exclude")]
    named = {top: typed for typed, top in given}

    def accepts(path: str) -> bool:
        name = named.get(path) or os.path.basename(path)
        rule = next((rule for rule in reversed(rules) if _ending_matches(name, rule.text)), None)
        return rule.name == "--include" if rule else rules[0].name == "--exclude"

    return accepts if rules else None


def _ugrep_name_filter(call: Invocation) -> _NameFilter:
    """ugrep's globs are like git's, with no braces, and an exclusion always wins."""
    included, excluded = (
        GlobSet(_rooted(glob).replace("{", "\\{") for glob in call.command.values(name))
        for name in ("--include", "--exclude")
    )

    def accepts(path: str) -> bool:
        relative = path.removeprefix(as_prefix(call.cwd))
        is_wanted = not included.globs or included.last_match(relative)
        return bool(is_wanted) and not excluded.last_match(relative)

    return accepts if included.globs or excluded.globs else None


def _rooted(glob: str) -> str:
    return glob[1:] if glob.startswith("./") else glob


def _ending_matches(typed: str, glob: str) -> bool:
    """Whether the path, or any part of it that follows a slash, matches."""
    parts = typed.split("/")
    return any(fnmatchcase("/".join(parts[start:]), glob) for start in range(len(parts)))
