"""Finds a shop page's product name, price and stock, to put them first. Scoring alone would take them for controls."""

import re
from collections.abc import Iterator
from html import unescape
from itertools import chain, islice
from typing import Any, NamedTuple

from turbohtml import Document as Tree
from turbohtml import Element, Node, Text

from ...text.clean import one_line
from ...text.typed import dig
from .content import Profile
from .metadata import json_ld, records
from .parsing import elements, names_of
from .scoring import words_of
from .visibility import strike

_CURRENCY = (
    r"(?:[A-Z]{0,3}[$€£¥￥₹₩₽₺₴₪₫฿₱]|(?<![A-Za-z])(?:USD|EUR|GBP|CHF|CAD|AUD|CNY|RMB|JPY|INR|PLN|SEK|NOK|DKK|CZK|HUF|RON"
    r"|AED|SAR|TL|Rs\.?|Rp|RM|Fr\.|[Kk]r\.?|Kč|Ft|zł|[Ll]ei|руб\.?|грн|лв\.?)(?![A-Za-z])|[元円원])"
)
_NUMBER = r"\d(?:[\d.,'’]| (?=\d{3}\b)){0,15}(?<![.,])"
_AMOUNT = re.compile(rf"{_CURRENCY} ?{_NUMBER}(?: ?[-–] ?{_CURRENCY} ?{_NUMBER})?|{_NUMBER}(?:[.,][-–])? ?{_CURRENCY}")
_PRICE_NAME = re.compile(r"pric|preis|prix|preci|prezz|preco|prijs|pris", re.IGNORECASE)
_OTHER_AMOUNT = re.compile(r"ship|deliver|sav(?:e|ing)|instal|monthly|msrp|rrp|list-?price|related|cart-|coupon", re.I)
_OLD_PRICE = re.compile(
    r"strike|line-?through|crossed|(?<![a-z])(?:(?:old|was)[-_]*price|price[-_]*(?:old|was)(?![a-z]))", re.IGNORECASE
)
_BUY = re.compile(r"to[-_]?cart|to-bag|buy-now|cart/add|add.{0,20}basket|basket.{0,20}add", re.IGNORECASE)
_STOCK = {
    **dict.fromkeys(("instock", "limitedavailability", "onlineonly"), "in stock"),
    **dict.fromkeys(("outofstock", "soldout", "oos"), "out of stock"),
    "preorder": "for pre-order",
    "backorder": "on back order",
    "discontinued": "discontinued",
    "instoreonly": "in stores only",
}
_MAX_NODES = 5000  # after the name, among which the price is looked for


class Offer(NamedTuple):
    """What a page declares in schema.org or Open Graph data. Price and stock are checked, so they carry no prose."""

    name: str
    price: str
    stock: str


def declared_offer(page: Tree, profile: Profile) -> Offer | None:
    """Return the offer for the page's own subject, and not for an item in a list or a related product."""
    if profile.kind not in ("product", "other"):
        return None
    offers = [offer for offer in _json_ld_offers(page) if offer.price]
    named = [offer for offer in offers if _is_in(offer.name, profile.title)]
    only = offers if len({offer.name for offer in offers}) == 1 and profile.kind == "product" else []
    return next((offer for offer in (*named, *only, *_marked_offers(page)) if offer.price), None)


def _json_ld_offers(page: Tree) -> Iterator[Offer]:
    paths = ("price", "lowPrice", "priceSpecification.price", "priceSpecification.0.price", "offers.0.price")
    for thing in json_ld(page):
        variants = [thing, *records(thing.get("hasVariant"))]
        if offers := [offer for variant in variants for offer in records(variant.get("offers"))]:
            prices = [dig(offer, *paths) for offer in offers] + [offers[0].get("highPrice")]
            currency = dig(offers[0], *(re.sub("price$", "priceCurrency", path) for path in paths))
            yield _offer(thing.get("name"), prices, currency, [offer.get("availability") for offer in offers])


