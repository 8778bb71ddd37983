"""git ls-files and git grep. Both go by the index, so what is not tracked is hidden."""

import os
import re
import shlex
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import ClassVar, TypeVar

from grepglass.search.backends.choice import GIT_GREP
from grepglass.search.model import Cause, Row, Rule, Span
from grepglass.search.pipeline.order import Order
from grepglass.search.pipeline.params import Switch
from grepglass.search.pipeline.searches import LineSearch
from grepglass.search.pipeline.tool import ToolKind
from grepglass.search.scope.area import Area, Exclusion, Scope
from grepglass.search.scope.git import repository_of
from grepglass.search.scope.inventory import FileInventory
from grepglass.search.scope.roots import ancestors, is_under
from grepglass.search.scope.walk import walk
from grepglass.search.shell.invocation import Execution, Invocation
from grepglass.search.shell.pipes import OutputLine
from grepglass.search.shell.program import (
    RUNS_A_PROGRAM,
    OutputFormat,
    PrintedText,
    Program,
    always,
)
from grepglass.search.shell.programs.git_grep_commit import grep_commit
from grepglass.search.shell.programs.kit import searching
from grepglass.search.shell.programs.kit.git import (
    ERROR_NAMES,
    FATAL,
    NO_REPOSITORY,
    SETTING,
    as_for_typed_pattern,
    in_its_folder,
    logged_in_its_folder,
    path_printer,
    run_git,
)
from grepglass.search.shell.programs.kit.listing import as_names, name_rows, open_listing
from grepglass.search.shell.programs.kit.search_output import search_rows
from grepglass.search.shell.programs.kit.search_printer import (
    BinaryNotice,
    SearchedPath,
    SearchPrinter,
)
from grepglass.search.shell.programs.kit.search_remedies import SEARCH_SWITCHES, SearchRewriter
from grepglass.search.shell.programs.kit.searching import OutputMode
from grepglass.search.shell.rewriting import CommandRewriter, LineMistake
from grepglass.search.shell.syntax.command import ParsedCommand
from grepglass.search.shell.syntax.flags import Argument, Grammar
from grepglass.search.shell.syntax.nodes import NotReplayed

T = TypeVar("T")

UNTRACKED = Exclusion(Cause.EXCLUDED, Rule("git", None, "(not tracked)"))

_PATHSPEC_MAGIC = re.compile(r"^(?::[!^]|:\((?:exclude|glob|icase|,)+\))")
_NAMES_NO_FOLDER = re.compile(r":[!^]|:\([^)]*(?:exclude|icase)")
"""A pathspec that leaves files out, or that may match a folder in any letter case."""
_WHICH_FILES = ("--cached", "--others", "--ignored", "--exclude-standard")
_LIKE_A_PATHSPEC = re.compile(r"^[:/]|^\.\./|\*")
_EXTENSION = re.compile(r"\.[A-Za-z]\w*\Z")
_FROM_A_WILDCARD = re.compile(r"[^/]*[*?\[].*", re.DOTALL)


def _ls_files(call: Invocation) -> Execution:
    call = _with_checked_pathspecs(call)
    command = call.command
    if not repository_of(call.cwd):
        yield NO_REPOSITORY
        return FATAL
    flags = [option.typed for option in command.options if option.name in _WHICH_FILES]
    paths = _listed(call, flags)
    inventory = _TrackedInventory(call, GIT_GREP.scope, paths)
    lists_tracked = command.has("--cached") or not command.has("--others")
    hides_untracked = lists_tracked and not command.has("--ignored")

    def find_hidden(_: FileInventory) -> Mapping[str, Exclusion]:
        return inventory.untracked() if hides_untracked else {}

    found = open_listing(call, paths, area=inventory.area, find_hidden=find_hidden)
    found.source.inventory = inventory
    if command.has("-z"):
        render = as_names(lambda path: os.path.relpath(path, call.cwd), b"\0")
    else:
        render = as_names(path_printer(call))
    yield call.results(found, render, one_line_each=not command.has("-z"))
    return 0


