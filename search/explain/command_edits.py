"""Small changes to a command line. All that is not changed stays as it was typed."""

import copy
import os
import re
import shlex
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise

from grepglass.search.backends.matcher import Pattern
from grepglass.search.errors import GrepglassError
from grepglass.search.explain.edits import (
    ArgumentMistake,
    CallEditor,
    Switch,
    ToolCallEditor,
    calls_with_pattern,
)
from grepglass.search.explain.interpretations import pattern_interpretations
from grepglass.search.harnesses.profile import Profile
from grepglass.search.model import Call, Cause, Span
from grepglass.search.pipeline.params import Role
from grepglass.search.pipeline.searches import AreaSearch, LineSearch
from grepglass.search.pipeline.source import Source
from grepglass.search.pipeline.tool import Tool, ToolKind
from grepglass.search.shell.commands import SEARCHERS, ParsedCommand, commands_in
from grepglass.search.shell.flags import Argument, ParsedFlag
from grepglass.search.shell.programs import grep, ripgrep_flags

Change = tuple[Span, str]

_COMMON = {Switch.IGNORE_CASE: "-i", Switch.LITERAL: "-F", Switch.PERL: "-P", Switch.BINARY: "-a"}
_FLAGS = {
    "rg": _COMMON
    | {Switch.MULTILINE: "-U", Switch.CRLF: "--crlf", Switch.LINKS: "-L"}
    | {Switch.IGNORED: "--no-ignore", Switch.DOTFILES: "--hidden"}
    | {Switch.NO_COLOUR: "--color=never"},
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
    "-ipath",
    "-wholename",
)
_LIMITS = ("--max-count", "--max-columns")
_NEGATIONS = ("-not", "!")
_FIND_TESTS = ("-type", "-size", "-mtime", "-mmin", "-newer", "-newermt", "-perm", "-mindepth")
_GREP_FILTERS = {"--include": "", "--exclude": "!", "--exclude-dir": "!"}
_WILDCARD = re.compile(r"[*?\[]")
_LINE_RANGE = re.compile(r"(\d{1,18}),(\d{1,18})p")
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


def editor_for(profile: Profile, call: Call, root: str, source: Source | None) -> CallEditor | None:
    """`source` picks the command to change, in a line that has several."""
    if not (tool := profile.tool_for(call)):
        return None
    if tool.kind is not ToolKind.SHELL:
        return ToolCallEditor(profile, tool, call, root)
    try:
        return CommandEditor(profile, tool, call, root, source)
    except (GrepglassError, LookupError):
        return None


