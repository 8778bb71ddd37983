"""Small changes to a command line. All that is not changed stays as it was typed."""

import os
import shlex
from collections.abc import Iterable, Iterator

from grepglass.search.errors import GrepglassError
from grepglass.search.explain.edits import Edits, Switch, ToolEdits
from grepglass.search.harnesses.profile import Profile
from grepglass.search.model import Call, Span
from grepglass.search.shell.commands import SEARCHERS, Command, commands_in
from grepglass.search.shell.flags import Option
from grepglass.search.tools.params import Role
from grepglass.search.tools.searches import AreaSearch, LineSearch
from grepglass.search.tools.source import Source
from grepglass.search.tools.tool import Kind, Tool

Change = tuple[Span, str]

_COMMON = {Switch.IGNORE_CASE: "-i", Switch.LITERAL: "-F", Switch.PERL: "-P", Switch.BINARY: "-a"}
_FLAGS = {
    "rg": _COMMON
    | {Switch.MULTILINE: "-U", Switch.CRLF: "--crlf", Switch.LINKS: "-L"}
    | {Switch.IGNORED: "--no-ignore", Switch.DOTFILES: "--hidden"},
    "grep": _COMMON
    | {Switch.EXTENDED: "-E", Switch.LINKS: "-R", Switch.IGNORED: "--no-ignore-files"},
    "git grep": _COMMON | {Switch.EXTENDED: "-E"},
    "find": {Switch.LINKS: "-L"},
    "ls": {Switch.DOTFILES: "-A"},
}
_LISTERS = ("find", "ls", "git ls-files")
_SYNTAXES = ("--extended-regexp", "--basic-regexp", "--fixed-strings")
_GLOBS = (
    "--glob",
    "--iglob",
    "--include",
    "--exclude",
    "--exclude-dir",
    "-name",
    "-iname",
    "-path",
)
_LIMITS = ("--max-count", "--max-columns")
_SLIPS = {
    "--replace": "in ripgrep, -r replaces each match, and does not mean recursive",
    "--word-regexp": "-w matches whole words only",
    "--line-regexp": "-x matches whole lines only",
    "--invert-match": "-v prints the lines that do not match",
    "--fixed-strings": "-F turns the regex into plain text",
    "--quiet": "-q prints nothing",
    "--files-without-match": "-L lists the files that do not match",
    "--max-depth": "the depth limit stops above the file",
    "-maxdepth": "the depth limit stops above the file",
}


def edits_for(profile: Profile, call: Call, root: str, source: Source | None) -> Edits | None:
    """`source` picks the command to change, in a line that has several."""
    if not (tool := profile.tool_for(call)):
        return None
    if tool.kind is not Kind.SHELL:
        return ToolEdits(profile, tool, call, root)
    try:
        return CommandEdits(profile, tool, call, root, source)
    except (GrepglassError, LookupError):
        return None


