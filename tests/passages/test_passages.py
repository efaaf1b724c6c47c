"""Passage selection."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.passages import LANGUAGES, kept
from corpus import needs_corpus
from websearch_core.passages.select import select

FILLER = "The harbour was quiet, and the boats lay still until morning. " * 8


def among(answer: str, filler: str = FILLER, between: str = "\n\n") -> str:
    return between.join([filler] * 30 + [answer] + [filler] * 30)


@pytest.mark.parametrize("budget", [300, 2000, 50_000])
@pytest.mark.parametrize("between", ["\n\n", "\r\n", " ", ""])
@pytest.mark.parametrize(
    ("filler", "query", "answer"),
    [
        (FILLER, "When were the lighthouses painted?", "The lighthouse got its paint in 1931."),
        (FILLER, "LEUCHTTURM STRASSE", "Der Leuchtturm steht an der Straße."),
        ("港口很安静，船只一直停到早晨。" * 20, "灯塔是哪一年建成的？", "灯塔建成于1931年。"),
        ("港口很安静，船只一直停到早晨。" * 20, "茶", "他们在喝茶。"),
        ("港口很安静，船只一直停到早晨。" * 20, "asyncio 超时", "用asyncio设置。"),
        ("港は静かで、船は朝まで動かなかった。" * 20, "灯台はいつ建てられましたか", "灯台は1931年に建てられた。"),
        ("ท่าเรือเงียบสงบและเรือจอดนิ่งจนถึงเช้า " * 10, "ประภาคารสร้างเมื่อไร", "ประภาคารสร้างในปี2474"),
        ("항구는 조용했고 배는 아침까지 멈춰 있었다. " * 10, "등대는", "등대가 세워졌다."),
        ("बंदरगाह शांत था और नावें सुबह तक रुकी रहीं। " * 10, "किताब", "यह किताब पुरानी है।"),
        ("client.max_size = retries(3)\n" * 10, "max_retries", "client.max_retries = 7\n"),
        ("total = first + second\n" * 10, "?.", "name = user?.name\n"),
    ],
)
def test_the_answer_is_found(filler: str, query: str, answer: str, between: str, budget: int) -> None:
    found = select(among(answer, filler, between), query, budget)
    assert answer.strip() in found
    assert len(found) <= budget


@pytest.mark.parametrize("query", ["zebra", "what is the zebra?", "arb", "量子计算", "", "  ", "(["])
def test_nothing_matches(query: str) -> None:
    assert select(among("桌子上有一杯茶。"), query, 1000) == ""


def test_a_query_of_common_words_is_taken_as_it_is() -> None:
    assert "The Who" in select(among("The Who played."), "the who", 300)


def test_passages_come_in_page_order_under_their_headings() -> None:
    text = (
        f"# Guide\n\n{FILLER}\n\n## [Setup](https://docs.example/)\n\n{FILLER}\n\n{FILLER}\n\nOne token is enough.\n\n"
        f"## Other\n\n```sh\n# not a heading\n```\n\n{FILLER}\n\n{FILLER}\n\nA token, and a spare token.\n"
    )
    found = select(text, "token", 1000)
    assert re.findall(r"(?m)^#.*", found) == ["# Guide", "## Setup", "## Other"]
    assert found.index("## Setup") < found.index("One token") < found.index("## Other") < found.index("A token")


def test_a_heading_matches_for_its_whole_section() -> None:
    text = among(f"## Refunds\n\n{FILLER}\n\n{FILLER}\n\nAsk within 30 days.\n\n## Boats")
    assert "Ask within 30 days." in select(text, "refund", 2000)


def test_table_rows_come_whole_and_under_their_header() -> None:
    rows = "".join(f"| port{number} | {number * 7} |\n" for number in range(500))
    found = select(f"| Port | Depth |\n| --- | --- |\n{rows}", "port321", 400)
    assert found.startswith("| Port | Depth |\n[start=")
    assert "| port321 | 2247 |" in found
    assert found.endswith("|")


@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    pieces=st.lists(st.sampled_from(["tide ", "İß ", "潮汐", "\n", "\n\n", "\n# tide\n", "\n```\n", "x" * 90, FILLER])),
    query=st.sampled_from(["tide", "潮汐", "harbour tide"]) | st.text(),
    budget=st.integers(0, 3000),
)
def test_the_budget_holds_and_every_offset_points_at_its_passage(pieces: list[str], query: str, budget: int) -> None:
    text = "".join(pieces) * 5
    found = select(text, query, budget)
    assert len(found) <= budget
    runs = re.findall(r"\[start=(\d+)\]\n(.*)", found)
    assert all(text.startswith(line, int(start)) for start, line in runs)
    starts = [int(start) for start, _ in runs]
    assert starts == sorted(set(starts))


@needs_corpus
@pytest.mark.parametrize("language", LANGUAGES)
def test_a_tenth_of_the_page_keeps_the_answers(language: str) -> None:
    assert kept(language) >= 0.95


def test_weak_matches_do_not_fill_a_large_budget():
    weak = "".join(f"Note {n} is kept in a file with all of the others.\n\n" for n in range(900))
    found = select(f"{weak}To log to a file, give basicConfig a filename.\n\n{weak}", "log to a file", 20_000)
    assert "basicConfig" in found
    assert len(found) < 7000


def test_accents_and_full_width_letters_match_their_plain_forms():
    assert all(select("Le café ouvre. ＡＰＩ 문서", query, 300) for query in ("cafe", "api", "문서"))
