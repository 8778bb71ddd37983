"""The Semantic pane: ranked files with their best passages, and the index behind them."""

from typing import TYPE_CHECKING

from textual.content import Content

from grepglass.search.cancel import CancelToken
from grepglass.search.engine import Engine
from grepglass.search.model import Call, Cause, Ranking, Reply
from grepglass.search.pipeline import ToolKind
from grepglass.search.scope import Roots
from grepglass.tui.commands import DETAILS, EMBED_ALL, NEXT, WHY
from grepglass.tui.drawing import MUTED, notify, plain
from grepglass.tui.jobs import Job
from grepglass.tui.keys import key_label
from grepglass.tui.panes.search import SearchPane
from grepglass.tui.results.layout import ResultLayout

if TYPE_CHECKING:
    from grepglass.search.semantic import IndexStatus


class SemanticPane(SearchPane):
    KIND = ToolKind.SEARCH
    COMMANDS = (EMBED_ALL,)
    HINTS = ((DETAILS, "scores"), (WHY, "why"))
    HIDDEN_HINT = (NEXT, "runners-up")
    PROMPT = "a question, a name, or a whole bug report"
    INTRODUCTION = "Rank files by keywords and by meaning."
    EXAMPLES = (("where are passwords hashed", "a question"), ("QuerySet.select_related", "a name"))

    def __init__(self, engine: Engine) -> None:
        super().__init__(engine)
        self._building = Job(self)
        self._indexed_roots: Roots | None = None
        self._status: IndexStatus | None = None
        self._last_call: Call | None = None
        self._last_reply: Reply | None = None

    def before_search(self) -> None:
        """The index is built for the first query, so passing through the pane costs nothing."""
        if self._indexed_roots is not self.engine.roots:
            self._build(unasked=True)

    def action_embed_all(self) -> None:
        notify(self, "Embedding the whole tree, on every core.")
        self._build(unasked=False)

    def prepare_results(self, layout: ResultLayout) -> None:
        reply = layout.reply
        for index, group in enumerate(layout.groups):
            if group.cause is Cause.CAP:
                layout.toggle(index)
        before, self._last_reply = self._last_reply, reply
        if not before or not before.ranking or not reply.ranking or _query(before) != _query(reply):
            self.results.earlier_mode = None
        elif before.call != reply.call and before.ranking.mode != reply.ranking.mode:
            self.results.earlier_mode = before.ranking.mode

    def after_counting(self, reply: Reply) -> None:
        # A search indexes changed files by keyword only, so a build must add their vectors.
        # That happens once for each call, since a finished build runs the search again.
        is_new, self._last_call = reply.call != self._last_call, reply.call
        is_idle = self._status and not self._status.notice and not self._building.running
        lacks_vectors = reply.ranking and (reply.ranking.on_demand or reply.ranking.embedded < 1)
        if is_new and is_idle and lacks_vectors:
            self._build(unasked=True)

    def captions(self) -> list[str]:
        earlier = self.results.earlier_mode if self.reply else None
        return [*super().captions(), f"▲▼ since {earlier}" if earlier else ""]

    def footer(self) -> Content:
        """Say what the rows were ranked by, and how far any build of the index has got."""
        ranking = self.reply.ranking if self.reply else None
        if self._status and self._status.building:
            signals = f"{_signals(ranking)} · " if ranking else ""
            return plain(signals + _progress(self._status), MUTED)
        if (marks := super().footer()) or not ranking:
            return marks
        from grepglass.search.semantic import can_embed

        can_do_better = not ranking.model and ranking.embedded < 1 and can_embed()
        offer = f"; {key_label(self, EMBED_ALL)} embeds" if can_do_better else ""
        return plain(f"ranked by {_signals(ranking)}{offer}", MUTED)

    def _build(self, *, unasked: bool) -> None:
        engine, job = self.engine, self._building
        self._indexed_roots = engine.roots

        def build(cancel: CancelToken) -> "IndexStatus":
            index = engine.index
            index.build(
                cancel, lambda s: job.report(cancel, self._show_progress, s), unasked=unasked
            )
            return index.status

        job.run(build, self._show_built_index)

    def _show_progress(self, status: "IndexStatus") -> None:
        before, self._status = self._status, status
        self.box.set_footer(self.footer())
        if self.busy and not self.reply and status.stage == "keywords":
            self.box.show_notice(plain("Reading the files. Later searches will be quick."))
        if before and before.building and before.stage != status.stage:
            self._search_again_if_stale(status)

    def _show_built_index(self, status: "IndexStatus") -> None:
        self._status = status
        self.box.set_footer(self.footer())
        self._search_again_if_stale(status)

    def _search_again_if_stale(self, status: "IndexStatus") -> None:
        ranking = self.reply.ranking if self.reply else None
        if ranking and (ranking.stage, ranking.embedded) != (status.stage, status.embedded):
            self.search()


def _query(reply: Reply) -> dict[str, object]:
    return {name: value for name, value in reply.call.args.items() if name != "mode"}


def _signals(ranking: Ranking) -> str:
    if not ranking.model:
        return "keywords only"
    if ranking.on_demand:
        return "keywords, then meaning"
    return "meaning" if ranking.mode == "vector" else "keywords and meaning"


def _progress(status: "IndexStatus") -> str:
    if not status.total:
        return "listing the files…" if status.stage == "keywords" else "loading the model…"
    return f"indexing {status.stage} {100 * status.done // status.total}%"
