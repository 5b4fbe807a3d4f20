"""Durations, dates and sizes, as users write and read them."""

import re
from contextlib import suppress
from datetime import datetime, time, timedelta

from dsh_gc.base.errors import UsageError
from dsh_gc.base.messages import Message

_SECONDS = {"s": 1, "min": 60, "h": 3600, "d": 86_400, "w": 604_800}
_BYTES = {"": 1, "k": 10**3, "m": 10**6, "g": 10**9, "t": 10**12}
_LONGEST = timedelta(days=36_500)
_DATE = r"([0-9]{4})[-/.年]([0-9]{1,2})[-/.月]([0-9]{1,2})日?([ T].+)?"
_NUMBER = r"([0-9]{1,15}(?:\.[0-9]{1,15})?) ?"


def parse_duration(text: str) -> timedelta:
    if text == "0":
        return timedelta(0)
    match = re.fullmatch(_NUMBER + "(s|min|h|d|w)", text)
    if not match:
        raise UsageError(Message("not_a_duration", text=text))
    seconds = float(match[1]) * _SECONDS[match[2]]
    if seconds > _LONGEST.total_seconds():
        raise UsageError(Message("duration_too_long", text=text, days=_LONGEST.days))
    return timedelta(seconds=seconds)


def format_duration(span: timedelta) -> str:
    """Text that `parse_duration` reads as this span. One day is 24h, as in the docs."""
    seconds = span.total_seconds()
    if not seconds:
        return "0"
    for unit in ("d", "h", "min"):
        if seconds % _SECONDS[unit] == 0 and (unit, seconds) != ("d", 86_400):
            return f"{seconds // _SECONDS[unit]:.0f}{unit}"
    return f"{seconds:f}".rstrip("0").rstrip(".") + "s"


def parse_date(text: str) -> datetime:
    """Only with the year first, since 03/04 is two different days. A day starts at midnight."""
    with suppress(ValueError):
        if match := re.fullmatch(_DATE, text.strip()):
            year, month, day = map(int, match.groups()[:3])
            moment = datetime.fromisoformat(f"{year}-{month:02}-{day:02}{match[4] or ''}")
            if 1971 <= year < 3000:  # what Windows can convert
                return moment
    raise UsageError(Message("not_a_date", text=text))


def format_date(moment: datetime) -> str:
    is_a_day = moment.time() == time() and not moment.tzinfo
    return (moment.date() if is_a_day else moment).isoformat()


def parse_size(text: str) -> int:
    match = re.fullmatch(_NUMBER + "([kmgt]?)b?", text.lower())
    if not match:
        raise UsageError(Message("not_a_size", text=text))
    return int(float(match[1]) * _BYTES[match[2]])
