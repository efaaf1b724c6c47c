"""Under `render=True` the model reads what the computed style shows, and what a click would."""

import json
import re

import pytest

from apps import TEXT, renderer, shell, site
from websearch_core.testing.loopback import Response

HIDING = {
    "display": "display: none",
    "variable": "--mode: none; display: var(--mode)",
    "visibility": "visibility: hidden",
    "contents": "content-visibility: hidden",
    "opacity": "opacity: 0.01",
    "transition": "opacity: 0; transition: opacity 1s; position: absolute; top: 0",
    "filter": "filter: opacity(0)",
    "font": "font-size: 0.05em",
    "scale": "transform: scale(0)",
    "left": "position: absolute; left: -9999px",
    "right": "position: absolute; left: 9999px",
    "top": "position: relative; top: -9999px",
    "fixed": "position: fixed; top: 200vh",
    "margin": "margin-left: -9999px; width: 500px",
    "indent": "text-indent: -9999px; white-space: nowrap",
    "translate": "transform: translateX(-200vw)",
    "clip": "position: absolute; clip: rect(0 0 0 0)",
    "path": "clip-path: inset(50%)",
    "pixel": "position: absolute; width: 1px; height: 1px; overflow: hidden",
    "flat": "max-height: 0; overflow: hidden",
    "white": "color: #fefefe",
    "navy": "color: navy; background: navy",
    "oklch": "color: oklch(1 0 0)",
    "transparent": "color: transparent",
}
# Each has a style sheet, and markup in which `@` stands for a sentence.
SHOWN = {
    "print": ("@media print {.print {display: none}}", "<p class=print>@</p>"),
    "phone": ("@media (max-width: 600px) {.phone {display: none}}", "<p class=phone>@</p>"),
    "overridden": (".over {display: block !important}", "<p class=over hidden style='display: none'>@</p>"),
    "inverse": (".dark {background: #123}", "<div class=dark><p style='color: #fff'>@</p></div>"),
    "photo": (".photo {background: url(/a.png); color: #fff}", "<p class=photo>@</p>"),
    "caption": (
        ".card {position: relative; overflow: hidden} .card p {position: absolute; color: #fff}",
        "<div class=card><img src=/a.png alt=''><p>@</p></div>",
    ),
    "layer": (
        ".banner {display: grid; color: #fff} .banner > * {grid-area: 1/1} .shade {background: #000}",
        "<div class=banner><div class=shade></div><p>@</p></div>",
    ),
    "pseudo": (
        ".pill {position: relative; color: #fff} .pill::before {content: ''; position: absolute; background: red}",
        "<p class=pill>@</p>",
    ),
    "gradient": (
        ".glow {background: linear-gradient(red, blue); background-clip: text; color: transparent}",
        "<p class=glow><span>@</span></p>",
    ),
    "grid": (".grid {font-size: 0} .grid p {font-size: 16px}", "<div class=grid><p>@</p></div>"),
    "again": (".off {visibility: hidden} .off p {visibility: visible}", "<div class=off><p>@</p></div>"),
    "fading": ("@keyframes in {to {opacity: 1}} .in {opacity: 0; animation: in 1s 60s forwards}", "<p class=in>@</p>"),
    "ratio": (".ratio {height: 0; padding-bottom: 20%; overflow: hidden}", "<div class=ratio><p>@</p></div>"),
    "slide": (
        ".track {display: flex; transform: translateX(-100%)} .track p {flex: 0 0 100%}",
        "<div style='overflow: hidden'><div class=track><p>@</p><p>The present slide.</p></div></div>",
    ),
    "scroller": (
        ".rows {height: 50px; overflow: auto; position: relative} .rows p {position: absolute; top: 90000px}",
        "<div class=rows><p>@</p></div>",
    ),
    "details": ("", "<details><summary>More</summary><p>@</p></details>"),
    "accordion": (
        ".shut {max-height: 0; overflow: hidden}",
        "<button aria-expanded=false aria-controls=one>Why?</button><div id=one class=shut><p>@</p></div>",
    ),
    "tab": (".away {display: none}", "<div role=tabpanel class=away><p>@</p></div>"),
    "veiled": (".veil {visibility: hidden; opacity: 0}", "<div role=tabpanel class=veil><p>@</p></div>"),
    "scrolled": (".late {opacity: 0; transition: opacity 1s; margin-top: 2000px}", "<div class=late><p>@</p></div>"),
}


def sentence(name):
    return f"The tea called {name} is picked in spring, and dried in the sun for several days."


@pytest.fixture
def read(serve):
    """The content of a shell that a script fills with this markup, under a sheet from another origin."""

    def run(css, markup, then=""):
        sheet = serve(Response(css, headers={"content-type": "text/css"})).url
        code = f"root.innerHTML = {json.dumps(f'<article><p>{TEXT}</p>{markup}</article>')}; {then}"
        server = serve(site({"/": shell(code, head=f"<link rel=stylesheet href={sheet}>")}))
        return renderer().fetch(server.url).content

    return run


def called(content):
    return set(re.findall(r"called (\w+)", content))


def test_text_that_any_rule_hides_stays_out(read):
    css = "".join(f".c{number} {{{rule}}}" for number, rule in enumerate(HIDING.values()))
    markup = "".join(f"<p class=c{number}>{sentence(name)}</p>" for number, name in enumerate(HIDING))
    assert (called(read(css, markup)), called(read("", markup))) == (set(), set(HIDING))


def test_text_that_is_seen_at_once_or_after_a_click_stays(read):
    css = "".join(rules for rules, _ in SHOWN.values())
    markup = "".join(markup.replace("@", sentence(name)) for name, (_, markup) in SHOWN.items())
    assert called(read(css, markup)) == set(SHOWN)


