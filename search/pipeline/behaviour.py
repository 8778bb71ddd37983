"""The settings of a tool: what the `profiles` table shows, and a TOML profile can change."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum

from grepglass.search.backends.choice import (
    PYTHON,
    RIPGREP,
    first_available,
    why_unavailable,
)
from grepglass.search.backends.matcher import Matcher, Pattern
from grepglass.search.model import Backend, Cause, DenyRule, Rule
from grepglass.search.pipeline.order import Order
from grepglass.search.scope.area import Scope


class CaseSensitivity(StrEnum):
    """How a tool treats case when the call does not say."""

    SENSITIVE = "sensitive"
    INSENSITIVE = "insensitive"
    SMART = "smart"
    """Sensitive only if the pattern has a capital."""

    def ignored_in(self, pattern: str) -> bool:
        """Whether case is ignored when this pattern is matched."""
        return self is CaseSensitivity.INSENSITIVE or (
            self is CaseSensitivity.SMART and pattern == pattern.lower()
        )


class ShellDialect(StrEnum):
    """The shell that reads an agent's command lines. PowerShell's are never replayed."""

    BASH = "bash"
    ZSH = "zsh"
    POWERSHELL = "powershell"


@dataclass(frozen=True, slots=True)
class Behaviour:
    """How one tool searches and where it stops."""

    backend: Matcher | None = None
    """None means the first backend that is installed."""
    stands_in_for: str = ""
    """The agent's own program, where `backend` only imitates it."""
    scope: Scope | None = None
    """None means the backend's own scope."""
    case: CaseSensitivity = CaseSensitivity.SENSITIVE
    order: Order = Order.PATH
    limit: int | None = None
    """The cap on results, or on a read's lines, when the call gives none."""
    line_limit: int | None = None
    output_limit: int | None = None
    """This and `line_limit` are in the harness's own measure: bytes or characters."""
    kept_ends: tuple[int, int] | None = None
    """How much a cut keeps of each end, where a run can set that apart from `output_limit`."""
    line_base: int = 1
    """The number of a file's first line: in a grep's output, or as a read's offset."""
    counts_as_read: bool = False
    """Whether a grep's hit lets the agent edit a file that it has not read."""
    says_cap: bool | None = None
    """Whether a capped reply says so; None where there is no cap, or we do not know."""
    says_total: bool | None = None
    shell: ShellDialect | None = None
    """The shell that a person or a log has chosen for a shell tool. None means the usual one."""
    ran_on_a_mac: bool = False
    """Whether a logged shell tool's programs were Apple's, whatever this machine's are."""
    ends_lines_at_crlf: bool = False
    """Whether a pattern's `$` matches before a CRLF, as well as before an LF."""
    ripgrep_config: tuple[str, ...] = ()
    """The flags in the ripgrep config that the harness's settings name."""
    denied: Callable[[str], DenyRule | None] | None = None
    """Gives the deny rule on an absolute path, where the harness's settings have such rules."""
    set_by: tuple[tuple[Cause, Rule | None, Rule], ...] = ()
    """For a cause and a built-in rule, the harness's setting that is named in the rule's place."""
    unverified: tuple[str, ...] = ()
    """The names of the fields above that no recording confirms."""

    @property
    def matcher(self) -> Matcher:
        """The backend that runs. Our walker can take any scope, so it covers for a missing one."""
        if self.backend is None:
            return first_available()
        return self.backend if self.backend.available else PYTHON

    @property
    def effective_scope(self) -> Scope:
        return self.scope or (self.backend or self.matcher).scope

    def describe(self, pattern: Pattern | None = None) -> Backend:
        """The backend as a reply names it, with a note if it is not the one that was wanted."""
        ours, wanted = self.matcher.describe(pattern), self.backend or RIPGREP
        if wanted.available:
            return Backend(ours.name, ours.dialect, self.stands_in_for or ours.stands_in_for)
        stands_in_for = self.stands_in_for or (self.backend.name if self.backend else "")
        return Backend(ours.name, ours.dialect, stands_in_for, why_unavailable(wanted))

    def rule_behind(self, cause: Cause, rule: Rule | None) -> Rule | None:
        """The rule to name: the setting that stands behind this one, or else this one."""
        settings = (setting for *hides, setting in self.set_by if hides == [cause, rule])
        return next(settings, rule)

    def line_at(self, offset: int | None) -> int:
        """The line, from 1, at which a read with this offset starts."""
        return 1 if offset is None else offset + 1 - self.line_base

    def offset_of(self, line: int) -> int:
        """The offset with which a read starts at this line."""
        return line - 1 + self.line_base
