"""`websearch search`, `fetch`, `engines` and `demo`."""

import json
import os
import subprocess
import sys

import pytest
from command import websearch

from programs import free_port
from replies import answer, status
from websearch_core.providers import BUILT_IN
from websearch_core.testing.loopback import Response


def test_search_prints_text_or_json(serve):
    server = serve(answer("a", "b", title="[red]Tea\x1b[2J"))
    done = websearch("search", "green", "tea", "-n", "1", "--time-range", "Week", SEARXNG_URL=server.url)
    assert (done.exit_code, done.stderr) == (0, "")
    assert "] [red]Tea[2J\n" in done.stdout
    assert (server.requests[0].query["q"], server.requests[0].query["time_range"]) == ("green tea", "week")
    assert json.loads(websearch("search", "绿茶", "--json", SEARXNG_URL=server.url).stdout)["query"] == "绿茶"


def test_exit_codes(serve):
    assert websearch("search", "tea", SEARXNG_URL=serve(answer()).url).exit_code == 3
    failed = websearch("search", "tea", "--json", SEARXNG_URL=serve(status(403)).url)
    assert (failed.exit_code, json.loads(failed.stdout)["type"]) == (1, "search_error")
    assert "search.formats" in failed.stderr
    for done in (
        websearch("search", " "),
        websearch("engines", WEBSEARCH_PRIORITY="bravo"),
        websearch("fetch", "http://"),
    ):
        assert (done.exit_code, done.stdout) == (2, "")
        assert done.stderr.startswith("Error:")


def test_with_no_network_the_search_mentions_the_demo():
    nowhere = f"http://127.0.0.1:{free_port()}"
    done = websearch(
        "search", "tea", **{f"WEBSEARCH_{engine.name.upper()}_URL": nowhere for engine in BUILT_IN if engine.keyless}
    )
    assert done.exit_code == 1
    assert "parallel_free (unreachable)" in done.stderr
    assert "websearch demo" in done.stderr


def test_the_demo_shows_a_fallback_whatever_the_environment():
    done = websearch("demo", HTTP_PROXY="http://127.0.0.1:9", WEBSEARCH_ENGINE="brave", WEBSEARCH_KEYLESS="1")
    for text in ("sandbox_a: rate_limited; trying Sandbox", "] How to brew green tea", "] 绿茶怎么泡"):
        assert text in done.stdout


def test_fetch(serve):
    url = serve(Response("Green tea.", headers={"content-type": "text/plain"})).url
    refused = websearch("fetch", url)
    assert refused.exit_code == 4
    assert "--allow-network" in refused.stderr
    allowed = ("fetch", url, "--allow-network", "127.0.0.1")
    assert websearch(*allowed).stdout.endswith("\n\nGreen tea.\n")
    assert json.loads(websearch(*allowed, "--json", "--start", "6").stdout)["content"] == "tea."
    assert [websearch(*allowed, "--find", word).exit_code for word in ("zebra", "tea")] == [3, 0]


def test_engines():
    assert json.loads(websearch("engines", "--json", EXA_API_KEY="k").stdout)["exa"] is True
    lines = [line.split(maxsplit=2) for line in websearch("engines", EXA_API_KEY="a,b").stdout.splitlines()]
    assert ["exa", "in", "2 keys set"] in lines
    assert ["tavily", "out", "set TAVILY_API_KEY"] in lines


@pytest.mark.skipif(sys.platform == "win32", reason="no pty")
def test_progress_shows_on_a_terminal_and_logging_shows_the_chain(serve):
    environment = os.environ | {"WEBSEARCH_STORE": "memory", "SEARXNG_URL": serve(answer("a")).url, "TERM": "xterm"}
    command = [sys.executable, "-m", "websearch_core", "search", "tea", "-n1"]
    screen, terminal = os.openpty()
    subprocess.run(command, env=environment, stdout=subprocess.DEVNULL, stderr=terminal, check=True)
    assert b"SearXNG answered with 1 result" in os.read(screen, 4096)
    os.close(screen)
    os.close(terminal)
    piped = subprocess.run([*command, "-v"], env=environment, capture_output=True, text=True)
    assert piped.stderr.startswith("searxng (ok), in ")
    assert "\x1b" not in piped.stdout + piped.stderr


@pytest.mark.parametrize(
    "command", [("search", "tea"), ("search", "tea", "--json"), ("crawl", "{}", "--allow-network", "127.0.0.1")]
)
def test_output_that_cannot_be_written_is_one_line_and_exit_code_1(serve, command):
    server = serve(lambda request: answer("a") if request.query else "<p>Green tea likes water at 80 degrees.</p>")
    arguments = [sys.executable, "-m", "websearch_core", *(part.format(server.url) for part in command)]
    environment = os.environ | {"WEBSEARCH_STORE": "memory", "SEARXNG_URL": server.url, "PYTHONUNBUFFERED": ""}
    with open(__file__) as read_only:
        done = subprocess.run(arguments, env=environment, stdout=read_only, stderr=subprocess.PIPE, text=True)
    [line] = done.stderr.splitlines()
    assert (done.returncode, line.startswith("Error: the output cannot be written")) == (1, True)


@pytest.mark.parametrize(
    ("command", "needed", "unneeded"),
    [(("search", "tea"), "search.client", "fetch"), (("fetch", "{}"), "fetch.client", "search.client")],
)
def test_a_command_imports_only_what_it_needs(serve, command, needed, unneeded):
    server = serve(lambda request: answer("a") if request.query else "<p>Green tea likes water at 80 degrees.</p>")
    arguments = [*(part.format(server.url) for part in command), "--allow-network", "127.0.0.1"]
    program = "import sys, websearch_core.__main__ as command\ntry: command.main()\nfinally: print(*sys.modules)"
    environment = os.environ | {"WEBSEARCH_STORE": "memory", "SEARXNG_URL": server.url}
    done = subprocess.run([sys.executable, "-c", program, *arguments], env=environment, capture_output=True, check=True)
    modules = done.stdout.decode().split()
    assert f"websearch_core.{needed}" in modules
    assert not {f"websearch_core.{unneeded}", "rich", "bs4", "tenacity", "markdown_it"} & set(modules)
