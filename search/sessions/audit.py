"""The result of auditing a session."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from grepglass.search.logs.session import Message, Session
from grepglass.search.sessions.calls import AuditedCall
from grepglass.search.sessions.findings.coverage import Coverage
from grepglass.search.sessions.findings.finding import Finding, FindingKind, Severity
from grepglass.search.sessions.findings.verdict import Verdict
from grepglass.search.sessions.replay.replayer import ReplaySummary
from grepglass.search.sessions.trees.files import CommitUsed
from grepglass.search.sessions.variants import Variant


@dataclass(frozen=True)
class Audit:
    """What is known of a session at one moment. It never changes; `Auditor` makes newer ones."""

    session: Session
    variant: Variant
    tree: str
    """The tree that calls are replayed on, or why there is none."""
    has_tree: bool
    timeline: Sequence[Message | AuditedCall]
    calls: Sequence[AuditedCall]
    replays: Mapping[int, ReplaySummary]
    """The replays that have been tried, by the call's number."""
    findings: Sequence[Finding]
    """The worst come first, and those that may not have existed last."""
    coverage: Coverage
    commits: Sequence[CommitUsed] = ()
    """The commits that the files were rebuilt from. There are none for today's files."""
    needs_root: bool = False
    """Replay was wanted, but the session's own folder could not be used."""

    @property
    def top(self) -> Finding | None:
        """The worst finding that is not in doubt."""
        return next((f for f in self.findings if not f.may_not_have_existed), None)

    @cached_property
    def shown_findings(self) -> Sequence[Finding]:
        """The findings for people, to whom thread order is part of its cap's finding."""
        return [f for f in self.findings if f.kind is not FindingKind.ORDER_VARIES]

    @cached_property
    def verdict(self) -> Verdict:
        severities = Counter(finding.severity for finding in self.findings)
        return Verdict(
            misled=severities[Severity.MISLED],
            wasted=severities[Severity.WASTED],
            notes=severities[Severity.NOTE],
            verified=self.verified,
            searches_and_reads=len(self.searches_and_reads),
            tokens=sum(call.tokens for call in self.searches_and_reads),
            tokens_lost=sum(finding.tokens_lost for finding in self.findings),
        )

    @property
    def verified(self) -> int:
        """How many replays were compared with the log, and agree with it."""
        return sum(replay.verified for replay in self.replays.values())

    def call_of(self, finding: Finding) -> AuditedCall:
        return self.calls[finding.call - 1]

    @cached_property
    def searches_and_reads(self) -> Sequence[AuditedCall]:
        return [call for call in self.calls if call.kind]

    @property
    def replayed(self) -> int:
        return sum(replay.refusal is None for replay in self.replays.values())

    @property
    def caveats(self) -> list[str]:
        """Why some searches and reads are not verified."""
        counts = {
            "could not be replayed": len(self.searches_and_reads) - self.replayed,
            "did not agree with the log": self.replayed - self.verified,
        }
        return [f"{count:,} {words}" for words, count in counts.items() if count]

    @property
    def progress(self) -> str:
        return f"replayed {self.replayed:,} of {len(self.searches_and_reads):,}"

    @property
    def refusals(self) -> Counter[str]:
        """How many calls were not replayed for each reason."""
        return Counter(r.refusal for r in self.replays.values() if r.refusal)

    def variant_of(self, call: AuditedCall) -> Variant:
        return replay.variant if (replay := self.replays.get(call.number)) else call.variant

    def findings_of(self, call: AuditedCall) -> Sequence[Finding]:
        """The call's share of `shown_findings`."""
        return self._by_call.get(call.number, ())

    @cached_property
    def _by_call(self) -> Mapping[int, Sequence[Finding]]:
        found: dict[int, list[Finding]] = {}
        for finding in self.shown_findings:
            found.setdefault(finding.call, []).append(finding)
        return found
