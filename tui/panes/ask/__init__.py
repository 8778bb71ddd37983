"""The Ask pane: a question, the model's turns, and an answer with checked citations."""

from grepglass.tui.panes.ask.pane import AskPane

__all__ = ["AskPane"]
