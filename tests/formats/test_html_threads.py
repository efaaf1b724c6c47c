"""Discussions: each post apart, with who wrote it."""

import pytest

from benchmarks import saved_pages
from corpus import needs_corpus
from html_pages import PROSE, SENTENCE, URL
from websearch_core import extract
from websearch_core.formats.html import read_html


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


def test_each_post_has_its_author_and_score():
    posts = "".join(
        f'<div class="item"><div class="vote-count">{score}</div><div class="post-body"><p>{words}</p></div>'
        f'<div class="signature"><span class="username">{name}</span> <time>3 May 2024</time></div></div>'
        for name, score, words in [("ann", 12, f"Why? {SENTENCE}"), ("李明", -1, "No."), ("bob", 7, f"So. {SENTENCE}")]
    )
    assert extract(f"<h1>Tides</h1>{posts}", "https://qa.example/questions/7/tides").split("\n\n---\n\n") == [
        "# Tides",
        f"ann · 3 May 2024 · score 12\n\nWhy? {SENTENCE}",
        "李明 · 3 May 2024 · score -1\n\nNo.",
        f"bob · 3 May 2024 · score 7\n\nSo. {SENTENCE}",
    ]


@needs_corpus
def test_a_saved_question_keeps_its_answers_apart():
    page = saved_pages.load()["wcxb-0567"]
    _, question, answer, *_ = extract(page["body"].decode(), page["url"]).split("\n\n---\n\n")
    assert "backup of my entire OS" in question
    assert "score" in question.splitlines()[0]
    assert "score 158" in answer.splitlines()[0]
    assert answer.lower().startswith("[evgeny]")


def test_lines_that_one_post_repeats_stay_in():
    steps = "".join(f"<h3>Step {n}</h3><p>Do {n}. {SENTENCE}</p>" for n in range(4))
    posts = "".join(
        f'<div><a href="/u/ann">ann</a><div class="post-body">{words}</div></div>'
        for words in (PROSE, steps, f"<p>Thanks. {SENTENCE}</p>")
    )
    assert extract(posts, "https://forum.example/t/7").count("Step") == 4


@pytest.mark.parametrize("count", [1, 3])
def test_a_plain_page_that_is_mostly_comments_keeps_them(count):
    comments = "".join(
        f"<tr><td></td><td><a href=/user/ann>ann</a><div class=comment>Remark {n}. {SENTENCE}</div>"
        for n in range(count)
    )
    text = extract(f"<p><a href=/tides>Tides</a></p><table class=comment-tree>{comments}</table>", URL)
    assert (text.count("Remark"), "|" in text) == (count, False)


@pytest.mark.parametrize(
    "count",
    [
        '<script type="application/ld+json">{"@type": "DiscussionForumPosting", "commentCount": "73"}</script>',
        "<meta itemprop=commentCount content=73>",
        "<a href=#comments>73 comments</a>",
        "<h3 class=comment-title>评论 (73)</h3>",
    ],
)
def test_comments_that_are_counted_but_absent_are_noted(count):
    page = f"<h1>Tides</h1>{PROSE}{count}<div id=comments>"
    assert "73" in read_html(page, URL).notes[0]
    assert read_html(f"{page}<p>{SENTENCE}</p>", URL).notes == ()


def test_a_comment_s_own_header_names_its_author():
    posts = "".join(
        f"<div class=comment><div class=comment-meta><a class=author>{name}</a> <time>2 hours ago</time></div>"
        f"<div class=comment-body><p>The moon does it, says {name}.</p></div></div>"
        for name in ("Ann", "Bo", "Cy")
    )
    assert "Bo · 2 hours ago" in extract(f"<h1>Why two tides?</h1>{posts}", "https://sea.example/forum/thread/1")