def _marked_offers(page: Tree) -> Iterator[Offer]:
    """Read Open Graph's elements, and then microdata."""

    def value(scope: Node, selector: str) -> str:
        element = scope.select_one(selector)
        return (element.attr("content") or element.attr("href") or _text(element)) if element else ""

    if head := page.find("head"):
        price = value(head, "[property$='sale_price:amount']") or value(head, "[property$=':price:amount']")
        yield _offer("", [price], value(head, "[property$=':currency']"), [value(head, "[property$=':availability']")])
    products = page.select("[itemtype$=Product]")
    own = next((each for each in products[:20] if each.find("h1")), page if len(products) < 2 else None)
    if own and (products or len(page.select("[itemprop=price]")) == 1):
        price, stock = value(own, "[itemprop=price], [itemprop=lowPrice]"), value(own, "[itemprop=availability]")
        yield _offer("", [price], value(own, "[itemprop=priceCurrency]"), [stock])


def _offer(name: Any, prices: list[Any], currency: Any, stocks: list[Any]) -> Offer:
    written = (re.search(_NUMBER, str(price)[:40]) for price in prices if isinstance(price, str | int | float))
    amounts = sorted({found[0] for found in written if found and found[0].strip("0.,")}, key=_magnitude)
    price = " to ".join({_magnitude(amount): amount for amount in amounts[:1] + amounts[-1:]}.values())
    price = re.sub(r"(?<=\.\d)(?!\d)", "0", price)  # JSON drops the last zero of 19.50
    unit = f" {currency}" if isinstance(currency, str) and re.fullmatch(f"[A-Z]{{3}}|{_CURRENCY}", currency) else ""
    states = {_STOCK.get(re.sub("[^a-z]", "", str(stock)[:80].rpartition("/")[2].lower()), "") for stock in stocks}
    stock = "in stock" if "in stock" in states else max(states, default="")
    return Offer(one_line(unescape(name[:200])) if isinstance(name, str) else "", price and price + unit, stock)


def _magnitude(amount: str) -> float:
    """Read a number with either decimal sign, to compare it with others."""
    cents = re.search(r"[.,](\d\d?)$", amount)
    return int(re.sub(r"\D", "", amount)) / 10.0 ** (len(cents[1]) if cents else 0)


def product_summary(body: Element, profile: Profile, offer: Offer | None) -> list[Element]:
    """Return a heading and a line of price and stock, or nothing if the page does not sell one thing."""
    controls = body.select("button, form") if profile.kind == "other" else ()
    buys = sum(bool(_BUY.search(f"{names_of(each)} {each.attr('name')} {each.attr('action')}")) for each in controls)
    if not offer and profile.kind != "product" and not 0 < buys < 4:
        return []
    mark_old_prices(body)
    heading = _name_heading(body, f"{profile.title} {offer.name if offer else ''}", bool(offer))
    shown = _shown_price(heading, offer) if heading else None
    price = offer.price if offer else shown[0] if shown else ""
    if not price:
        return []
    line: list[Node] = [Text(f"Price: {price}")]
    if shown and (old := _old_price(shown[1])) not in ("", shown[0]):
        line += [Text(", was "), Element("s", None, [Text(old)])]
    if offer and offer.stock:
        line.append(Text(f" · {offer.stock}"))
    name = profile.title
    if heading and 4 * len(words_of(heading.text[:300])) > len(words_of(name)):  # and not just the category
        heading.remove("wbr").normalize()
        name = " ".join(" ".join(heading.strings).split())[:300]
    return [*([Element("h1", None, [Text(name)])] if name else []), Element("p", None, line)]


def mark_old_prices(scope: Element) -> None:
    """Strike out the amounts whose class says that they are, since the rule that does it is usually in another file."""
    for element in reversed(scope.select("[class*=rice], [class*=trike], [class*=through], [class*=crossed]")):
        named = _OLD_PRICE.search((element.attr("class") or "")[:300])
        if named and len(text := element.text.strip()) < 30 and len(re.findall(_NUMBER, text)) == 1:
            strike(element)


