"""Finds what a find command missed because it does not follow symbolic links."""

import os
from collections.abc import Mapping, Sequence

from grepglass.search.backends.runner import batches
from grepglass.search.model import Cause
from grepglass.search.scope.area import Exclusion
from grepglass.search.scope.inventory import FileInventory
from grepglass.search.scope.roots import ancestors, is_under
from grepglass.search.shell.invocation import Invocation
from grepglass.search.shell.programs.find_expression import LINK_MODES, PRINT_ACTIONS
from grepglass.search.shell.programs.kit.listing import printed_path
from grepglass.search.shell.syntax.flags import ParsedFlag

_WALK_OPTIONS = ("-maxdepth", "-mindepth", "-depth", "-xdev", "-quit")
"""These steer the walk. They are left out when each path is tested by itself."""


def hidden_behind_links(
    call: Invocation, primaries: Sequence[ParsedFlag], inventory: FileInventory
) -> Mapping[str, Exclusion]:
    """The paths behind links that the expression would have printed, had find reached them."""
    mode = call.command.chosen(*LINK_MODES)
    if mode == "-L":
        return {}
    hidden: list[str] = []
    for typed, top in inventory.tops.items():
        stops_at_top = mode != "-H" and os.path.islink(os.path.join(call.cwd, typed))
        entries = inventory.entries if stops_at_top else inventory.behind_links()
        if behind := [path for path in entries if path != top and is_under(path, top)]:
            hidden += _would_print(call, primaries, typed, top, behind)
    return dict.fromkeys(hidden, Exclusion(Cause.SYMLINK))


def _would_print(
    call: Invocation, primaries: Sequence[ParsedFlag], typed: str, top: str, paths: list[str]
) -> list[str]:
    def reaching(marked: Sequence[str], candidates: Sequence[str]) -> set[str]:
        """Those for which the real find gets to one of the `marked` primaries."""
        names = {printed_path(typed, top, path, call.cwd): path for path in candidates}
        expression = ["-maxdepth", "0", *_marking(primaries, marked)]
        outputs = (call.run_real(["find", *each, *expression], b"") for each in batches(names))
        return {
            names[name] for done in outputs for name in os.fsdecode(done.stdout).split("\0")[:-1]
        }

    def folders_above(path: str) -> list[str]:
        return [folder for folder in ancestors(path) if is_under(folder, top)]

    least_depth = call.command.count("-mindepth") or 0
    printed = reaching(PRINT_ACTIONS, paths)
    found = [path for path in paths if path in printed and len(folders_above(path)) >= least_depth]
    if not call.command.has("-prune"):
        return found
    pruned = reaching(["-prune"], list({up for path in found for up in folders_above(path)}))
    return [path for path in found if pruned.isdisjoint(folders_above(path))]


def _marking(primaries: Sequence[ParsedFlag], marked: Sequence[str]) -> list[str]:
    """The expression, changed to print a path exactly when it gets to a `marked` primary."""
    words = []
    for option in primaries:
        if option.name in marked:
            words.append("-print0")
        elif option.name in (*_WALK_OPTIONS, *PRINT_ACTIONS, "-prune"):
            words.append("-true")
        else:
            words += [option.name, option.text] if option.value else [option.name]
    return words if "-print0" in words else ["(", *(words or ["-true"]), ")", "-print0"]
