"""Says which sessions the pane lists, and on which files it replays them."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from grepglass.search.logs import SessionSummary


@dataclass(frozen=True, slots=True)
class SessionSource:
    """The fields are the app's options of the same names."""

    home: Path | None = None
    named: Sequence[SessionSummary] = ()
    """The sessions that the user asked for, in place of those under `home`."""
    root: str | None = None
    at: str | None = None
    today: bool = False
    patch: str | None = None
    profile: str | None = None
    """The profile to replay the named sessions under, in place of their harness's own."""
