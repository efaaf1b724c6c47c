"""`cite`: quotations are looked for in the source that is cited for them, and linked."""

import pytest

from websearch_core import Page, Picture, Result, SearchResponse
from websearch_core.tools.citations import cite

TEA = Page(
    "https://tea.example/green",
    "Green tea",
    content=(
        "# Brewing\n\nBrew **green tea** with [soft water](https://tea.example/water) at 80 °C for 2.5 minutes. "
        "Boiling water isn’t illegal, but it's a well-known way to make the cup bitter.\n\n"
        "Call `steep(leaf)` first. Keep leaves at -18 degrees.\n\n泡绿茶的水温以八十度左右为宜，冲泡约两分钟。"
    ),
)
POTS = Page("https://pots.example/", "Pots", content="Clay holds its heat for a long time.")
A, B = TEA.id, POTS.id


def kinds(answer, shown=(TEA, POTS)):
    return [problem.kind for problem in cite(answer, shown).problems]


@pytest.mark.parametrize(
    "quotation",
    [
        '"Brew green tea with soft water at 80°C"',
        "“boiling water isn't illegal, but it’s a well known way.”",
        "'Boiling water isn't illegal'",
        '"Brew green tea ... for 2.5 minutes […] the cup bitter"',
        '"[b]oiling water [in a kettle] isn\'t illegal"',
        '"Call `steep(leaf)` first"',
        "「水温以八十度左右为宜,冲泡约两分钟」",
        "“泡绿茶的水温……约两分钟”",
    ],
)
def test_a_true_quotation_is_found_only_in_its_own_source(quotation):
    assert kinds(f"It says {quotation} [{A}].") == []
    assert kinds(f"It says {quotation} [{B}].") == ["quote_not_found"]


@pytest.mark.parametrize(
    "quotation",
    [
        "at 90 °C",
        "for 25 minutes",
        "at 18 degrees",
        "isn't legal",
        "the cup bitter ... Brew green tea",
        "水温以九十度左右为宜",
    ],
)
def test_a_changed_quotation_is_reported(quotation):
    [problem] = cite(f"It says “{quotation}” [{A}].", [TEA]).problems
    assert (problem.kind, problem.text) == ("quote_not_found", quotation)


@pytest.mark.parametrize(
    "answer",
    [
        'According to [{pots}], "clay holds its heat".',
        '"Clay holds its heat," the potter wrote [{pots}].',
        'The potter wrote, "Clay holds its heat." [{pots}]',
        '"Clay holds its heat [{pots}]."',
        '"Clay holds its heat" [{tea}][{pots}].',
        '"Brew green tea" [{tea}], yet "clay holds its heat" [{pots}].',
        '[{pots}] says "clay holds its heat", while [{tea}] is silent.',
        '"Clay holds its heat" ([Pots]({url})).',
        "> Clay holds its heat\n> for a long time. [{pots}]",
        '> "Clay holds its heat"\n> — The potter [{pots}]',
        "The potter [{pots}] wrote:\n\n> Clay holds its heat\n\nTea differs [{tea}].",
        "> Clay holds its heat\n\n[{pots}]",
    ],
)
def test_which_citation_a_quotation_belongs_to(answer):
    assert kinds(answer.format(pots=B, tea=A, url=POTS.url)) == []
    assert kinds(answer.format(pots=A, tea=A, url=TEA.url)) == ["quote_not_found"]


@pytest.mark.parametrize(
    "answer",
    [
        'You asked "how long should I brew it". Two minutes [{a}].',
        'The "golden rule" is to use soft water [{a}].',
        "It's the growers' view that it isn't bitter [{a}].",
        "> **Tip:** soft water makes the better cup [{a}].",
        'Use a 5" pot or a 7" pan, and soft water [{a}].',
        'Use soft water [{a}]. Ask me "what about black tea then" next.',
    ],
)
def test_what_is_not_quoted_from_a_source(answer):
    assert kinds(answer.format(a=A)) == []


def test_the_link_opens_at_the_sources_own_words():
    answer = f'"A WELL KNOWN WAY" [{A}] "brew green tea with soft water at 80 C for 2.5 minutes, boiling water" [{A}]'
    [source] = cite(answer, [TEA]).sources
    assert source.link == (
        f"{TEA.url}#:~:text=a%20well%2Dknown%20way"
        "&text=Brew%20green%20tea%20with%20soft,for%202.5%20minutes.%20Boiling%20water"
    )


def test_a_snippet_can_be_quoted_but_not_linked_to():
    found = SearchResponse("tea", "a", "A", [Result("Tea", TEA.url, "An engine's own summary")])
    cited = cite(f'"An engine\'s own summary" [{A}]', [found])
    assert (cited.problems, cited.sources[0].link) == ([], TEA.url)


def test_a_quotation_can_span_windows_but_not_a_gap_between_passages():
    windows = [Page(POTS.url, content=POTS.content[start : start + 18], start=start) for start in (18, 0)]
    assert kinds(f'"holds its heat for a long" [{B}]', windows) == []
    passages = Page(POTS.url, content="[start=0]\nClay holds\n\n[start=900]\nno water at all", find="clay")
    assert kinds(f'"Clay holds no water" [{B}]', [passages]) == ["quote_not_found"]
    assert kinds(f'"Clay holds … no water" [{B}]', [passages]) == []


def test_what_was_read_from_a_picture_is_not_said_to_be_absent():
    url, claim = "https://a.example/report.pdf", '"Sales rose to 412 tonnes" [{}].'
    image = Page("https://a.example/chart.png", images=(Picture(b"", "image/png"),))
    text = Page(url, content="<!-- page 2 -->\nSales fell.", pages=9)
    figure = Page(url, content="<!-- page 3 -->\n[a picture]", pages=9, images=(Picture(b"", "image/png", 3),))

    def reported(citation):
        cited = cite(claim.format(citation), [image, text, figure, TEA])
        return [problem.kind for problem in cited.problems] + cited.unmatched_numbers

    assert reported(image.id) == reported(text.id) == reported(f"{text.id}, p. 3") == []
    assert reported(A) == reported(f"{text.id}, p. 2") == ["quote_not_found", "412"]


def test_a_pdf_is_linked_at_the_page():
    content = "still on the third page\n\n<!-- page 4 -->\n\nThe fourth page has the result."
    paper = Page(
        "https://a.example/paper.pdf", "Paper", content=content, start=500, lead_in="<!-- page 3 -->\n", pages=9
    )
    cited = cite(f'"has the result" [{paper.id}] and "on the third page" [{paper.id}]', [paper])
    assert (cited.sources[0].link, cited.sources[0].pages) == (f"{paper.url}#page=4", (4, 3))
    assert f"[p. 3]({paper.url}#page=3)" in cited.text
    assert cite(f'"has the result" [{paper.id}, p. 3]', [paper]).sources[0].pages == (4, 3)
    one = Page(paper.url, content="<!-- page 7 -->\n[start=9]\nA passage", find="passage", pages=9)
    assert cite(f"So [{paper.id}]", [one]).sources[0].link == f"{paper.url}#page=7"


@pytest.mark.parametrize(
    ("words", "reported"),
    [("never add milk", False), ("never add any milk", True), ("绿茶不要加牛奶", False), ("绿茶千万别加牛奶", True)],
)
def test_a_short_quotation_with_no_citation_right_after_it_is_a_term(words, reported):
    assert kinds(f"“{words}” is the rule [{A}].") == ["quote_not_found"] * reported
