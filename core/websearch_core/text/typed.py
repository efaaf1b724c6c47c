"""Loose input: values as people and models type them (any case, quotes, `null`, `"3"`), and JSON of any shape."""

import calendar
import contextlib
import difflib
import json
import math
import os
import re
import unicodedata
from collections.abc import Iterable, Mapping
from datetime import date
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

from .clean import one_line

if TYPE_CHECKING:  # workers import this module, and pydantic would take half of their start-up time
    from pydantic import BaseModel, GetCoreSchemaHandler

Model = TypeVar("Model", bound="BaseModel")
_DATE = re.compile(r"(\d{4})年?(?:[-/.]? ?(?<!\d)(\d\d?)月?(?:[-/.]? ?(?<!\d)(\d\d?)[日号]?(?:[T ]\d\d?:.*)?)?)?")
_YES, _NO = ("true", "yes", "on"), ("false", "no", "off", "0", "0.0")
_QUOTES = " \t\r\n\"'“”‘’`"


def unquote(value: object) -> str:
    return str(value).strip(_QUOTES)


def variable(*names: str) -> str:
    """The first of these environment variables that is not blank."""
    return next((value for name in names if (value := unquote(os.environ.get(name, "")))), "")


def is_unset(value: object) -> bool:
    return value is None or (isinstance(value, str) and unquote(value).lower() in ("", "null", "none"))


def word(value: object) -> str:
    """A name from a fixed list, such as an engine's."""
    return re.sub(r"[\s-]+", "_", unquote(value).lower())


def items(value: object) -> list[str]:
    """A list, from a list or from one string such as `a, b` or `["a", "b"]`."""
    values = value if isinstance(value, list | tuple | set | frozenset) else [value]
    parts = (part for item in values if not is_unset(item) for part in re.split(r"[,;，、\n]", str(item).strip("[] ")))
    return list(dict.fromkeys(filter(None, map(unquote, parts))))


def suggestion(name: str, choices: Iterable[str]) -> str:
    close = difflib.get_close_matches(name, list(choices), n=1)
    return f" Did you mean {close[0]!r}?" if close else ""


def validate(model: type[Model], values: Mapping[str, Any]) -> Model:
    """Build a model, or raise a short `ValueError` that names each field at fault."""
    from pydantic import ValidationError

    try:
        return model.model_validate(values)
    except ValidationError as error:
        problems = (
            f"{'.'.join(map(str, e['loc']))}: {e['msg'].removeprefix('Value error, ')}".lstrip(": ")
            for e in error.errors()
        )
        raise ValueError(one_line("; ".join(problems))) from None


def number_above_zero(name: str, value: object) -> float | None:
    """None when the value is not set."""
    if is_unset(value):
        return None
    with contextlib.suppress(ValueError):
        if 0 < (number := float(unquote(value))) < math.inf:
            return number
    raise ValueError(f"{name} must be a number above 0, not {str(value)[:40]!r}")


def flag(name: str, value: object) -> bool:
    """False when the value is not set."""
    if word(value) in (*_YES, "1"):
        return True
    if is_unset(value) or word(value) in _NO:
        return False
    raise ValueError(f"{name} must be true or false, not {str(value)[:40]!r}")


def lifetime(cache: object, default: float) -> float:
    """The seconds that a `cache=` setting stands for: the default for true or unset, and 0 for false."""
    if is_unset(cache) or word(cache) in _YES:
        return default
    if word(cache) in _NO:
        return 0
    with contextlib.suppress(ValueError):
        return number_above_zero("cache", cache) or default
    raise ValueError(f"cache must be true, false or a number of seconds, not {str(cache)[:40]!r}")


def days(value: object) -> tuple[date, date]:
    """The first and last day of a date, a month or a year. The year comes first, since 01/02/2026 is ambiguous."""
    text = unicodedata.normalize("NFKC", unquote(value))
    if parts := _DATE.fullmatch(re.sub(r"^(\d{4})(\d\d)(\d\d)$", r"\1-\2-\3", text)):
        year, month, day = (int(part) if part else None for part in parts.groups())
        with contextlib.suppress(ValueError):
            if year and 0 not in (month, day):
                last = day or calendar.monthrange(year, month or 12)[1]
                return date(year, month or 1, day or 1), date(year, month or 12, last)
    raise ValueError(f"{text[:40]!r} is not a date; write it like 2026-01-31")


def bare(value: object) -> object:
    """Text without its quotes and spaces, and any other value as it is."""
    return unquote(value) if isinstance(value, str) else value


class _Bare:
    """Has pydantic take a value's quotes and spaces off, and then check it against these bounds."""

    def __init__(self, **bounds: float) -> None:
        self._bounds = bounds

    def __get_pydantic_core_schema__(self, source: type, handler: "GetCoreSchemaHandler") -> Any:
        from pydantic_core.core_schema import no_info_before_validator_function

        return no_info_before_validator_function(bare, {**handler(source), **self._bounds})


Flag = Annotated[bool, _Bare()]
Whole = Annotated[int, _Bare()]
Seconds = Annotated[float, _Bare(gt=0, le=3600)]


def given(values: Mapping[str, Any]) -> dict[str, Any]:
    """Without the values that stand for "not set"."""
    return {name: value for name, value in values.items() if not is_unset(value)}


def dig(value: Any, *paths: str) -> Any:
    """The first value that is not empty at a dotted path such as `profile.name` or `tags.0`. Never raises."""
    found = None
    for path in paths:
        found = value
        for step in path.split("."):
            if isinstance(found, list) and step.isdigit():
                found = found[int(step)] if int(step) < len(found) else None
            else:
                found = found.get(step) if isinstance(found, dict) else None
        if found:
            break
    return found


def load_json(text: str | bytes | None) -> Any:
    """None for anything that is not JSON."""
    try:
        return json.loads(text or "", strict=False)
    except (ValueError, RecursionError):
        return None


def number(value: object) -> float | None:
    """A finite number that is not negative, or None."""
    with contextlib.suppress(ValueError):
        if value is not None and 0 <= (found := float(str(value))) < 1e12:
            return found
    return None
