"""The box of a search pane: its fields, its results, and the words that go with them."""

from textual.content import Content
from textual.widgets import Static

from grepglass.search.model import Reply
from grepglass.tui import notices
from grepglass.tui.drawing import plain
from grepglass.tui.results.nothing_found import EmptyReplyView, NothingFound
from grepglass.tui.results.result_list import ResultList
from grepglass.tui.widgets.box import Box
from grepglass.tui.widgets.form import ArgumentForm
from grepglass.tui.widgets.text_view import TextView

_BORDER_ROWS = 2
_SPARE_ROWS = 1


class SearchBox(Box):
    """It shows either the list of results, or the reply's text exactly as the agent gets it."""

    def __init__(self) -> None:
        self.form, self.results, self.reply_text = ArgumentForm(), ResultList(), TextView()
        self._caption, self._notice = Static(id="caption"), Static(id="notice")
        self._empty = EmptyReplyView()
        super().__init__(
            self.form, self._caption, self._notice, self.results, self._empty, self.reply_text
        )

    @property
    def shows_reply_text(self) -> bool:
        return self.has_class("-reply-text")

    @property
    def body(self) -> ResultList | TextView:
        return self.reply_text if self.shows_reply_text else self.results

    @property
    def rows_needed(self) -> int | None:
        """How many rows would show the whole list. The reply's text takes all that there are."""
        if self.shows_reply_text:
            return None
        above = [part for part in (self.form, self._caption, self._notice) if part.display]
        rows_above = sum(part.virtual_size.height + part.gutter.height for part in above)
        return _BORDER_ROWS + rows_above + self.results.length + _SPARE_ROWS

    def toggle_reply_text(self) -> None:
        had_focus = self.body.has_focus
        self.toggle_class("-reply-text")
        if had_focus:
            self.body.focus()

    def describe(self, reply: Reply) -> None:
        """Show a reply's text, and any notice that its results need."""
        self.reply_text.show(reply.text)
        self.show_notice(notices.for_reply(reply))
        self.remove_class("-nothing")

    def show_only(self, words: Content) -> None:
        """Show a message in place of any results."""
        self.results.show(None)
        self.reply_text.show("")
        self.show_notice(words)
        self.remove_class("-nothing")

    def show_near_misses(self, found: NothingFound) -> None:
        self.results.suggest(found.suggestions)
        self._empty.show(found.facts)
        self.set_class(bool(found.facts), "-nothing")

    def show_notice(self, words: Content) -> None:
        self._notice.display = bool(words)
        if words:
            self._notice.update(words)

    def show_caption(self, words: str) -> None:
        self._caption.display = bool(words)
        if words and plain(words) != self._caption.content:
            self._caption.update(plain(words))
