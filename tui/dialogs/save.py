"""Asks where to save every result of a reply."""

from collections.abc import Sequence

from textual.dom import DOMNode

from grepglass.search.cancel import CancelToken
from grepglass.search.model import Reply
from grepglass.search.scope import Roots
from grepglass.search.words import with_tilde
from grepglass.tui import saving
from grepglass.tui.dialogs.dialog import Prompt
from grepglass.tui.export_actions import report_saved


def save_result(owner: DOMNode, reply: Reply, roots: Sequence[Roots]) -> None:
    def write(path: str, cancel: CancelToken) -> str:
        return saving.write_new(path, saving.complete_result(reply, cancel), roots)

    question = "Every result, shown and hidden, as path:line:text. The file must be a new one."
    suggestion = with_tilde(saving.suggested_path(roots, ".txt"))
    prompt = Prompt("Save the complete result", question, suggestion, write)
    owner.app.push_screen(prompt, lambda path: report_saved(owner, path))
