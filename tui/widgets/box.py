"""A box with words at both ends of its top and bottom borders."""

from textual.content import Content
from textual.widget import Widget

from grepglass.themes import stylesheet
from grepglass.tui.drawing import MUTED, plain
from grepglass.tui.widgets.sized import Sized

_CORNERS_WIDTH = 6
_SHORTEST_TITLE = 12


class Box(Sized):
    """Its border is bright while it holds the focus, or while it has the class `-active`."""

    DEFAULT_CSS = stylesheet("box")

    def __init__(
        self,
        *children: Widget,
        title: Content | str = "",
        id: str | None = None,
        classes: str | None = None,
    ) -> None:
        super().__init__(*children, id=id, classes=classes)
        self.set_reactive(Widget.auto_links, False)
        self._top = self._bottom = (Content(), Content())
        self.set_title(title)

    @property
    def label_width(self) -> int:
        """How many cells the words in one border can take."""
        return max(0, self.outer_size.width - _CORNERS_WIDTH)

    def set_title(self, left: Content | str, right: Content | str = "") -> None:
        """Put a name at the left of the top border, and a count or a state at its right."""
        self._top = _styled(left, "bold $text"), _styled(right, MUTED)
        self._draw_labels()

    def set_footer(self, left: Content | str, right: Content | str = "") -> None:
        self._bottom = _styled(left, MUTED), _styled(right, MUTED)
        self._draw_labels()

    def on_resize(self) -> None:
        self._draw_labels()

    def _draw_labels(self) -> None:
        # Setting a label repaints all that is in the box, so an unchanged one is left alone.
        title, footer = (_label(*ends, self.label_width) for ends in (self._top, self._bottom))
        self.styles.border_title_align = "left" if self._top[0] else "right"
        self.styles.border_subtitle_align = "left" if self._bottom[0] else "right"
        if title.markup != (self.border_title or ""):
            self.border_title = title
        if footer.markup != (self.border_subtitle or ""):
            self.border_subtitle = footer


def _styled(words: Content | str, style: str) -> Content:
    return plain(words, style) if isinstance(words, str) else words.stylize_before("$text")


def _label(left: Content, right: Content, width: int) -> Content:
    """Join two texts with a stretch of border. If they do not fit, the left one is cut first."""
    room = width - right.cell_length - len(" ─ ")
    if not right or room < min(_SHORTEST_TITLE, left.cell_length):
        return left
    if not left:
        return right
    left = left.truncate(room, ellipsis=True)
    return Content.assemble(left, f" {'─' * (room + 1 - left.cell_length)} ", right)
