"""A small cache that keeps only the values used most recently."""

import threading
from collections.abc import Hashable
from typing import Generic, TypeVar

T = TypeVar("T")


class RecentValues(Generic[T]):
    """Threads may share it. Each value has a size, and the sizes add up to at most `capacity`."""

    def __init__(self, capacity: int) -> None:
        self._capacity, self._lock = capacity, threading.Lock()
        self._values: dict[Hashable, tuple[T, int]] = {}
        self._size = 0

    def get(self, key: Hashable) -> T | None:
        kept = self._values.get(key)
        return kept[0] if kept else None

    def put(self, key: Hashable, value: T, size: int) -> None:
        """Keep the value, even if it alone is over the capacity, and forget the oldest others."""
        with self._lock:
            self._size += size - self._values.pop(key, (value, 0))[1]
            while self._values and self._size > self._capacity:
                self._size -= self._values.pop(next(iter(self._values)))[1]
            self._values[key] = value, size
