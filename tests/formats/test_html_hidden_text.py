"""Hidden text stays out, unless a click or the page's loading shows it."""

import pytest

from html_pages import MENU, PROSE, SENTENCE, URL, on_both_kinds
from websearch_core import extract
from websearch_core.formats.html import read_fragment, read_html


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
    "opening", ['<noscript><iframe src="a" width="0"/></noscript>', '<?xml version="1.0"?><script src="a"/>']
)
def test_an_element_closed_as_in_xml_does_not_swallow_the_page(opening):
    assert extract(f"{opening}<p>Open at six.</p>") == "Open at six."


def shows(css, markup="<p class=a id=b>Wheat</p>", head=""):
    return "Wheat" in extract(f"{head}<style>{css}</style><main>{PROSE}{markup}{PROSE}</main>")


@pytest.mark.parametrize(
    "style",
    [
        "DISPLAY : none !important",
        r"display:/**/n\6f ne",
        "visibility: collapse",
        "display:/**/none",
        "font-size: 0.5px",
        "color: #3f3f3f; background: #404040",
        "color: hsl(120deg 100% 25%); background: #008000",
        "font: italic 400 0/0 serif",
        "opacity: 0.0",
        "font-size: 0",
        "font: 1px/0 serif",
        "position: absolute; left: -9999px",
        "text-indent: -999em",
        "position: absolute; clip: rect(0, 0, 0, 0)",
        "height: 0; overflow: hidden",
        "max-height: 0px; overflow-y: hidden",
        "transform: scale(0)",
        "color: #FFF",
        "color: rgba(0, 0, 0, 0)",
        "color: rgb(1 2 3); background: #000 no-repeat",
    ],
)
def test_a_style_hides_text_inline_or_by_a_rule(style):
    assert not shows("", f"<p style='{style}'>Wheat</p>")
    assert not shows(f"h6::after, main > .a {{{style}}}")


@pytest.mark.parametrize(
    ("css", "shown"),
    [
        (".a {display: none} p {display: block}", False),
        (".a {display: none} #b {display: block}", True),
        (".a {display: none} .a {display: block}", True),
        (".a {display: none !important} #b {display: block}", False),
        (".a {position: absolute} #b {top: -5000px}", False),
        (".a {left: -9999px}", True),
        (".a:hover, .a::before, .a .c, .c .a {display: none}", True),
        (":root {--how: none} .a {display: var(--how)}", False),
        ("@charset 'utf-8'; @layer a, b; .c, .a {display: none}", False),
        (".c {content: '{'} .a {display: none}", False),
        ('.c::before {content: "${{"} .a {display: none}', False),
        (".c {.a {display: none}}", True),
        ("@media print {.a {display: none}}", True),
        ("@media screen and (max-width: 40em) {.a {display: none}}", True),
        ("@media (width < 600px), print {.a {display: none}}", True),
        ("@media not print {@supports (color: red) {.a {display: none}}}", False),
        ("@layer base {@media (min-width: 1px) {.a {display: none}}}", False),
        (".a {display: none} @media (min-width: 768px) {.a {display: block}}", True),
        (".a {display: none} @media print {.a {display: block}}", False),
        ("@keyframes in {from {opacity: 0}} .a {opacity: 0; animation: in 1s forwards}", True),
        (".a {color: white} main {background: navy}", True),
        (".a {color: white} main {background: url(sea.jpg)}", True),
        (".a {color: #111} main {background-color: #111}", False),
        ("body, main {opacity: 0}", True),
        ("main {font-size: 0} p {font-size: 1rem}", True),
        (".a {display: none} .a:target {display: block}", True),
        (".a {max-height: 0; overflow: hidden} .open .a {max-height: 90em}", True),
    ],
)
def test_rules_cascade_as_on_a_desktop_s_screen(css, shown):
    assert shows(css) == shown


def test_a_framework_s_class_for_screen_readers_hides_a_passage_but_not_a_label():
    assert not shows("", f"<p class=sr-only>Wheat. {SENTENCE}</p>")
    assert shows("", f"<p class='sr-only md:not-sr-only'>Wheat. {SENTENCE}</p>")
    assert shows("", f"<p>{SENTENCE} <span class=visually-hidden>Wheat</span></p>")


def test_struck_out_blocks_and_cells_are_each_marked():
    struck = "style='text-decoration: line-through'"
    page = f"<div {struck}><p>80</p><p>90</p></div><table><tr><th>A<th>B<tr {struck}><td>1<td>2</table>"
    assert extract(page) == "~~80~~\n\n~~90~~\n\n| A | B |\n| --- | --- |\n| ~~1~~ | ~~2~~ |"


