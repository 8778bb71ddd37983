"""Works out which shell ran a session's commands, when the log does not name it."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from grepglass.search.logs.builder import SessionBuilder
from grepglass.search.logs.folders import is_windows_path
from grepglass.search.logs.hooks import command_in
from grepglass.search.logs.session import LoggedCall, ShellName

_SHELL_PROGRAMS: dict[str, ShellName] = {
    "bash": "bash",
    "zsh": "zsh",
    "powershell": "powershell",
    "pwsh": "powershell",
}
# A shell's own errors begin with its name. Claude Code runs zsh's commands through `eval`.
_OWN_ERRORS: dict[ShellName, re.Pattern[str]] = {
    "zsh": re.compile(r"^(?:Output: )?(?:\(eval\)|zsh)(?::[a-z]+)?:\d+: ", re.MULTILINE),
    "bash": re.compile(r"^(?:Output: )?(?:/\S*/)?bash: (?:-c: |eval: )?line \d+: ", re.MULTILINE),
    "powershell": re.compile(r"^ *\+ FullyQualifiedErrorId +: ", re.MULTILINE),
}
_WORDS_OF_OWN_ERRORS = ("(eval):", "sh:", "FullyQualifiedErrorId")
"""Few replies hold one of these, and only those need the slower patterns."""
_NAMES_A_SHELL = re.compile(r"\b(?:(?:ba|z)?sh|pwsh|powershell|ssh|docker)\b")
_CMDLET = re.compile(r"\s*(?:Get-Content|Get-ChildItem|Select-String|Test-Path)\b")
_GLOB_THAT_STOPS_ZSH = re.compile(r" --(?:include|exclude)=\*\.\w")
_ENDS_OF_A_REPLY = 600
_ZSH_ASSUMED = "The log does not name the shell. It was made on a Mac, so zsh is assumed."


@dataclass(frozen=True, slots=True)
class DefaultShells:
    """The shell that a harness uses on each system, unless the user has chosen another."""

    mac: ShellName | None = None
    windows: ShellName | None = None


def shell_named(program: str) -> ShellName | None:
    """Name the shell at a path such as `/bin/zsh` or `C:\\…\\pwsh.exe`, if it is one we know."""
    name = re.split(r"[/\\]", program)[-1].lower()
    return _SHELL_PROGRAMS.get(name.removesuffix(".exe"))


def record_inferred_shell(
    builder: SessionBuilder, calls: Iterable[LoggedCall], defaults: DefaultShells
) -> None:
    """Set the session's shell from its commands and their errors, or else from its system."""
    commands = list(_commands(calls))
    signs = Counter(filter(None, (_shell_shown(line, reply) for line, reply in commands)))
    if signs:
        builder.shell = signs.most_common(1)[0][0]
    elif is_windows_path(builder.cwd):
        builder.shell = defaults.windows
    elif builder.cwd.startswith("/Users/"):
        builder.shell = defaults.mac
        # The two shells differ only where there is a glob to expand.
        if builder.shell == "zsh" and any("**" in line for line, _ in commands):
            builder.assume(_ZSH_ASSUMED)


def _commands(calls: Iterable[LoggedCall]) -> Iterator[tuple[str, str]]:
    """Yield each command line that was answered, and its reply."""
    for call in calls:
        if call.text is not None and (line := command_in(call.replay)):
            yield line, call.text


def _shell_shown(line: str, reply: str) -> ShellName | None:
    ends = f"{reply[:_ENDS_OF_A_REPLY]}\n{reply[-_ENDS_OF_A_REPLY:]}"
    shell = _shell_that_complains(ends) or _shell_that_takes(line)
    # The errors of a shell that the line itself started say nothing about the one outside.
    return None if shell is None or _NAMES_A_SHELL.search(line) else shell


def _shell_that_complains(text: str) -> ShellName | None:
    if not any(word in text for word in _WORDS_OF_OWN_ERRORS):
        return None
    return next((shell for shell, error in _OWN_ERRORS.items() if error.search(text)), None)


def _shell_that_takes(line: str) -> ShellName | None:
    if _CMDLET.match(line):
        return "powershell"
    return "bash" if _GLOB_THAT_STOPS_ZSH.search(line) and "&&" not in line else None