def _grep(call: Invocation) -> Execution:
    revisions = _revisions(call.command, in_its_folder(call).cwd)
    operands = tuple(each for each in call.command.operands if each not in revisions)
    call = _with_checked_pathspecs(replace(call, command=replace(call.command, operands=operands)))
    command, context = call.command, call.context
    if not repository_of(call.cwd):
        yield NO_REPOSITORY
        return FATAL
    if call.on_terminal:
        raise NotReplayed("on a terminal, git grep would run a pager")
    if len(revisions) > 1:
        raise NotReplayed("git grep in several commits is not modelled")
    if revisions:
        return (yield from grep_commit(call, revisions[0].text, command.paths))
    pattern, mode = searching.posix_pattern(command), _mode_of(command)
    around = searching.context_lines(command, last_flag_wins=True)
    printer = searching.posix_printer(call, pattern, around, many_files=True)
    binary = command.chosen("--text", "-I")
    as_text = binary == "--text" or (mode is not OutputMode.LINES and not binary)
    others = ["--others", "--exclude-standard"] if command.has("--untracked") else []
    scope = replace(GIT_GREP.scope, binary=as_text, named_paths=True)
    inventory = _TrackedInventory(call, scope, _listed(call, ["--cached", *others]))
    backend = GIT_GREP.describe(pattern)
    source = LineSearch(GIT_GREP, backend, inventory, context.runner, pattern, mode.unit)
    found = context.add(source)
    if error := searching.search_error(source):
        yield as_for_typed_pattern(error, command)
        return FATAL
    notices = {} if binary == "-I" else _binary_notices(source, call.cwd)
    printer = replace(printer, quote_name=path_printer(call))
    searched = [SearchedPath(inventory.top, inventory.top)]
    results = SearchPrinter(call, found, printer, mode, searched, {}, notices, Order.CODE_POINT)
    yield from results.parts()
    if mode is OutputMode.OTHER_FILES:
        return 0 if len(found) < len(source.counts) else 1
    return 0 if found or notices else 1


def _mode_of(command: ParsedCommand) -> OutputMode:
    """In git grep, `-L` overrides `-l` in either order."""
    mode = searching.posix_mode(command)
    is_overridden = mode is OutputMode.FILES and command.has(OutputMode.OTHER_FILES.value)
    return OutputMode.OTHER_FILES if is_overridden else mode


def _binary_notices(source: LineSearch, cwd: str) -> dict[str, BinaryNotice]:
    drops = (drop for drop in source.drops if drop.cause is Cause.BINARY)
    return dict.fromkeys(
        (path for drop in drops for path, _, _ in drop.slices),
        lambda path: OutputLine(os.fsencode(f"Binary file {os.path.relpath(path, cwd)} matches\n")),
    )


class _TrackedInventory(FileInventory):
    """The files that the pathspecs match. Those that git `listed` are in scope."""

    def __init__(self, call: Invocation, scope: Scope, listed: Sequence[str]) -> None:
        self._folders = _folders_named(call)
        self.top = os.path.commonpath([call.cwd, *self._folders])
        """The call's folder, or the one above it that a pathspec reaches up to."""
        area = Area(call.cwd, () if self.top == call.cwd else (self.top,), scope)
        super().__init__(call.context.roots, area, call.context.cancel)
        self._call, self._listed = call, dict.fromkeys(listed)

    @cached_property
    def entries(self) -> list[str]:
        files = (path for path in (*self._listed, *self._others) if os.path.isfile(path))
        return [
            path for path in files if not self.roots.is_link(path) and self.roots.contains(path)
        ]

    @property
    def searched_paths(self) -> list[str]:
        return self._folders

    def covers(self, path: str) -> bool:
        return any(is_under(path, top) for top in self.searched_paths)

    def asks_about(self, path: str) -> bool:
        # Git lists a nested repository as one entry.
        return not {*self._listed, *self._others}.isdisjoint([path, *ancestors(path)])

    def cached(self, key: Hashable, work: Callable[[], T], started: int | None = None) -> T:
        """Keep nothing. The cache goes by the area, but our entries depend on the pathspecs."""
        return work()

    def untracked(self) -> Mapping[str, Exclusion]:
        return {path: self.exclusion_of(path) or UNTRACKED for path in self._others}

    def exclusion_of(self, path: str) -> Exclusion | None:
        return None if path in self._listed else super().exclusion_of(path) or UNTRACKED

    @cached_property
    def _others(self) -> list[str]:
        """The files that git does not track. To git, a mounted folder is a single link."""
        others, mounts = [], self.roots.mounts
        for path in _listed(self._call, ["--others"]):
            if path in mounts and os.path.isdir(path):
                others += walk(path, lambda _: True, self._call.context.cancel).entries
            else:
                others.append(path)
        return [path for path in others if path not in self._listed]