class CommandEdits(Edits):
    def __init__(
        self, profile: Profile, tool: Tool, call: Call, root: str, source: Source | None
    ) -> None:
        super().__init__(profile, tool, call, root)
        self._line: str = self.values[Role.COMMAND]
        self._cwd = source.survey.area.cwd if isinstance(source, AreaSearch) else root
        commands = [command.inner or command for command in commands_in(self._line)]
        self._command = min(commands, key=lambda c: _unlikeliness(c, source), default=commands[0])
        self._filters: list[Command] = []
        for later in commands[commands.index(self._command) + 1 :]:
            if later.piped_from is None:
                break
            self._filters.append(later)

    @property
    def glob(self) -> str | None:
        return option.text if (option := self._command.last(*_GLOBS)) else None

    def with_pattern(self, text: str) -> Call | None:
        command = self._command
        if command.program not in SEARCHERS or len(command.patterns) != 1:
            return None
        span = command.patterns[0].span
        is_attached = any(option.span == span for option in command.options)
        return None if is_attached else self._changed([(span, shlex.quote(text))])

    def with_glob(self, glob: str | None) -> Call | None:
        options = [o for o in self._command.options if o.name in (*_GLOBS, "--type")]
        if self._command.program == "find":
            if not glob or not options:
                return None
            test = (
                f"-path {shlex.quote('*/' + glob)}" if "/" in glob else f"-name {shlex.quote(glob)}"
            )
            return self._changed([(_extent(options[-1]), test)])
        flag = {"rg": "-g ", "grep": "--include="}.get(self._command.program)
        if not flag:
            return None
        added = [self._insertion(flag + shlex.quote(glob))] if glob else []
        return self._changed([*added, *(self._removal(option) for option in options)])

    def with_path(self, path: str) -> Call | None:
        command, relative = self._command, os.path.relpath(path, self._cwd)
        if command.piped_from is not None or command.program not in (*SEARCHERS, *_LISTERS):
            return None
        word = shlex.quote("./" + relative if relative.startswith("-") else relative)
        if old := command.operands[len(command.operands) - len(command.paths) :]:
            return self._changed([(old[0].span, word), *((rest.span, "") for rest in old[1:])])
        spans = [*(o.span for o in command.operands), *map(_extent, command.options)]
        end = command.name_span[1] if command.program == "find" or not spans else max(spans)[1]
        return self._changed([((end, end), " " + word)])

    def switched(self, switch: Switch) -> Call | None:
        command = self._command
        if switch is Switch.IGNORE_CASE and (name := command.last("-name", "-path")):
            return self._changed([(name.span, "-i" + name.name[1:])])
        if not (flag := _FLAGS.get(command.program, {}).get(switch)):
            return None
        chooses_syntax = switch in (Switch.LITERAL, Switch.PERL, Switch.EXTENDED)
        rivals = [o for o in command.options if chooses_syntax and o.name in _SYNTAXES]
        return self._changed([self._insertion(flag), *map(self._removal, rivals[:1])])

    def with_encoding(self, name: str) -> Call | None:
        return self._changed([self._insertion(f"-E {name}")]) if self._is("rg") else None

    def reaching(self, place: int | None, line: int | None) -> Iterator[Call | None]:
        for limit in (option for option in self._command.options if option.name in _LIMITS):
            yield self._changed([self._removal(limit)])
        yield from (self._without_stage(stage) for stage in reversed(self._filters))

    def corrected(self) -> Iterator[tuple[Call, str]]:
        return ((call, slip) for call, slip in self._slips() if call and call != self.call)

    def _slips(self) -> Iterator[tuple[Call | None, str]]:
        command = self._command
        for option in command.options:
            if option.name in _SLIPS:
                yield self._changed([self._removal(option)]), _SLIPS[option.name]
            glob = option.value if option.name in _GLOBS else None
            if glob and self._typed(glob.span) == glob.text:
                quoted = [(glob.span, shlex.quote(glob.text))]
                yield self._changed(quoted), "the shell expanded the glob, as it was not quoted"
        if self._is("rg") and not command.paths:
            yield self.with_path(self._cwd), "given no path, ripgrep read its empty input instead"
        if self._is("grep") and not command.has("--recursive", "--dereference-recursive"):
            yield self._changed([self._insertion("-r")]), "without -r, grep enters no folder"
        if self._is("git grep") and not command.has("--untracked"):
            untracked = self._changed([self._insertion("--untracked")])
            yield untracked, "git grep searches only the files that are tracked"
        for stage in self._filters:
            if stage.program in (*SEARCHERS, "wc", "uniq"):
                yield self._without_stage(stage), f"| {self._typed(stage.span)} drops it"

    def _is(self, program: str) -> bool:
        return self._command.program == program

    def _typed(self, span: Span) -> str:
        return self._line[span[0] : span[1]]

    def _insertion(self, flag: str) -> Change:
        end = self._command.name_span[1]
        return (end, end), " " + flag

    def _removal(self, option: Option) -> Change:
        """Whoever typed `rg -rn` meant two flags, so what follows a `-r` stays."""
        word, keeps_value = self._typed(option.span), option.name == "--replace"
        if word != option.typed and len(option.typed) == 2 and not word.startswith("--"):
            before, _, after = word.partition(option.typed[1])
            rest = before + after * (keeps_value or not option.value)
            return option.span if keeps_value else _extent(option), rest.removesuffix("-")
        return option.span if keeps_value and option.typed == "-r" else _extent(option), ""

    def _without_stage(self, stage: Command) -> Call | None:
        return self._changed([((stage.piped_from or 0, stage.span[1]), "")])

    def _changed(self, changes: Iterable[Change]) -> Call | None:
        line = self._line
        for (start, stop), text in sorted(changes, reverse=True):
            takes_its_space = not text and line[start - 1 : start] == " "
            line = line[: start - takes_its_space] + text + line[stop:]
        return self.setting({Role.COMMAND: line})


def _extent(option: Option) -> Span:
    return option.span[0], (option.value or option).span[1]


def _unlikeliness(command: Command, source: Source | None) -> tuple[bool, ...]:
    patterns = [pattern.text for pattern in command.patterns]
    is_its_own = isinstance(source, LineSearch) and source.pattern.text in patterns
    searches = command.program in (*SEARCHERS, *_LISTERS)
    return not is_its_own, command.piped_from is not None, not searches, command.program == "cd"
