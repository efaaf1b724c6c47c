"""Hidden text stays out, unless a click or the page's loading shows it."""

import pytest

from html_pages import MENU, PROSE, SENTENCE, URL, on_both_kinds
from websearch_core import extract


@pytest.mark.parametrize("holder", ["div hidden", 'div style="display:none"', "noscript"])
def test_a_bare_page_gives_the_paragraphs_that_it_holds_back(holder: str) -> None:
    page = f"<nav>{MENU}</nav><p>One moment</p><p hidden>Chaff</p><{holder}>{f'<p>{SENTENCE}</p>' * 30}"
    text = extract(page, URL)
    assert text.count(SENTENCE) == 30
    assert "Chaff" not in text


def test_a_short_page_keeps_a_hidden_note_out() -> None:
    assert extract(f"<p>Open at six.</p><div hidden>{'Chaff. ' * 200}</div>") == "Open at six."


def test_streamed_parts_take_their_places() -> None:
    page = (
        f'<main>{PROSE}<!--$?--><template id="B:0"></template><p>Loading</p><!--/$--><p>Last</p></main>'
        '<div hidden id="S:0"><pre>late()</pre></div>'
    )
    assert extract(page).endswith(f"{SENTENCE}\n\n```\nlate()\n```\n\nLast")


@on_both_kinds
@pytest.mark.parametrize(
    "accordion",
    [
        '<button aria-controls="a">Is it free?</button><div id="a" hidden>{}</div>',
        '<h3><button aria-expanded="false">Is it free?</button></h3><div style="display: none">{}</div>',
        '<div class="faq-item"><h3>Is it free?</h3><div hidden><p>{}</p></div></div>',
        "<dl><dt>Is it free?<dd hidden>{}</dl>",
        "<details><summary>Is it free?</summary>{}</details>",
    ],
)
def test_an_accordion_gives_its_question_and_answer(head, accordion):
    text = extract(f"{head}<main>{PROSE}{accordion.format('Yes, for a year.')}{PROSE}</main>")
    assert "Is it free?" in text
    assert "Yes, for a year." in text


def test_a_shadow_root_shows_its_text_and_its_slots():
    page = (
        '<x-card><template shadowrootmode="open"><style>p {}</style><h2><slot name="title">None</slot></h2>'
        '<p>Inside</p><slot></slot></template><b slot="title">Tides</b><p>Slotted</p></x-card>'
        "<template><p>Unused</p></template>"
    )
    assert extract(page) == "## **Tides**\n\nInside\n\nSlotted"


@on_both_kinds
@pytest.mark.parametrize("paragraphs", [2, 30])
def test_an_article_that_a_script_reveals_is_read(head, paragraphs):
    article = "".join(
        f"<section><span>第{n}段：潮汐是海水在月球引力作用下的周期性涨落。</span></section>" for n in range(paragraphs)
    )
    page = (
        f'{head}<h1>潮汐</h1><div id="js_content" style="visibility: hidden; opacity: 0">{article}</div><p>扫一扫</p>'
    )
    assert extract(page).count("周期性涨落") == paragraphs


@pytest.mark.parametrize(
    "opening", ['<noscript><iframe src="a"/></noscript>', '<?xml version="1.0"?><script src="a"/>']
)
def test_an_element_closed_as_in_xml_does_not_swallow_the_page(opening):
    assert extract(f"{opening}<p>Open at six.</p>") == "Open at six."
