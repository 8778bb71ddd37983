"""`sed -i`, as a change to a text. Only scripts that can do nothing but edit are taken."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from grepglass.search.backends.runner import Runner, find_program
from grepglass.search.sessions.trees.record.observations import as_bytes, as_text

_ADDRESS = r"(?:\d{1,9}|\$|/(?:\\.|[^/\\\n\[]|\[[^/\]\n]*\])+/)"
_RANGE = rf"\s*(?:{_ADDRESS}(?:,(?:{_ADDRESS}|\+\d{{1,9}}))?)? *"
# With every bracket closed before the next delimiter, all seds agree on where the flags are.
_SUBSTITUTION = (
    r"s([/#|,:@!%~])(?:\\.|\[(?:(?!\1)[^\]\n])*\]|(?!\1)[^\\\n\[])+\1"
    r"(?:\\[\s\S]|(?!\1)[^\\\n])*\1[gI\d]*"
)
_NEW_LINES = r"[aic](?:\\[\s\S]|[^\\\n])+"
_COMMAND = re.compile(rf"{_RANGE}(?:{_SUBSTITUTION}|d|{_NEW_LINES})[ \t]*(?:[;\n]\s*|\Z)")
_IN_PLACE = re.compile(r"-[Er]*i.*|--in-place.*")
_EXTENDED = re.compile(r"-[Er]+(?:i.*)?|--regexp-extended")


@dataclass(frozen=True, slots=True)
class SedEdit:
    """The script is given to sed with the text as its input. It opens no file."""

    script: str
    is_extended: bool
    runner: Runner

    def apply(self, text: str) -> str | None:
        argv = ["sed", *(["-E"] if self.is_extended else []), "-e", self.script]
        done = self.runner.run(argv, self.runner.roots.cwd, stdin=as_bytes(text))
        return None if done.status else as_text(done.stdout)

    def undo(self, text: str) -> str | None:
        return None


def is_in_place(words: Sequence[str]) -> bool:
    return any(map(_IN_PLACE.fullmatch, words))


def read_sed(words: Sequence[str], runner: Runner) -> tuple[SedEdit | None, list[str]]:
    """The edit that `sed -i` makes, or None if we cannot make it; and the files that it names."""
    scripts, operands, flags = [], [], []
    for previous, word in zip(["", *words], words, strict=False):
        if previous in ("-e", "--expression"):
            scripts.append(word)
        elif word.startswith("-"):
            flags.append(word)
        elif not (previous == "-i" and re.fullmatch(r"|\.\w+", word)):  # The Mac's backup suffix.
            operands.append(word)
    script = "\n".join(scripts) if scripts else "".join(operands[:1])
    is_known = all(f == "-e" or _IN_PLACE.fullmatch(f) or _EXTENDED.fullmatch(f) for f in flags)
    edit = SedEdit(script, any(map(_EXTENDED.fullmatch, flags)), runner)
    can_apply = is_known and _only_edits(script) and find_program("sed")
    return edit if can_apply else None, operands if scripts else operands[1:]


def _only_edits(script: str) -> bool:
    place = 0
    while place < len(script) and (command := _COMMAND.match(script, place)):
        place = command.end()
    return place == len(script) > 0 and "\0" not in script
