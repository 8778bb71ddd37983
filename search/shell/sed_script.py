"""The sed scripts that are replayed: those that print ranges of lines, or that only substitute."""

import re
from dataclasses import dataclass

from grepglass.search.shell.commands import ParsedCommand
from grepglass.search.shell.pipes import ALL
from grepglass.search.shell.syntax.nodes import NotReplayed

_NUMBER = r"[1-9]\d{0,17}"
_ADDRESS = rf"(?:{_NUMBER}|\$|/(?:\\.|[^/\\\n\[]|\[[^/\]\n]*\])+/)"
_END = r"[ \t]*(?:[;\n]\s*|\Z)"
_PRINT = re.compile(
    rf"\s*({_ADDRESS}(?:,(?:{_ADDRESS}|\+\d{{1,9}}))?) *(?:p|\{{ *p;? *\}}){_END}", re.ASCII
)
_QUIT = re.compile(rf"\s*({_NUMBER}) *q{_END}", re.ASCII)
# With every bracket closed before the next delimiter, all seds agree on where the flags are.
_SUBSTITUTE = re.compile(
    r"\s*s([/#|,:@!%])(?:\\.|\[(?:(?!\1)[^\]\n])*\]|(?!\1)[^\\\n\[])+\1"
    rf"(?:\\.|(?!\1)[^\\\n])*\1[gI]*{_END}"
)
_NUMBERS = re.compile(r"(\d+)(?:,(\$|\+?\d+))?")


@dataclass(frozen=True, slots=True)
class Printing:
    addresses: tuple[str, ...]
    last_line: int = ALL
    """Where the script quits."""

    @property
    def ranges(self) -> list[range] | None:
        """The lines of each address, from 1; None if that depends on the text."""
        ranges = []
        for address in self.addresses:
            if not (found := _NUMBERS.fullmatch(address)):
                return None
            first, end = int(found[1]), found[2] or found[1]
            last = ALL if end == "$" else max(first, int(end) + first * end.startswith("+"))
            ranges.append(range(first, min(last + 1, self.last_line + 1, ALL)))
        return ranges


def read_script(command: ParsedCommand) -> Printing | str:
    """What it prints, or else its substitutions."""
    script = "\n".join(pattern.text for pattern in command.patterns)
    place, addresses = 0, []
    if command.has("--quiet"):
        while found := _PRINT.match(script, place):
            addresses.append(found[1])
            place = found.end()
        if addresses and place == len(script):
            return Printing(tuple(addresses))
    if (quits := _QUIT.fullmatch(script, place)) and command.has("--quiet") == bool(addresses):
        return Printing(tuple(addresses) or ("1,$",), int(quits[1]))
    while not command.has("--quiet") and (found := _SUBSTITUTE.match(script, place)):
        if (place := found.end()) == len(script):
            return script
    raise NotReplayed(
        f"sed {script!r} may write or run something: only -n with p, and plain s, are replayed"
    )
