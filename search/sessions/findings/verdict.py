"""The totals of an audit. Those of several sessions can be added up."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import astuple, dataclass
from typing import NamedTuple

from grepglass.search.sessions.findings.finding import Fault, Finding, Severity
from grepglass.search.words import counted


@dataclass(frozen=True, slots=True)
class Verdict:
    """`str` gives the sentences that a total of several sessions opens with."""

    misled: int = 0
    wasted: int = 0
    notes: int = 0
    verified: int = 0
    searches_and_reads: int = 0
    tokens: int = 0
    """An estimate for the replies to all searches and reads."""
    tokens_lost: int = 0
    """The input of the requests that the wasted calls took."""

    def __add__(self, other: "Verdict") -> "Verdict":
        return Verdict(*map(sum, zip(astuple(self), astuple(other), strict=True)))

    def __str__(self) -> str:
        if not self.searches_and_reads:
            return "No search or read was found in the log, so nothing was checked."
        return (
            f"{self._harm} {self._waste} {self.verified:,} of {self.searches_and_reads:,} verified."
        )

    @property
    def _harm(self) -> str:
        if self.misled:
            return f"{counted(self.misled, 'call')} misled the agent."
        if not self.verified:
            return "No sign in the log alone that search misled the agent."
        return "No sign that search misled the agent."

    @property
    def _waste(self) -> str:
        if not self.wasted:
            return "No wasted call was found."
        return f"{counted(self.wasted, 'call was', 'calls were')} wasted."


class Waste(NamedTuple):
    """The calls that one fault wasted."""

    fault: Fault
    findings: tuple[Finding, ...]

    @property
    def calls(self) -> int:
        return len(self.findings)

    @property
    def tokens(self) -> int:
        return sum(finding.tokens_lost for finding in self.findings)


def waste_by_fault(findings: Iterable[Finding]) -> list[Waste]:
    """Groups the wasted calls whose fault is known, with the commonest fault first."""
    wasted = [finding for finding in findings if finding.severity is Severity.WASTED]
    faults = Counter(finding.fault for finding in wasted if finding.fault)
    return [
        Waste(fault, tuple(finding for finding in wasted if finding.fault is fault))
        for fault, _ in faults.most_common()
    ]
