"""Where a typed grep looks: its operands, its name filters and the links that it follows."""

import os
from collections.abc import Callable
from dataclasses import replace
from fnmatch import fnmatchcase
from typing import NamedTuple

from grepglass.search.scope.area import Area, Links, Scope
from grepglass.search.scope.globs import GlobSet
from grepglass.search.scope.roots import as_prefix
from grepglass.search.shell.commands import ParsedCommand
from grepglass.search.shell.programs.listing import followed_links, spelling
from grepglass.search.shell.run import Complaint, Run, about

RECURSIVE = ("--recursive", "--dereference-recursive")

_Operands = list[tuple[str, str]]
_Accepts = Callable[[str], bool] | None


class Targets(NamedTuple):
    area: Area
    operands: _Operands
    faults: dict[str, Complaint]


def targets_of(run: Run, scope: Scope, *, is_ugrep: bool = False) -> Targets:
    """Without `-r`, ugrep looks one level into a folder, where GNU grep complains."""
    command, is_recursive = run.command, run.command.has(*RECURSIVE)
    wording = ("ugrep: warning" if is_ugrep else "grep") + ": {path}: {why}"
    given = [(typed, run.resolve(typed)) for typed in command.paths]
    faults = {
        top: about(wording, typed, fault)
        for typed, top in given
        if (fault := run.fault(typed, wants_file=not (is_recursive or is_ugrep)))
    }
    skipped = list(filter(None, (glob.rstrip("/") for glob in command.values("--exclude-dir"))))
    operands = [
        (typed, top)
        for typed, top in given or [("", run.resolve("."))]
        if not (typed and os.path.isdir(top) and any(_ends_as(typed, glob) for glob in skipped))
    ]
    if command.has("--dereference-recursive"):
        scope = replace(scope, links=Links.ALL)
        faults |= _broken_links(run, operands, skipped, wording)
    area = Area(
        run.cwd,
        tuple(typed or "." for typed, _ in operands) or tuple(command.paths),
        scope,
        globs=tuple(f"!{_rooted(glob)}/" for glob in skipped if is_ugrep or "/" not in glob),
        accepts=_ugreps_filter(run) if is_ugrep else _gnus_filter(command, given),
        max_depth=None if is_recursive and operands else int(is_ugrep and bool(operands)),
    )
    is_muted = command.has("--no-messages")
    return Targets(
        area, operands, {p: said._replace(is_muted=is_muted) for p, said in faults.items()}
    )


def _broken_links(
    run: Run, operands: _Operands, skipped: list[str], wording: str
) -> dict[str, Complaint]:
    def follows(path: str) -> bool:
        name = os.path.basename(path)
        return not (os.path.isdir(path) and any(fnmatchcase(name, glob) for glob in skipped))

    return {
        link: about(wording, spelling(typed, top, link, run.cwd), fault)
        for typed, top in operands
        for link in followed_links(run, [top], follows)
        if (fault := run.fault(link))
    }


def _gnus_filter(command: ParsedCommand, given: _Operands) -> _Accepts:
    """The last rule that matches decides. If none does, the first rule's opposite holds."""
    rules = [option for option in command.options if option.name in ("--include", "--exclude")]
    named = {top: typed for typed, top in given}

    def accepts(path: str) -> bool:
        name = named.get(path) or os.path.basename(path)
        rule = next((rule for rule in reversed(rules) if _ends_as(name, rule.text)), None)
        return rule.name == "--include" if rule else rules[0].name == "--exclude"

    return accepts if rules else None


def _ugreps_filter(run: Run) -> _Accepts:
    """Its globs are as git's, with no braces, and an exclusion always wins."""
    included, excluded = (
        GlobSet(_rooted(glob).replace("{", "\\{") for glob in run.command.values(name))
        for name in ("--include", "--exclude")
    )

    def accepts(path: str) -> bool:
        relative = path.removeprefix(as_prefix(run.cwd))
        is_wanted = not included.globs or included.last_match(relative)
        return bool(is_wanted) and not excluded.last_match(relative)

    return accepts if included.globs or excluded.globs else None


def _rooted(glob: str) -> str:
    return glob[1:] if glob.startswith("./") else glob


def _ends_as(typed: str, glob: str) -> bool:
    """Whether the path, or any part of it that follows a slash, matches."""
    parts = typed.split("/")
    return any(fnmatchcase("/".join(parts[start:]), glob) for start in range(len(parts)))
