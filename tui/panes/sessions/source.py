"""Says which sessions the pane lists, and on which files it replays them."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from grepglass.search.cancel import CancelToken
from grepglass.search.logs import SessionSummary
from grepglass.search.sessions import Audit, SessionDigester, open_audit


@dataclass(frozen=True, slots=True)
class SessionSource:
    """The fields are the app's options of the same names."""

    home: Path | None = None
    named: Sequence[SessionSummary] = ()
    """The sessions that the user asked for."""
    root: str | None = None
    at: str | None = None
    today: bool = False
    patch: str | None = None
    profile: str | None = None
    """The profile to replay the named sessions under, in place of their harness's own."""

    @property
    def excludes_others(self) -> bool:
        """One named session is listed among the rest, unless the options are meant for it alone."""
        return len(self.named) > 1 or any((self.root, self.at, self.profile, self.patch))

    @property
    def digester(self) -> SessionDigester:
        return SessionDigester(self.root, self.at, self.profile, today=self.today)

    def open(self, summary: SessionSummary, checkouts: ExitStack, cancel: CancelToken) -> Audit:
        """Read a log, and replay nothing yet. Its files last until `checkouts` is closed."""
        opening = open_audit(
            summary,
            root=self.root,
            at=self.at,
            today=self.today,
            profile=self.profile,
            wait=False,
            cancel=cancel,
        )
        return checkouts.enter_context(opening)
