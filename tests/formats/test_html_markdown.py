"""How each kind of markup is written as Markdown."""

import pytest
from markdown_it import MarkdownIt

from html_pages import URL
from websearch_core import extract
from websearch_core.formats.html import read_html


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
            "<table><tr><th>A<th>B<tr><td rowspan=2>x<td>1<tr><td>2</table>",
            "| A | B |\n| --- | --- |\n| x | 1 |\n| x | 2 |",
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


def test_emphasis_stays_markdown_beside_chinese_punctuation():
    assert (
        extract("<p>The <em>key</em> one.</p><p>在<b>三十天内，</b>退款。</p>")
        == "The *key* one.\n\n在**三十天内，**退款。"
    )


def test_letters_in_a_link_are_written_as_themselves():
    html = "<p>See <a href='/%E7%BB%BF%E8%8C%B6?a=%C2%A0&b=%C2%CC%B2%E8%20'>this</a> page.</p>"
    assert "(https://a.example/绿茶?a=%C2%A0&b=%C2%CC%B2%E8%20)" in extract(html, "https://a.example/")


@pytest.mark.parametrize(
    ("html", "markdown"),
    [
        ('<h2><a class="toc-backref" role="doc-backlink" href="#id3">Task Groups</a></h2>', "## Task Groups"),
        ('<h2>Tides<a class="anchor" href="#t"><span>Link to this section</span></a></h2>', "## Tides"),
        ("<p>Then press <button>Release</button> twice</p>", "Then press Release twice"),
        ("<div>Then press <button class=btn>Release</button> twice</div>", "Then press Release twice"),
        ("<p><ruby>満<rp>(</rp><rt>まん</rt><rp>)</rp>潮<rt>ちょう</rt></ruby>です</p>", "満潮(まんちょう)です"),
        (
            "<ul><li><input type=checkbox checked disabled> Done<li><input type=checkbox> Open</ul>",
            "- [x] Done\n- [ ] Open",
        ),
        ("<p><em>class<span> </span></em>f(<em>*aws</em>, <em>*</em>, <em>a</em>)</p>", "*class* f(*aws, *, *a*)"),
        ("<p>Take <code>SHARE ROW\n      EXCLUSIVE</code></p>", "Take `SHARE ROW EXCLUSIVE`"),
        ("<table><tr><td rowspan=2><img alt=[Tip] src=t.png><th>Tip<tr><td><p>Wait.</table>", "Tip\n\nWait."),
        ("<figure><table><tr><td>a<td>b</table><figcaption>Tides</figure>", "Tides\n\n| a | b |\n| --- | --- |"),
        ("<p>impl !<a href=/send>Send</a></p>", "impl ! [Send](https://docs.example/send)"),
        ("<p>Set <code>a</code><code> + 1</code> or ``<code>%{</code>''</p>", "Set `a + 1` or ```%{`''"),
        ("<div><span class=a>Price</span><span class=b>12 euros</span></div>", "Price 12 euros"),
        (
            "<table><tr><td>a<td>b<tr><td>c<tr><td>d<td>e<td>f</table>",
            "| a | b |  |\n| --- | --- | --- |\n| c |  |  |\n| d | e | f |",
        ),
        ("<p>a\u200bb\x1b</p>", "ab"),
        ("<p>See<img alt=status src=chrome-extension://a/b.png></p>", "See"),
        (
            "<p><b>Tip: </b>wait<b> </b>here</p><p>在<b>三十天内，</b>退款</p>",
            "**Tip:** wait here\n\n在**三十天内，**退款",
        ),
        ("<ul><li><a href=#a><input type=checkbox></a>Done</ul>", "- Done"),
        ("<b><font><p>One</p><blockquote>Two</blockquote></font></b>", "**One**\n\n> **Two**"),
        ("<p><font><b>One</b><br><br><b>Two</b></font>", "**One**\n\n**Two**"),
        ("<b><p><i>One</i></p><p>Two</p></b>", "***One***\n\n**Two**"),
        ("<p><b>High</b><b> water</b></p>", "**High water**"),
        ("<p><del>80,00 €*</del> 70,00 €*</p>", "~~80,00 €*~~ 70,00 €*"),
        ("<p><strike><s>80</s></strike> 70</p>", "~~80~~ 70"),
        ("<del><p>Call</p><p><code>f()</code></p></del>", "~~Call~~\n\n~~`f()`~~"),
        (
            "<del><table><tr><th>A<th>B<tr><td>1<td>2</table></del>",
            "| ~~A~~ | ~~B~~ |\n| --- | --- |\n| ~~1~~ | ~~2~~ |",
        ),
        ("<span><table><tr><th>A<th>B<tr><td>1<td>2</table>Net</span>", "| A | B |\n| --- | --- |\n| 1 | 2 |\n\nNet"),
        ("<table><tr><th>A<th>B<tr><td><i></i><br>4.3<td>\\</table>", "| A | B |\n| --- | --- |\n| 4.3 | \\ |"),
        ("<div>Run <code><div>a</div><div>b</div></code></div>", "Run\n\n```\na\nb\n```"),
        ("<ol><li>a</li><div><li>b</li></div><li>c</li></ol>", "1. a\n2. b\n3. c"),
        ("<div><i>One<br><br>Two</i> three</div>", "*One*\n\n*Two* three"),
        ("<ul><li><span></span><p>One</ul><p><br>Two</p>", "- One\n\nTwo"),
    ],
)
def test_words_come_out_as_a_reader_sees_them(html, markdown):
    assert extract(html, URL) == markdown


