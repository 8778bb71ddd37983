"""Makes logged calls again, and compares the replies with the log."""
