"""The Compare pane: one search or read, under every profile."""

from grepglass.tui.panes.compare.pane import ComparePane

__all__ = ["ComparePane"]
