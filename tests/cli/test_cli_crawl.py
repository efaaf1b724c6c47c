"""`websearch crawl`."""

import json
import os
import subprocess
import sys

import pytest
import yaml
from command import websearch

from websearch_core.testing.loopback import Response

LOCAL = ("--allow-network", "127.0.0.1")
TITLE = '绿茶: "tea"\u2028 --- #1'


def site_of(serve, *links):
    """An index page that links to these, each of which is a page of its own unless its name is `gone`."""

    def respond(request):
        if request.path.endswith(("/gone", "/robots.txt", ".xml")):
            return Response("Not found", 404)
        anchors = "".join(f'<a href="{link}">link</a> ' for link in links if request.path == "/docs/")
        text = f"Page {request.path.encode().hex()} {request.query} on tea."
        return Response(f"<title>{TITLE}</title><main><p>{text}</p><p>{anchors}</p></main>")

    return f"{serve(respond).url}/docs/"


def test_markdown_files_say_where_they_came_from(serve, tmp_path):
    url = site_of(serve, "a", "sub/b", "gone", "/outside")
    done = websearch("crawl", url, *LOCAL, "-o", str(tmp_path / "out"))
    assert (done.exit_code, done.stdout) == (0, "")
    assert "Pages: 3 saved, 1 failed" in done.stderr
    files = [path.read_text("utf-8").split("---\n", 2) for path in tmp_path.rglob("*.md")]
    details = [yaml.safe_load(front) for _, front, _ in files]
    assert {each["url"] for each in details} == {url, f"{url}a", f"{url}sub/b"}
    assert all(each["title"].startswith('绿茶: "tea"') for each in details)
    assert all("on tea." in text for _, _, text in files)


def test_json_lines_go_to_a_file_or_to_standard_output(serve, tmp_path):
    url, file = site_of(serve, "a", "b"), tmp_path / "new" / "site.jsonl"
    printed = websearch("crawl", url, *LOCAL).stdout
    websearch("crawl", url, *LOCAL, "-o", str(file))
    assert sorted(file.read_text("utf-8").splitlines()) == sorted(printed.splitlines())
    pages = [json.loads(line) for line in printed.splitlines()]
    assert sorted(page["url"] for page in pages) == [url, f"{url}a", f"{url}b"]
    assert all("on tea." in page["content"] for page in pages)


def test_names_from_the_web_stay_inside_the_folder_and_apart(serve, tmp_path):
    names = ["..%2f..%2f..%2fescape", "a%2f%2e%2e%2f%2e%2e%2f%2e%2e%2fx", "%2fetc%2fx", "..%5c..%5cx", "CON", "a%00b"]
    names += ["Tea", "tea", "tea?page=2", "tea/more", "tea.md/more", "a+b", "a%2Bb", "茶" * 200]
    output = tmp_path / "one" / "two" / "three" / "out"
    done = websearch("crawl", site_of(serve, *names), *LOCAL, "-o", str(output))
    files = [path for path in tmp_path.rglob("*") if path.is_file()]
    assert f"Pages: {len(files)} saved" in done.stderr
    assert len(files) >= 8
    assert all(path.is_relative_to(output) for path in files)


@pytest.mark.parametrize(("options", "saved"), [(("--max-pages", "2"), 2), (("--max-depth", "0"), 1)])
def test_a_limit_that_ends_the_crawl_is_named(serve, options, saved):
    done = websearch("crawl", site_of(serve, "a", "b", "c"), *LOCAL, *options)
    assert (len(done.stdout.splitlines()), f"raise {options[0]}" in done.stderr) == (saved, True)


def test_globs_choose_the_pages(serve):
    url = site_of(serve, "a1", "a2", "b1")
    done = websearch("crawl", url, *LOCAL, "--include", "*/docs/a*", "--exclude", "*2")
    assert [json.loads(line)["url"] for line in done.stdout.splitlines()] == [url, f"{url}a1"]


def test_a_crawl_that_cannot_start_leaves_an_earlier_file_alone(serve, tmp_path):
    (file := tmp_path / "site.jsonl").write_text("earlier")
    url = site_of(serve)
    for arguments, code in (((url,), 4), ((f"{url}gone", *LOCAL), 1), ((url, "--max-pages", "0"), 2)):
        assert websearch("crawl", *arguments, "-o", str(file)).exit_code == code
    assert file.read_text() == "earlier"
    done = websearch("crawl", url, *LOCAL, "-o", str(file / "folder"))
    assert (done.exit_code, "cannot be written" in done.stderr) == (1, True)


@pytest.mark.skipif(sys.platform == "win32", reason="no pty")
def test_progress_and_failures_show_on_a_terminal_while_pages_go_to_the_pipe(serve):
    command = [sys.executable, "-m", "websearch_core", "crawl", site_of(serve, "a", "gone"), *LOCAL]
    screen, terminal = os.openpty()
    done = subprocess.run(command, env=os.environ | {"TERM": "xterm"}, stdout=subprocess.PIPE, stderr=terminal)
    shown = os.read(screen, 65536)
    os.close(screen)
    os.close(terminal)
    assert (done.returncode, len([json.loads(line) for line in done.stdout.splitlines()])) == (0, 2)
    assert (b"Crawling" in shown, b"404" in shown, b"2 saved" in shown) == (True, True, True)


def test_a_second_crawl_says_what_has_changed(serve, tmp_path):
    options = (*LOCAL, "--store", str(tmp_path / "web.db"))
    pages = {"/": "<p>Tea.</p><nav><a href=a>A</a></nav>", "/a": "<p>Green tea.</p>"}
    url = serve(lambda request: pages.get(request.path, Response("", 404))).url
    assert "Since" not in websearch("crawl", url, *options).stderr
    del pages["/a"]
    said = websearch("crawl", url, *options).stderr
    assert f"Gone: {url}/a\nSince the last crawl: 0 new, 0 changed, 1 unchanged, 1 gone, 0 moved." in said
