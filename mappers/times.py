"""FHIR dates and times → the span of seconds that each may mean."""

import re
from calendar import monthrange
from datetime import date, datetime, time, tzinfo

from mappers.facts import UNDATED

When = tuple[float, float]
NO_TIME: When = (UNDATED, UNDATED)
PARTIAL_DATE = re.compile(r"(\d{4})(?:-(\d\d)(?:-(\d\d))?)?", re.ASCII)
# Outside these years a date is a placeholder, such as 0001-01-01 or 9999-12-31.
EARLIEST, LATEST = -3.8e9, 3.2e10


def days(text: str) -> tuple[date, date]:
    """The first and last day that a date may mean. Raises ValueError.

    >>> [day.isoformat() for day in days("2024-02")]
    ['2024-02-01', '2024-02-29']
    """
    match = PARTIAL_DATE.fullmatch(text)
    if not match:
        raise ValueError("not a FHIR date")
    year, month, day = (int(part) if part else None for part in match.groups())
    assert year is not None
    if month is None:
        return date(year, 1, 1), date(year, 12, 31)
    if day is None:
        return date(year, month, 1), date(year, month, monthrange(year, month)[1])
    return date(year, month, day), date(year, month, day)


def read_time(text: str, zone: tzinfo) -> When:
    """A time with no zone, like a date, is taken to be in the chart's own. Raises ValueError."""
    if len(text) > 10:
        moment = datetime.fromisoformat(text)
        seconds = (moment if moment.tzinfo else moment.replace(tzinfo=zone)).timestamp()
        return seconds, seconds
    first, last = days(text)
    return datetime.combine(first, time.min, zone).timestamp(), datetime.combine(
        last, time(23, 59, 59), zone
    ).timestamp()


def zone_of(text: str) -> tzinfo | None:
    try:
        return datetime.fromisoformat(text).tzinfo
    except ValueError:
        return None


class Times(dict[str, When | None]):
    """Each text's time, read once, since a panel's twenty results share one. None where it is no time at all."""

    def __init__(self, zone: tzinfo) -> None:
        super().__init__({"": NO_TIME})
        self._zone = zone

    def __missing__(self, text: str) -> When | None:
        when: When | None
        try:
            when = read_time(text, self._zone)
            when = when if EARLIEST < when[0] < LATEST else NO_TIME
        except ValueError:
            when = None
        self[text] = when
        return when
