"""Which words of a query match which words of a page."""

import pytest

from benchmarks.passages import LANGUAGES, Site, kept, kept_in_a_tenth, reader, real_questions
from corpus import needs_corpus
from reading import FILLER, among, pages, reader_of, typed

CHINESE = "港口很安静，船只一直停到早晨。" * 20


@pytest.mark.parametrize(("budget", "between"), [(300, "\n\n"), (2000, "\r\n"), (2000, ""), (50_000, " ")])
@pytest.mark.parametrize(
    ("filler", "query", "answer"),
    [
        (FILLER, "When were the lighthouses painted?", "The lighthouse got its paint in 1931."),
        (FILLER, "LEUCHTTURM STRASSE", "Der Leuchtturm steht an der Straße."),
        (FILLER, "cafe", "Le café ouvre."),
        (FILLER, "api", "The ＡＰＩ is open."),
        (FILLER, "timeout", "It raises ReadTimeoutError."),
        (FILLER, "cashflow", "The cash flow is good."),
        (FILLER, "FY1931", "It was built in 1931."),
        (FILLER, "the who", "The Who played."),
        (CHINESE, "灯塔是哪一年建成的？", "灯塔建成于1931年。"),
        (CHINESE, "灯塔", "燈塔建於1931年。"),
        (CHINESE, "頭髮", "她的头发很长。"),
        (CHINESE, "看着", "他看著海。"),
        (CHINESE, "软件", "軟體很慢。"),
        (CHINESE, "網路", "网络很慢。"),
        (CHINESE, "茶", "他们在喝茶。"),
        (CHINESE, "asyncio 超时", "用asyncio设置。"),
        ("港は静かで、船は朝まで動かなかった。" * 20, "灯台はいつ建てられましたか", "灯台は1931年に建てられた。"),
        ("ท่าเรือเงียบสงบและเรือจอดนิ่งจนถึงเช้า " * 10, "ประภาคารสร้างเมื่อไร", "ประภาคารสร้างในปี2474"),
        ("항구는 조용했고 배는 아침까지 멈춰 있었다. " * 10, "등대는", "등대가 세워졌다."),
        ("बंदरगाह शांत था और नावें सुबह तक रुकी रहीं। " * 10, "किताब", "यह किताब पुरानी है।"),
        ("Der Hafen war ruhig, und die Boote lagen still. " * 8, "Türme", "Der Turm ist alt."),
        ("В гавани было тихо, и лодки стояли до утра. " * 8, "маяки", "У маяка есть смотритель."),
        ("El puerto estaba tranquilo por la noche. " * 8, "luces", "Se ve cómo luce el faro."),
        ("client.max_size = retries(3)\n" * 10, "max_retries", "client.max_retries = 7\n"),
        ("total = first + second\n" * 10, "?.", "name = user?.name\n"),
    ],
    ids=lambda value: value[:12],
)
def test_the_answer_is_found(filler, query, answer, between, budget):
    found = reader_of(among(answer, filler, between))(find=query, max_chars=budget).content
    assert answer.strip() in found
    assert len(found) <= budget


def test_words_are_stemmed_in_the_language_that_the_page_declares(serve):
    body = among(
        "<p>Vanha talo on punainen.</p>", "<p>Satama oli hiljainen ja veneet olivat paikallaan aamuun asti.</p>" * 4
    )
    site = serve(lambda request: typed(f"<html lang={request.path[1:]}><article>{body}</article>", "text/html"))
    assert "Vanha talo" in pages().fetch(f"{site.url}/fi", find="talossa").content
    assert not pages().fetch(f"{site.url}/en", find="talossa").content


def test_a_template_that_declares_english_does_not_decide_the_stemmer(serve):
    body = among("<p>Un cheval dort.</p>", "<p>Le port était calme, et les bateaux sont restés dans la baie.</p>" * 4)
    site = serve(typed(f"<html lang=en><article>{body}</article>", "text/html"))
    assert "Un cheval" in pages().fetch(site.url, find="chevaux").content


def test_part_of_an_address_is_found():
    text = among("See [the tables](https://charts.example/tides.pdf).")
    assert "the tables" in reader_of(text)(find="tides.pdf", max_chars=500).content


@pytest.mark.parametrize("query", ["zebra", "what is the zebra?", "arb", "量子计算", "(["])
def test_nothing_matches(query):
    page = reader_of(among("桌子上有一杯茶。"))(find=query)
    assert not page.content
    assert "No passage matches" in page.notice


@needs_corpus
@pytest.mark.parametrize("language", LANGUAGES)
def test_a_tenth_of_the_page_keeps_easy_answers(language):
    with Site() as site:
        assert kept_in_a_tenth(site, language, step=4) >= 0.95


@needs_corpus
def test_the_default_keeps_the_answers_to_real_questions():
    with Site() as site:
        shares, chars = zip(*kept(real_questions(site), reader(), None).values(), strict=True)
    assert sum(shares) / len(shares) >= 0.9
    assert sum(chars) / len(chars) <= 8000


@pytest.mark.parametrize("query", ["None", "null", '"NULL"'])
def test_a_word_that_elsewhere_means_unset_can_be_found(query):
    assert "It gives None, or NULL." in reader_of(among("It gives None, or NULL."))(find=query, max_chars=600).content


def test_a_lone_match_in_a_code_block_comes_with_the_paragraphs_that_explain_it():
    text = "A damp wick gives this.\n\n```\nerror: no flame\n```\n\nDry it first."
    assert text in reader_of(among(text))(find='"no flame"').content
    assert "Dry it" not in reader_of(among(f"{text}\n\nThere is no flame."))(find='"no flame"').content


def test_an_entry_in_a_table_of_contents_does_not_stand_under_those_before_it(serve):
    entries = "".join(f'<dt><a href="/{name}">The {name}</a></dt>' for name in ("lamp", "bell", "horn"))
    site = serve(typed(f"<main><h1>Contents</h1><p>{FILLER}</p><dl>{entries}</dl></main>", "text/html"))
    content = pages().fetch(site.url, find='"horn"').content
    assert "The horn" in content
    assert "The lamp" not in content
