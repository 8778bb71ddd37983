"""One folder a harness: its arguments, its wording and its log reader."""
