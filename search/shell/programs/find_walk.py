"""Runs the real find, and asks it about the places that its own walk does not enter."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

from grepglass.search.backends.runner import ProcessResult, batches
from grepglass.search.model import Cause
from grepglass.search.scope.area import Exclusion
from grepglass.search.scope.inventory import FileInventory
from grepglass.search.scope.roots import ancestors, is_under
from grepglass.search.shell.invocation import Invocation
from grepglass.search.shell.programs.find_expression import LINK_MODES, PRINT_ACTIONS, words_of
from grepglass.search.shell.programs.kit.listing import printed_path
from grepglass.search.shell.programs.kit.system import run_utility
from grepglass.search.shell.syntax.flags import ParsedFlag

_DEPTH_OPTIONS = ("-maxdepth", "-mindepth")
_WALK_OPTIONS = (*_DEPTH_OPTIONS, "-depth", "-xdev", "-quit")
"""These steer the walk. They are left out when each path is tested by itself."""


@dataclass(frozen=True, slots=True)
class FindWalk:
    """One find command, with the expression that the real program is to run."""

    call: Invocation
    primaries: Sequence[ParsedFlag]

    def run(self) -> ProcessResult:
        command = self.call.command
        modes = [option.name for option in command.options if option.name in LINK_MODES]
        argv = ["find", *modes, *(command.paths or ["."]), *words_of(self.primaries)]
        return run_utility(self.call, argv)

    def run_in_mounts(self) -> tuple[set[str], bytes]:
        """The mounts that the walk reaches, and what find prints for them and all that they hold.

        To the real find, a rebuilt tree's mount is a link. So each one gets a walk of its own.
        """
        call, command = self.call, self.call.command
        if command.chosen(*LINK_MODES) == "-L":
            return set(), b""
        most, output = command.count("-maxdepth"), b""
        reached: set[str] = set()
        for typed in command.paths or ["."]:
            top = call.resolve(typed)
            depths = {m: _depth_of(m, top) for m in call.context.roots.mounts if is_under(m, top)}
            mounts = self._not_pruned(typed, top, sorted(depths, key=lambda m: (depths[m], m)))
            for depth, own in groupby(mounts, depths.__getitem__):
                if most is None or depth <= most:
                    names = {printed_path(typed, top, mount, call.cwd): mount for mount in own}
                    output += self._run_on(names, self._starting_at(depth), ["-H"])
                    reached.update(names.values())
        return reached, output

    def hidden_behind_links(self, inventory: FileInventory) -> Mapping[str, Exclusion]:
        """The paths behind links that the expression would have printed, had find reached them."""
        call = self.call
        hidden: list[str] = []
        mode, least_depth = call.command.chosen(*LINK_MODES), call.command.count("-mindepth") or 0
        for typed, top in inventory.tops.items() if mode != "-L" else ():
            stops_at_top = mode != "-H" and call.context.roots.is_link(
                os.path.join(call.cwd, typed)
            )
            entries = inventory.entries if stops_at_top else inventory.behind_links()
            behind = [path for path in entries if path != top and is_under(path, top)]
            printed = self._reaching(PRINT_ACTIONS, typed, top, behind)
            deep_enough = [path for path in printed if _depth_of(path, top) >= least_depth]
            hidden += self._not_pruned(typed, top, deep_enough)
        return dict.fromkeys(hidden, Exclusion(Cause.SYMLINK))

    def _not_pruned(self, typed: str, top: str, paths: list[str]) -> list[str]:
        if not self.call.command.has("-prune"):
            return paths
        folders = {folder for path in paths for folder in _folders_above(path, top)}
        pruned = set(self._reaching(["-prune"], typed, top, folders))
        return [path for path in paths if pruned.isdisjoint(_folders_above(path, top))]

    def _reaching(
        self, marked: Sequence[str], typed: str, top: str, paths: Iterable[str]
    ) -> list[str]:
        """Those of `paths` for which the expression gets to one of the `marked` primaries."""
        words = []
        for option in self.primaries:
            if option.name in marked:
                words.append("-print0")
            elif option.name in (*_WALK_OPTIONS, *PRINT_ACTIONS, "-prune"):
                words.append("-true")
            else:
                words += words_of([option])
        if "-print0" not in words:
            words = ["(", *(words or ["-true"]), ")", "-print0"]
        names = {printed_path(typed, top, path, self.call.cwd): path for path in paths}
        output = self._run_on(names, ["-maxdepth", "0", *words])
        return [names[name] for name in os.fsdecode(output).split("\0")[:-1]]

    def _starting_at(self, depth: int) -> list[str]:
        """The expression for a walk that starts `depth` folders below the command's own start."""
        words = []
        for option in self.primaries:
            if option.name in _DEPTH_OPTIONS:
                words += [
                    option.name,
                    str(max(0, (self.call.command.count(option.name) or 0) - depth)),
                ]
            else:
                words += words_of([option])
        return words

    def _run_on(
        self, names: Iterable[str], expression: list[str], modes: Sequence[str] = ()
    ) -> bytes:
        runs = (
            self.call.run_real(["find", *modes, *each, *expression], b"") for each in batches(names)
        )
        return b"".join(done.stdout for done in runs)


def _folders_above(path: str, top: str) -> list[str]:
    return [folder for folder in ancestors(path) if is_under(folder, top)]


def _depth_of(path: str, top: str) -> int:
    return len(_folders_above(path, top))