def test_a_class_may_have_escapes():
    assert not shows(r".md\:top-\[1px\] {display: none}", "<p class='md:top-[1px]'>Wheat</p>")


def test_a_sheet_for_print_hides_nothing():
    assert shows("", head="<style media=print>.a {display: none}</style>")


@pytest.mark.parametrize(
    ("hide", "show"), [("visibility:hidden", "visibility:visible"), ("font-size:0", "font-size:9pt")]
)
def test_a_child_can_undo_what_it_inherits(hide, show):
    assert extract(f"<div style='{hide}'>Chaff <p style='{show}'>Wheat</p><p>Chaff</p></div>") == "Wheat"


def test_white_text_stays_where_a_sheet_that_was_not_read_may_give_it_a_background():
    link = "<link rel=stylesheet href=/site.css>"
    assert shows("", "<div class=hero><p style='color:#fff'>Wheat</p></div>", link)
    assert not shows("", "<div><p style='color:#fff'>Wheat</p></div>", link)


@pytest.mark.parametrize(
    ("markup", "shown"),
    [
        ("<a href=#b>Details</a><p class=a id=b>Wheat</p>", True),
        ("<p>It grows<span class=a> as Wheat does</span><button>Read more</button></p>", True),
        ("<div class=faq><h3>Which?</h3><p class=a>Wheat</p></div>", True),
        ("<div class=faq><h3>Which?</h3><p style='font-size:0'>Wheat</p></div>", False),
        ("<a href=#b>Details</a><p class=a id=b>Wheat</p><p class=a id=b>Barley</p>", True),
        ("<button>Buy</button><p class=a>Wheat</p>", False),
        ("<section class=intro style='opacity:0'><h2>Crops</h2><p>Wheat</p></section>", True),
    ],
)
def test_what_a_click_or_a_scroll_reveals_stays(markup, shown):
    assert shows(".a {display: none}", markup) == shown


@on_both_kinds
@pytest.mark.parametrize(
    "tabs",
    [
        "<div role=tablist><button role=tab aria-controls=a>Linux</button><button role=tab aria-controls=b>Mac</button>"
        "</div><div id=a><pre>apt</pre></div><div id=b hidden><pre>brew</pre></div>",
        "<ul class=tabs><li><a href=#a>Linux</a><li><a href=#b>Mac</a></ul>"
        "<div id=a><pre>apt</pre></div><div id=b style='display:none'><pre>brew</pre></div>",
        "<div class=tabbed-labels><label>Linux</label><label>Mac</label></div>"
        "<div><div class=tabbed-block><pre>apt</pre></div><div class=tabbed-block><pre>brew</pre></div></div>",
    ],
)
def test_each_tab_s_label_stands_over_its_panel(head, tabs):
    text = extract(f"{head}<main>{PROSE}<div>{tabs}</div>{PROSE}</main>")
    assert "earth.\n\n**Linux**\n\n```\napt\n```\n\n**Mac**\n\n```\nbrew\n```" in text


def test_tabs_that_filter_one_panel_keep_their_order():
    tabs = "".join(f"<button role=tab aria-controls=a>{name}</button>" for name in ("All", "Static", "Old"))
    page = f"<div role=tablist>{tabs}</div><div id=a role=tabpanel>Wheat</div>"
    assert read_fragment(page).text == "All Static Old\n\nWheat"


def test_the_whole_page_has_what_a_script_may_yet_show_and_says_so():
    page = "<style>.a {display: none}</style><p>Open</p><p class=a>Maybe</p><p style='font-size:0'>Never</p>"
    whole, fragment = read_html(page, URL, whole_page=True), read_fragment(page)
    assert (whole.text, fragment.text) == ("Open\n\nMaybe", "Open")
    assert "hide" in whole.notes[0]
    assert "left out" in fragment.notes[0]
    assert read_html("<p>Open</p>", URL, whole_page=True).notes == read_fragment("<p>Open</p>").notes == ()


def test_in_a_browser_s_snapshot_no_script_is_awaited():
    assert extract(f"<html data-rendered><p>Open</p><div style='display:none'>{PROSE}</div>") == "Open"


def test_what_is_around_the_innermost_main_is_awaited():
    page = f"<style>.a {{opacity: 0}}</style><main><div class=a><div role=main><p>{SENTENCE}</div></div></main>"
    assert extract(page) == SENTENCE


def test_a_hidden_main_beside_the_text_is_not_awaited():
    assert "Chaff" not in extract(f"{PROSE}<main style='display:none'><p>Chaff</p></main>")
