"""Large and odd pages."""

import random
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from html_pages import PROSE, SENTENCE, SITE_HEAD, URL
from websearch_core import FetchError, extract
from websearch_core.formats.html import is_ordinary, read_html

UNCLOSED = "<p>" + "".join(f"<b id={n}>" for n in range(400))


def test_a_page_with_too_many_elements_to_judge_is_kept_whole() -> None:
    assert extract(f"<nav>Every chapter</nav>{PROSE}{'<i></i>' * 100_001}").startswith("Every chapter")


def test_a_very_large_table_stays_one_table() -> None:
    lines = extract("<table>" + "".join(f"<tr><td>{n}<td>x" for n in range(5000))).splitlines()
    assert lines[2:] == [f"| {n} | x |" for n in range(5000)]


@pytest.mark.parametrize("opening", ["<div>", "<b>", "<ul><li>", "<table><tr><td>", "<blockquote>"])
def test_deep_nesting_keeps_the_text(opening: str) -> None:
    assert extract(opening * 2000 + "<i>deep</i> " * 5000).count("deep") == 5000


_PARTS = (
    "<div>|</div>|<p>|<h1>|</h1>|<main>|<nav>|<a href='//[/'>|<a href=a>|</a>|<pre>|<code>|<table>|<tr>|<br>|<math>"
    "|<td colspan=3 rowspan=2>|<td colspan=²>|</table>|<li>|<div hidden id=S:1>|<template id=B:1></template>|<form>"
    f"|<noscript>|<div class=comment>|<frameset>|<span>1</span>|\ud800|\0|{SENTENCE}"
    f"|{SITE_HEAD}|<mfrac>|<mn>|<ruby>|<rt>|<p id=a>|<img id=b alt=c src=d>|<div class=line>|<ul>|<button>|<dl><dt>"
    "|<template shadowrootmode=open><slot></slot></template>|<svg>|<b>|<p hidden>|<li class=sidebar>|"
    "<div role=table>|<p role=row>|<i role=cell>|<ol type=a>|<div role=tablist>|<a href=#a>|<object data=a>|# |$1|"
    "<input type=checkbox>|<s>|"
    "<p style=color:#fff>|<p style=font-size:0>|<style>.line{display:none}</style>|\ufdd40|\ufdd3|\ufdd01\ufdd1"
)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(
    st.lists(st.sampled_from(_PARTS.split("|")), min_size=5, max_size=60),
    st.sampled_from([URL, "https://forum.example/t/7"]),
)
def test_tag_soup_never_raises_or_shows_a_script(parts, url):
    assert "secret" not in extract("".join(parts) + "<script>secret()</script>", url)


def test_millions_of_tags_are_refused():
    with pytest.raises(FetchError, match="at most 2,000,000") as error:
        extract(UNCLOSED + "<p>x" * 2_400_000)
    assert error.value.reason == "too_large"


def test_unclosed_emphasis_is_not_copied_into_every_paragraph():
    assert extract(UNCLOSED + "<p>x" * 5000) == "\n\n".join("x" * 5000)


def test_deeply_nested_shadow_roots_do_not_crash_the_process():
    assert extract("<p>Open</p>" + "<div><template shadowrootmode=open><slot></slot>" * 3000) == "Open"


def test_spans_cannot_grow_a_table_without_bound():
    text = extract("<table>" + "<tr><td colspan=1000 rowspan=1000>x<td>y" * 2000)
    assert text.count("x | y") == 2000
    assert len(text) < 2_000_000


def test_only_large_dense_or_deep_pages_need_a_worker():
    assert is_ordinary((PROSE * 500).encode())
    assert not is_ordinary((PROSE * 2000).encode())
    assert not is_ordinary(b"<p>x" * 40_000)
    assert not is_ordinary(b"<div>" * 600 + b"<a href='a'>Tides</a> " * 5000)
    assert is_ordinary(b"<ul>" + b"<li><a href='a'>Tides</a><br>" * 5000)


def growth(page_of, count=400):
    """How many times the CPU time a page takes when it is six times as large. Quadratic work gives up to 36."""

    def cost(page):
        start = time.thread_time()
        read_html(page, URL)
        return time.thread_time() - start

    small, large = page_of(count), page_of(6 * count)
    ratio = cost(large) / cost(small)
    return ratio if ratio < 12 else min(map(cost, [large] * 3)) / min(map(cost, [small] * 3))


SHAPES = {
    "a long class": lambda n: f"<div class={'a' * 30 * n}>" + "<p hidden>x</p>" * n,
    "hidden siblings": lambda n: "<div>" + "<p hidden>x</p>" * 5 * n,
    "many classes": lambda n: f"<style>.b p {{opacity: 0}}</style><div class='b {'a ' * 30 * n}'>" + "<pre>x</pre>" * n,
    "selectors": lambda n: f"<style>{'p,' * n}p {{{''.join(f'a{at}: b;' for at in range(n))}}}</style><p>x",
    "open blocks": lambda n: f"<style>{'@media all {a {' * n}</style><p>x",
    "code spans": lambda n: "<p>``" + "<code>a</code>" * n,
    "permalinks": lambda n: "<h2>" + "<a class=anchor href=#a><span>x</span></a>" * n,
    "tables in a figure": lambda n: "<figure>" + "<table><tr><td>a<td>b</table>" * 2 * n,
    "menus": lambda n: "<div><a href=a>x</a></div><h1>T</h1>" + "<div><a href=a>x</a></div>" * n,
    "declared Markdown": lambda n: (
        f'<script type=application/ld+json>{{"@type": "Article", "articleBody": "{"![[a](" * 20 * n}"}}</script>'
    ),
}


@pytest.mark.parametrize("page_of", SHAPES.values(), ids=SHAPES)
def test_cost_grows_with_the_page(page_of):
    assert growth(page_of) < 14


@pytest.mark.parametrize("seed", range(8))
def test_cost_grows_with_any_repeated_piece(seed):
    pick = random.Random(seed).choices
    opening, piece = ("".join(pick(_PARTS.split("|"), k=count)) for count in (3, 4))
    # The cost of an unclosed piece takes a step up below 1,200 of them, so both sizes are past that.
    assert growth(lambda n: f"<p>x</p>{opening}" + f"<section>{piece}x</section>" * n, 1200) < 14


def test_too_many_rules_are_given_up_with_a_note():
    rules = "".join(f"p:not(.a{n}) {{display: none}}" for n in range(800))
    assert "too many style rules" in read_html(f"<style>{rules}</style><h1>Tides</h1>" + "<p>x" * 800, URL).notes[0]


def test_rules_among_very_many_siblings_are_given_up_with_a_note():
    page = "<style>p:nth-child(2) {display: none}</style><h1>Tides</h1>" + "<p>x" * 3100
    assert "too many style rules" in read_html(page, URL).notes[0]


def test_a_formula_may_nest_as_deep_as_any_markup():
    assert read_html("<math>" + "<mpadded>" * 505 + "<mi>x</mi></math>", URL).text == "$x$"
