"""How a harness sets up the shell that its agent types into."""

from dataclasses import dataclass, replace

from grepglass.search.pipeline.behaviour import Behaviour, ShellDialect


@dataclass(frozen=True, slots=True)
class ShellSettings:
    """The defaults describe plain bash, with no terminal and nothing on its standard input."""

    name: str = "bash"
    """What comes before bash's own errors, such as `/bin/bash: line 1`."""
    stdin_is_pipe: bool = False
    """If so, `rg` with no path searches that empty pipe, and not the folder."""
    terminal: bool = False
    """If so, `rg` prints headings and line numbers, and `ls` prints columns."""
    colour: bool = True
    """Whether `rg` colours what it prints on a terminal."""
    grep_is_ugrep: bool = False
    find_is_bfs: bool = False
    keeps_middle: bool = True
    """False if the harness keeps only the two ends of a long output, which can then be any size."""
    dialect: ShellDialect = ShellDialect.BASH
    is_dialect_fixed: bool = False
    """Whether the call names its own shell. No other choice of shell then applies."""
    zsh_name: str = "zsh"
    """What comes before zsh's own errors. It is `(eval)` where the harness evaluates the line."""
    timeout: float | None = None
    """The seconds after which the harness stops a line, if its reply for that is imitated."""
    reports_signals: bool = False
    """Whether the harness's reply to a shell that a signal has ended is imitated."""

    @property
    def functions(self) -> list[str]:
        """The programs that the harness replaces with shell functions."""
        replaced = {"grep": self.grep_is_ugrep, "find": self.find_is_bfs}
        return [name for name, is_replaced in replaced.items() if is_replaced]

    def under(self, behaviour: Behaviour) -> "ShellSettings":
        """These settings, in the shell that a person or a log has chosen for the tool, if any."""
        if behaviour.shell and not self.is_dialect_fixed:
            return replace(self, dialect=behaviour.shell)
        return self