@pytest.mark.parametrize(
    "source",
    [
        'src="data:image/gif;base64,R0lG" data-src="/chart.png"',
        'src="/blank.gif" data-original="/chart.png"',
        'data-srcset="/chart.png 1x, /large.png 2x"',
    ],
)
def test_a_lazy_image_has_its_real_address(source):
    assert extract(f'<p>See <img alt="chart" {source}>', URL) == "See ![chart](https://docs.example/chart.png)"


@pytest.mark.parametrize(
    "icon",
    [
        '<svg></svg><span class="sr-only">Included</span>',
        '<i class="tick"></i><span hidden>Included</span>',
        '<svg aria-hidden="true"></svg><span style="display:none">Included</span>',
        "<svg><title>Included</title></svg>",
        '<svg aria-label="Included"></svg>',
        '<i class="tick" title="Included"></i>',
    ],
)
def test_a_cell_with_only_an_icon_gives_its_label(icon):
    assert extract(f"<table><tr><th>Plan<th>Backup<tr><td>Pro<td>{icon}</table>").endswith("| Pro | Included |")


TIP = '<span role="tooltip">Opens a file</span>'


@pytest.mark.parametrize(
    "listing",
    [
        '<div class="fragment"><div class="line">if a:</div>\n<div class="line">    <a href="o">open</a>()</div>'
        '<div class="ttc"><div>Opens a file</div></div></div>',
        f'<div class="code"><div>if a:</div><div>    <a href="o">open{TIP}</a>()</div></div>',
        '<div style="font-family: monospace"><div>if a:</div><div>    open<span hidden>Opens</span>()</div></div>',
        f"<div><code>if a:</code><code>    open{TIP}()</code></div>",
        "<div><div><code>if a:</code></div><div><code>    open()</code></div></div>",
        "<div><code>if a:</code><br><code>    open()</code></div>",
        '<pre><code>if a:</code><code>    <a href="o">open</a>()</code></pre>',
        '<pre><code><span class="line">if a:</span><span class="line">    open()</span></code></pre>',
        '<pre><div class="line">if a:<br></div>\n<div class="line">    open()<br></div></pre>',
        "<code><div>if a:</div><div>    open()</div></code>",
    ],
)
def test_code_with_an_element_for_each_line_is_one_block(listing):
    assert extract(f"<p>Try:</p>{listing}", URL) == "Try:\n\n```\nif a:\n    open()\n```"


@pytest.mark.parametrize("holder", ["line-block", "promo-code", "product-listing"])
def test_other_lines_are_not_taken_for_code(holder):
    line = "line" if holder == "line-block" else "row"
    assert "```" not in extract(
        f'<div class="{holder}"><div class="{line}">One</div><div class="{line}">Two</div></div>'
    )


HALF = "<math><mfrac><mn>1</mn><mn>2</mn></mfrac></math>"


def glyph(tag, code):
    return f'<mjx-{tag}><mjx-c class="mjx-c{code}"></mjx-c></mjx-{tag}>'


