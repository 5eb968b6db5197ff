"""The same few codes, ranges and names fill every chart, so what they mean is worked out once."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

from msgspec.json import encode

Key = TypeVar("Key")
Value = TypeVar("Value")

# In characters of its keys. These keep a worker small, whatever it is sent.
CAPACITY = 1_000_000
LONGEST_KEY = 8000
LEAST_FOR_A_KEY = 250


class Memory(dict[Key, Value]):
    """Unlike `lru_cache` it keeps no large key, and a hit costs no call."""

    def __init__(self, work_out: Callable[[Key], Value], size_of: Callable[[Key], int]) -> None:
        self._work_out = work_out
        self._size_of = size_of
        self._size = 0

    def __missing__(self, key: Key) -> Value:
        value = self._work_out(key)
        if (size := max(self._size_of(key), LEAST_FOR_A_KEY)) <= LONGEST_KEY:
            self._size += size
            if self._size > CAPACITY:
                self.clear()
                self._size = size
            self[key] = value
        return value


def size_as_json(key: object) -> int:
    return len(encode(key))


class once(Generic[Value]):
    """`cached_property`, without the lock that Python 3.11 makes all instances share, and so all requests."""

    def __init__(self, work_out: Callable[[Any], Value]) -> None:
        self._work_out = work_out

    def __get__(self, instance: object, owner: type) -> Value:
        value = self._work_out(instance)
        setattr(instance, self._work_out.__name__, value)
        return value
