"""The same few codes, ranges and names fill every chart, so what they mean is worked out once."""

from collections.abc import Callable
from typing import TypeVar

Key = TypeVar("Key")
Value = TypeVar("Value")

# These bounds keep a worker small, whatever it is sent.
MOST_REMEMBERED = 2048
LONGEST_REMEMBERED = 1500


class Memory(dict[Key, Value]):
    """Unlike `lru_cache` it keeps no large key, and a hit costs no call."""

    def __init__(self, work_out: Callable[[Key], Value], size_of: Callable[[Key], int]) -> None:
        self._work_out = work_out
        self._size_of = size_of

    def __missing__(self, key: Key) -> Value:
        value = self._work_out(key)
        if self._size_of(key) <= LONGEST_REMEMBERED:
            if len(self) >= MOST_REMEMBERED:
                self.clear()
            self[key] = value
        return value
