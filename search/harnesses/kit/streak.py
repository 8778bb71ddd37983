"""Counts how many times in a row an agent has done the same thing."""


class Streak:
    """Keep one in a conversation's memory."""

    def __init__(self) -> None:
        self._last: object = None
        self._length = 0

    def extend(self, step: object) -> int:
        self._length = self._length + 1 if step == self._last else 1
        self._last = step
        return self._length
