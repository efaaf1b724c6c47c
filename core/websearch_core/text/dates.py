"""Publication dates, in the spellings that engines use, as `YYYY-MM-DD`."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta, timezone

_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_MONTH = (
    r"(?P<name>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?"
    r"|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\.?"
)
_ABSOLUTE = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"(?P<year>\d{4}) ?[-/.年] ?(?P<month>\d{1,2}) ?[-/.月] ?(?P<day>\d{1,2})(?!\d)日?",
        rf"{_MONTH} (?P<day>\d{{1,2}}),? (?P<year>\d{{4}})",
        rf"(?:\w{{3}}, )?(?P<day>\d{{1,2}}) {_MONTH},? (?P<year>\d{{4}})",
        r"(?P<month>\d{1,2})月(?P<day>\d{1,2})日",
    )
]
_UNITS = {
    1: ("second", "sec", "秒"),
    60: ("minute", "min", "分钟", "分鐘"),
    3600: ("hour", "hr", "小时", "小時"),
    86400: ("day", "天", "日"),
    7 * 86400: ("week", "周", "週", "星期"),
    30 * 86400: ("month", "月"),
    365 * 86400: ("year", "年"),
}
_SECONDS = {unit: seconds for seconds, units in _UNITS.items() for unit in units}
_AGO = re.compile(rf"(\d{{1,3}}|an?) ?[个個]?({'|'.join(_SECONDS)})(?:s? ago|前)", re.IGNORECASE)
_DAYS_AGO = {"today": 0, "just now": 0, "刚刚": 0, "今天": 0, "yesterday": 1, "昨天": 1, "前天": 2}
_NAMED_DAY = re.compile("|".join(_DAYS_AGO), re.IGNORECASE)
_LEAD = re.compile(r"(.{4,24}?) ?(?:·|—|\.\.\.| - ) ?")
BEIJING = timezone(timedelta(hours=8))


def _match(text: str, now: datetime) -> tuple[date, int] | None:
    """The date that `text` starts with, and where its spelling ends."""
    if not text.isascii():
        now = now.astimezone(BEIJING)
    for pattern in _ABSOLUTE:
        if match := pattern.match(text):
            parts = match.groupdict()
            month = _MONTHS.index(parts["name"][:3].lower()) + 1 if "name" in parts else int(parts["month"])
            day = int(parts["day"])
            year = int(parts.get("year") or now.year - ((month, day) > (now.month, now.day)))
            return date(year, month, day), match.end()
    if match := _AGO.match(text):
        count = int(match[1]) if match[1].isdigit() else 1
        return (now - timedelta(seconds=count * _SECONDS[match[2].lower()])).date(), match.end()
    if match := _NAMED_DAY.match(text):
        return now.date() - timedelta(days=_DAYS_AGO[match[0].lower()]), match.end()
    return None


def _parse(text: str, now: datetime, whole: bool) -> str:
    with suppress(ValueError, OverflowError, KeyError):  # no such day, or a letter that only case-folds to a known one
        if (found := _match(text, now)) and found[0].year > 1000 and not (whole and text[found[1] :]):
            return found[0].isoformat()
    return ""


def iso_date(value: object, now: datetime) -> str:
    """Empty when the value is not a date. Relative dates count back from `now`."""
    if isinstance(value, int | float) and 1e8 < value < 1e10:
        return datetime.fromtimestamp(value, UTC).date().isoformat()
    return _parse(" ".join(value[:80].split()), now, whole=False) if isinstance(value, str) else ""


def split_leading_date(snippet: str, now: datetime) -> tuple[str, str]:
    """Take the date off a snippet such as `Aug 19, 2024 · Grind finer`."""
    if (lead := _LEAD.match(snippet)) and any(map(str.isdigit, lead[1])) and (day := _parse(lead[1], now, whole=True)):
        return day, snippet[lead.end() :]
    return "", snippet