def _with_checked_pathspecs(call: Invocation) -> Invocation:
    call = in_its_folder(call)
    for pathspec in call.command.paths:
        path = _path_in(pathspec, call)
        repository = repository_of(call.cwd) or call.cwd
        if path.startswith(":") or not is_under(call.locate(path), repository):
            raise NotReplayed(f"the pathspec {pathspec} is not modelled")
    return call


def _path_in(pathspec: str, call: Invocation) -> str:
    """The pathspec without its magic prefix. `:/` stands for the top of the repository."""
    if pathspec.startswith(":/") and pathspec[2:3] not in ("!", "^", ":"):
        return os.path.join(repository_of(call.cwd) or call.cwd, pathspec[2:])
    return _PATHSPEC_MAGIC.sub("", pathspec)


def _folders_named(call: Invocation) -> list[str]:
    """The absolute paths that the pathspecs name before any wildcard."""
    pathspecs = (each for each in call.command.paths if not _NAMES_NO_FOLDER.match(each))
    paths = [_path_in(pathspec, call) for pathspec in pathspecs]
    tops = [_FROM_A_WILDCARD.sub("", path) or "." for path in paths] or ["."]
    return [call.context.roots.resolve(top, call.cwd) for top in tops]


def _revisions(command: ParsedCommand, cwd: str | None) -> list[Argument]:
    """The operands that git takes for commits: those before `--`, or else those that name no path.

    With no `cwd` to look for the paths in, only `--` can tell.
    """
    if dashes := command.last("--"):
        return [each for each in command.path_operands if each.span < dashes.span]
    names = (each for each in command.path_operands if not _LIKE_A_PATHSPEC.search(each.text))
    return [each for each in names if cwd and not os.path.lexists(os.path.join(cwd, each.text))]


def _listed(call: Invocation, flags: Sequence[str]) -> list[str]:
    """The absolute paths that the real `git ls-files` gives for the command's pathspecs."""
    done = run_git(call, "ls-files", "-z", *flags, "--", *call.command.paths)
    if done.status:
        raise NotReplayed(f"git failed here: {done.stderr.strip()}")
    names = os.fsdecode(done.stdout).split("\0")[:-1]
    return [os.path.normpath(os.path.join(call.cwd, name)) for name in names]


def _check_grep(command: ParsedCommand) -> None:
    searching.check_max_count(command)
    if any(operand.text in ("(", ")") for operand in command.operands):
        raise NotReplayed("git grep's boolean expressions are not modelled")
    if command.has("--only-matching") and command.has("--invert-match"):
        raise NotReplayed("git grep -o with -v is not modelled")


def _listed_rows(command: ParsedCommand, logged: PrintedText) -> tuple[Row, ...] | None:
    is_plain = not (command.has("-z") or command.unlisted)
    return name_rows(logged_in_its_folder(command, logged)) if is_plain else None


