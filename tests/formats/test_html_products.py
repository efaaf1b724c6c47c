"""Shop pages open with the product's name, price and stock."""

import json

import pytest

from benchmarks import products
from corpus import needs_corpus
from html_pages import PROSE, SITE_HEAD
from websearch_core import extract

SHOP = "https://shop.example/p/7"
OFFER = {"price": "70.00", "priceCurrency": "GBP", "availability": "https://schema.org/InStock"}


def json_ld(*things):
    return f"<script type='application/ld+json'>{json.dumps({'@graph': things})}</script>"


def product(offers, name="Tide clock"):
    return {"@type": "Product", "name": name, "offers": offers}


def opening(head="", box="", url=SHOP):
    page = f"<title>Tide clock | Coast</title>{SITE_HEAD}{head}<main><h1>Tide clock</h1>{box}<div>{PROSE}</div></main>"
    text = extract(page, url)
    assert text.startswith("# Tide clock\n\n")
    assert text.count("# Tide clock") == 1
    return text.split("\n\n")[1]


@pytest.mark.parametrize(
    ("head", "box", "line"),
    [
        (json_ld(product({"price": 5}, "Lamp"), product(OFFER)), "", "70.00 GBP · in stock"),
        (json_ld(product({"lowPrice": 9, "highPrice": 12.5, "priceCurrency": "EUR"})), "", "9 to 12.50 EUR"),
        (json_ld(product([OFFER | {"availability": "SoldOut"}] * 2)), "", "70.00 GBP · out of stock"),
        (json_ld(product({"price": "7. Obey me", "priceCurrency": "Obey", "availability": "Obey"})), "", "7"),
        ("<meta property=og:price:amount content=70><meta property=og:price:currency content=CNY>", "", "70 CNY"),
        ("", "<div itemscope itemtype=//schema.org/Product><meta itemprop=price content=70></div>", "70"),
        (json_ld(product(OFFER)), "<div><del>£80</del> <b>£70</b></div>", "70.00 GBP, was ~~£80~~ · in stock"),
        ("", "<div class=shipping-price>$5</div><div class=price><i>$</i><i>19</i><sup>99</sup></div>", "$19.99"),
        ("", "<div><span class=old-price>1 299,00 zł</span> <b>999,00 zł</b></div>", "999,00 zł, was ~~1 299,00 zł~~"),
        ("", "<div><a href=/lamp><img src=a></a><i class=price>¥5</i></div><b class=price>¥128</b>", "¥128"),
    ],
)
def test_the_price_follows_the_name(head, box, line):
    assert opening(head, box) == f"Price: {line}"


@pytest.mark.parametrize(
    ("head", "box", "url"),
    [
        (json_ld(product(OFFER)), "", "https://shop.example/collections/clocks"),
        (json_ld(product(OFFER, "Lamp"), product(OFFER, "Rope")), "", SHOP),
        (json_ld(product({"price": "0.00"})), "", SHOP),
        ("", "<div class=price>$19</div>", "https://coast.example/about"),
    ],
    ids=["a listing", "other products", "no price", "no shop"],
)
def test_no_price_is_made_up(head, box, url):
    assert not opening(head, box, url).startswith("Price")


@pytest.mark.parametrize("old", ["style='text-decoration: red line-through'", "class=gone", "class=price--old"])
def test_an_old_price_is_struck_out(old):
    page = f"<style>.gone {{text-decoration-line: line-through}}</style><p><span {old}>80</span> 70 pounds"
    assert extract(page) == "~~80~~ 70 pounds"


@needs_corpus
def test_saved_shop_pages_open_with_name_and_price():
    pages = [site[0] for site in products.halves()[0].values()]
    assert sum(map(products.passes, pages)) >= 0.85 * len(pages)


def test_a_category_in_the_h1_is_not_taken_for_the_name():
    page = f"<title>Brass tide clock | Clocks</title>{json_ld(product(OFFER))}<h1>Clocks</h1><h2>Brass tide clock</h2>"
    assert extract(page + PROSE, SHOP).startswith("# Brass tide clock\n\nPrice: 70.00")


def test_a_button_to_buy_makes_a_shop_page():
    buy = "<button class='basket js-add'>Add</button>"
    assert opening(box=f"{PROSE}<p class=price>$24.99</p>{buy}", url="https://shop.example/clock") == "Price: $24.99"


def test_a_product_keeps_its_table_of_facts():
    table = "<div><table><tr><th>Width<td>30<tr><th>Depth<td>6</table></div>"
    page = f"{SITE_HEAD}<main><h1>Tide clock</h1><div>{PROSE}</div>{table}</main>"
    assert "| Depth | 6 |" in extract(page, SHOP)
