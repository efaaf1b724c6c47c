"""Main content as Markdown."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks import extraction
from corpus import needs_corpus
from websearch_core.formats import extract

URL = "https://docs.example/guide/tides?v=1"
SENTENCE = "The sea rises twice a day, and falls twice, because the moon pulls on the water of the whole earth."
PROSE = f"<p>{SENTENCE}</p>" * 12
MENU = "<ul>" + "".join(f'<li><a href="/{n}">Chaff link {n}</a></li>' for n in range(8)) + "</ul>"
CHAFF = "<p>Chaff that runs on for as long as a real sentence does, so that its length does not give it away.</p>"


@pytest.mark.parametrize(
    ("html", "markdown"),
    [
        ('<h2>Tides<a href="#tides">¶</a></h2>', "## Tides"),
        ("<p>10<sup>2</sup> of H<sub>2</sub>O</p>", "10^2^ of H~2~O"),
        (r"<p>Set max_size to 2*3 in C:\tmp [1]</p>", r"Set max_size to 2*3 in C:\tmp [1]"),
        ("<ol><li>One<ul><li>Inner</ul><li>Two</ol>", "1. One\n   - Inner\n2. Two"),
        ("<p>One<br><br><br>Two</p>", "One\n\nTwo"),
        ("<center>One</center><center>Two</center>", "One\n\nTwo"),
        ('<p>Area <math alttext="r^2"><msup><mi>r</mi><mn>2</mn></msup></math></p>', "Area $r^2$"),
        ('<div class="highlight-python"><pre>if a:\n    b()\n</pre></div>', "```python\nif a:\n    b()\n```"),
        ('<pre><span class="comment"># a</span><br>  b<button>Copy</button></pre>', "```\n# a\n  b\n```"),
        ("<pre><i><span>1</span>a</i>\n<i><span>2</span>  b</i></pre>", "```\na\n  b\n```"),
        ("<pre><span>1</span> + <span>2</span></pre>", "```\n1 + 2\n```"),
        ("<div><code>a\n  b</code></div>", "```\na\n  b\n```"),
        ('<table><tr><td class="linenos"><pre>1\n2</pre><td><pre>a\n  b</pre></table>', "```\na\n  b\n```"),
        ("<table><tr><th>A<th>B<tr><td>1|2<td class=tags>3</table>", "| A | B |\n| --- | --- |\n| 1\\|2 | 3 |"),
        (
            "<table><tr><th colspan=2>A<tr><td rowspan=2>x<td>1<tr><td>2</table>",
            "| A |  |\n| --- | --- |\n| x | 1 |\n| x | 2 |",
        ),
        ("<table><tr><td><h1>Layout</h1><p>One<td>Two</table>", "# Layout\n\nOne\n\nTwo"),
        ('<p>See <a href="../moon" title="t">it</a></p>', "See [it](https://docs.example/moon)"),
        ('<base href="/v2/"><p>See <a href="moon">it</a></p>', "See [it](https://docs.example/v2/moon)"),
        ('<base href="http://["><p><a href="http://[x">A</a> <a href="/b">B</a>', "A [B](https://docs.example/b)"),
        ('<p><a href=" JavaScript:go()">A</a> <a href="#b">B</a></p>', "A B"),
        ('<a href="/a"><h3>Card</h3><p>Text</p></a>', "### [Card](https://docs.example/a)\n\nText"),
        (
            '<p>A <img src="/a.png" alt="chart"><img src="b.png"><img src="data:," alt="c">',
            "A ![chart](https://docs.example/a.png)",
        ),
    ],
)
def test_structure_survives(html: str, markdown: str) -> None:
    assert extract(html, URL) == markdown


def test_bytes_and_no_url() -> None:
    assert extract('<meta charset="gbk"><p>绿茶 <a href="a">b</a>'.encode("gbk")) == "绿茶 [b](a)"


@pytest.mark.parametrize(
    "page",
    [
        f"<nav>{MENU}</nav><main><h1>Tides</h1>{PROSE}</main><aside>{CHAFF}</aside><footer>{CHAFF}</footer>",
        f"<div>{MENU}</div><h1>Tides</h1><div><div>{PROSE}</div><div>{MENU}</div></div><div>Chaff</div>",
        f'<h1>Tides</h1>{PROSE}<div class="cookieBanner">{CHAFF}</div><div id="related_posts">{CHAFF}</div>',
        f'<div class="sidebar-layout"><h1>Tides</h1>{PROSE}<div class="sidebar">{CHAFF}</div></div>',
        f"<nav>{MENU}<article><h1>Tides</h1>{PROSE}</article>",
        f'<h1>Tides</h1><div class="entry-content">{PROSE}</div><div id="comments">{CHAFF * 40}</div>',
        f"<div><h1>Tides</h1>{PROSE}</div><ul>{f'<li><a href=/a>Chaff about some other story</a>{CHAFF}' * 15}</ul>",
        f'<h1>Tides</h1>{PROSE}<div hidden>{CHAFF * 30}</div><p style="DISPLAY: none">Chaff<noscript>Chaff</noscript>',
    ],
    ids=["landmarks", "bare", "names", "wrapper", "unclosed", "comments", "teasers", "hidden"],
)
def test_boilerplate_stays_out(page: str) -> None:
    assert extract(page, URL) == "# Tides" + f"\n\n{SENTENCE}" * 12


@pytest.mark.parametrize(
    "part",
    [
        '<section id="cookies"><h2>Cookies</h2><p>Wheat</p></section>',
        '<aside class="note">Wheat</aside>',
        '<div role="tabpanel" hidden><pre>Wheat</pre></div>',
        '<div class="signature">Wheat(x: int)</div>',
        '<h3><button aria-expanded="false">Wheat?</button></h3>',
        '<p>To carry on with the installation, open the <span class="menu">Wheat</span> menu.</p>',
        '<ul><li><a href="/a">Wheat</a><li><a href="/b">Barley</a></ul>',
    ],
)
def test_content_that_looks_like_boilerplate_stays_in(part: str) -> None:
    assert "Wheat" in extract(f"<main>{PROSE}{part}{PROSE}</main>", URL)


@pytest.mark.parametrize("part", ["<div><h2>Limits</h2><p>Wheat only.</p></div>", "<div><pre>Wheat</pre></div>"])
def test_a_short_part_next_to_a_long_one_stays_in(part: str) -> None:
    assert "Wheat" in extract(f"<div><h2>Tides</h2>{PROSE}</div>{part}", URL)


def test_a_page_of_links_keeps_them() -> None:
    assert extract(f"<h1>Index</h1><div class=toc>{MENU}</div>", URL).count("https://docs.example/") == 8


def test_a_thread_keeps_its_replies_and_their_authors() -> None:
    replies = "".join(
        f'<div class="comment"><a href="/u/ann">ann</a><p>Answer {n}. {SENTENCE}</p><div>{n} likes</div></div>'
        for n in range(4)
    )
    text = extract(f'<div>{PROSE}</div><div class="comments">{replies}</div>', "https://forum.example/t/tides/7")
    assert (text.count("Answer"), text.count("[ann]"), text.count("likes")) == (4, 4, 0)


def test_a_thread_keeps_short_lines_that_people_wrote() -> None:
    text = extract(f"{PROSE}<ul><li>Pin 1<li>Pin 2<li>Pin 3</ul>{'<p>Same here</p>' * 3}", "https://forum.example/t/7")
    assert (text.count("Pin"), text.count("Same here")) == (3, 3)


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


def test_a_very_large_table_stays_one_table() -> None:
    lines = extract("<table>" + "".join(f"<tr><td>{n}<td>x" for n in range(25_000))).splitlines()
    assert lines.pop(1) == "| --- | --- |"
    assert lines == [f"| {n} | x |" for n in range(25_000)]


@pytest.mark.parametrize("opening", ["<div>", "<b>", "<ul><li>", "<table><tr><td>", "<blockquote>"])
def test_deep_nesting_keeps_the_text(opening: str) -> None:
    assert extract(opening * 20_000 + "<i>deep</i> " * 50_000).count("deep") == 50_000


_PARTS = (
    "<div>|</div>|<p>|<h1>|</h1>|<main>|<nav>|<a href='//[/'>|<a href=a>|</a>|<pre>|<code>|<table>|<tr>|<br>|<math>"
    "|<td colspan=3 rowspan=2>|<td colspan=²>|</table>|<li>|<div hidden id=S:1>|<template id=B:1></template>|<form>"
    f"|<noscript>|<div class=comment>|<frameset>|<span>1</span>|\ud800|\0|{SENTENCE}"
)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(_PARTS.split("|")), min_size=5, max_size=60))
def test_tag_soup_never_raises_or_shows_a_script(parts: list[str]) -> None:
    assert "secret" not in extract("".join(parts) + "<script>secret()</script>", URL)


@needs_corpus
def test_quality_on_saved_pages() -> None:
    pages, scorer = extraction.load(), extraction.scorer()
    outputs = {name: extraction.ours(page) for name, page in pages.items()}
    for half in extraction.halves(pages):
        assert scorer["score_all"](half, outputs)["overall"][1].f1 >= 0.87
    found, wanted = scorer["score_snippets"](pages, outputs)
    assert found == wanted
    kept, total = map(sum, zip(*(extraction.intact(pages, outputs, tag) for tag in ("pre", "table")), strict=True))
    assert kept >= 0.9 * total


def test_emphasis_stays_markdown_beside_chinese_punctuation():
    assert (
        extract("<p>The <em>key</em> one.</p><p>在<b>三十天内，</b>退款。</p>")
        == "The *key* one.\n\n在**三十天内，**退款。"
    )


def test_letters_in_a_link_are_written_as_themselves():
    html = "<p>See <a href='/%E7%BB%BF%E8%8C%B6?a=%C2%A0&b=%C2%CC%B2%E8%20'>this</a> page.</p>"
    assert "(https://a.example/绿茶?a=%C2%A0&b=%C2%CC%B2%E8%20)" in extract(html, "https://a.example/")
