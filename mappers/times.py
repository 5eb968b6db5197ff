"""FHIR dates and times → the span of seconds that each may mean."""

import re
from calendar import monthrange
from datetime import date, datetime, time, tzinfo

from mappers.facts import UNDATED

When = tuple[float, float]
NO_TIME: When = (UNDATED, UNDATED)
DATE_LENGTH = len("2026-03-10")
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


def _of_date(text: str, zone: tzinfo) -> When:
    first, last = days(text)
    start, end = datetime.combine(first, time.min, zone), datetime.combine(last, time(23, 59, 59), zone)
    return start.timestamp(), end.timestamp()


def _of_zoneless(moment: datetime, zone: tzinfo) -> When:
    """When the clocks go back, an hour comes twice."""
    one, other = (moment.replace(tzinfo=zone, fold=fold).timestamp() for fold in (0, 1))
    return min(one, other), max(one, other)


def zone_of(text: str) -> tzinfo | None:
    try:
        return datetime.fromisoformat(text).tzinfo
    except ValueError:
        return None


class Times(dict[str, When | None]):
    """Each text's time, read once, since a panel's twenty results share one. None where it is no time at all.

    A time with no zone, like a date, is taken to be in the one given.
    """

    def __init__(self, zone: tzinfo) -> None:
        super().__init__({"": NO_TIME})
        self._zone = zone
        # Of the times of day read so far: those that named no zone, and whether any named one.
        self.zoneless: list[float] = []
        self.has_zoned = False

    def __missing__(self, text: str) -> When | None:
        when: When | None
        try:
            if len(text) <= DATE_LENGTH:
                when = _of_date(text, self._zone)
            elif (moment := datetime.fromisoformat(text)).tzinfo:
                seconds = moment.timestamp()
                when, self.has_zoned = (seconds, seconds), True
            else:
                when = _of_zoneless(moment, self._zone)
                self.zoneless.append(when[0])
            when = when if EARLIEST < when[0] < LATEST else NO_TIME
        except ValueError:
            when = None
        self[text] = when
        return when


def read_time(text: str, zone: tzinfo) -> When:
    """Raises ValueError."""
    if not text or (when := Times(zone)[text]) is None:
        raise ValueError("not a FHIR date or time")
    return when