def put_first(body: Element, summary: list[Element]) -> None:
    """Open the page with the summary, whose heading takes the place of the page's own."""
    name = "".join(summary[0].text.split())
    for heading in body.select("h1:not(:has(img))"):
        if "".join(heading.text.split()) == name:
            summary[0].attrs["id"] = heading.extract().attr("id") or summary[0].attr("id")
    body.insert(0, Element("div", None, summary))


def _name_heading(body: Element, title: str, is_declared: bool) -> Element | None:
    """Return the heading that says most of the title. On many shops the `<h1>` is a logo or a category."""
    headings = [heading for tags in ("h1", "h2, h3") for heading in body.select(tags)[:30]]
    named = [each for each in headings if _is_in(each.text[:300], title) and not each.select_one("a[href='/']")]
    words = words_of(title)
    best = max(named, key=lambda each: len(words & words_of(each.text[:300])) * (1 + (each.tag == "h1")), default=None)
    return best or (body.select_one("h1:not(header *, a *, :has(a))") if is_declared else None)


def _is_in(name: str, title: str) -> bool:
    words = words_of(name)
    return 2 * len(words & words_of(title)) > len(words)


def _shown_price(heading: Element, offer: Offer | None) -> tuple[str, Element] | None:
    """Find the amount that was declared, or else the first one near the name that is marked as a price."""
    wanted = offer and _magnitude(re.split(r" (?!\d)", offer.price)[0].strip())
    unmarked = None
    nearby = chain(islice(heading.following, _MAX_NODES), islice(heading.preceding, 100))
    for place, node in enumerate(node for node in nearby if isinstance(node, Text) and node.data.strip()):
        if len(node.data.strip()) > 40 or not re.search(r"\d", node.data) or node.closest("s, del, strike"):
            continue
        boxes = elements(node.ancestors, 4)
        amounts = (_AMOUNT.search(_text(box)) for box in boxes[:3] if not box.find(["s", "del", "strike"]))
        if not (amount := next(filter(None, amounts), None) or _AMOUNT.search(one_line(node.data))):
            continue
        names = " ".join(map(names_of, boxes))
        if offer:
            if any(_magnitude(number) == wanted for number in re.findall(_NUMBER, amount[0])):
                return amount[0], boxes[0]
        elif _OTHER_AMOUNT.search(names) or _is_in_teaser(node):
            continue
        elif _PRICE_NAME.search(names):
            return amount[0], boxes[0]
        elif not unmarked and place < 30 and len(amount[0]) > len(amount.string) / 2:
            unmarked = amount[0], boxes[0]
    return unmarked


def _is_in_teaser(price: Text) -> bool:
    """Tell whether the price belongs to a small card that links to another product."""
    card = [box for box in islice(price.ancestors, 6) if len(box.text[:3000].split()) < 40][-1:]
    linked = any(box.select_one("a[href] img, :is(h2, h3, h4) a[href]") and not box.find("h1") for box in card)
    return linked or price.closest("a[href]:not([href^='#'], [href^=javascript])") is not None


def _old_price(price: Element) -> str:
    for box in (price, *islice(price.ancestors, 3)):
        if len(box.text.split()) < 30 and (struck := box.select_one("s, del, strike")):
            return amount[0] if (amount := _AMOUNT.search(_text(struck))) else ""
    return ""


def _text(element: Element) -> str:
    """Return a short element's text, or "". Cents in an element of their own get the point that the layout implies."""
    parts = list(islice(element.stripped_strings, 8))
    text = re.sub(r"(?<=\d)\0(?=\d\d(?!\d))", ".", "\0".join(parts)[:100])
    text = one_line(re.sub(r"(?<=\d)\0(?=\d)|(?<=[^\W\d])\0|\0(?=[^\W\d])", " ", text))
    return text if len(parts) < 8 and len(text) < 60 else ""
