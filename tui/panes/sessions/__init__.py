"""The Sessions pane: an agent's logged searches and reads, and where they misled it."""

from grepglass.tui.panes.sessions.pane import SessionsPane

__all__ = ["SessionsPane"]
