"""A model's request matches on all but the definitions and results of our own tools."""

import os
import subprocess
import sys

import httpx
import pytest
from recordings import record
from scripted_agents import AGENTS, ChatServer, run_agent, script_for, wrapper_of
from vcr.errors import CannotOverwriteExistingCassetteException

from replies import fake, rows
from websearch_core import WebSearch

TURNS = [[("lookup", {"query": "tea"}), ("web_search", {"query": "tea"})], "Done"]


def own_tool(description="Search our own wiki.", result="From the wiki"):
    """The user's, though it has the name that ours usually has."""

    def web_search(query: str) -> str:
        return result

    web_search.__doc__ = description
    return web_search


def is_miss(error):
    """Some clients wrap what their transport raises."""
    while error and not isinstance(error, CannotOverwriteExistingCassetteException):
        error = error.__cause__ or error.__context__
    return error is not None


@pytest.mark.parametrize("agent", AGENTS)
def test_our_changes_replay_and_the_user_s_miss(agent, tmp_path):
    def run(engines=("a",), prompt="Tea?", own=None, mode="none", **settings):
        web = WebSearch([fake(name, results=rows(name)) for name in engines])
        tools = [wrapper_of(agent).WebSearchTool(client=web, name="lookup", **settings), own or own_tool()]
        return record(tmp_path / "c.yaml", lambda: run_agent(agent, model.url, tools, prompt), record_mode=mode)

    with ChatServer(script_for(agent, TURNS)) as model:
        assert run(mode="once")[0] == "Done"
    assert "About a" not in (tmp_path / "c.yaml").read_text()

    answer, results = run(engines=("b", "a"), description="Other words.", style="kimi", max_results=3)
    assert answer == "Done"
    assert "About b" in str(results)
    for change in ({"prompt": "Coffee?"}, {"own": own_tool("Search the intranet.")}, {"own": own_tool(result="None")}):
        with pytest.raises(check=is_miss):
            run(**change)


@pytest.mark.parametrize("known_urls_only", [False, True])
def test_our_results_are_known_to_a_later_request_that_defines_no_tools(serve, tmp_path, known_urls_only):
    url, tool = (
        serve("A summary").url,
        wrapper_of("llamaindex").FetchURLTool(name="read", known_urls_only=known_urls_only),
    )
    call = {"role": "assistant", "tool_calls": [{"id": "1", "function": {"name": "read", "arguments": "{}"}}]}

    def converse(result):
        httpx.post(
            url, json={"messages": [{"role": "user", "content": "Tea?"}], "tools": [tool.metadata.to_openai_tool()]}
        )
        return httpx.post(url, json={"messages": [call, {"role": "tool", "tool_call_id": "1", "content": result}]}).text

    record(tmp_path / "c.yaml", lambda: converse("Old words"))
    assert record(tmp_path / "c.yaml", lambda: converse("New words"), record_mode="none") == "A summary"


ASK_A_MODEL = """
import sys, httpx, vcr
from websearch_core.testing import vcr_config
with vcr.use_cassette("c.yaml", **vcr_config()):
    print(httpx.post(sys.argv[1], json={"messages": [{"content": "Tea?"}], "tools": [{"name": "own"}]}).text)
"""


def test_a_models_request_records_while_the_environment_pins_an_engine(serve, tmp_path):
    command, environment = [sys.executable, "-c", ASK_A_MODEL, serve("Yes").url], {"WEBSEARCH_ENGINE": "tavily"}
    assert subprocess.check_output(command, cwd=tmp_path, env=os.environ | environment, text=True) == "Yes\n"
