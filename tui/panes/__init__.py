"""One pane a job; each owns its state."""
