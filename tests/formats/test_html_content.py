"""Which parts of a page count as its content."""

import pytest

from html_pages import CHAFF, MENU, PROSE, SENTENCE, SITE_HEAD, URL, on_both_kinds
from websearch_core import extract
from websearch_core.formats.html import read_html

ARTICLE = "# Tides" + f"\n\n{SENTENCE}" * 12


@on_both_kinds
@pytest.mark.parametrize(
    "page",
    [
        f"<nav>{MENU}</nav><main><h1>Tides</h1>{PROSE}</main><aside>{CHAFF}</aside><footer>{CHAFF}</footer>",
        f"<div>{MENU}</div><h1>Tides</h1><div><div>{PROSE}</div><div>{MENU}</div></div><div>Chaff</div>",
        f'<h1>Tides</h1>{PROSE}<div class="cookieBanner">{CHAFF}</div><div id="related_posts">{CHAFF}</div>',
        f'<div class="sidebar-layout"><h1>Tides</h1>{PROSE}<div class="sidebar">{CHAFF}</div></div>',
        f"<nav>{MENU}<article><h1>Tides</h1>{PROSE}</article>",
        f'<h1>Tides</h1><div class="entry-content">{PROSE}</div><div id="comments">{CHAFF * 40}</div>',
        f'<h1>Tides</h1>{PROSE}<div hidden>{CHAFF * 30}</div><p style="DISPLAY: none">Chaff<noscript>Chaff</noscript>',
    ],
    ids=["landmarks", "bare", "names", "wrapper", "unclosed", "comments", "hidden"],
)
def test_boilerplate_stays_out(head, page):
    assert extract(head + page, URL) == ARTICLE


def test_teasers_under_an_article_stay_out():
    teasers = f"<li><a href=/a>Chaff about some other story</a>{CHAFF}" * 15
    assert extract(f"{SITE_HEAD}<div><h1>Tides</h1>{PROSE}</div><ul>{teasers}</ul>", URL) == ARTICLE


@on_both_kinds
@pytest.mark.parametrize(
    "part",
    [
        '<section id="cookies"><h2>Cookies</h2><p>Wheat</p></section>',
        '<section id="cookie-settings"><h2>Settings</h2><p>Wheat is set for a year.</p></section>',
        '<div class="cookie-consent"><p>Wheat needs the consent of each visitor.</p></div>',
        '<p id="gdpr-fines">Wheat</p>',
        '<p class="share-price">Wheat</p>',
        '<dl><dt id="SESSION_COOKIE_NAME">Wheat<dd class="related">A name.</dl>',
        '<aside class="note">Wheat</aside>',
        '<div role="tabpanel" hidden><pre>Wheat</pre></div>',
        '<div class="signature">Wheat(x: int)</div>',
        '<h3><button aria-expanded="false">Wheat?</button></h3>',
        '<p>To carry on with the installation, open the <span class="menu">Wheat</span> menu.</p>',
        '<ul><li><a href="/a">Wheat</a><li><a href="/b">Barley</a></ul>',
    ],
)
def test_a_name_alone_removes_nothing_from_a_text(head, part):
    assert "Wheat" in extract(f"{head}<main>{PROSE}{part}{PROSE}</main>", URL)


@pytest.mark.parametrize(
    "part",
    [
        "<div><h2>Limits</h2><p>Wheat only.</p></div>",
        "<div><pre>Wheat</pre></div>",
        '<section id="comments"><h2>Remarks</h2><p>Wheat only.</p></section>',
        '<div><h2>See also</h2><ul><li><a href="/a">Wheat</a></ul></div>',
    ],
)
def test_the_short_last_part_of_a_manual_stays_in(part):
    assert "Wheat" in extract(f"<div><h2>Tides</h2>{PROSE}</div>{part}", URL)


