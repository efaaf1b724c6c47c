"""Whether a source shows the numbers in a sentence, however each side writes them."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from ...text.scripts import CJK, STOPS
from ...text.urls import URL_IN_PROSE

_SCALES = {
    **dict.fromkeys(["thousand", "k", "千"], 1e3),
    **dict.fromkeys(["万", "萬"], 1e4),
    **dict.fromkeys(["lakh"], 1e5),
    **dict.fromkeys(["million", "m", "mm", "mn", "mio", "百万", "百萬"], 1e6),
    **dict.fromkeys(["crore", "千万", "千萬"], 1e7),
    **dict.fromkeys(["亿", "億"], 1e8),
    **dict.fromkeys(["billion", "b", "bn", "十亿", "十億"], 1e9),
    **dict.fromkeys(["trillion", "t", "tn", "万亿", "萬億"], 1e12),
}
_SCALE = "|".join(sorted(_SCALES, key=len, reverse=True))
_PERCENT = r"[%％]|pct\b|per ?cent(?:age points?)?|[个個]百分[点點]"
_DIGITS = (
    r"\d{1,3}(?:[ '’\u00a0\u202f\u2009]\d{3}(?!\d)){1,6}(?:[.,]\d{1,20})?"
    r"|\d{1,30}(?:[.,．]\d{1,30}){0,8}|(?<![\w.])\.\d{1,20}"
)
_CHINESE_DIGITS = str.maketrans("零〇一二两兩三四五六七八九点", "0012223456789.")
_CHINESE_PLACES = {"十": 10, "百": 100, "千": 1000}
_CHINESE = "[一二两兩三四五六七八九十][零〇一二两兩三四五六七八九十百千]{0,8}(?:点[零〇一二三四五六七八九]{1,6})?"
_NUMBER = re.compile(
    rf"(?P<of_hundred>百分之)?(?:(?P<digits>{_DIGITS})|(?P<chinese>{_CHINESE}))"
    rf"(?:\)?[ \u00a0-]?(?:\| )?(?P<percent>{_PERCENT})|\)?[ \u00a0多余-]?(?P<scale>{_SCALE})s?(?![a-z米克瓦]))?"
    rf"(?:(?<=[亿億])(?P<rest>\d{{1,4}}|{_CHINESE})[万萬])?",  # 1亿2000万
    re.IGNORECASE,
)
_ENGLISH_STYLE = re.compile(r"(?:\d*|\d{1,3}(?:,\d\d\d?)*,\d{3})(?:\.\d+)?")
_EUROPEAN_STYLE = re.compile(r"(?:\d+|\d{1,3}(?:\.\d{3})+)(?:,\d+)?")
_RANGE = re.compile(r" ?(?:[-–—~～至到]|to|and|or) ?[$€£¥]?")
_DECLARED_SCALE = re.compile(
    rf"(?i)(?:\bin |\(|[$€£¥] ?)(thousand|million|billion|crore|lakh)s?\b|\b(thousand|million|billion)s of"
    r"|[$€£] ?(m|bn)\b"
    rf"|(?:单位|單位|[(（])[:： ]*(?:人民币|人民幣)?({_SCALE})(?=[美港欧]?[元股吨人)）])"
)
_ABOUT = re.compile(r"(?i)(?:about|around|approx\w*\.?|roughly|nearly|almost|some|[~≈约約近])\W{0,4}$")
_MORE_THAN = re.compile(r"(?i)(?:over|more than|above|exceed\w*|at least|超过|超過|逾|超)\W{0,4}$")
_IN_A_NAME = re.compile(r"(?<![A-Za-z])(?!(?:USD|EUR|GBP|RMB|CNY|JPY|FY|Rs)$)[A-Za-z_]+$")
_YEAR = re.compile(r"(?:19|20)\d\d")
# What follows a number in a table, with rules or without. A day, or the 9 of "Note 9.", takes no table's unit.
_CELL_END = re.compile(r"(?m)[)*~]*+(?: *+(?:[|^†\[]|$)| ++[\d$€£¥(—–-])")
_CLAUSE_END = re.compile(rf"[{STOPS}](?!\d)|[|\n]")
_MAX_ROW_CHARS = 2000  # to look back over, which keeps the work linear
_LIST_NUMBER = re.compile(r"^[\s>#*-]*\d{1,3}[.)、](?!\d)")
_ONES = "one two three four five six seven eight nine"
_TEENS = "ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen"
_TENS = "ten twenty thirty forty fifty sixty seventy eighty ninety"
_MONTHS = "january february march april may june july august september october november december"
_NAMED = {
    name: place * step
    for names, step in [(f"{_ONES} {_TEENS}", 1), (_TENS, 10), (_MONTHS, 1), (re.sub(r"(?<=\w{3})\w+", "", _MONTHS), 1)]
    for place, name in enumerate(names.split(), 1)
}
_NAME = re.compile(
    rf"\b({'|'.join(_NAMED)})\b(?:(?<=ty)[ -]({_ONES.replace(' ', '|')})\b)?( hundred)?"
    r"(?: (thousand|million|billion|trillion)\b)?"
)
#: `digits` is the 5 of `5%` or `5 million`, and `guess` is a cell in one of the units that its table may have.
_Kind = Literal["amount", "percent", "digits", "guess"]


class _Number(NamedTuple):
    """A reading of a number in a text. Its sign is left out, since words such as "fell" often stand for it."""

    match: re.Match[str]
    value: float  # before its scale
    step: float  # the value of its last digit
    scale: float  # 1 if it has none
    is_percent: bool


def _numbers(text: str) -> Iterator[_Number]:
    """In `5 to 10 million`, the first number is given twice: as it is, and with the unit of the second."""
    decimal_comma = len(re.findall(r"\d,\d\d?(?![\d,])", text)) > len(re.findall(r"\d\.\d\d?(?![\d.])", text))
    last: list[_Number] = []
    for match in _NUMBER.finditer(text):
        scale = _SCALES.get((match["scale"] or "").lower(), 1)
        is_percent = bool(match["percent"] or match["of_hundred"])
        if last and (scale > 1 or is_percent) and _RANGE.fullmatch(text, last[0].match.end(), match.start()):
            plain = (each for each in last if each.scale == 1 and not each.is_percent)
            yield from (each._replace(scale=scale, is_percent=is_percent) for each in plain)
        spellings = _decimals(match["digits"], decimal_comma) if match["digits"] else [_chinese(match["chinese"])]
        values = [(float(each), 10.0 ** -len(each.partition(".")[2])) for each in spellings]
        if match["rest"]:
            values = [(value + float(_chinese(match["rest"])) / 1e4, 1e-4) for value, _ in values]
        yield from (last := [_Number(match, value, step, scale, is_percent) for value, step in values])


def _decimals(digits: str, decimal_comma: bool) -> list[str]:
    """Each value that the digits may have, written as Python does. A version such as 3.11.2 has none."""
    digits = re.sub(r"[^\d.,]", "", digits.replace("．", "."))
    plain = [digits.replace(",", "")] if _ENGLISH_STYLE.fullmatch(digits) else []
    if (decimal_comma or not plain) and _EUROPEAN_STYLE.fullmatch(digits):
        plain.append(digits.replace(".", "").replace(",", "."))
    return plain


def _chinese(numerals: str) -> str:
    whole, point, decimals = numerals.translate(_CHINESE_DIGITS).partition(".")
    parts = re.findall(r"(?=.)(\d*)(\D?)", whole)
    return f"{sum(int(digits or 1) * _CHINESE_PLACES.get(place, 1) for digits, place in parts)}{point}{decimals}"


class NumberIndex:
    """The numbers in all that was shown of one source."""

    def __init__(self, text: str) -> None:
        text = URL_IN_PROSE.sub(" ", text)
        self._written = set(re.findall(r"\d+(?:[.,]\d+)*", text))  # such as a version, which has no value
        # Commas that are not those of one number may part the cells of a CSV's row, so those are read as well.
        runs = re.findall(r",?\d+(?:[.,]\d+)*(?:,(?=[^\s\d]))?", text)
        cells = [run.replace(",", "; ") for run in runs if "," in run and not _ENGLISH_STYLE.fullmatch(run)]
        self._likely_units = (1e3, 1e4, 1e6) if re.search(f"[{CJK}]", text) else (1e3, 1e6)
        self._values: dict[_Kind, list[float]] = defaultdict(list)
        self._by_context: dict[str, list[float]] = defaultdict(list)
        units: set[float] = set()
        for block in [*text.split("\n\n"), "; ".join(cells)]:
            # A table's unit stands in its header or above it, as in "单位：万元". A row may add one of its own.
            header, _, rows = block.partition("| --- |")
            units = _declared_units(header) or units
            self._add(block, units | _declared_units(rows))
        for name, ones, hundred, scale in _NAME.findall(text.lower()):
            value = (_NAMED[name] + _NAMED.get(ones, 0)) * (100 if hundred else 1) * _SCALES.get(scale, 1)
            self._values["amount" if scale else "digits"].append(value)
        for values in (*self._values.values(), *self._by_context.values()):
            values.sort()

    def _add(self, block: str, units: set[float]) -> None:
        # A table often has its percent sign only in a column's header or first row, or among its rows' labels.
        percents = {_column(sign) for sign in re.finditer(_PERCENT, block, re.IGNORECASE)}
        for number in _numbers(block):
            column, context = _column(number.match), _context(number.match)
            may_be_percent = bool(column) and not percents.isdisjoint((0, 1, column, column + 1))
            for kind, value in self._meanings(number, units, may_be_percent):
                self._values[kind].append(value)
                self._by_context[context].append(value)

    def _meanings(self, number: _Number, units: set[float], may_be_percent: bool) -> Iterator[tuple[_Kind, float]]:
        match, value = number.match, number.value
        yield ("percent" if number.is_percent else "amount"), value * number.scale
        if number.is_percent or number.scale > 1:
            yield "digits", value
            return
        if may_be_percent:
            yield "percent", value
        # Some reports name their unit once, and then write "$1,577" in prose too.
        has_dollar = units and match.string.endswith("$", 0, match.start())
        if (has_dollar or _CELL_END.match(match.string, match.end())) and not _YEAR.fullmatch(match[0]):
            yield from (("amount" if units else "guess", value * unit) for unit in units or self._likely_units)

    def shows(self, match: re.Match[str], readings: list[_Number]) -> bool:
        # Where a sentence repeats the source's words around a number, the same number elsewhere is no proof.
        in_context = self._by_context.get(context) if (context := _context(match)) else None
        for kind, low, high in (each for number in readings for each in _ranges(number)):
            values = in_context or self._values[kind]
            if bisect_left(values, low * (1 - 1e-12)) < bisect_right(values, high * (1 + 1e-12)):
                return True
        return match[0] in self._written and not (in_context and readings)


def _declared_units(text: str) -> set[float]:
    return {_SCALES.get("".join(found).lower(), 1) for found in _DECLARED_SCALE.findall(text)}


def _column(match: re.Match[str]) -> int:
    """In a pipe table, from 1, and outside one 0."""
    return match.string[max(match.start() - _MAX_ROW_CHARS, 0) : match.start()].rpartition("\n")[2].count("|")


def _context(match: re.Match[str]) -> str:
    """The letters before and after a number in its clause, if there are enough to tell the clause from others."""
    before = _CLAUSE_END.split(match.string[max(match.start() - 80, 0) : match.start()])[-1]
    after = _CLAUSE_END.split(match.string[match.end() : match.end() + 80])[0]
    before, after = (re.sub(r"[\W\d_]+", "", each).lower() for each in (before, after))
    return f"{before[-25:]} {after[:15]}" if len((before + after).encode()) >= 30 else ""


def _ranges(number: _Number) -> Iterator[tuple[_Kind, float, float]]:
    """The values that round to a number. Its last zeros count as rounding if there are several, or after "about"."""
    match, value, step, scale, is_percent = number
    before = match.string[max(match.start() - 20, 0) : match.start()]
    is_floor = _MORE_THAN.search(before) or re.search("[多余]", match.string[match.start() : match.end() + 1])
    if step == 1 and value:
        zeros = len(whole := f"{value:.0f}") - len(whole.rstrip("0"))
        is_round = zeros > 1 and len(whole) - zeros > 1 and not _YEAR.fullmatch(match[0])
        step = 10.0**zeros if is_floor or is_round or _ABOUT.search(before) else 1
    low, high = value - step / 2, value + (step if is_floor else step / 2)
    yield ("percent" if is_percent else "amount"), low * scale, high * scale
    # A sentence may leave the unit to its context, and the `m` of `5 m` may be metres.
    if not is_percent and (scale == 1 or match["scale"] in ("m", "mm", "k", "K", "t", "T")):
        yield "amount", low, high
        yield "digits", value, value
    # A passage of a table may lack the line that names its unit. Then only several digits are proof enough.
    if scale > 1 and value / number.step >= 100:
        yield "guess", low * scale, high * scale


def unmatched(sentence: str, sources: Iterable[NumberIndex]) -> Iterator[str]:
    """The numbers in a sentence that none of its sources shows, as the sentence writes them."""
    sentence = _LIST_NUMBER.sub("", URL_IN_PROSE.sub(" ", sentence))
    readings: dict[int, list[_Number]] = defaultdict(list)
    for number in _numbers(sentence):
        readings[number.match.start()].append(number)
    indexes: list[NumberIndex] = []
    for match in filter(_is_a_quantity, _NUMBER.finditer(sentence)):
        indexes = indexes or list(sources)
        if not any(source.shows(match, readings[match.start()]) for source in indexes):
            yield match[0]


def _is_a_quantity(match: re.Match[str]) -> bool:
    """Not part of a name such as `Q3` or `H2O`, nor of a Chinese word such as 一些 or 十分."""
    if numerals := match["chinese"]:
        return bool(match["scale"] or match["of_hundred"] or (len(numerals) > 1 and re.search("[十百千]", numerals)))
    return not _IN_A_NAME.search(match.string[max(match.start() - 10, 0) : match.start()])
