"""The base class of a session's views."""

from collections.abc import Hashable
from typing import ClassVar, NamedTuple

from textual.content import Content

from grepglass.search.model import Row
from grepglass.search.sessions import AuditedCall
from grepglass.tui.panes.sessions.moment import Moment
from grepglass.tui.panes.sessions.outline import Outline
from grepglass.tui.panes.sessions.pages.page import MakePages, Place
from grepglass.tui.panes.sessions.progress import Progress

ROOMY_ROWS = 30
"""A narrow terminal with fewer rows has no room for both a chart and the detail box."""


class InTimeline(NamedTuple):
    call: int


class InSearchPane(NamedTuple):
    call: AuditedCall
    select: Row | None = None


Destination = Place | InTimeline | InSearchPane | None
"""Where Enter leads. None stands for the detail box."""


class View(Outline):
    """A list about a session. Only the view in front is told when the session or the time moves."""

    TITLE: ClassVar[str]
    IS_FILTERED: ClassVar[bool] = False
    """Whether the view keeps only the entries that hold `filter_text`."""

    def __init__(self, progress: Progress) -> None:
        super().__init__()
        self.display = False
        self.progress = progress
        self.before: int | None = None
        self.filter_text = ""

    @property
    def moment(self) -> Moment:
        return Moment.of(self.progress.settled, self.before)

    @property
    def subject(self) -> Hashable:
        """What the detail box is about. Its page is made again when this changes."""
        return self.key

    @property
    def call(self) -> AuditedCall | None:
        """The call that the selected line is about."""
        return None

    def footer(self, width: int) -> Content:
        return Content()

    def lay_out(self) -> None:
        """Make the lines afresh, from `progress` and `before`."""
        raise NotImplementedError

    def time_moved(self) -> None:
        """Take in a new `before`."""

    def pages(self) -> MakePages | None:
        """Say how to make the selected line's page. None leaves the detail box as it is."""
        raise NotImplementedError

    def toggle_fold(self) -> bool:
        """Open or close the selected line, and tell whether it is a fold."""
        return False

    def destination(self) -> Destination:
        return None