@pytest.mark.parametrize("holder", ["div class=toc", "nav", "div"])
def test_a_contents_page_keeps_its_links(holder):
    page = f"<div class=navheader><a href=/up>Up</a></div><h1>Index</h1><p>All rights are ours.</p><{holder}>{MENU}"
    assert extract(page, URL).count("https://docs.example/") == 8


def test_a_manual_loses_its_links_to_the_next_page():
    pager = '<p>Next: <a href="b" rel="next">Moon</a>, Up: <a href="." rel="up">Top</a></p>'
    assert extract(f"{pager}<h1>Tides</h1>{PROSE}{pager}", URL) == ARTICLE


@on_both_kinds
def test_what_stands_before_a_long_list_stays_in(head):
    items = "".join(f"<li>Fix {n}. {SENTENCE}" for n in range(40))
    text = extract(
        f"{head}<div><h1>Release</h1><div>3 May 2024</div><p>Upgrade now.</p><div><ul>{items}</ul></div></div>"
    )
    assert text.startswith("# Release\n\n3 May 2024\n\nUpgrade now.\n\n- Fix 0.")
    assert text.count("Fix") == 40


@on_both_kinds
def test_short_cells_before_a_long_listing_stay_in(head):
    code = "\n".join(f"step({n})" for n in range(200))
    text = extract(f"{head}<table><tr><td>Setup<td>Linux<td><pre>{code}</pre></table>")
    assert text == f"Setup\n\nLinux\n\n```\n{code}\n```"


def test_a_listing_keeps_its_items():
    cards = "".join(
        f'<div class="card"><a href="/p/{n}"><h3>Tide clock model {n}</h3></a><div class="price">${n}9.00</div></div>'
        for n in range(20)
    )
    page = (
        f"{SITE_HEAD}<nav>{MENU}</nav><main><h1>Clocks</h1><div class=product-grid>{cards}</div></main><footer>{CHAFF}"
    )
    text = extract(page, "https://shop.example/collections/clocks")
    assert (text.count("Tide clock"), text.count("9.00"), text.count("Chaff")) == (20, 20, 0)


@on_both_kinds
def test_much_that_is_left_out_is_counted_and_can_be_had(head):
    page = f"{head}<main><h1>Tides</h1>{PROSE}</main><footer>{CHAFF * 10}</footer><p hidden>Secret</p>"
    assert read_html(page, URL).left_out == pytest.approx(10 * len(extract(CHAFF)), abs=10)
    whole = read_html(page, URL, whole_page=True)
    assert (whole.left_out, whole.text.count("Chaff"), "Secret" in whole.text) == (0, 10, False)


@on_both_kinds
def test_a_small_menu_is_not_much(head):
    assert read_html(f"{head}<nav>{MENU}</nav><main><h1>Tides</h1>{PROSE}</main>", URL).left_out == 0


def test_a_manual_keeps_a_method_that_is_named_like_a_menu():
    method = '<div id="method-skip"><div>skip(node)</div><p>Skips it</p></div>'
    assert extract(f"<main><h1>Tides</h1>{PROSE}{method}</main>").endswith("skip(node)\n\nSkips it")


def test_a_title_and_its_lead_before_main_stay_in():
    page = f"<h1>Tea API</h1><div>Orders tea.</div><main><h3>Methods</h3>{PROSE}</main>"
    assert extract(page).startswith("# Tea API\n\nOrders tea.\n\n### Methods")


def test_a_manual_keeps_the_names_of_its_tabs_but_not_its_copy_buttons():
    tabs = "<div><button>Linux</button></div><div><button>Copy</button><pre>make</pre></div>"
    assert "earth.\n\nLinux\n\n```\nmake" in extract(f"{PROSE}{tabs}{PROSE}")


def test_beside_a_long_text_lost_prose_is_much_and_a_long_menu_is_not():
    text = f"<main><h1>Tides</h1>{PROSE * 40}</main>"
    assert read_html(f"<nav>{MENU * 70}</nav>{text}", URL).left_out == 0
    assert read_html(f"{text}<footer>{CHAFF * 40}</footer>", URL).left_out > 3000
