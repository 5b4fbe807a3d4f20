"""Dates and durations. In English they are written as the options take them."""

from datetime import UTC, date, datetime, timedelta

from dsh_gc.base.units import format_duration
from dsh_gc.model.runs.journal import Journal, State
from dsh_gc.report.language import Language, later, spoken, tr

_NEAR_DAYS = {-1: later("yesterday"), 0: later("today"), 1: later("tomorrow")}
_UNITS = {"d": "day", "h": "hour", "min": "minute", "s": "second"}


def _local(time: int) -> datetime:
    # Windows cannot convert the first day of 1970, nor anything after the year 3000.
    return datetime.fromtimestamp(min(max(time // 10**9, 86_400), 32_000_000_000), UTC).astimezone()


def day(time: int | None) -> str:
    if time is None:
        return tr("unknown")
    if spoken() is Language.ENGLISH:
        return f"{_local(time):%Y-%m-%d}"
    from babel.dates import format_date

    return format_date(_local(time), locale=spoken())


def moment(time: int) -> str:
    """For what may be read on another day."""
    return f"{day(time)} {_local(time):%H:%M}"


def when(time: int) -> str:
    name = _NEAR_DAYS.get((_local(time).date() - date.today()).days)
    return f"{tr(name)} {_local(time):%H:%M}" if name else moment(time)


def span(length: timedelta) -> str:
    text = format_duration(length)
    if spoken() is Language.ENGLISH or not length:
        return text
    from babel.units import format_unit

    number = text.rstrip("dhmins")
    unit = f"duration-{_UNITS[text[len(number) :]]}"
    return format_unit(f"{number} ", unit, locale=spoken())  # a space, as before every unit


def until(time: int) -> str:
    return tr("until {time}", time=when(time))


def kept_until(journal: Journal) -> str:
    if journal.state == State.EXPIRING:
        return tr("until the next sweep")
    return tr("until it is undone or emptied") if journal.is_stuck else until(journal.keep_until)


def rfc3339(time: int | None) -> str | None:
    return None if time is None else f"{_local(time).astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"
