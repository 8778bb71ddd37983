"""The panes, one for each tab. Each pane owns its state."""
