"""A count with its noun."""

from typing import SupportsInt


def counted(count: SupportsInt, noun: str) -> str:
    """
    >>> counted(1, "row"), counted(1200, "row")
    ('1 row', '1,200 rows')
    """
    return f"{int(count):,} {noun}{'' if int(count) == 1 else 's'}"
