"""The Semantic pane: ranked files, the shares of their scores, and the index behind them."""

import os
from typing import TYPE_CHECKING

from textual.content import Content

from grepglass.search.cancel import CancelToken
from grepglass.search.engine import Engine
from grepglass.search.model import Call, Cause, Reply
from grepglass.search.pipeline import ToolKind
from grepglass.search.scope import Roots
from grepglass.tui.commands import (
    EMBED_ALL,
    IN_A_SEARCH,
    IN_SEMANTIC,
    NEXT_GROUP,
    NEXT_RANKING,
    REPLY_TEXT,
    WHY,
    bindings,
)
from grepglass.tui.drawing import MUTED, notify, plain
from grepglass.tui.jobs import Job
from grepglass.tui.keys import key_label
from grepglass.tui.panes.pane import ProgressChanged
from grepglass.tui.panes.search import SearchPane
from grepglass.tui.results.layout import ResultLayout
from grepglass.tui.widgets.fields import Toggle

if TYPE_CHECKING:
    from grepglass.search.semantic import IndexStatus

_BAR_CELLS = 8


class SemanticPane(SearchPane):
    KIND = ToolKind.SEARCH
    BINDINGS = bindings(*IN_SEMANTIC)
    COMMANDS = (*IN_A_SEARCH, *IN_SEMANTIC)
    HINTS = (
        (REPLY_TEXT, "agent's text"),
        (WHY, "why"),
        (NEXT_RANKING, "ranking"),
        (NEXT_GROUP, "runners-up"),
    )
    PROMPT = "a question, a name, or a whole bug report"
    INTRODUCTION = "Rank files by keywords and by meaning. Keywords answer at once; vectors follow."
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

    def action_next_ranking(self) -> None:
        if isinstance(mode := self.form.fields.get("mode"), Toggle):
            mode.action_step(1)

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
        if is_new and is_idle and reply.ranking and reply.ranking.embedded < 1:
            self._build(unasked=True)

    def captions(self) -> list[str]:
        words = super().captions()
        if self.reply and (ranking := self.reply.ranking):
            if earlier := self.results.earlier_mode:
                words.append(f"▲▼ since {earlier} ·")
            model = os.path.basename(ranking.model or "")
            vectors = f"{model} · {int(100 * ranking.embedded)}% embedded"
            words.append(f"stage {ranking.stage} · {vectors if model else 'no vectors used'}")
        return words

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
        self.post_message(ProgressChanged(_progress(status, key_label(self, EMBED_ALL))))
        if self.busy and not self.reply and status.stage == "keywords":
            self.show_notice(plain("Reading the files. Later searches will be quick."))
        if before and before.building and before.stage != status.stage:
            self._search_again_if_stale(status)

    def _show_built_index(self, status: "IndexStatus") -> None:
        self._status = status
        self.post_message(ProgressChanged(_progress(status, key_label(self, EMBED_ALL))))
        self._search_again_if_stale(status)

    def _search_again_if_stale(self, status: "IndexStatus") -> None:
        ranking = self.reply.ranking if self.reply else None
        if ranking and (ranking.stage, ranking.embedded) != (status.stage, status.embedded):
            self.search()


def _query(reply: Reply) -> dict[str, object]:
    return {name: value for name, value in reply.call.args.items() if name != "mode"}


def _progress(status: "IndexStatus", embed_key: str) -> Content:
    from grepglass.search.semantic import can_embed

    if not status.building and status.embedded >= 1:
        return plain("index ready", MUTED)
    if not status.building:
        advice = f"; {embed_key} embeds" if can_embed() else ""
        return plain(f"index: keywords only{advice}", MUTED)
    if not status.total:
        return plain("index: scanning…" if status.stage == "keywords" else "index: model…", MUTED)
    share = status.done / status.total
    filled = int(share * _BAR_CELLS)
    bar = plain("▰" * filled, "$primary") + plain("▱" * (_BAR_CELLS - filled), MUTED)
    return Content.assemble((f"{status.stage} ", MUTED), bar, f" {int(100 * share)}%")
