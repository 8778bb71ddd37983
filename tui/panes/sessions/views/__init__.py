"""The lists that an open session can show: Review, Timeline, Files, Context and two questions."""
