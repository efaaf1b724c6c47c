"""Where fragments lead, which links a page has, and where it sends its reader."""

from urllib.parse import urljoin

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from html_pages import MENU, PROSE, URL, on_both_kinds
from websearch_core.formats.html import read_html
from websearch_core.text.markdown import END_OF_TERMS, TERM


@on_both_kinds
@pytest.mark.parametrize(
    ("target", "opening"),
    [
        ('<h2 id="x">Moon</h2>', "## Moon"),
        ('<section id="x"><h2>Moon</h2><p>It pulls on the sea.</p></section>', "## Moon"),
        ('<a name="x"></a><h2>Moon</h2>', "## Moon"),
        ('<span id="x" hidden></span><h2>月亮</h2>', "## 月亮"),
        ('<h2>Moon <a id="x" class="anchor" href="#x">¶</a></h2>', "## Moon"),
        ('<h2 id="user-content-x">Moon</h2>', "## Moon"),
        ('<p>\u200b\u200b😀 Sun and <b id="x">moon</b></p>', "**moon**"),
        ('<ol><li>Sun<li id="x"><a href="/m">Moon</a></ol>', "2. [Moon]"),
        ('<table><tr><th>A<th>B<tr id="x"><td>Moon<td>1</table>', "| Moon | 1 |"),
        ('<pre id="x" class="language-py">moon()</pre>', "```py\nmoon()"),
        ('<pre>sun()\n<span id="x">moon()</span></pre>', "moon()"),
        ('<p><img id="x" alt="Moon" src="/m.png"> at night</p>', "![Moon]"),
        ('<p id="x">Moon</p><p id="x">Sun</p>', "Moon"),
    ],
)
def test_an_anchor_is_at_its_target(head, target, opening):
    document = read_html(f"{head}<nav>{MENU}</nav><main>{PROSE}{target}{PROSE}</main>", URL)
    assert document.text[document.anchors["x"] :].startswith(opening)


def test_anchors_mark_each_term_and_the_end_of_its_list():
    document = read_html("<dl><dt>Tide<dd><dl><dt>Neap<dd>Low</dl></dl><p>Moon", URL)
    found = [(name.rpartition(" ")[0], document.text[at:].split()[0]) for name, at in document.anchors.items()]
    assert found == [(f"{TERM}0", "Tide"), (f"{TERM}1", "Neap"), *((f"{END_OF_TERMS}{n}", "Moon") for n in (0, 1))]


def test_an_id_in_what_was_left_out_leads_nowhere_until_the_whole_page_is_read():
    page = f'<main id="top">{PROSE}<a name="end"></a></main><footer id="foot">Imprint</footer>'
    document, whole = read_html(page, URL), read_html(page, URL, whole_page=True)
    assert document.anchors == {"top": 0, "end": len(document.text)}
    assert whole.text[whole.anchors["foot"] :] == "Imprint"


PARTS = (
    "<p@>|<h2@>|</h2>|<b@>|</b>|<i@>|</i>|<code@>|</code>|<pre@>|</pre>|<ul><li@>|</ul>|<br>|<span@>|<sup@>|a|。| b "
)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.sampled_from([*PARTS.split("|"), "<a@ href=http://a.example/>http://a.example/</a>"]), max_size=20))
def test_ids_do_not_change_the_text(parts):
    named = "".join(part.replace("@", f" id=n{at}") for at, part in enumerate(parts))
    plain = "".join(parts).replace("@", "")
    assert read_html(named, URL, whole_page=True).text == read_html(plain, URL, whole_page=True).text


def test_links_cover_the_whole_page_once_each():
    page = (
        '<nav><a href="/"><img alt="Home" src="h.png"></a><a href="/moon"></a></nav>'
        f'{PROSE}<p><a href="../moon">The\n moon</a> <a href="/moon">again</a> <a href="#top">up</a>'
        '<a href="mailto:a@b.example">mail</a> <a href="javascript:go()">go</a> <a href="//[x">bad</a></p>'
        '<footer hidden><a href="//other.example/a b#c">Other</a></footer>'
    )
    assert read_html(page, URL).links == (
        ("Home", "https://docs.example/"),
        ("The moon", "https://docs.example/moon"),
        ("Other", "https://other.example/a%20b#c"),
    )


@settings(derandomize=True, max_examples=300, deadline=None)
@given(
    st.lists(
        st.sampled_from(["a", "b.html", "/", "../", "./", "..", "?q=1", "%20", "//h.example/", ":"]),
        min_size=1,
        max_size=6,
    )
)
def test_links_resolve_by_the_standard_rules(parts):
    expected = urljoin(URL, href := "".join(parts))
    links = read_html(f'<p>See <a href="{href}">it</a>', URL).links
    assert [link.url for link in links] == [expected] * expected.startswith("https://")


