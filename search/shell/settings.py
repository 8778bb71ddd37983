"""How a harness sets up the shell that its agent types into."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class ShellSettings:
    name: str = "bash"
    """What comes before the shell's own errors, such as `/bin/bash: line 1`."""
    stdin_is_pipe: bool = False
    """Then `rg` with no path searches that empty pipe, and not the folder."""
    terminal: bool = False
    """Then `rg` prints headings and line numbers, and `ls` prints columns."""
    colour: bool = True
    """Whether `rg` colours what it prints on a terminal."""
    columns: int = 80
    grep_is_ugrep: bool = False
    find_is_bfs: bool = False
    keeps_middle: bool = True
    """False if the harness keeps only the two ends of a long output, which can then be any size."""