def _grep_rows(command: ParsedCommand, logged: PrintedText) -> tuple[Row, ...] | None:
    """The rows of a logged git grep.

    A search in a commit gives None, since that commit's lines may differ from the folder's.
    """
    if logged.lines and _is_from_a_commit(logged.lines[0], command):
        return None
    logged, is_numbered = logged_in_its_folder(command, logged), command.has("--line-number")
    return search_rows(command, logged, is_numbered=is_numbered, names_single_file=True)


def _is_from_a_commit(line: str, command: ParsedCommand) -> bool:
    """With no `--`, the first operand was a commit if the line starts `operand:path`."""
    if not command.paths or command.has("--"):
        return bool(_revisions(command, None))
    operand, _, rest = line.partition(":")
    is_numbered = command.has("--line-number", "--count") and rest.partition(":")[0].isdecimal()
    return operand == command.paths[0] and not is_numbered and not _EXTENSION.search(operand)


class _PathspecRewriter(CommandRewriter):
    """git has no flag for a glob: its paths are globs."""

    searches_paths = True

    @property
    def glob(self) -> str | None:
        return globs[-1].text if (globs := self._globs()) else None

    def with_glob(self, glob: str | None) -> str | None:
        if not (globs := self._globs()):
            return None
        word = shlex.quote(glob.removeprefix("**/")) if glob else ""
        others = [(other.span, "") for other in globs[1:]]
        dashes = self.command.last("--")
        if dashes and not word and len(globs) == len(self.command.path_operands):
            others.append((dashes.span, ""))
        return self.changed((globs[0].span, word), *others)

    def searching_below(self, operand: Span, folder: str, glob: str) -> str:
        return self.changed((operand, shlex.quote(f":(glob){folder}/**/{glob}")))

    def _globs(self) -> list[Argument]:
        """The pathspecs that have a wildcard, or that leave files out."""
        pathspecs = self.command.path_operands
        return [
            each for each in pathspecs if _FROM_A_WILDCARD.search(each.text) or each.text[:1] == ":"
        ]


class _GitGrepRewriter(_PathspecRewriter, SearchRewriter):
    switches: ClassVar[Mapping[Switch, str]] = SEARCH_SWITCHES | {Switch.EXTENDED: "-E"}
    quoted_glob_effect = "in {glob}, git takes **/ for one folder or more, and never for none"

    def mistakes(self) -> Iterator[LineMistake]:
        yield from super().mistakes()
        for revision in _revisions(self.command, self.cwd):
            effect = f"git searched the commit {revision.text}, and not the files in the folder"
            yield LineMistake(self.changed((revision.span, "")), effect, Cause.OUTSIDE_PATH)
        if not self.command.has("--untracked"):
            untracked = self.changed(self.insertion("--untracked"))
            yield LineMistake(untracked, "git grep searches only the files that are tracked")


PROGRAMS = (
    Program(
        "git",
        flags=Grammar(f"-C=, -c {SETTING}=, -P --no-pager", flags_first=True),
        has_subcommands=True,
    ),
    Program(
        "git ls-files",
        flags=Grammar("-c --cached, -o --others, -i --ignored, --exclude-standard, -z"),
        kind=always(ToolKind.FIND),
        run=_ls_files,
        output=OutputFormat(rows=_listed_rows, error_names=ERROR_NAMES),
        remedies=_PathspecRewriter,
    ),
    Program(
        "git grep",
        flags=Grammar(
            searching.SEARCH_FLAGS
            + searching.POSIX_FLAGS
            + "--name-only -l --files-with-matches, --untracked, --no-color, -r"
        ),
        takes_pattern=True,
        kind=always(ToolKind.GREP),
        pattern=searching.posix_pattern,
        search_terms=searching.search_terms,
        sets_limit=searching.has_max_count,
        run=_grep,
        check=_check_grep,
        unsafe_flags=dict.fromkeys(("-O", "--open-files-in-pager", "--textconv"), RUNS_A_PROGRAM),
        output=OutputFormat(rows=_grep_rows, error_names=ERROR_NAMES),
        remedies=_GitGrepRewriter,
    ),
)
