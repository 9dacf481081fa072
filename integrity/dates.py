"""Dates as people and programs write them. A date is an interval: 2024-06 is all of June."""

import calendar
import datetime
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_TIME = re.compile(
    r"(?:[T ,]+\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)?\s*(?:[ap]m)?\s*(?:Z|UTC|GMT|[+-]\d\d:?\d\d)?)$", re.IGNORECASE
)
_WEEKDAY = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,?\s+", re.IGNORECASE)
_DAY_MONTH = re.compile(r"(\d{1,2})([./-])\s?(\d{1,2})\2\s?(\d{4}|\d\d)")
_SPREADSHEET_EPOCH = datetime.date(1899, 12, 30)


class Period(NamedTuple):
    first: datetime.date
    last: datetime.date

    def __str__(self) -> str:
        if self.first == self.last:
            return self.first.isoformat()
        for text in (f"{self.first:%Y-%m}", f"{self.first:%Y}"):
            if parse(text) == self:
                return text
        return f"{self.first} to {self.last}"


def parse(value: Any, day_first: bool | None = None) -> Period:
    """Raises ValueError, with the remedy, for what is not a date or could be two."""
    if isinstance(value, datetime.date):
        return _period(value.year, value.month, value.day)
    text = _TIME.sub("", _WEEKDAY.sub("", str(value).strip().lstrip("'")))
    try:
        if found := _DAY_MONTH.fullmatch(text):
            one, two, year = int(found[1]), int(found[3]), int(found[4])
            order = _order(found) if day_first is None else day_first
            if order is None and one != two:
                raise _AmbiguousError
            year += 0 if year > 99 else 2000 if year < 70 else 1900
            return _period(year, two, one) if order else _period(year, one, two)
        if re.fullmatch(r"\d{5,}(\.\d+)?", text):
            return _from_number(float(text))
        return _from_words(text)
    except _AmbiguousError:
        raise ValueError(f"{value!r} could be day first or month first; write it as YYYY-MM-DD") from None
    except (ValueError, TypeError, OverflowError, OSError):
        raise ValueError(f"{value!r} is not a date; write it as YYYY-MM-DD") from None


def day_comes_first(values: Sequence[Any]) -> bool | None:
    """For a whole column: one 25/12/2024 settles how 01/02/2024 is meant."""
    orders = {
        _order(found) for value in values if (found := _DAY_MONTH.fullmatch(_TIME.sub("", str(value).strip())))
    } - {None}
    return orders.pop() if len(orders) == 1 else None


class _AmbiguousError(Exception):
    pass


def _order(found: re.Match[str]) -> bool | None:
    return False if int(found[3]) > 12 else True if int(found[1]) > 12 or found[2] == "." else None


def _from_number(number: float) -> Period:
    if number < 100_000:
        return parse(_SPREADSHEET_EPOCH + datetime.timedelta(int(number)))
    if number < 1e8:  # 202406 or 20240615
        digits = str(int(number))
        return _period(int(digits[:4]), int(digits[4:6]), int(digits[6:]) if digits[6:] else None)
    while number > 1e11:  # milliseconds or finer
        number /= 1000
    return parse(datetime.datetime.fromtimestamp(number, datetime.UTC))


def _from_words(text: str) -> Period:
    words = [word for word in re.findall(r"[a-z]+", text.lower()) if word not in ("st", "nd", "rd", "th", "of")]
    numbers = re.findall(r"\d+", text)
    if len(words) == 1 and len(numbers) == 2 and all(len(number) <= 2 for number in numbers):  # 5-Jun-24
        numbers[1] = "20" + numbers[1].zfill(2)
    (year,) = (int(number) for number in numbers if len(number) == 4)
    rest = [int(number) for number in numbers if len(number) != 4]
    if words:
        (month,) = (_MONTHS.index(word[:3]) + 1 for word in words)
        return _period(year, month, *rest)
    if len(rest) == 2 and len(numbers[0]) != 4:
        raise ValueError
    return _period(year, *rest)


def _period(year: int, month: int | None = None, day: int | None = None) -> Period:
    if month is None:
        return Period(datetime.date(year, 1, 1), datetime.date(year, 12, 31))
    first = datetime.date(year, month, 1 if day is None else day)
    return Period(first, first.replace(day=calendar.monthrange(year, month)[1]) if day is None else first)
