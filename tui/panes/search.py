"""The base of the Find, Grep and Semantic panes: a tool's arguments above a list of results."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.content import Content

from grepglass.search.cancel import CancelToken
from grepglass.search.engine import Engine
from grepglass.search.errors import ErrorKind, GrepglassError
from grepglass.search.harnesses import Values
from grepglass.search.model import Backend, Call, Reply, Row, Unit
from grepglass.search.pipeline import Args, Role, ToolKind
from grepglass.search.words import counted
from grepglass.themes import stylesheet
from grepglass.tui import history, notices
from grepglass.tui.commands import NEVER_SEEN, NEXT, REPLY_TEXT, WHY, KeyHint
from grepglass.tui.drawing import MUTED, notify, plain, short_call
from grepglass.tui.jobs import Job
from grepglass.tui.keys import key_label
from grepglass.tui.location import line_ranges
from grepglass.tui.marks import legend
from grepglass.tui.messages import FocusViewer, OpenCall
from grepglass.tui.panes.call_fields import CallFields
from grepglass.tui.panes.pane import Pane
from grepglass.tui.panes.search_box import SearchBox
from grepglass.tui.results.layout import GroupHeading, ResultLayout, SuggestedCall
from grepglass.tui.results.marking import ResultMarks
from grepglass.tui.results.nothing_found import NothingFound, nothing_found
from grepglass.tui.results.ranked import code_lines, landing_line
from grepglass.tui.results.result_list import ResultList
from grepglass.tui.widgets.fields import FieldEdited
from grepglass.tui.widgets.lines import cursor_bindings

DEBOUNCE_SECONDS = 0.1
_PAUSE_BEFORE_NEAR_MISSES = 0.25
_ENTER_WORDS: dict[type, str] = {GroupHeading: "open", SuggestedCall: "try it"}


class SearchPane(Pane):
    DEFAULT_CSS = stylesheet("search")
    DEFAULT_CLASSES = "-welcome"
    BINDINGS: ClassVar[list[BindingType]] = cursor_bindings()
    HINTS: Sequence[KeyHint] = ((WHY, "why"), (REPLY_TEXT, "agent's text"))
    HIDDEN_HINT: ClassVar[KeyHint] = (NEXT, "hidden")
    KIND: ClassVar[ToolKind]
    PROMPT: ClassVar[str]
    INTRODUCTION: ClassVar[Content | str]
    EXAMPLES: ClassVar[Sequence[tuple[str, str]]]

    def __init__(self, engine: Engine) -> None:
        super().__init__(engine)
        self.call_fields = CallFields.of(engine, self.KIND)
        self.box = SearchBox()
        self.form, self.results = self.box.form, self.box.results
        self._only_never_seen = False
        self._searching, self._finding_near_misses = Job(self), Job(self)
        self._loading_history, self._finding_backend = Job(self), Job(self)
        self._carried: tuple[Args | None, tuple[ToolKind, Values]] = (None, (self.KIND, {}))
        """The fields after a change of profile, and the whole request that they came from."""
        self._opened_call: Call | None = None
        """The call that the fields were filled from, until they are edited."""
        self._origin_note = ""
        self._is_in_history, self._keeps_history = False, True

    def compose(self) -> ComposeResult:
        yield self.box

    def on_mount(self) -> None:
        self._show_fields()
        self.take_request(self.KIND, {})

    @property
    def hints(self) -> Sequence[KeyHint]:
        """Name only the keys that have something to act on."""
        if not self.reply:
            return ()
        words, entry = "show all" if self._only_never_seen else "never seen", self.results.entry
        return (
            *([(NEVER_SEEN, words)] if self.mark_of else []),
            *([("enter", _ENTER_WORDS.get(type(entry), "read"))] if entry else []),
            *([self.HIDDEN_HINT] if self.reply.groups else []),
            *self.HINTS,
        )

    @property
    def rows_needed(self) -> int | None:
        return self.box.rows_needed

    def request(self) -> tuple[ToolKind, Values]:
        """Return the search by role.

        A value that only an earlier profile had a field for is kept, so that it comes back when the
        user returns to that profile.
        """
        fields, (kind, carried) = self._carried
        if fields == self.form.args:
            return kind, carried
        kind, typed = self.call_fields.request(self.form.args)
        if kind is not self.KIND or Role.COMMAND in carried:
            return kind, typed
        tool = self.call_fields.tool
        return kind, {role: v for role, v in carried.items() if not tool.param(role)} | typed

    def take_focus(self) -> None:
        self.form.main.focus()

    def set_engine(self, engine: Engine) -> None:
        kind, values = self.request()
        self._switch_tool(engine)
        self.take_request(kind, values)

    def wait_for_files(self, failure: GrepglassError | None = None) -> None:
        self.is_waiting_for_files = True
        self._searching.cancel()
        self._finding_near_misses.cancel()
        if failure:
            self._show_message(
                notices.failure("The session's files cannot be had", failure.message)
            )
        elif self.mark_of:
            # The rows stay until the new ones come, but not the count.
            self.lens_status = Content()
            self.show_reply(self.reply, self.reply_engine, busy=True)
        else:
            self._show_message(plain("Rebuilding the files as the agent had them…", MUTED))

    def take_request(self, kind: ToolKind, values: Values) -> None:
        fields, lost = self.call_fields.fields_for(kind, values)
        self.form.fill(fields)
        self._carried, self._opened_call = (self.form.args, (kind, values)), None
        tool = self.call_fields.tool.name
        self._origin_note = f"{tool} has no {' or '.join(lost)} argument." if lost else ""
        self.search()

    def open(self, message: OpenCall) -> None:
        self._switch_tool(message.engine)
        self.form.fill(self.call_fields.fields_of(message.call))
        self._carried, self._opened_call = (None, (self.KIND, {})), message.call
        self._origin_note = message.caption
        self.search(ready=message.reply, select=message.select)

    def search(
        self, delay: float = 0, ready: Reply | None = None, select: Row | None = None
    ) -> None:
        call_fields, args, opened = self.call_fields, self.form.args, self._opened_call
        self._finding_near_misses.cancel()
        if self.is_waiting_for_files:
            return
        mark_of, only_never_seen = self.mark_of, self._only_never_seen
        if not opened and call_fields.is_blank(args):
            self._searching.cancel()
            self._show_message(notices.welcome(self.INTRODUCTION, self.EXAMPLES), is_welcome=True)
            return

        def work(cancel: CancelToken) -> Iterator[ResultLayout]:
            call, engine = opened or call_fields.call(args), call_fields.engine
            code_of = partial(code_lines, engine, cancel=cancel)
            for reply in [ready] if ready else engine.stream(call, cancel=cancel):
                marks = ResultMarks(reply, mark_of, cancel) if mark_of else None
                layout = ResultLayout(reply, code_of, marks, only_never_seen=only_never_seen)
                if select:
                    layout.open_group_holding(select, cancel)
                yield layout
                if reply.counting and not reply.text:  # A preview: the whole search comes next.
                    self._searching.wait_until_drawn(cancel)

        self.before_search()
        self.show_reply(self.reply, self.reply_engine, busy=True)
        self._searching.stream(
            work, lambda found: self._show(found, select), self._show_error, delay
        )

    def before_search(self) -> None:
        """Act on a query that is about to run."""

    def after_counting(self, reply: Reply) -> None:
        """Act on a reply whose counts are complete."""
        if not reply.shown and (not reply.error or reply.error.kind is ErrorKind.BAD_PATTERN):
            self._finding_near_misses.run(
                partial(self.find_near_misses, self.call_fields.engine, reply),
                self.box.show_near_misses,
                delay=_PAUSE_BEFORE_NEAR_MISSES,
            )

    def find_near_misses(self, engine: Engine, reply: Reply, cancel: CancelToken) -> NothingFound:
        """Return suggestions and facts for an empty reply. This runs in a worker."""
        return nothing_found(engine, reply, cancel)

    def save_to_history(self) -> None:
        """Put the query in the history. Typing alone does not, or every prefix would be there."""
        if (reply := self.reply) and not self._is_in_history and self._keeps_history:
            self._is_in_history = True
            Job(self).run(
                lambda _: history.add(self.KIND, reply.profile, reply.call),
                on_error=self._disable_history,
            )

    def on_resize(self) -> None:
        self.call_after_refresh(self._show_caption)

    def on_result_list_resized(self) -> None:
        self.post_message(self.Changed(self))  # `rows_needed` may have changed too.

    def on_field_edited(self, event: FieldEdited) -> None:
        event.stop()
        self._opened_call, self._origin_note = None, ""
        self.search(DEBOUNCE_SECONDS)

    def on_input_submitted(self) -> None:
        self.submit()

    def submit(self) -> None:
        self.save_to_history()
        if not self.busy:
            self.results.action_choose()

    def on_descendant_blur(self) -> None:
        self.save_to_history()

    def on_line_view_moved(self, event: ResultList.Moved) -> None:
        event.stop()
        if event.view is not self.results or self.results.is_fetching_row:
            return
        row, reply, seen = self.results.row, self.reply, None
        tool = reply and self.reply_engine.profile.tool_for(reply.call)
        if row and reply and tool and tool.kind is ToolKind.READ:
            seen = line_ranges(
                shown_row.line
                for shown_row in reply.rows
                if shown_row.line and shown_row.path == row.path
            )
        self.show_file(
            row, self.reply_engine, seen, landing_line(row) if row and row.score else None
        )

    def on_line_view_chosen(self, event: ResultList.Chosen) -> None:
        event.stop()
        if isinstance(entry := self.results.entry, SuggestedCall):
            self.open(OpenCall(self.engine, entry.call))
        else:
            self.post_message(FocusViewer())

    def action_move_cursor(self, key: str) -> None:
        self.save_to_history()
        self.box.body.action_move_cursor(key)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "copy":
            return self.box.shows_reply_text and self.reply is not None
        return action != NEVER_SEEN.name or self.mark_of is not None

    def action_next(self) -> None:
        self.save_to_history()
        self.results.step_to_group(1)

    def action_previous(self) -> None:
        self.results.step_to_group(-1)

    def action_never_seen(self) -> None:
        self._only_never_seen = not self._only_never_seen
        self.search(
            ready=None if self.busy or not self.reply or self.reply.counting else self.reply
        )

    def action_copy(self) -> None:
        from grepglass.tui.export_actions import copy

        copy(self, self.box.reply_text.text, "the agent's text")

    def action_reply_text(self) -> None:
        self.box.toggle_reply_text()
        self._show_caption()
        self.post_message(self.Changed(self))

    def action_rerun(self) -> None:
        self._origin_note = ""
        self.search()

    def action_history(self) -> None:
        from grepglass.tui.dialogs.choosers import choose_query

        choose_query(self._loading_history, self, self.engine, self.KIND)

    def _disable_history(self, error: GrepglassError) -> None:
        self._keeps_history = False
        notify(self, error.message, bad=True)

    def _switch_tool(self, engine: Engine) -> None:
        self.engine, self.call_fields = engine, CallFields.of(engine, self.KIND)
        self._show_fields()

    def _show_fields(self) -> None:
        params = self.call_fields.params
        prompt = "a command line, such as rg -n TODO" if self.call_fields.is_shell else self.PROMPT
        self.form.set_params(params, self.call_fields.placeholders | {params[0].name: prompt})
        if self.KIND is not ToolKind.SEARCH:
            # Choosing a backend runs each program once, to see whether it works.
            behaviour, find = self.call_fields.tool.behaviour, self._finding_backend.run
            self.call_after_refresh(find, lambda _: behaviour.matcher.name, self._name_backend)

    def _name_backend(self, name: str) -> None:
        self.idle_backend = Backend(name)
        self.post_message(self.Changed(self))

    def _show(self, layout: ResultLayout, select: Row | None) -> None:
        reply = layout.whole_reply
        self.remove_class("-welcome")
        is_same = bool(self.reply and self.reply.call == reply.call)
        self._is_in_history = self._is_in_history and is_same
        # While counting, the user may already have moved on through the first rows.
        select = self.results.row if is_same and not select else select
        self.lens_status = layout.marks.status if layout.marks else Content()
        self.show_reply(reply, self.call_fields.engine)
        self.prepare_results(layout)
        self.results.show(layout, select)
        self.box.describe(reply)
        self._show_caption()
        if not reply.counting:
            self.after_counting(reply)

    def prepare_results(self, layout: ResultLayout) -> None:
        """Adjust the results just before they are shown."""

    def _show_error(self, error: GrepglassError) -> None:
        self._show_message(notices.failure("This call cannot be made", error.message))

    def _show_message(self, words: Content, *, is_welcome: bool = False) -> None:
        self.set_class(is_welcome, "-welcome")
        self.lens_status = Content()
        self.show_reply(None)
        self.box.show_only(words)
        self._show_caption()

    def captions(self) -> list[str]:
        """List what the user should know about how the fields were read."""
        is_for_another_tool = self.reply and self.reply.call.tool != self.call_fields.tool.name
        words = [self._origin_note, "" if is_for_another_tool else self.call_fields.note]
        if self.reply and self._is_whole_call(self.reply.call) and not self._opened_call:
            call = short_call(self.reply.call, self.reply_engine.roots.cwd)
            words.append(f"Sent as {call}")
        return words

    def footer(self) -> Content:
        """Return the words for the bottom border. Under a lens, they explain the marks."""
        layout = self.results.result_layout
        return (
            legend(layout.marks.counts, self.box.label_width)
            if layout and layout.marks
            else Content()
        )

    def _titles(self) -> tuple[str, str]:
        """Return the tool's name as the agent knows it, and a count of what is listed."""
        layout = self.results.result_layout
        tool = self.reply.call.tool if self.reply else self.call_fields.tool.name
        if self.box.shows_reply_text:
            return "exactly what the agent gets", f"{key_label(self, REPLY_TEXT)} goes back"
        if not layout or layout.reply.error:
            return tool, ""
        count = counted(layout.reply.shown, layout.reply.unit)
        if layout.reply.unit is Unit.LINE and layout.file_count > 1:
            count += f" in {layout.file_count:,} files"
        return f"{tool} · never seen" if layout.is_filtered else tool, count

    def _is_whole_call(self, call: Call) -> bool:
        return call != Call(self.call_fields.tool.name, self.form.args)

    def _show_caption(self) -> None:
        self.box.show_caption(" ".join(filter(None, self.captions())))
        self.form.hold_whole_call(bool(self.reply and self._is_whole_call(self.reply.call)))
        self.box.set_title(*self._titles())
        self.box.set_footer(self.footer())
