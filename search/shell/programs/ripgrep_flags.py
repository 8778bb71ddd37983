"""Reads a typed `rg` command as a pattern, an area and a layout."""

import re
from dataclasses import replace

from grepglass.search.backends.choice import RIPGREP
from grepglass.search.backends.matcher import Pattern
from grepglass.search.backends.ripgrep_flags import pattern_flags
from grepglass.search.scope.area import RIPGREP_IGNORE_FILES, Area, Links, Scope
from grepglass.search.scope.globs import either_case
from grepglass.search.shell.commands import ParsedCommand
from grepglass.search.shell.programs.printer import Layout
from grepglass.search.shell.programs.searching import OutputMode, context_of
from grepglass.search.shell.run import Run
from grepglass.search.shell.syntax.nodes import NotReplayed

_CHANGE_THE_MATCH = (
    *("--word-regexp", "--line-regexp", "--invert-match", "--pcre2", "--multiline"),
    *("--multiline-dotall", "--crlf", "--no-unicode"),
)
_CHANGE_THE_LINE = (
    *("--only-matching", "--replace", "--max-columns", "--max-columns-preview", "--trim"),
    "--column",
)
_NOT_LITERAL = re.compile(r"\\[pPxuU]\{[^}]*\}|\\[pP].|\\.|\(\?P?<\w+>|\(\?[a-zA-Z-]+")
_SIZE = re.compile(r"(\d{1,12})([KMG]?)", re.ASCII)


def pattern_of(command: ParsedCommand) -> Pattern:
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


def filter_argv(pattern: Pattern) -> tuple[str, ...]:
    return ("rg", "--no-config", "--line-number", "--text", *pattern_flags(pattern))


def unrestricted(command: ParsedCommand) -> int:
    return len(command.values("--unrestricted"))


def area_of(run: Run) -> Area:
    command = run.command
    obeys = not (command.has("--no-ignore") or unrestricted(command))
    dotfiles = command.chosen("--hidden", "--no-hidden") == "--hidden" or unrestricted(command) > 1
    scope = Scope(
        dotfiles=dotfiles,
        dot_folders=dotfiles,
        gitignore=obeys and not command.has("--no-ignore-vcs"),
        require_git=not command.has("--no-require-git"),
        ignore_files=RIPGREP_IGNORE_FILES if obeys and not command.has("--no-ignore-dot") else (),
        parent_ignore_files=not command.has("--no-ignore-parent"),
        links=Links.ALL if command.chosen("--follow", "--no-follow") == "--follow" else Links.NONE,
        max_size=_size(command),
        binary=command.has("--text", "--binary") or unrestricted(command) > 2,
    )
    spelled = either_case if command.has("--glob-case-insensitive") else str
    globs = (*map(spelled, command.values("--glob")), *map(either_case, command.values("--iglob")))
    types = tuple(
        "!" * (option.name == "--type-not") + option.text
        for option in command.options
        if option.name in ("--type", "--type-not")
    )
    depth = command.count("--max-depth")
    return Area(run.cwd, tuple(command.paths), scope, globs, types, max_depth=depth)


def layout_of(run: Run, pattern: Pattern | None, *, many_files: bool) -> Layout:
    command = run.command
    colour = command.value("--color", "auto")
    if colour not in ("auto", "never", "always", "ansi"):
        raise NotReplayed(f"rg --color {colour} is not modelled")
    is_automatic = colour == "auto" and run.on_terminal and run.shell.colour and RIPGREP.available
    is_coloured = is_automatic or colour in ("always", "ansi")
    names = command.chosen("--with-filename", "--no-filename")
    numbers = command.chosen("--line-number", "--no-line-number")
    heading = command.chosen("--heading", "--no-heading")
    usually_numbered = command.has("--column") or (run.on_terminal and run.stdin is None)
    return Layout(
        many_files if names is None else names == "--with-filename",
        usually_numbered if numbers is None else numbers == "--line-number",
        *context_of(command),
        heading=run.on_terminal if heading is None else heading == "--heading",
        colour=is_coloured,
        null=command.has("--null"),
        rewriter=_rewriter(command, pattern, is_coloured) if pattern else (),
    )


def _rewriter(command: ParsedCommand, pattern: Pattern, is_coloured: bool) -> tuple[str, ...]:
    changes = [
        f"{option.name}={option.text}" if option.value else option.name
        for option in command.options
        if option.name in _CHANGE_THE_LINE
    ]
    is_multiline = command.has("--multiline")
    if OutputMode.of(command) is OutputMode.COUNT and (
        is_multiline or command.has("--only-matching")
    ):
        raise NotReplayed("rg -c is not modelled where it counts matches rather than lines")
    if is_multiline and changes:
        raise NotReplayed(f"rg -U with {changes[0]} is not modelled")
    if command.has("--encoding") and any(context_of(command)):
        raise NotReplayed("rg --encoding with context lines is not modelled")
    changes += ["--color=always"] * is_coloured
    if not changes:
        return ()
    decoded = replace(pattern, flags=(*pattern.flags, "--encoding=none"))
    return (*filter_argv(decoded), *changes, *["--passthru"] * any(context_of(command)))


def _size(command: ParsedCommand) -> int | None:
    if not command.has("--max-filesize"):
        return None
    if not (found := _SIZE.fullmatch(command.value("--max-filesize"))):
        raise NotReplayed("this --max-filesize is not modelled")
    return int(found[1]) << 10 * " KMG".index(found[2] or " ")