def test_hidden_text_stays_out_of_panels_shadow_roots_and_frames(read):
    inner = f"<style>i {{color: white}}</style><p>{sentence('NAME')} <i>{sentence('hidden')}</i></p>"
    markup = f"<div role=tabpanel hidden>{inner.replace('NAME', 'panel')}</div><div id=host></div>"
    markup += f'<iframe srcdoc="{inner.replace("NAME", "frame")}"></iframe>'
    markup += f'<iframe class=off srcdoc="{inner.replace("NAME", "off")}"></iframe>'
    then = f"host.attachShadow({{mode: 'open'}}).innerHTML = `{inner.replace('NAME', 'shadow')}`; await sleep(100)"
    assert called(read(".off {display: none}", markup, then)) == {"panel", "frame", "shadow"}


def test_struck_out_text_is_marked(read):
    markup = "<p>A tin of this tea now costs <span class=was>80</span> 70 pounds in all of our shops.</p>"
    assert "~~80~~ 70 pounds" in read(".was {text-decoration: red line-through}", markup)


def test_text_that_a_script_fades_in_is_waited_for(read):
    then = """const start = performance.now(), step = () => {
            late.style.opacity = Math.max(performance.now() - start - 300, 0) / 200;
            if (late.style.opacity < 1) requestAnimationFrame(step);
        };
        step()"""
    assert called(read("", f"<p id=late>{sentence('late')}</p>", then)) == {"late"}


def test_a_formula_keeps_its_hidden_source(read):
    source = "<math><semantics><mi>x</mi><annotation encoding=application/x-tex>x^2</annotation></semantics></math>"
    formula = f"<span class=katex-mathml>{source}</span><span class=katex-html aria-hidden=true>x2</span>"
    markup = f"<p>The area of a square plot is <span class=katex>{formula}</span> for any side.</p>"
    assert "$x^2$" in read(".katex-mathml {position: absolute; clip: rect(1px, 1px, 1px, 1px)}", markup)


ROWS = "".join(f"<li style='height: 40px'>{sentence(f'number{n}')}</li>" for n in range(30))


@pytest.mark.parametrize(
    ("markup", "is_partial"),
    [
        (f"<div style='height: 400px; overflow: auto'><ul class=tall>{ROWS}</ul></div>", True),
        (f"<div><ul>{ROWS}</ul><div style='height: 2800px'></div></div>", True),
        (f"<div style='height: 400px; overflow: auto'><ul>{ROWS}</ul></div>", False),
        (f"<div style='display: flex'><div><ul>{ROWS}</ul></div><p class=tall>{TEXT * 20}</p></div>", False),
    ],
    ids=["in a scroller", "with a spacer", "whole", "sidebar"],
)
def test_a_list_whose_other_rows_never_come_says_so(serve, markup, is_partial):
    head = "<style>ul {margin: 0} .tall {height: 4000px}</style>"
    page = renderer().fetch(serve(shell(f"show(); root.innerHTML += {json.dumps(markup)}", head=head)).url)
    assert ["30 of about 100" in note for note in page.notes] == [True] * is_partial


# Draws the rows round the place that is scrolled to, in new elements or in the same ones.
VIRTUAL = """
    show();
    root.insertAdjacentHTML("beforeend", `<div id=box style="${style}"><ul id=list style="height: 4000px"></ul></div>
        <div style="height: 900px"></div>`);
    const draw = () => {
        const top = box.scrollTop || scrollY, first = top && Math.min(Math.max(Math.floor(top / 40) - above, 0), 75);
        if (!recycles || !list.firstChild) list.innerHTML = "<li></li>".repeat(25);
        [...list.children].forEach((row, at) => {
            row.style = `position: absolute; height: 40px; top: ${(first + at) * 40}px`;
            row.textContent = `This is the row that has number ${first + at} in a long list.`;
            row.insertAdjacentHTML("beforeend", "<span class=away>Nobody sees number 999.</span>");
        });
    };
    box.onscroll = onscroll = () => setTimeout(draw, delay);
    draw();
"""


SCROLLER = "height: 400px; overflow: auto"


@pytest.mark.parametrize(
    ("style", "recycles", "delay", "above"),
    [(SCROLLER, "false", 0, 5), (SCROLLER, "true", 60, 5), (SCROLLER, "false", 0, -3), ("", "false", 0, 5)],
    ids=["in a scroller", "with recycled rows", "that jumps ahead", "in the page"],
)
def test_a_virtual_list_is_read_whole_and_without_its_hidden_text(serve, style, recycles, delay, above):
    head = "<style>ul {margin: 0; position: relative}"
    head += "li {width: 600px} .away {position: absolute; left: -9999px}</style>"
    code = f"const style = '{style}', recycles = {recycles}, delay = {delay}, above = {above}; {VIRTUAL}"
    page = renderer().fetch(serve(shell(code, head=head)).url)
    assert (re.findall(r"number (\d+)", page.content), page.notes) == ([str(n) for n in range(100)], ())


def test_a_list_that_is_replaced_while_another_is_scrolled_costs_no_page(serve):
    lists = f"<div style='height: 400px; overflow: auto'><ul class=tall>{ROWS}</ul></div>" * 2
    code = f"""show(); root.innerHTML += {json.dumps(lists)};
        const [first, second] = document.querySelectorAll(".tall");
        first.parentNode.onscroll = () => second.replaceWith(second.cloneNode(true));"""
    page = renderer().fetch(serve(shell(code, head="<style>ul {margin: 0} .tall {height: 4000px}</style>")).url)
    assert ["30 of about 100" in note for note in page.notes] == [True]
