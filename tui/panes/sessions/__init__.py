"""The Sessions pane, which shows agents' logged searches and reads, and what they cost."""

from grepglass.tui.panes.sessions.pane import SessionsPane

__all__ = ["SessionsPane"]
