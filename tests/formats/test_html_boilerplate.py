"""What a site sets around and inside a text without marking it as boilerplate."""

import pytest

from html_pages import PROSE, SENTENCE, SITE_HEAD, URL
from websearch_core import extract

TEXT = f"<h1>Tides</h1>{PROSE}"
ARTICLE = "# Tides" + f"\n\n{SENTENCE}" * 12
NEWS = "https://news.example/news/tides"
PAGES = "".join(f"<li><a href=/{number}>Chaff {number}</a>" for number in range(12))
SECTIONS = "".join(f"<li><a href=#{number}>Chaff {number}</a>" for number in range(12))


@pytest.mark.parametrize(
    "page",
    [
        f"<header><h1>Tides</h1><ul>{PAGES}</ul></header>{PROSE}",
        f"<h1>Tides</h1><details id=toc><summary>Contents</summary><ul>{SECTIONS}</ul></details>{PROSE}",
        f"<header><h1>Tides</h1><ul>{PAGES}</ul></header><main>{PROSE}</main>",
        f"<div><a href=/1>&lt;-previous</a> <a href=/3>next-&gt;</a>{TEXT}</div>",
        f"<main>{TEXT}<div><a href=/1><p>Previous</p><p>Chaff</p></a></div></main>",
        f"<div>{TEXT}<ul>{'<li><a accesskey=n href=/1>Chaff</a></li>' * 4}</ul></div>",
    ],
    ids=[
        "menu beside the title",
        "folded contents",
        "menu above main",
        "pager",
        "pager with titles",
        "pager as a list",
    ],
)
def test_a_manual_loses_the_head_and_foot_that_nothing_marks(page):
    assert extract(page, URL).removesuffix("\n\n---") == ARTICLE


@pytest.mark.parametrize(
    "rest",
    [
        f"<div class=share-price><p>Wheat: $5.</p></div>{PROSE}",
        "<div class=cookie-settings><p>Wheat is not sold on Sundays.</p></div>",
    ],
)
def test_a_name_does_not_remove_a_short_sentence_from_a_manual(rest):
    assert "Wheat" in extract(f"<article>{TEXT}{rest}</article>", URL)


@pytest.mark.parametrize("ending", ["<ul><li><a href=/next>next</a></ul>", "<p><a href=/next><code>next</code></a>"])
def test_a_function_named_next_is_no_pager(ending):
    assert "next" in extract(TEXT + ending, URL)


@pytest.mark.parametrize(
    ("classes", "kept"),
    [("d-none", False), ("d-none d-md-inline", True)],
)
def test_a_label_that_a_class_hides_on_a_desktop_stays_out(classes, kept):
    assert ("Spring" in extract(f"{TEXT}<p><span class='{classes}'>Spring</span> {SENTENCE}", URL)) == kept


@pytest.mark.parametrize(
    "page",
    [
        f"<div><div><article>{TEXT}</article></div><section><h2>See also</h2><p>Spring</section></div>",
        f"<main><h1>Tides</h1><nav role=doc-toc><ul><li><a href=#spring>Spring</a></ul></nav>{PROSE}</main>",
        f"<div class=section><div>{TEXT}</div><div class=sidebar><p>Spring</p><div>{SENTENCE}</div></div></div>",
    ],
    ids=["a section beside the only article", "the page's own contents", "a box that ends a section"],
)
def test_what_looks_like_boilerplate_but_is_part_of_the_text_stays(page):
    assert "Spring" in extract(page, URL)


def test_a_short_answer_that_a_class_hides_until_a_click_stays():
    question = "<h2><button aria-controls=one>When are they highest?</button></h2>"
    assert "In spring." in extract(f"{TEXT}{question}<div id=one class=d-none>In spring.</div>{PROSE}", URL)


def test_an_empty_code_block_leaves_no_fence():
    assert extract(f"{TEXT}<pre><code> </code></pre>", URL) == ARTICLE


@pytest.mark.parametrize("label", ["Advertisement", "广告"])
def test_the_label_of_an_advertisement_stays_out_unless_it_is_a_heading(label):
    def read(tag):
        return extract(f"{SITE_HEAD}<div>{TEXT}<{tag}>{label}</{tag}>{PROSE}</div>", NEWS)

    assert label not in read("div")
    assert label in read("h2")


@pytest.mark.parametrize(("heading", "copies"), [("Springs", 1), ("Neaps", 2)])
def test_a_passage_that_is_set_twice_is_kept_once(heading, copies):
    lead = "These tides follow the phases of the moon, as it pulls with the sun or against it."
    page = f"{SITE_HEAD}<div>{TEXT}<h2>Springs</h2><p>{lead}</p><h2>{heading}</h2><p>{lead}</p></div>"
    assert extract(page, NEWS).count(lead) == copies
