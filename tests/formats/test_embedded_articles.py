"""An article that a page carries as data is read when the page shows too little, and only then."""

import html
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from websearch_core.formats.html.embedded import embedded_article
from websearch_core.formats.html.parsing import parse
from websearch_core.formats.html.reader import read_html

FIRST = "The tide comes in twice a day, and each time about fifty minutes later than it did on the day before."
SECOND = "Spring tides follow the new and the full moon, when the sun and the moon pull along the same line."
OTHER = "Lighthouses were once kept by families who trimmed the wicks and wound the clockwork every few hours. " * 5
HTML = f"<p>{FIRST}</p><h2>Spring tides</h2><p>{SECOND}</p>"
POST = {"title": "How tides work", "content": HTML}
SHELL = '<title>How tides work | Coast</title><nav>Home</nav><div id="root"></div><script src="/app.js"></script>'


def script(value, attributes='type="application/json"', around="{}"):
    data = json.dumps(value).replace("</", r"<\/")
    return f"<script {attributes}>{around.replace('{}', data)}</script>"


def json_ld(**fields):
    return script(
        {"@graph": [{"@type": "NewsArticle", "headline": "How tides work", **fields}]}, 'type="application/ld+json"'
    )


def next_stream(*rows):
    stream = "".join(rows)
    return "".join(script([1, part], "", "self.__next_f.push({})") for part in (stream[:70], stream[70:]))


def nodes(kind, children, paragraph, heading, leaf):
    return [
        {kind: name, children: [leaf(text)]}
        for name, text in [(paragraph, FIRST), (heading, "Spring tides"), (paragraph, SECOND)]
    ]


def element(tag, children):
    return ["$", tag, None, {"children": children}]


CARRIERS = {
    "next": script({"props": {"pageProps": {"post": POST, "morePosts": [{"title": "Lighthouses", "content": OTHER}]}}}),
    "next with markdown": script({"props": {"markdown": f"{FIRST}\n\n## Spring tides\n\n{SECOND}"}}),
    "next app router": next_stream(
        '1:I[7,[],""]\n',
        f"a:T{len(HTML):x},{HTML}",
        f"2:{json.dumps(['$', '$L1', None, {'post': POST | {'content': '$a'}}])}\n",
    ),
    "next elements": next_stream(
        "0:"
        + json.dumps(element("article", [element("p", FIRST), element("h2", "Spring tides"), element("p", SECOND)]))
    ),
    "nuxt 2": script(
        HTML, "", 'window.__NUXT__=(function(a){return {data:[{post:{id:a,title:"How tides work",body:{}}}]}}(1))'
    ),
    "nuxt 3": script(
        [["Reactive", 1], {"data": 2, "self": 1}, {"title": 3, "body": 4}, "How tides work", HTML],
        'type="application/json" id="__NUXT_DATA__"',
    ),
    "redux": script({"article": POST}, "", 'window.__INITIAL_STATE__={"user":undefined,"page":{}};start()'),
    "parsed string": script(json.dumps({"post": POST}), "", "window.__DATA__ = JSON.parse({})"),
    "sveltekit": script({"status": 200, "body": json.dumps(POST)}),
    "inertia": f'<div data-page="{html.escape(json.dumps({"props": {"post": POST}}))}"></div>',
    "sections": script(
        {"title": "How tides work", "sections": [{"text": FIRST}, {"heading": "Spring tides", "paragraphs": [SECOND]}]}
    ),
    "several fields": script(
        {"title": "How tides work", "parts": [{"text": FIRST}, {"html": HTML.partition("</p>")[2]}]}
    ),
    "two formats": script({"post": POST | {"text": f"{FIRST} {SECOND}"}}),
    "wordpress": script([{"title": {"rendered": "How tides work"}, "content": {"rendered": HTML}}]),
    "contentful": script(
        {
            "body": {
                "json": {
                    "content": nodes("nodeType", "content", "paragraph", "heading-2", lambda text: {"value": text})
                }
            }
        }
    ),
    "sanity": script(
        {"body": nodes("style", "children", "normal", "h2", lambda text: {"_type": "span", "text": text})}
    ),
}


def read(page):
    return read_html(page, "https://coast.example/tides")


@pytest.mark.parametrize("data", CARRIERS.values(), ids=CARRIERS)
def test_a_shell_gives_the_article_in_its_framework_s_data(data):
    article = embedded_article(parse(SHELL + data))
    text = parse(article.html).to_markdown().strip()
    assert text.removeprefix("# How tides work\n\n") == f"{FIRST}\n\n## Spring tides\n\n{SECOND}"
    assert "data that its scripts would show" in article.note


def test_a_shell_gives_the_article_in_its_json_ld():
    document = read(SHELL + json_ld(articleBody=f"{FIRST}\n{SECOND}"))
    assert document.text == f"# How tides work\n\n{FIRST}\n\n{SECOND}"
    assert any("JSON-LD" in note for note in document.notes)


def test_chinese_needs_no_spaces():
    body = "潮汐是海水在月球和太阳引力作用下产生的周期性涨落，每天大约涨落两次，而且每天比前一天推迟五十分钟左右。"
    assert body in read(SHELL + script({"detail": {"content": body}})).text


def test_an_opening_is_continued_and_nothing_shown_is_lost():
    page = f"<article><h1>Tides</h1><p>{FIRST}</p><p>Updated for the equinox.</p></article>"
    text = read(page + script({"post": {"body": HTML + f"<p>{OTHER}</p>"}})).text
    assert all(part in text for part in ("Updated for the equinox.", SECOND))


@pytest.mark.parametrize(
    "page",
    [
        f"<h1>How tides work</h1>{HTML}" + json_ld(articleBody=f"{FIRST} {SECOND}") + script(POST),
        "<h1>Contact</h1><p>Write to the harbour office.</p>" + script({"latest": POST}),
        SHELL + script({"posts": [{"title": "Lighthouses", "content": OTHER}, {"title": "Keepers", "content": OTHER}]}),
        SHELL + script({"cookieBanner": {"text": OTHER}, "i18n": {"body": OTHER}, "comments": [{"text": OTHER}]}),
        SHELL + script({"content": "var a=function(b){return {c:b};}; " * 20, "body": "aGVsbG8" * 90}),
    ],
    ids=["shown already", "another page's", "a list", "furniture", "code"],
)
def test_other_data_is_not_taken_for_the_page(page):
    assert embedded_article(parse(page)) is None


def test_data_that_refers_to_itself_many_times_is_written_once():
    flat = [{"body": 1}, *([number + 2] * 9 for number in range(30)), {"type": 32, "text": 33}, "paragraph", OTHER]
    assert embedded_article(parse(SHELL + script(flat, 'id="__NUXT_DATA__"'))).html.count(OTHER) == 1


NAMES = st.sampled_from(["title", "body", "content", "children", "type", "text", "@type", "@graph", "author", "href"])
VALUES = st.recursive(
    st.sampled_from([None, 0, 1, -1, 2.5, True, "", "$", "article", "a", "Article", "\ud800", OTHER, HTML]),
    lambda inner: st.lists(inner, max_size=5) | st.dictionaries(NAMES, inner, max_size=4),
)


@given(VALUES, st.sampled_from(['type="application/json"', 'type="application/ld+json"', 'id="__NUXT_DATA__"']))
def test_data_of_any_shape_gives_an_article_or_none(value, attributes):
    article = embedded_article(parse(SHELL + script(value, attributes)))
    assert article is None or FIRST in article.html or OTHER.strip() in article.html
