"""Our own tools, and the log of calls that agents and Ask make to them."""
