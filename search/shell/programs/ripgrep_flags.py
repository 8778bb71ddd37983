"""Reads a typed `rg` command as a pattern, an area and a layout."""

import re
from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from grepglass.search.backends.choice import RIPGREP
from grepglass.search.backends.matcher import Pattern
from grepglass.search.backends.ripgrep_flags import pattern_flags
from grepglass.search.pipeline.grep_output import GrepLayout
from grepglass.search.pipeline.order import Order
from grepglass.search.scope.area import RIPGREP_IGNORE_FILES, Area, Links, Scope
from grepglass.search.scope.globs import either_case
from grepglass.search.shell.invocation import Invocation
from grepglass.search.shell.programs.kit.line_printer import LinePrinter
from grepglass.search.shell.programs.kit.searching import (
    SEARCH_FLAGS,
    OutputMode,
    context_lines,
    prints_names,
)
from grepglass.search.shell.syntax.command import ParsedCommand
from grepglass.search.shell.syntax.flags import Argument, Grammar
from grepglass.search.shell.syntax.nodes import NotReplayed

_ENTRIES = (
    SEARCH_FLAGS
    + """
    -x --line-regexp, -s --case-sensitive, -S --smart-case, -P --pcre2, -U --multiline,
    --multiline-dotall, --crlf, --no-unicode, -C --context=, -N --no-line-number,
    -H --with-filename, -I --no-filename, --heading, --no-heading, --color=, --column, --trim,
    -r --replace=, -M --max-columns=, --max-columns-preview, -0 --null, --no-messages,
    --files, --files-without-match, --count-matches, --sort=, --sortr=, -j --threads=,
    -g --glob=, --iglob=, -t --type=, -T --type-not=, -d --maxdepth --max-depth=, --max-filesize=,
    -. --hidden, --no-hidden, -u --unrestricted, --no-ignore, --no-ignore-vcs, --no-ignore-dot,
    --no-ignore-parent, --no-require-git, -L --follow, --no-follow, --binary,
    --sort-files, --glob-case-insensitive, --mmap, --no-mmap,
    --no-config, --line-buffered, -E --encoding=
    """
)
FLAGS = Grammar(_ENTRIES)

_CONFIG_FLAGS = Grammar(_ENTRIES + ", --colors=, --type-add=")
_CHANGE_THE_MATCH = (
    *("--word-regexp", "--line-regexp", "--invert-match", "--pcre2", "--multiline"),
    *("--multiline-dotall", "--crlf", "--no-unicode"),
)
_CHANGE_THE_LINE = (
    *("--only-matching", "--replace", "--max-columns", "--max-columns-preview", "--trim"),
    "--column",
)
_MODE_FLAGS = ("--files-with-matches", "--files-without-match", "--count", "--count-matches")
_SORTS = {"path": Order.PATH, "modified": Order.OLDEST, "none": Order.THREADS}
_NOT_LITERAL = re.compile(r"\\[pPxuU]\{[^}]*\}|\\[pP].|\\.|\(\?P?<\w+>|\(\?[a-zA-Z-]+")
_SIZE = re.compile(r"(\d{1,12})([KMG]?)", re.ASCII)
_SIZE_UNITS = {"": 1, "K": 1024, "M": 1024**2, "G": 1024**3}


def pattern_of(command: ParsedCommand) -> Pattern:
    if not command.patterns:
        raise NotReplayed("rg was given no pattern")
    first, *others = (pattern.text for pattern in command.patterns)
    is_literal = command.has("--fixed-strings")
    case = command.chosen("--ignore-case", "--case-sensitive", "--smart-case")
    letters = "".join([first, *others])
    letters = letters if is_literal else _NOT_LITERAL.sub("", letters)
    ignore_case = case == "--ignore-case" or (case == "--smart-case" and letters == letters.lower())
    flags = [option.name for option in command.options if option.name in _CHANGE_THE_MATCH]
    flags += [word for other in others for word in ("-e", other)]
    flags += [f"--encoding={name}" for name in command.values("--encoding")]
    return Pattern(first, ignore_case, is_literal, flags=tuple(flags))


def mode_of(command: ParsedCommand) -> OutputMode:
    """In rg, `-q` overrides the others, and of those the last one applies."""
    chosen = command.chosen("--quiet") or command.chosen(*_MODE_FLAGS) or ""
    if chosen != "--quiet" and command.has("--files"):
        return OutputMode.FILES
    return OutputMode.COUNT if chosen == "--count-matches" else OutputMode(chosen)


def counts_matches(command: ParsedCommand) -> bool:
    """Whether rg prints how many matches each file has, and not how many matching lines."""
    if mode_of(command) is not OutputMode.COUNT or command.has("--invert-match"):
        return False
    is_asked = command.chosen(*_MODE_FLAGS) == "--count-matches"
    return is_asked or command.has("--only-matching", "--multiline")


def order_of(command: ParsedCommand) -> Order:
    option = command.last("--sort", "--sortr")
    if command.has("--sort-files"):
        if option:
            raise NotReplayed(f"rg --sort-files with {option.typed} is not modelled")
        return Order.PATH
    if not option:
        return Order.WALK if command.count("--threads") == 1 else Order.THREADS
    if option.text not in _SORTS or (option.text == "modified" and len(command.paths) > 1):
        raise NotReplayed(f"rg {option.typed} {option.text} is not modelled here")
    return _SORTS[option.text]


def numbering_rg(pattern: Pattern) -> tuple[str, ...]:
    """The real command that prints the matching lines of its input, numbered."""
    return ("rg", "--no-config", "--line-number", "--text", *pattern_flags(pattern))