@pytest.mark.parametrize(
    ("formula", "tex"),
    [
        (HALF, r"$\frac{1}{2}$"),
        ("<math><msup><mn>10</mn><mn>4</mn></msup></math>", "$10^{4}$"),
        (
            "<math><msqrt><mi>x</mi></msqrt><mo>+</mo><mroot><mi>y</mi><mn>3</mn></mroot></math>",
            r"$\sqrt{x}+\sqrt[3]{y}$",
        ),
        ("<math><munderover><mo>∑</mo><mi>i</mi><mi>n</mi></munderover></math>", "$∑_{i}^{n}$"),
        ("<math><mover><mi>x</mi><mo>¯</mo></mover></math>", r"$\overset{¯}{x}$"),
        ("<math><msup><mrow><mi>a</mi><mi>b</mi></mrow><mn>2</mn></msup></math>", "${ab}^{2}$"),
        ('<span class="MathJax_Preview">x2</span><script type="math/tex">x^2 < 4</script>', "$x^2 < 4$"),
        (
            f"<mjx-container><mjx-math></mjx-math><mjx-assistive-mml>{HALF}</mjx-assistive-mml></mjx-container>",
            r"$\frac{1}{2}$",
        ),
        (
            f"<mjx-container><mjx-math><mjx-msubsup>{glyph('mi', '1D465')}<mjx-script>{glyph('mn', '32')}"
            f"{glyph('mi', '1D456')}</mjx-script></mjx-msubsup></mjx-math></mjx-container>",
            "$x_{i}^{2}$",
        ),
        (
            '<mjx-container><svg><g data-mml-node="mfrac"><g data-mml-node="mn"><use data-c="31"/></g>'
            '<g data-mml-node="mn"><use data-c="32"/></g><rect/></g></svg></mjx-container>',
            r"$\frac{1}{2}$",
        ),
        (
            '<span class="katex"><math><semantics><mi>x</mi><annotation encoding="application/x-tex">x_1</annotation>'
            '</semantics></math><span class="katex-html">x1</span></span>',
            "$x_1$",
        ),
    ],
)
def test_a_formula_is_written_once_as_tex(formula, tex):
    assert extract(f"<p>Take {formula} here</p>") == f"Take {tex} here"


@pytest.mark.parametrize(
    "prose", ["&lt;script>", "&lt;!-- a", "```", "~~~ a", "# a", "<span>#</span> a", "\u200b## a", "> # a"]
)
@pytest.mark.parametrize(
    "place",
    ["<p>{}</p>", "<p id=a>{}</p>", "<ul><li>{}</ul>", "<blockquote><ol><li id=a>{}</blockquote>", "<p>b<br>{}</p>"],
)
def test_prose_that_looks_like_markup_stays_prose(prose, place):
    tokens = MarkdownIt().parse(read_html(place.format(prose) + "<h2>Moon</h2>", URL, whole_page=True).text)
    assert [token.tag for token in tokens if token.type in ("heading_open", "fence", "html_block")] == ["h2"]


def test_signs_are_escaped_only_where_they_would_be_markup():
    page = "<p>#1 in <b>C</b># and <code># a</code></p><p>-5 or &lt;b></p><pre># a\n\n\n\n&lt;script></pre><h2># b</h2>"
    assert extract(page) == "#1 in **C**# and `# a`\n\n-5 or <b>\n\n```\n# a\n\n\n\n<script>\n```\n\n## # b"


@pytest.mark.parametrize(
    ("attributes", "labels"),
    [
        ("reversed", ["3.", "2.", "1."]),
        ("reversed start=10", ["10.", "9.", "8."]),
        ("type=a start=2", ["- b.", "- c.", "- d."]),
        ("style='list-style-type: upper-roman' start=8", ["- VIII.", "- IX.", "- X."]),
    ],
)
def test_a_list_has_the_labels_that_a_reader_sees(attributes, labels):
    assert extract(f"<ol {attributes}><li>x<li>x<li>x</ol>").splitlines() == [f"{label} x" for label in labels]


@pytest.mark.parametrize(
    "listing",
    [
        "<table><tr><td class=gutter><div>7</div><div>8</div><td class=code><div class=container>"
        "<div class=line><code>if a:</code></div><div class=line><code>    b</code></div></div></table>",
        "<pre><code>if a:\n    b</code><ul class=pre-numbering><li>1<li>2</ul></pre>",
        "<pre><code><table><tr><td class=ln-numbers>1<td>if a:<tr><td class=ln-numbers>2<td>    b</table></code></pre>",
        "<div><div class=line-numbers>1<br>2</div><pre>if a:\n    b</pre></div>",
    ],
)
def test_a_column_of_line_numbers_goes(listing):
    assert extract(listing) == "```\nif a:\n    b\n```"


def test_a_formula_whose_mathml_lost_its_tags_is_written_once():
    formula = (
        "<span class=katex><span class=katex-mathml>\n x\n 2\n x^2\n</span><span class=katex-html>x2</span></span>"
    )
    assert extract(f"<p>Take {formula} here") == "Take $x^2$ here"


@pytest.mark.parametrize(
    ("figure", "markdown"),
    [
        ("<object data=/flow.svg>The flow</object>", "![The flow](https://docs.example/flow.svg)"),
        ("<embed src=/flow.pdf>", "![Embedded figure](https://docs.example/flow.pdf)"),
        ("<svg><title>Flow</title><text>Ebb</text><text display=none>No</text></svg>", "(Figure: Flow; Ebb)"),
        ("<figure><svg aria-label='A tide'></svg></figure>", "(Figure: A tide)"),
        ("<svg width=16><title>Close</title></svg><object data=/a.svg width=16></object>", ""),
    ],
)
def test_a_figure_leaves_its_address_or_its_words(figure, markdown):
    assert extract(f"<p>See:</p>{figure}", URL) == f"See:\n\n{markdown}".strip()
