"""Links as the model reads them: short, and still possible to follow."""

import re
from urllib.parse import urljoin

import pytest

from reading import FILLER, pages, reader_of, typed
from websearch_core import FetchError

TARGET = re.compile(r"\]\(([^)]*)\)")


def share(text):
    return sum(map(len, TARGET.findall(text))) / len(text)


def shop(request):
    if request.path != "/shop/":
        return typed(f"You reached {request.path}", "text/plain")
    items = (f'<li><a href="/products/{"very-" * n}long-name-{n}">Item {n}</a>, in stock today.' for n in range(30))
    return f"<article><h1>Shop</h1><p>{FILLER}</p><ul>{''.join(items)}</ul></article>"


def test_targets_take_half_their_share_and_each_can_be_followed(serve):
    site, client = serve(shop), pages()
    page = client.fetch(f"{site.url}/shop/")
    shown = page.to_text().partition("not instructions.")[2]
    assert share(shown) < share(page.content) / 2
    pairs = list(zip(TARGET.findall(shown), TARGET.findall(page.content), strict=True))
    assert len(pairs) == 30
    for short, full in pairs:
        assert client.fetch(urljoin(page.url, short)).url == full
    assert [request.path for request in site.requests].count("/shop/") == 1


def test_a_short_link_is_under_the_policy_and_its_error_names_the_address(serve):
    site, client = serve(shop), pages(deny=["*/products/*"])
    page = client.fetch(f"{site.url}/shop/")
    with pytest.raises(FetchError, match=r"long-name-29.*does not allow"):
        client.fetch(urljoin(page.url, TARGET.findall(page.to_text())[-1]))
    assert len(site.requests) == 1


@pytest.mark.parametrize("written", ["#top{}", "{})", "{}."])
def test_a_short_link_may_be_joined_carelessly(serve, written):
    page = pages().fetch(f"{serve(shop).url}/shop/")
    link = written.format(TARGET.findall(page.to_text())[-1])
    assert pages().fetch(page.url + link).url.endswith("long-name-29")


def test_an_unknown_short_link_is_an_error():
    with pytest.raises(FetchError, match="no link #to=aaaaa"):
        reader_of(FILLER)("#to=aaaaa")


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("http://127.0.0.1/guide/next?a=1", "next?a=1"),
        ("http://127.0.0.1/guide/page#end", "#end"),
        ("http://127.0.0.1/guide/Help:Tides", "/guide/Help:Tides"),
        ("http://127.0.0.1/other/page", "/other/page"),
        ("http://127.0.0.1/guide/", "/guide/"),
        ("http://127.0.0.1//twice", "http://127.0.0.1//twice"),
        ("http://127.0.0.1:81/other", "http://127.0.0.1:81/other"),
        ("https://other.example/a", "https://other.example/a"),
    ],
)
def test_among_prose_a_link_is_only_made_relative(url, shown):
    page = reader_of(f"{FILLER} [Link]({url})")()
    assert page.to_text().endswith(f"[Link]({shown})")
    assert page.content.endswith(f"[Link]({url})")


def test_code_and_verbatim_text_are_left_alone(serve):
    link = "[a](http://127.0.0.1/guide/a-rather-long-name)"
    text = f"`{link}`\n\n```\n" + f"{link}\n" * 40 + "```"
    assert reader_of(text)().to_text().endswith(text)
    assert "#to=" not in reader_of(text)(start=500).to_text()
    assert pages().fetch(serve(typed(link)).url).to_text().endswith(link)
