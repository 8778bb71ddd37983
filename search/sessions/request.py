"""What a call asked for, in the same terms whether it went to a tool or to a shell."""

import os
import re
from dataclasses import dataclass
from functools import lru_cache

from grepglass.search.errors import GrepglassError
from grepglass.search.harnesses.translation import Values
from grepglass.search.pipeline.params import Role
from grepglass.search.shell.commands import SEARCHERS, ParsedCommand, commands_in

_NAME_FILTERS = ("-name", "-iname", "-path", "-ipath")
_ESCAPE = re.compile(r"\\.|\[[^]]*\]")
_WORD = re.compile(r"[^\W\d]\w{2,}")
_KEYWORDS = frozenset(
    (
        *("def", "class", "function", "func", "const", "let", "var", "struct", "enum", "type"),
        *("interface", "impl", "trait", "pub", "async", "export", "import", "from", "return"),
        *("public", "private", "static", "void", "self", "this", "new", "the", "and", "src"),
    )
)


@dataclass(frozen=True, slots=True)
class Request:
    pattern: str = ""
    paths: tuple[str, ...] = ()
    """As typed."""
    is_limited: bool = False
    """The agent itself set a limit: an argument, a range of lines, `head` or `-m`."""
    is_threaded: bool = False
    """A command line whose results come in whichever order ripgrep's threads end."""

    @property
    def terms(self) -> frozenset[str]:
        """The names that the pattern looks for, in lower case."""
        words = _WORD.findall(_ESCAPE.sub(" ", self.pattern).lower())
        return frozenset(words) - _KEYWORDS


def request_of(values: Values) -> Request:
    if Role.COMMAND in values:
        return _from_command_line(values[Role.COMMAND])
    paths = (values[Role.PATH],) if Role.PATH in values else ()
    return Request(values.get(Role.PATTERN, ""), paths, bool(values.get(Role.LIMIT)))


@lru_cache(maxsize=1024)
def _from_command_line(line: str) -> Request:
    try:
        commands = [command.inner or command for command in commands_in(line)]
    except GrepglassError:
        return Request()
    patterns = [pattern for command in commands for pattern in _patterns_of(command)]
    folder, paths = "", []
    for command in commands:
        if command.program == "cd" and command.paths:
            folder = os.path.join(folder, command.paths[0])
        elif command.piped_from is None and command.program != "echo":
            paths += [os.path.join(folder, path) for path in command.paths]
    programs = {command.program for command in commands}
    is_sorted = "sort" in programs or any(c.has("--sort", "--sortr") for c in commands)
    return Request(
        "|".join(patterns),
        tuple(paths),
        is_limited=bool(programs & {"head", "tail", "sed"})
        or any(command.has("--max-count") for command in commands),
        is_threaded="rg" in programs and not is_sorted,
    )


def _patterns_of(command: ParsedCommand) -> list[str]:
    if command.program == "find":
        return [name for flag in _NAME_FILTERS for name in command.values(flag)]
    if command.program not in SEARCHERS or command.has("--invert-match"):
        return []
    if command.has("--files"):
        return [glob for glob in command.values("--glob") if not glob.startswith("!")]
    return [pattern.text for pattern in command.patterns]
