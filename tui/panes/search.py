"""What Find, Grep and Semantic share: a tool's arguments above the list of its results."""

from collections.abc import Iterator, Sequence
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.content import Content
from textual.widgets import Static

from grepglass.search.cancel import CancelToken
from grepglass.search.engine import Engine
from grepglass.search.errors import ErrorKind, GrepglassError
from grepglass.search.harnesses import Values
from grepglass.search.model import Backend, Call, Reply, Row
from grepglass.search.pipeline import Args, Role, ToolKind
from grepglass.themes import stylesheet
from grepglass.tui import history, notices
from grepglass.tui.commands import IN_A_SEARCH, Command, bindings
from grepglass.tui.drawing import brief, plain, tell
from grepglass.tui.jobs import Job
from grepglass.tui.panes.asking import Asker
from grepglass.tui.panes.pane import FocusViewer, OpenCall, Pane
from grepglass.tui.place import line_ranges
from grepglass.tui.results.listing import Listing, Offer
from grepglass.tui.results.result_list import ResultList
from grepglass.tui.widgets.fields import Edited
from grepglass.tui.widgets.form import ArgumentForm
from grepglass.tui.widgets.lines import steering
from grepglass.tui.widgets.text_view import TextView

DEBOUNCE_SECONDS = 0.1
_PAUSE_BEFORE_NEAR_MISSES = 0.25


