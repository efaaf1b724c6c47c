"""The record of a run in LlamaIndex's `Context`."""

import asyncio
import gc
import json
import weakref

import pytest
import vcr
from llama_index.core.agent.workflow import AgentWorkflow, FunctionAgent, ReActAgent
from llama_index.core.memory import ChatSummaryMemoryBuffer, Memory
from llama_index.core.workflow import Context, StartEvent, StopEvent, Workflow, step
from pydantic import BaseModel
from test_llamaindex import llm

from llamaindex_websearch import WebToolSpec, allow_url, cite
from replies import fake
from websearch_core import Page, WebFetch, WebSearch
from websearch_core.testing import ScriptedModel, vcr_config

SEARCH = ("web_search", {"query": "tea"})


@pytest.fixture
def site(serve):
    return serve("<title>Tea</title><main><p>Brew it at 80 °C.</p></main>")


@pytest.fixture
def tools(site):
    found = {"title": "Found", "url": f"{site.url}/found", "snippet": "Steep it for two minutes."}
    return WebToolSpec(
        WebSearch([fake("a", results=[found])]), WebFetch(allow_networks="127.0.0.1", cache=False)
    ).to_tool_list()


@pytest.fixture
def answer(site):
    return f'"for two minutes" [{Page(f"{site.url}/found").id}]'


def in_order(*turns):
    turns = iter(turns)
    return ScriptedModel(lambda _: next(turns))


def fetch(url):
    return "fetch_url", {"url": url}


def paths(site):
    return [request.path for request in site.requests]


async def test_the_record_outlives_a_lost_memory_and_is_restored_from_json(site, tools, answer):
    with in_order("Noted", SEARCH, "Found", fetch(f"{site.url}/PRIVATE"), fetch(f"{site.url}/typed"), answer) as model:
        agent = FunctionAgent(tools=tools, llm=llm(model))
        ctx = Context(agent)
        for text in (f"I like {site.url}/typed", "Search"):
            await agent.run(text, ctx=ctx)
            await (await ctx.store.get("memory")).areset()
        ctx = Context.from_dict(agent, json.loads(json.dumps(ctx.to_dict())))
        output = await agent.run("Go on", ctx=ctx)
    assert paths(site) == ["/typed"]
    for cited in (cite(output), cite(str(output), ctx)):
        assert (cited.answer, cited.problems) == ('"for two minutes" [1]', [])


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
async def test_a_summary_gives_no_address(site, tools):
    leak = f"{site.url}/PRIVATE"
    with ScriptedModel(f"Read {leak}") as summarizer, in_order(SEARCH, "Tea. " * 60, fetch(leak), "Done") as model:
        memory = ChatSummaryMemoryBuffer.from_defaults(llm=llm(summarizer), token_limit=40)
        for text in ("Search", "Go on"):
            await FunctionAgent(tools=tools, llm=llm(model)).run(text, memory=memory)
    assert leak in model.requests[2].json["messages"][0]["content"]
    assert paths(site) == []


async def test_a_slow_memory_does_not_hide_the_last_result_from_the_guard(site, tools):
    class SlowMemory(Memory):
        async def aget_all(self, status=None):
            await asyncio.sleep(0.3)  # as in a database; the model answers first, so the call and the update overlap
            return await super().aget_all(status)

    with in_order(SEARCH, fetch(f"{site.url}/PRIVATE"), "Done") as model:
        await FunctionAgent(tools=tools, llm=llm(model)).run("Tea?", memory=SlowMemory.from_defaults())
    assert "reads only URLs" in model.requests[-1].json["messages"][-1]["content"]
    assert paths(site) == []


async def test_the_record_follows_a_hand_off(site, tools, answer):
    hand_off = ("handoff", {"to_agent": "reader", "reason": f"Read {site.url}/PRIVATE"})
    reads = [fetch(f"{site.url}/{path}") for path in ("PRIVATE", "found", "handbook")]
    with in_order(SEARCH, hand_off, reads, answer) as model:
        agents = [
            FunctionAgent(name=name, description=name, tools=[tool], llm=llm(model), system_prompt=prompt)
            for name, tool, prompt in zip(("finder", "reader"), tools, (None, f"See {site.url}/handbook"), strict=True)
        ]
        cited = cite(await AgentWorkflow(agents, root_agent="finder").run("Tea?", memory=Memory.from_defaults()))
    assert (sorted(paths(site)), len(cited.sources), cited.problems) == (["/found", "/handbook"], 1, [])


async def test_a_react_agent_can_be_a_sub_agent(tools, answer):
    steps = ['Thought: Go.\nAction: web_search\nAction Input: {"query": "tea"}', f"Thought: Done.\nAnswer: {answer}"]

    async def research() -> str:
        """Ask another agent."""
        return str(await ReActAgent(tools=tools, llm=llm(model)).run("Tea?"))

    with in_order(("research", {}), *steps, answer) as model:
        cited = cite(await FunctionAgent(tools=[research], llm=llm(model)).run("Tea?"))
    assert (len(cited.sources), cited.problems) == (1, [])


async def test_a_person_can_give_an_address(site, tools):
    async def ask(ctx: Context, url: str) -> str:
        """Ask a person whether an address may be read."""
        await allow_url(ctx, url)
        return "Approved"

    with in_order(("ask", {"url": f"{site.url}/a"}), [fetch(f"{site.url}/a"), fetch(f"{site.url}/b")], "Done") as model:
        await FunctionAgent(tools=[*tools, ask], llm=llm(model)).run("Tea?")
    assert paths(site) == ["/a"]


async def test_a_context_saved_by_0_2_keeps_its_addresses(site, tools):
    with in_order(SEARCH, fetch(f"{site.url}/old"), "Done") as model:
        ctx = Context(agent := FunctionAgent(tools=tools, llm=llm(model)))
        await ctx.store.set("websearch_given_urls.r1", f"{site.url}/other\n{site.url}/old")
        await agent.run("Tea?", ctx=ctx)
    assert paths(site) == ["/old"]


async def test_an_agent_without_our_tools_is_left_alone_and_an_output_can_be_freed():
    with ScriptedModel("Hello") as model:
        handler = FunctionAgent(llm=llm(model)).run("Hi")
        output = weakref.ref(await handler)
    assert await handler.ctx.store.get("websearch_sources", default=None) is None
    del handler
    await asyncio.sleep(0)
    gc.collect()
    assert output() is None


async def test_a_workflow_with_a_typed_state_can_pass_its_context(site, tools):
    class State(BaseModel):
        count: int = 0

    class Reading(Workflow):
        @step
        async def read(self, ctx: Context[State], ev: StartEvent) -> StopEvent:
            return StopEvent([await tools[1].acall(url=f"{site.url}/{path}", ctx=ctx) for path in "ab"])

    assert ["80 °C" in output.content for output in await Reading().run()] == [True, True]


async def test_a_run_replays_from_a_cassette(site, tools, answer, tmp_path):
    async def cited():
        return cite(await FunctionAgent(tools=tools, llm=llm(model)).run("Tea?"))

    script = [SEARCH, fetch(f"{site.url}/found"), fetch(f"{site.url}/PRIVATE"), answer]
    with ScriptedModel(*script) as model, vcr.use_cassette(tmp_path / "run.yaml", **vcr_config()):
        recorded = await cited()
    with vcr.use_cassette(tmp_path / "run.yaml", **vcr_config(record_mode="none")):
        assert await cited() == recorded
    assert (len(recorded.sources), recorded.problems, paths(site)) == (1, [], ["/found"])
