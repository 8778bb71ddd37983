"""git ls-files and git grep. Both go by the index, so what is not tracked is hidden."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property

from grepglass.search.backends.choice import GIT_GREP
from grepglass.search.backends.git_grep import SAFE_GIT
from grepglass.search.errors import ErrorKind
from grepglass.search.model import Cause, Rule
from grepglass.search.pipeline.order import Order
from grepglass.search.pipeline.searches import LineSearch
from grepglass.search.scope.area import Area, Exclusion, Scope
from grepglass.search.scope.git import repository_of
from grepglass.search.scope.inventory import FileInventory
from grepglass.search.scope.roots import ancestors, is_under
from grepglass.search.shell.pipes import OutputLine
from grepglass.search.shell.programs.grep import layout_of, pattern_of
from grepglass.search.shell.programs.listing import as_names, listing
from grepglass.search.shell.programs.report import Notice, Report
from grepglass.search.shell.programs.searching import OutputMode, refusal_to_search
from grepglass.search.shell.run import Complaint, Run, Running
from grepglass.search.shell.syntax.nodes import NotReplayed

UNTRACKED = Exclusion(Cause.EXCLUDED, Rule("git", None, "(not tracked)"))

_FATAL = 128
_NO_REPOSITORY = Complaint(
    "fatal: not a git repository (or any of the parent directories): .git\n", ErrorKind.MISSING
)
_MAGIC = re.compile(r":[!^]|:\((?:exclude|glob|icase|,)+\)")
_FROM_A_WILDCARD = re.compile(r"[^/]*[*?\[].*", re.DOTALL)
_C_ESCAPES = dict(zip(b'\a\b\t\n\v\f\r"\\', 'abtnvfr"\\', strict=True))
_NEEDS_QUOTES = re.compile(r'[^ -~]|["\\]')


def ls_files(run: Run) -> Running:
    run = _in_its_folder(run)
    command = run.command
    if not repository_of(run.cwd):
        yield _NO_REPOSITORY
        return _FATAL
    flags = [o.typed for o in command.options if o.name not in ("-C", "--no-pager", "--", "-z")]
    paths = _listed(run, flags)
    inventory = _TrackedSurvey(run, GIT_GREP.scope, paths)
    lists_tracked = command.has("--cached") or not command.has("--others")
    unlisted = inventory.untracked if lists_tracked and not command.has("--ignored") else dict
    found = listing(run, paths, area=inventory.area, unlisted=unlisted)
    found.source.inventory = inventory
    if command.has("-z"):
        render = as_names(lambda path: os.path.relpath(path, run.cwd), b"\0")
    else:
        render = as_names(lambda path: _quoted(os.path.relpath(path, run.cwd)))
    yield run.results(found, render, one_each=not command.has("-z"))
    return 0


def grep(run: Run) -> Running:
    run = _in_its_folder(run)
    command, context = run.command, run.context
    if not repository_of(run.cwd):
        yield _NO_REPOSITORY
        return _FATAL
    _refuse_revisions(run)
    pattern, mode = pattern_of(command), OutputMode.of(command)
    layout = layout_of(run, pattern, many_files=True)
    if run.on_terminal:
        raise NotReplayed("on a terminal, git grep would run a pager")
    as_text = command.has("--text") or (mode is not OutputMode.LINES and not command.has("-I"))
    others = ["--others", "--exclude-standard"] * command.has("--untracked")
    scope = replace(GIT_GREP.scope, binary=as_text, named_paths=True)
    inventory = _TrackedSurvey(run, scope, _listed(run, ["--cached", *others]))
    source = LineSearch(
        GIT_GREP, GIT_GREP.describe(pattern), inventory, context.runner, pattern, mode.unit
    )
    found = context.add(source)
    if complaint := refusal_to_search(source):
        origin = "-e option" if command.has("--regexp") else "command line"
        yield complaint._replace(text=complaint.text.replace("-e option", origin, 1))
        return _FATAL
    binary = [] if command.has("-I") else [d for d in source.drops if d.cause is Cause.BINARY]
    notices: dict[str, Notice] = dict.fromkeys(
        (path for drop in binary for path, _, _ in drop.slices),
        lambda name: OutputLine(os.fsencode(f"Binary file {name} matches\n")),
    )
    layout = replace(layout, spell=_quoted)
    operands = [("", run.cwd)]
    yield from Report(run, found, layout, mode, operands, {}, notices, Order.CODE_POINT).parts()
    if mode is OutputMode.OTHER_FILES:
        return int(len(found) == len(source.counts))
    return int(not (found or notices))


class _TrackedSurvey(FileInventory):
    """The files that the pathspecs match. Those that git listed are in scope."""

    def __init__(self, run: Run, scope: Scope, listed: Sequence[str]) -> None:
        super().__init__(run.context.roots, Area(run.cwd, (), scope), run.context.cancel)
        self._run, self._listed = run, dict.fromkeys(listed)

    @cached_property
    def entries(self) -> list[str]:
        files = (path for path in (*self._listed, *self._others) if os.path.isfile(path))
        return [path for path in files if not os.path.islink(path) and self.roots.contains(path)]

    def covers(self, path: str) -> bool:
        """Whether it is under the folders that the pathspecs name, before any wildcard."""
        run = self._run
        fixed = [_FROM_A_WILDCARD.sub("", spec) for spec in run.command.paths if spec[:1] != ":"]
        return any(
            is_under(path, self.roots.resolve(top or ".", run.cwd)) for top in fixed or ["."]
        )

    def asks_about(self, path: str) -> bool:
        # Git lists a nested repository as one entry.
        return not {*self._listed, *self._others}.isdisjoint([path, *ancestors(path)])

    def untracked(self) -> Mapping[str, Exclusion]:
        return {path: self.exclusion_of(path) or UNTRACKED for path in self._others}

    def exclusion_of(self, path: str) -> Exclusion | None:
        return None if path in self._listed else super().exclusion_of(path) or UNTRACKED

    @cached_property
    def _others(self) -> list[str]:
        return [path for path in _listed(self._run, ["--others"]) if path not in self._listed]


def _in_its_folder(run: Run) -> Run:
    for typed in run.command.values("-C"):
        if run.fault(typed) or not os.path.isdir(folder := run.locate(typed)):
            raise NotReplayed(f"git -C {typed} names no folder")
        run = replace(run, cwd=os.path.realpath(folder))
    run.locate(".")
    for pathspec in run.command.paths:
        path = _MAGIC.sub("", pathspec, 1) if _MAGIC.match(pathspec) else pathspec
        if path.startswith(":") or not is_under(run.locate(path), run.cwd):
            raise NotReplayed(f"the pathspec {pathspec} is not modelled")
    return run


def _refuse_revisions(run: Run) -> None:
    """Before `--`, git takes a word that is not a path for a commit, and `(` for an operator."""
    command = run.command
    dashes = command.last("--")
    if any(operand.text in ("(", ")") for operand in command.operands):
        raise NotReplayed("git grep's boolean expressions are not modelled")
    for typed, span in command.operands[len(command.operands) - len(command.paths) :]:
        looks_like_path = "*" in typed or typed.startswith(":") or not run.fault(typed)
        if not (span > dashes.span if dashes else looks_like_path):
            raise NotReplayed(f"git would take {typed} for a commit, which is not modelled")


def _listed(run: Run, flags: Sequence[str]) -> list[str]:
    """The repository's own settings can neither move the work tree nor reach the network."""
    held_in = (f"--work-tree={repository_of(run.cwd)}", "-c", "protocol.allow=never")
    done = run.real([*SAFE_GIT, *held_in, "ls-files", "-z", *flags, "--", *run.command.paths])
    if done.status:
        raise NotReplayed(f"git failed here: {done.stderr.strip()}")
    names = os.fsdecode(done.stdout).split("\0")[:-1]
    return [os.path.normpath(os.path.join(run.cwd, name)) for name in names]


def _quoted(name: str) -> str:
    """As git prints a path that is not plain ASCII."""
    if not _NEEDS_QUOTES.search(name):
        return name
    return f'"{"".join(map(_escaped, os.fsencode(name)))}"'


def _escaped(byte: int) -> str:
    if byte in _C_ESCAPES:
        return "\\" + _C_ESCAPES[byte]
    return chr(byte) if ord(" ") <= byte <= ord("~") else f"\\{byte:03o}"