class SearchPane(Pane):
    DEFAULT_CSS = stylesheet("search")
    BINDINGS: ClassVar[list[BindingType]] = [*steering("steer"), *bindings(*IN_A_SEARCH)]
    COMMANDS: ClassVar[Sequence[Command]] = IN_A_SEARCH
    KIND: ClassVar[ToolKind]
    PROMPT: ClassVar[str]
    INTRODUCTION: ClassVar[str]
    EXAMPLES: ClassVar[Sequence[tuple[str, str]]]

    def __init__(self, engine: Engine) -> None:
        super().__init__(engine)
        self.asker = Asker.of(engine, self.KIND)
        self.form, self.results, self.literal = ArgumentForm(), ResultList(), TextView()
        self._caption, self._notice = Static(id="caption"), Static(id="notice")
        self._searching, self._missing, self._recalling = Job(self), Job(self), Job(self)
        self._carried: tuple[Args | None, tuple[ToolKind, Values]] = (None, (self.KIND, {}))
        """The fields as a change of profile left them, and all that they were to say."""
        self._opened: Call | None = None
        """The call that the fields were filled from, until they are edited."""
        self._origin = ""
        self._used, self._keeps_history = False, True

    def compose(self) -> ComposeResult:
        yield from (self.form, self._caption, self._notice, self.results, self.literal)

    def on_mount(self) -> None:
        self._offer_fields()
        self.ask({})

    @property
    def idle_backend(self) -> Backend | None:
        return (
            None
            if self.KIND is ToolKind.SEARCH
            else Backend(self.asker.tool.behaviour.matcher.name)
        )

    def request(self) -> tuple[ToolKind, Values]:
        """With what only an earlier profile had a field for, so that switching back restores it."""
        fields, (kind, carried) = self._carried
        if fields == self.form.args:
            return kind, carried
        kind, typed = self.asker.request(self.form.args)
        if kind is not self.KIND or Role.COMMAND in carried:
            return kind, typed
        return kind, {r: v for r, v in carried.items() if not self.asker.tool.param(r)} | typed

    def enter(self) -> None:
        self.form.main.focus()

    def use(self, engine: Engine) -> None:
        kind, values = self.request()
        self._adopt(engine)
        self.ask(values, kind)

    def ask(self, values: Values, kind: ToolKind | None = None) -> None:
        """Fill in the fields by role, and search."""
        kind = kind or self.KIND
        fields, lost = self.asker.fields_for(kind, values)
        self.form.fill(fields)
        self._carried, self._opened = (self.form.args, (kind, values)), None
        self._origin = f"{self.asker.tool.name} has no {' or '.join(lost)} argument." * bool(lost)
        self.search()

    def open(self, order: OpenCall) -> None:
        self._adopt(order.engine)
        self.form.fill(self.asker.fields_of(order.call))
        self._carried, self._opened = (None, (self.KIND, {})), order.call
        self._origin = order.caption
        self.search(ready=order.reply, select=order.select)

    def search(
        self, delay: float = 0, ready: Reply | None = None, select: Row | None = None
    ) -> None:
        asker, args, opened = self.asker, self.form.args, self._opened
        self._missing.cancel()
        if not opened and asker.is_blank(args):
            self._searching.cancel()
            self._show_words(notices.welcome(self.INTRODUCTION, self.EXAMPLES))
            return

        def work(cancel: CancelToken) -> Iterator[Listing]:
            call = opened or asker.call(args)
            for reply in [ready] if ready else asker.engine.stream(call, cancel=cancel):
                listing = Listing(reply)
                if select and ready:
                    listing.uncover(select, cancel)
                yield listing
                if reply.counting and not reply.text:  # A preview: the whole search comes next.
                    self._searching.wait_until_drawn(cancel)

        self.show_reply(self.reply, self.reply_engine, busy=True)
        self._searching.stream(work, lambda found: self._show(found, select), self._refuse, delay)

    def answered(self, reply: Reply) -> None:
        """The counts are in."""
        if not reply.shown and (not reply.error or reply.error.kind is ErrorKind.BAD_PATTERN):
            engine = self.asker.engine
            self._missing.run(
                lambda cancel: notices.nothing_found(engine, reply, cancel),
                self._show_near_misses,
                delay=_PAUSE_BEFORE_NEAR_MISSES,
            )

    def remember(self) -> None:
        """Put the query in the history. Typing alone does not, or every prefix would be there."""
        if (reply := self.reply) and not self._used and self._keeps_history:
            self._used = True
            Job(self).run(
                lambda _: history.add(self.KIND, reply.profile, reply.call),
                on_error=self._give_up_history,
            )

    def on_edited(self, event: Edited) -> None:
        event.stop()
        self._opened, self._origin = None, ""
        self.search(DEBOUNCE_SECONDS)

    def on_input_submitted(self) -> None:
        self.remember()
        if not self.busy:
            self.results.action_choose()

    def on_descendant_blur(self) -> None:
        self.remember()

    def on_line_view_moved(self, event: ResultList.Moved) -> None:
        event.stop()
        if event.view is not self.results or self.results.is_fetching_row:
            return
        row, reply, seen = self.results.row, self.reply, None
        tool = reply and self.reply_engine.profile.tool_for(reply.call)
        if row and reply and tool and tool.kind is ToolKind.READ:
            seen = line_ranges(own.line for own in reply.rows if own.line and own.path == row.path)
        self.show_file(row, self.reply_engine, seen)

    def on_line_view_chosen(self, event: ResultList.Chosen) -> None:
        event.stop()
        if isinstance(entry := self.results.entry, Offer):
            self.open(OpenCall(self.engine, entry.call))
        else:
            self.post_message(FocusViewer())

    def action_steer(self, key: str) -> None:
        self.remember()
        (self.literal if self.has_class("-literal") else self.results).action_steer(key)

    def action_cross_line(self) -> None:
        self.remember()
        self.results.cross_line()

    def action_literal(self) -> None:
        had_list = self.results.has_focus or self.literal.has_focus
        self.toggle_class("-literal")
        self._show_caption()
        if had_list:
            (self.literal if self.has_class("-literal") else self.results).focus()

    def action_rerun(self) -> None:
        self._origin = ""
        self.search()

    def action_recall(self) -> None:
        from grepglass.tui.dialogs.choosers import choose_query

        job = self._recalling
        job.run(lambda _: history.recent(self.KIND), lambda found: choose_query(job, self, found))

    def _give_up_history(self, error: GrepglassError) -> None:
        self._keeps_history = False
        tell(self, error.message, bad=True)

    def _adopt(self, engine: Engine) -> None:
        self.engine, self.asker = engine, Asker.of(engine, self.KIND)
        self._offer_fields()

    def _offer_fields(self) -> None:
        params = self.asker.params
        prompt = "a command line, such as rg -n TODO" if self.asker.is_shell else self.PROMPT
        self.form.offer(params, self.asker.placeholders | {params[0].name: prompt})

    def _show(self, listing: Listing, select: Row | None) -> None:
        reply = listing.reply
        is_same = bool(self.reply and self.reply.call == reply.call)
        self._used = self._used and is_same
        # While counting, the user may already have moved on through the first rows.
        select = self.results.row if is_same and not select else select
        self.show_reply(reply, self.asker.engine)
        self.prepare(listing)
        self.results.show(listing, select)
        self.literal.show(reply.text)
        self.show_notice(notices.about(reply))
        self._show_caption()
        if not reply.counting:
            self.answered(reply)

    def prepare(self, listing: Listing) -> None:
        """The listing is about to be shown."""

    def _refuse(self, error: GrepglassError) -> None:
        self._show_words(notices.failure("This is not a call that can be made", error.message))

    def _show_words(self, words: Content) -> None:
        self.show_reply(None)
        self.results.show(None)
        self.literal.show("")
        self.show_notice(words)
        self._show_caption()

    def _show_near_misses(self, found: tuple[Content, Sequence[Offer]]) -> None:
        self.show_notice(found[0])
        self.results.offer(found[1])

    def show_notice(self, words: Content) -> None:
        self._notice.display = bool(words)
        if words:
            self._notice.update(words)

    def captions(self) -> list[str]:
        """What the user should know about how the fields were read."""
        words = [self._origin, self.asker.note]
        if self.reply and self._is_whole_call(self.reply.call):
            call = brief(self.reply.call, self.reply_engine.roots.cwd)
            words.append(f"Sent as {call}")
        if self.has_class("-literal"):
            words.insert(0, "The agent's text, exactly as it gets it; F3 goes back.")
        return words

    def _is_whole_call(self, call: Call) -> bool:
        return call != Call(self.asker.tool.name, self.form.args)

    def _show_caption(self) -> None:
        words = " ".join(filter(None, self.captions()))
        self._caption.display = bool(words)
        if words and plain(words) != self._caption.content:
            self._caption.update(plain(words))
        is_whole = self.reply and self._is_whole_call(self.reply.call)
        self.form.show_only_main(self.asker.name_for(self.form.args) if is_whole else None)