class RipgrepConfig(NamedTuple):
    """The flags of a ripgrep config. Each flag's span is its line in the file."""

    command: ParsedCommand
    excluded: Mapping[str, int]
    """The globs that it leaves out, with their lines. What they match counts as hidden."""


@lru_cache
def read_config(lines: tuple[str, ...]) -> RipgrepConfig:
    """Flags that only define colours or file types are dropped."""
    words = [Argument(line, (number, number)) for number, line in enumerate(lines, 1)]
    options, _ = _CONFIG_FLAGS.split(word for word in words if word.text[:1] not in ("", "#"))
    kept, excluded = [], {}
    for option in options:
        if option.name == "--glob" and option.text.startswith("!"):
            excluded[option.text[1:]] = option.full_span[1]
        elif option.name not in ("--colors", "--type-add"):
            kept.append(option)
    return RipgrepConfig(ParsedCommand("rg", tuple(kept)), excluded)


def config_for(call: Invocation) -> RipgrepConfig:
    """The config that this command obeys. Raises `NotReplayed` for a flag that we do not model."""
    lines = () if call.command.has("--no-config") else call.context.behaviour.ripgrep_config
    config = read_config(lines)
    if option := config.command.unlisted:
        raise NotReplayed(f"{option.typed} in the ripgrep config is not modelled")
    if call.command.has("--type", "--type-not") and any("--type-add" in line for line in lines):
        raise NotReplayed("--type-add in the ripgrep config is not modelled")
    return config


def scope_of(command: ParsedCommand) -> Scope:
    unrestricted = len(command.values("--unrestricted"))
    ignores = not (command.has("--no-ignore") or unrestricted)
    dotfiles = command.chosen("--hidden", "--no-hidden") == "--hidden" or unrestricted > 1
    return Scope(
        dotfiles=dotfiles,
        dot_folders=dotfiles,
        gitignore=ignores and not command.has("--no-ignore-vcs"),
        require_git=not command.has("--no-require-git"),
        ignore_files=RIPGREP_IGNORE_FILES if ignores and not command.has("--no-ignore-dot") else (),
        parent_ignore_files=not command.has("--no-ignore-parent"),
        links=Links.ALL if command.chosen("--follow", "--no-follow") == "--follow" else Links.NONE,
        max_size=_max_size(command),
        binary=command.has("--text", "--binary") or unrestricted > 2,
    )


def area_of(call: Invocation) -> Area:
    command = call.command
    scope = replace(scope_of(command), excluded_by_default=tuple(config_for(call).excluded))
    cased = either_case if command.has("--glob-case-insensitive") else str
    globs = (*map(cased, command.values("--glob")), *map(either_case, command.values("--iglob")))
    types = tuple(
        f"!{option.text}" if option.name == "--type-not" else option.text
        for option in command.options
        if option.name in ("--type", "--type-not")
    )
    depth = command.count("--max-depth")
    return Area(call.cwd, tuple(command.paths), scope, globs, types, max_depth=depth)


def prints_numbers(command: ParsedCommand, *, usually: bool) -> bool:
    chosen = command.chosen("--line-number", "--no-line-number")
    return (usually or command.has("--column")) if chosen is None else chosen == "--line-number"


def prints_headings(command: ParsedCommand, *, on_terminal: bool) -> bool:
    chosen = command.chosen("--heading", "--no-heading")
    return on_terminal if chosen is None else chosen == "--heading"


def printer_of(call: Invocation, pattern: Pattern | None, *, many_files: bool) -> LinePrinter:
    command = call.command
    colour = command.value("--color", "auto")
    if colour not in ("auto", "never", "always", "ansi"):
        raise NotReplayed(f"rg --color {colour} is not modelled")
    is_automatic = colour == "auto" and call.on_terminal and call.shell.colour and RIPGREP.available
    layout = GrepLayout(
        prints_names(command, usually=many_files),
        prints_numbers(command, usually=call.on_terminal and call.stdin is None),
        *context_lines(command),
        heading=prints_headings(command, on_terminal=call.on_terminal),
        colour=is_automatic or colour in ("always", "ansi"),
        null=command.has("--null"),
    )
    if pattern and mode_of(command) is OutputMode.LINES:
        return LinePrinter(layout, _rewriting_argv(command, pattern, layout))
    return LinePrinter(layout)


def _rewriting_argv(
    command: ParsedCommand, pattern: Pattern, layout: GrepLayout
) -> tuple[str, ...]:
    changes = [
        f"{option.name}={option.text}" if option.value else option.name
        for option in command.options
        if option.name in _CHANGE_THE_LINE
    ]
    if command.has("--multiline") and changes:
        raise NotReplayed(f"rg -U with {changes[0]} is not modelled")
    if command.has("--encoding") and layout.has_context:
        raise NotReplayed("rg --encoding with context lines is not modelled")
    if layout.colour:
        changes.append("--color=always")
    if not changes:
        return ()
    if layout.has_context:
        changes.append("--passthru")
    already_decoded = replace(pattern, flags=(*pattern.flags, "--encoding=none"))
    return (*numbering_rg(already_decoded), *changes)


def _max_size(command: ParsedCommand) -> int | None:
    if not command.has("--max-filesize"):
        return None
    if not (found := _SIZE.fullmatch(command.value("--max-filesize"))):
        raise NotReplayed("this --max-filesize is not modelled")
    return int(found[1]) * _SIZE_UNITS[found[2]]
