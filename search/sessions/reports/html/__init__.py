"""Self-contained pages for an audit and for the team report. They run no script."""
