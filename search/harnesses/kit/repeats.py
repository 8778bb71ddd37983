"""Counts how many times in a row an agent has done the same thing."""


class RepeatCounter:
    """A harness keeps one in its conversation's memory, to warn of a loop."""

    def __init__(self) -> None:
        self._last: object = None
        self._length = 0

    def record(self, step: object) -> int:
        """Note a step, and return how many times in a row it has now been taken."""
        self._length = self._length + 1 if step == self._last else 1
        self._last = step
        return self._length