class CommandEditor(CallEditor):
    def __init__(
        self, profile: Profile, tool: Tool, call: Call, root: str, source: Source | None
    ) -> None:
        super().__init__(profile, tool, call, root)
        self._line: str = self.values[Role.COMMAND]
        self._cwd = source.inventory.area.cwd if isinstance(source, AreaSearch) else root
        commands = [_past_xargs(command) for command in commands_in(self._line)]
        self._command = min(commands, key=lambda c: _unlikeliness(c, source), default=commands[0])
        self._filters: list[ParsedCommand] = []
        for later in commands[commands.index(self._command) + 1 :]:
            if later.piped_from is None:
                break
            self._filters.append(later)

    @property
    def glob(self) -> str | None:
        globs = [option.text for option in self._globs()] or [s.text for s in self._pathspecs()]
        return globs[-1] if globs else None

    @property
    def pattern(self) -> Pattern | None:
        lists = self._command.program in _LISTERS or self._command.has("--files")
        # After a listing a filter looks at names, and only xargs opens the files.
        later = self._filters if not lists or self.file_listing() else ()
        for command in (self._command, *later):
            if command.program in SEARCHERS and command.patterns and not command.has("--files"):
                with suppress(GrepglassError):
                    reader = ripgrep_flags if command.program == "rg" else grep
                    pattern: Pattern = reader.pattern_of(command)
                    return pattern
        return None

    def with_pattern(self, text: str) -> Call | None:
        command = self._command
        if command.program not in SEARCHERS or len(command.patterns) != 1:
            return None
        span = command.patterns[0].span
        is_attached = any(option.span == span for option in command.options)
        return None if is_attached else self._changed([(span, shlex.quote(text))])

    def with_glob(self, glob: str | None) -> Call | None:
        if pathspecs := self._pathspecs():
            first, *rest = (pathspec.span for pathspec in pathspecs)
            word = shlex.quote(glob.removeprefix("**/")) if glob else ""
            return self._changed([(first, word), *((span, "") for span in rest)])
        if self._is("find"):
            if not glob or not (options := self._globs()):
                return None
            glob = glob.removeprefix("**/")
            test = (
                f"-path {shlex.quote('*/' + glob)}" if "/" in glob else f"-name {shlex.quote(glob)}"
            )
            return self._changed([(_extent(options[-1]), test)])
        flag = {"rg": "-g ", "grep": "--include="}.get(self._command.program)
        if not flag:
            return None
        options = [o for o in self._command.options if o.name in (*_GLOBS, "--type", "--type-not")]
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

    def with_switch(self, switch: Switch) -> Call | None:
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

    def past_the_cap(self, place: int | None, line: int | None) -> Iterator[Call | None]:
        for limit in (option for option in self._command.options if option.name in _LIMITS):
            yield self._changed([self._removal(limit)])
        for stage in (self._command, *self._filters) if line and not self.pattern else ():
            scripts = stage.patterns if stage.program == "sed" else ()
            if len(scripts) == 1 and (ends := _LINE_RANGE.fullmatch(scripts[0].text)):
                last = (line or 1) + max(0, int(ends[2]) - int(ends[1]))
                yield self._changed([(scripts[0].span, f"'{line},{last}p'")])
        yield from (self._without_stage(stage) for stage in reversed(self._filters))

    def file_listing(self) -> Call | None:
        ends = (c.piped_from for c in commands_in(self._line) if c.program == "xargs")
        end = next(filter(None, ends), None)
        return self.with_arguments({Role.COMMAND: self._line[:end]}) if end else None

    def mistakes(self) -> Iterator[ArgumentMistake]:
        found = (*self._in_flags(), *self._in_what_is_missing(), *self._in_tests())
        return (s for s in (*found, *self._in_filters()) if s.call and s.call != self.call)

    def _in_flags(self) -> Iterator[ArgumentMistake]:
        for option in self._command.options:
            if option.name in _SLIPS:
                yield ArgumentMistake(self._changed([self._removal(option)]), _SLIPS[option.name])
            glob = option.value if option.name in _GLOBS else None
            if glob and self._typed(glob.span) == glob.text:
                quoted = self._changed([(glob.span, shlex.quote(glob.text))])
                yield ArgumentMistake(quoted, "the shell expanded the glob, as it was not quoted")
            if self._is("rg") and option.typed == "-E":
                call = self._changed([self._removal(option)])
                yield ArgumentMistake(call, "in ripgrep, -E names an encoding", Cause.ERROR)
            if self._is("rg") and option.name in _GREP_FILTERS and option.value:
                flag = "-g " + shlex.quote(_GREP_FILTERS[option.name] + option.text)
                call = self._changed([(option.span, flag)])
                yield ArgumentMistake(
                    call, f"ripgrep has no {option.name}; its filter is -g", Cause.ERROR
                )
            elif not option.is_listed and self._command.program in SEARCHERS:
                call = self._changed([(option.span, "-e " + self._typed(option.span))])
                yield ArgumentMistake(
                    call, "a pattern that starts with a dash is read as flags", Cause.ERROR
                )

    def _in_what_is_missing(self) -> Iterator[ArgumentMistake]:
        command = self._command
        if self._is("rg") and not command.paths:
            effect = "given no path, ripgrep read its empty input instead"
            yield ArgumentMistake(self.with_path(self._cwd), effect)
        if self._is("grep") and not command.has("--recursive", "--dereference-recursive"):
            yield ArgumentMistake(
                self._changed([self._insertion("-r")]), "without -r, grep enters no folder"
            )
        if self._is("git grep") and not command.has("--untracked"):
            untracked = self._changed([self._insertion("--untracked")])
            yield ArgumentMistake(untracked, "git grep searches only the files that are tracked")

    def _in_tests(self) -> Iterator[ArgumentMistake]:
        """Those of `find`, each left out in turn."""
        options = self._command.options if self._is("find") else ()
        for before, option in pairwise([None, *options]):
            if not option or option.name not in (*_FIND_TESTS, *_GLOBS, "-prune"):
                continue
            is_negated = before and before.name in _NEGATIONS
            span = (before.span[0] if before and is_negated else option.span[0]), _extent(option)[1]
            if is_negated or option.name not in _GLOBS:
                cause = Cause.ARGUMENTS if option.name in _FIND_TESTS else Cause.GLOB
                yield ArgumentMistake(
                    self._changed([(span, "")]), f"{self._typed(span)} leaves it out", cause
                )

    def _in_filters(self) -> Iterator[ArgumentMistake]:
        """After a listing or a read, the first filter is the search itself, and no mistake."""
        has_searched = self._command.program in SEARCHERS and not self._command.has("--files")
        for stage in self._filters:
            typed = f"| {self._typed(stage.span)}"
            selects = stage.program in SEARCHERS and not stage.has("--invert-match")
            editor = copy.copy(self)
            editor._command = stage
            if selects and (pattern := editor.pattern):
                for cause, wanted, condition in pattern_interpretations(pattern):
                    effect = f"{typed} matches it {condition}"
                    yield from (
                        ArgumentMistake(c, effect, cause)
                        for c in calls_with_pattern(editor, pattern, wanted)
                    )
            if stage.program in (*SEARCHERS, "wc", "uniq") and (has_searched or not selects):
                yield ArgumentMistake(self._without_stage(stage), f"{typed} drops it")
            has_searched = has_searched or selects

    def _globs(self) -> list[ParsedFlag]:
        """In `find`, only those that pick files, and not those that leave some out."""
        options = self._command.options
        pruned = [place for place, option in enumerate(options) if option.name == "-prune"]
        return [
            option
            for before, option in pairwise([None, *options[pruned[-1] if pruned else 0 :]])
            if option and option.name in _GLOBS and not (before and before.name in _NEGATIONS)
        ]

    def _pathspecs(self) -> list[Argument]:
        """Those of git's paths that are globs, or that leave files out."""
        command = self._command
        paths = command.operands[len(command.operands) - len(command.paths) :]
        globs = [path for path in paths if _WILDCARD.search(path.text) or path.text[:1] == ":"]
        return globs if command.program.startswith("git ") else []

    def _is(self, program: str) -> bool:
        return self._command.program == program

    def _typed(self, span: Span) -> str:
        return self._line[span[0] : span[1]]

    def _insertion(self, flag: str) -> Change:
        end = self._command.name_span[1]
        return (end, end), " " + flag

    def _removal(self, option: ParsedFlag) -> Change:
        """Whoever typed `rg -rn` meant two flags, so what follows a `-r` or `-E` stays."""
        word, keeps_value = self._typed(option.span), option.name in ("--replace", "--encoding")
        if word != option.typed and len(option.typed) == 2 and not word.startswith("--"):
            before, _, after = word.partition(option.typed[1])
            rest = before + after * (keeps_value or not option.value)
            return option.span if keeps_value else _extent(option), rest.removesuffix("-")
        return option.span if keeps_value and len(option.typed) == 2 else _extent(option), ""

    def _without_stage(self, stage: ParsedCommand) -> Call | None:
        return self._changed([((stage.piped_from or 0, stage.span[1]), "")])

    def _changed(self, changes: Iterable[Change]) -> Call | None:
        line = self._line
        for (start, stop), text in sorted(changes, reverse=True):
            takes_its_space = not text and line[start - 1 : start] == " "
            line = line[: start - takes_its_space] + text + line[stop:]
        return self.with_arguments({Role.COMMAND: line})


def _past_xargs(command: ParsedCommand) -> ParsedCommand:
    inner = command.inner
    return replace(inner, piped_from=command.piped_from) if inner else command


def _extent(option: ParsedFlag) -> Span:
    return option.span[0], (option.value or option).span[1]


def _unlikeliness(command: ParsedCommand, source: Source | None) -> tuple[bool, ...]:
    patterns = [pattern.text for pattern in command.patterns]
    is_its_own = isinstance(source, LineSearch) and source.pattern.text in patterns
    searches = command.program in (*SEARCHERS, *_LISTERS)
    return not is_its_own, command.piped_from is not None, not searches, command.program == "cd"