@pytest.mark.parametrize(
    ("order", "body", "target"),
    [
        ("0; url=/v2/", "Redirecting...<script>go()</script>", "https://docs.example/v2/"),
        ("3;URL='next'", "", "https://docs.example/guide/next"),
        ("30", "Scores", ""),
        ("600; url=/login", "Scores", ""),
        ("0; url=javascript:go()", "Wait", ""),
        ("0; url=/v2/", PROSE, ""),
    ],
)
def test_only_a_stub_sends_its_reader_on(order, body, target):
    assert read_html(f'<meta http-equiv="Refresh" content="{order}">{body}', URL).refresh == target


def test_a_refresh_for_readers_without_scripts_is_not_followed():
    assert not read_html('<noscript><meta http-equiv="refresh" content="0; url=/nojs"></noscript><p>Open', URL).refresh


@pytest.mark.parametrize("route", ["#/guide", "#!guide"])
def test_a_route_of_a_single_page_site_is_a_link(route):
    document = read_html(f'<p>See <a href="{route}">the guide</a>', "https://app.example/")
    assert document.text == f"See [the guide](https://app.example/{route})"
    assert document.links == (("the guide", f"https://app.example/{route}"),)


@pytest.mark.parametrize(
    ("content", "rules"),
    [
        ("NOINDEX, follow", {"noindex"}),
        ("noindex nofollow", {"noindex", "nofollow"}),
        ("none", {"noindex", "nofollow"}),
        ("index, max-image-preview: none", set()),
    ],
)
def test_a_page_s_requests_to_crawlers_are_read(content, rules):
    page = f'<meta name="Robots" content="{content}"><meta name="otherbot" content="none"><p>Open'
    assert read_html(page, URL).robots == rules


def test_an_address_is_nofollow_only_if_every_link_to_it_is():
    page = '<a rel="ugc NoFollow" href="/a">A</a> <a rel="nofollow" href="/b">B</a> <a href="../b">B</a>'
    assert read_html(page, URL).nofollow == {"https://docs.example/a"}


def test_a_long_base_is_not_copied_into_thousands_of_links():
    base = f"<base href=/{'x' * 2000}/>"
    assert len(read_html(f"{base}<p><a href=1>a</a>", URL).links[0].url) > 2000
    document = read_html(base + "".join(f"<p><a href={n}>a</a>" for n in range(4500)), URL, whole_page=True)
    assert len(repr(document)) < 100_000
    assert document.text.endswith("[a](4499)")
    assert "relative" in document.notes[0]


SHELL = "<div id=root></div><script src=/app.js></script>"


@pytest.mark.parametrize(
    ("page", "target"),
    [
        ('<script>location.replace("/v2/")</script>Redirecting...', "/v2/"),
        ("<script>setTimeout(() => { window.location.href = '/v2/' + location.hash }, 50)</script>Moved", "/v2/"),
        (f'<noscript><meta http-equiv=refresh content="0; url=/v2/"></noscript>{SHELL}', "/v2/"),
        (f"<link rel=alternate type=text/markdown href=/tides.md>{SHELL}", "/tides.md"),
        ("<link rel=alternate type=text/markdown href=/tides.md><p>Open", ""),
        ('<script>if (phone) location = "/m/"</script><p>Open', ""),
        ('<script>function leave() { location.href = "/out" }</script><p>Open', ""),
        ('<script>location.href = "/users/" + name</script><p>Open', ""),
        (f'<script>location.replace("/v2/")</script>{PROSE}', ""),
    ],
)
def test_a_dead_end_gives_the_address_to_go_on_to(page, target):
    assert read_html(page, URL).refresh == (target and f"https://docs.example{target}")


@pytest.mark.parametrize(
    "page",
    [
        "<frameset><frame name=Tides src=/main><noframes>Enable JavaScript</noframes></frameset>",
        "<body><iframe title=Tides src=/main>No frames</iframe><iframe src=/count width=0></iframe>",
        "<style>.a {display: none}</style><body><div><iframe title=Tides src=/main></iframe></div><iframe class=a>",
    ],
)
def test_a_frame_leaves_its_address(page):
    document = read_html(f"<script src=/a.js></script>{page}", URL)
    assert document.text == "[Embedded page: Tides](https://docs.example/main)"
    assert document.links == (("Embedded page: Tides", "https://docs.example/main"),)
