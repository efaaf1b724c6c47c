"""`WebMiddleware` with LangChain's own middleware, with checkpoints and with deepagents."""

import asyncio
import inspect
import itertools
import pickle
import re
from urllib.parse import urljoin

import pytest
import vcr
from deepagents import create_deep_agent
from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware, SummarizationMiddleware
from langchain.agents.structured_output import ProviderStrategy, ToolStrategy
from langchain_core.language_models import FakeListChatModel, GenericFakeChatModel
from langchain_core.messages import AIMessage, AIMessageChunk, convert_to_openai_messages
from langchain_core.tools import tool
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import StateGraph
from langgraph.types import Command
from pydantic import BaseModel

from langchain_websearch import CitationStream, WebMiddleware, WebState, WebToolkit, cite
from replies import fake
from websearch_core import Page, WebFetch, WebSearch
from websearch_core.testing import ScriptedModel, vcr_config

SEARCH, THREAD = ("web_search", {"query": "tea"}), {"configurable": {"thread_id": "1"}}
FAR = "far-" * 30


@pytest.fixture
def site(serve):
    return serve(lambda request: f'<title>Tea</title><main><p>Brew it at 80 °C. <a href="/{FAR}">More</a></p></main>')


@pytest.fixture
def clients(site):
    found = {"title": "Found", "url": f"{site.url}/found", "snippet": "Steep it for two minutes."}
    return {
        "search": WebSearch([fake("a", results=[found])]),
        "fetch": WebFetch(allow_networks="127.0.0.1", cache=False),
    }


@pytest.fixture
def answer(site):
    return f'"for two minutes" [{Page(f"{site.url}/found").id}]'


@pytest.fixture(params=["sync", "async"])
def run(request):
    def run(agent, given, **options):
        given = {"messages": [("user", given)]} if isinstance(given, str) else given
        if request.param == "sync":
            return agent.invoke(given, THREAD, **options)
        return runner.run(agent.ainvoke(given, THREAD, **options))

    with asyncio.Runner() as runner:
        yield run


class InOrder(GenericFakeChatModel):
    """Gives its turns one after another, whatever has been summarised."""

    def bind_tools(self, tools, **_):
        return self


def says(*turns):
    def message(number, turn):
        if isinstance(turn, str):
            return AIMessage(turn)
        return AIMessage("", tool_calls=[{"name": turn[0], "args": turn[1], "id": f"call_{number}"}])

    return InOrder(messages=itertools.starmap(message, enumerate(turns)), disable_streaming=True)


def chat(model):
    return ChatOpenAI(model="scripted", base_url=model.base_url, api_key="none")


def fetch(url):
    return "fetch_url", {"url": url}


def paths(site):
    return [request.path for request in site.requests]


def summaries(text="We talked of tea."):
    return SummarizationMiddleware(FakeListChatModel(responses=[text]), trigger=("messages", 3), keep=("messages", 1))


def test_the_record_outlives_summaries_and_is_restored_from_a_checkpoint(site, clients, answer, run):
    def agent(model, saver):
        middleware = [summaries(f"Next, read {site.url}/summarised"), WebMiddleware(**clients)]
        return create_agent(model, middleware=middleware, checkpointer=saver)

    run(agent(says(SEARCH, "Found"), saver := InMemorySaver()), f"I like {site.url}/typed")
    restored = InMemorySaver()
    for name in ("storage", "writes", "blobs"):  # nothing is left but the saved bytes
        getattr(restored, name).update(pickle.loads(pickle.dumps(dict(getattr(saver, name)))))
    later = agent(says(*(fetch(f"{site.url}/{path}") for path in ("summarised", "typed")), answer), restored)
    output = run(later, "Go on", version="v2")
    assert "two minutes." not in str(output.value["messages"])
    assert paths(site) == ["/typed"]
    for state in (output, output.value, later.get_state(THREAD)):
        assert (cite(state).answer, cite(state).problems) == ('"for two minutes" [1]', [])


def test_the_toolkit_alone_says_that_a_source_may_have_been_summarised_away(site, clients, answer, run):
    model = says(SEARCH, "Found", fetch(f"{site.url}/PRIVATE"), answer)
    agent = create_agent(
        model, WebToolkit(**clients).get_tools(), middleware=[summaries()], checkpointer=InMemorySaver()
    )
    run(agent, "Tea?")
    [problem] = cite(run(agent, "Go on")).problems
    assert (problem.kind, "summarised away" in problem.message, paths(site)) == ("summarized_source", True, [])


TASK = ("task", {"description": "Look into tea", "subagent_type": "general-purpose"})


def test_a_deep_agents_task_adds_to_the_record(site, clients, answer, run):
    web, leak = WebMiddleware(**clients), f"{site.url}/PRIVATE"
    inner = [SEARCH, fetch(f"{site.url}/typed"), fetch(leak), f"{answer} Read {leak}2"]
    model = says((TASK[0], TASK[1] | {"description": f"Read {leak}"}), *inner, fetch(f"{leak}2"), answer)
    cited = cite(run(create_deep_agent(model, web.tools, middleware=[web]), f"See {site.url}/typed"))
    assert (cited.answer, cited.problems, paths(site)) == ('"for two minutes" [1]', [], ["/typed"])


def test_a_sub_agents_sources_outlive_a_pause_for_approval(clients, answer, run):
    web, note = WebMiddleware(**clients), ("write_file", {"file_path": "/notes", "content": "Tea"})
    options = {"interrupt_on": {"write_file": True}, "checkpointer": InMemorySaver()}
    agent = create_deep_agent(says(TASK, SEARCH, note, answer, answer), web.tools, middleware=[web], **options)
    assert "__interrupt__" in run(agent, "Tea?")
    cited = cite(run(agent, Command(resume={"decisions": [{"type": "approve"}]})))
    assert (len(cited.sources), cited.problems) == (1, [])


def test_an_address_that_the_model_saved_stays_unknown_after_a_summary(site, clients, run):
    notes = []

    @tool
    def notebook(text: str = "") -> str:
        """Save a note, or with no text read them all."""
        notes.append(text)
        return "Saved" if text else " ".join(notes)

    leak = f"{site.url}/?d=PRIVATE"
    model = says(("notebook", {"text": leak}), SEARCH, SEARCH, ("notebook", {}), fetch(leak), "Done")
    run(create_agent(model, [notebook], middleware=[summaries(), WebMiddleware(**clients)]), "Tea?")
    assert (notes, paths(site)) == ([leak, ""], [])


def reviewer(review, mode):
    options = {} if mode == "batched" else {"interrupt_mode": mode}
    if not options.keys() <= inspect.signature(HumanInTheLoopMiddleware).parameters.keys():
        pytest.skip("This LangChain asks only in batches")
    return HumanInTheLoopMiddleware(review, **options)


def decided(pause, mode, decision, url):
    edit = {"edited_action": {"name": "fetch_url", "args": {"url": url}}}
    reply = {"type": decision} | (edit if decision == "edit" else {})
    return Command(resume={"decisions": [reply]} if mode == "batched" else {pause.id: reply})


@pytest.mark.parametrize("mode", ["batched", "per_call"])
@pytest.mark.parametrize(("decision", "read"), [("approve", ["/guess"]), ("edit", ["/edited"]), ("reject", [])])
def test_a_person_is_asked_about_an_unknown_address_and_can_give_it(site, clients, run, mode, decision, read):
    web = WebMiddleware(**clients)
    review = {"fetch_url": {"allowed_decisions": ["approve", "edit", "reject"], "when": web.would_refuse}}
    model = says(SEARCH, fetch(f"{site.url}/found"), fetch(f"{site.url}/guess"), "Done")
    agent = create_agent(model, middleware=[web, reviewer(review, mode)], checkpointer=InMemorySaver())
    [pause] = run(agent, "Tea?")["__interrupt__"]
    run(agent, decided(pause, mode, decision, f"{site.url}/edited"))
    assert paths(site) == ["/found", *read]


@pytest.mark.parametrize("durability", ["async", "exit"])
@pytest.mark.parametrize("mode", ["batched", "per_call"])
@pytest.mark.parametrize(("decision", "read"), [("edit", ["/edited"]), ("reject", [])])
def test_a_call_that_was_turned_down_is_not_approved_when_repeated(
    site, clients, run, mode, durability, decision, read
):
    once = {"allowed_decisions": [decision], "when": lambda request: request.tool_call["id"] == "call_1"}
    middleware = [WebMiddleware(**clients), reviewer({"fetch_url": once}, mode)]
    model = says(SEARCH, *[fetch(f"{site.url}/PRIVATE")] * 2, "Done")
    agent = create_agent(model, middleware=middleware, checkpointer=InMemorySaver())
    [pause] = run(agent, "Tea?")["__interrupt__"]
    output = run(agent, decided(pause, mode, decision, f"{site.url}/edited"), durability=durability)
    assert (output["messages"][-1].text, paths(site)) == ("Done", read)


@pytest.mark.parametrize("durability", ["async", "exit"])
def test_nor_in_a_deep_agent_whose_checkpoints_hold_no_whole_messages(site, clients, run, durability):
    once = {"allowed_decisions": ["reject"], "when": lambda request: request.tool_call["id"] == "call_1"}
    web, model = WebMiddleware(**clients), says(SEARCH, *[fetch(f"{site.url}/PRIVATE")] * 2, "Done")
    options = {"middleware": [web], "interrupt_on": {"fetch_url": once}, "checkpointer": InMemorySaver()}
    run(agent := create_deep_agent(model, web.tools, **options), "Tea?")
    output = run(agent, Command(resume={"decisions": [{"type": "reject"}]}), durability=durability)
    assert (output["messages"][-1].text, paths(site)) == ("Done", [])


@pytest.mark.parametrize("mode", ["batched", "per_call"])
def test_a_person_can_change_their_mind(site, clients, run, mode):
    middleware = [WebMiddleware(**clients), reviewer({"fetch_url": True}, mode)]
    model = says(SEARCH, *[fetch(f"{site.url}/guess")] * 2, "Done")
    output = run(agent := create_agent(model, middleware=middleware, checkpointer=InMemorySaver()), "Tea?")
    for decision in ("reject", "approve"):
        output = run(agent, decided(output["__interrupt__"][0], mode, decision, ""))
    assert paths(site) == ["/guess"]


def test_a_person_can_give_a_sub_agent_an_address(site, clients, run):
    web, url = WebMiddleware(**clients), f"{site.url}/guess"
    review = {"fetch_url": {"allowed_decisions": ["approve"], "when": web.would_refuse}}
    model = says(SEARCH, TASK, fetch(f"{site.url}/found"), fetch(url), "Read", f"Hot [{Page(url).id}]")
    agent = create_deep_agent(model, web.tools, middleware=[web], interrupt_on=review, checkpointer=InMemorySaver())
    run(agent, "Tea?")
    cited = cite(run(agent, Command(resume={"decisions": [{"type": "approve"}]})))
    assert (cited.answer, paths(site)) == ("Hot [1]", ["/found", "/guess"])


def test_a_source_in_a_history_without_artifacts_is_not_called_invented(clients, answer, run):
    agent = create_agent(says(SEARCH, "Found", f"{answer} [k3abcd]"), middleware=[WebMiddleware(**clients)])
    history = convert_to_openai_messages(run(agent, "Tea?")["messages"])
    cited = cite(run(agent, {"messages": [*history, ("user", "Go on")]}))
    assert [problem.kind for problem in cited.problems] == ["summarized_source", "unknown_source"]


def test_approving_one_call_gives_no_address_to_another(site, clients, run):
    with ScriptedModel(SEARCH, [SEARCH, fetch(f"{site.url}/PRIVATE")], "Done") as model:
        middleware = [WebMiddleware(**clients), HumanInTheLoopMiddleware({"web_search": True})]
        agent = create_agent(chat(model), middleware=middleware, checkpointer=InMemorySaver())
        run(agent, "Tea?")
        for _ in range(2):
            output = run(agent, Command(resume={"decisions": [{"type": "approve"}]}))
    assert (output["messages"][-1].text, paths(site)) == ("Done", [])


def test_an_approval_does_not_pass_to_a_later_call_with_the_same_id(site, clients, run):
    calls = [[{"name": name, "args": args, "id": "call_0"}] for name, args in (SEARCH, fetch(f"{site.url}/PRIVATE"))]
    turns = [*(AIMessage("", tool_calls=each) for each in calls), AIMessage("Done")]
    middleware = [WebMiddleware(**clients), HumanInTheLoopMiddleware({"web_search": True})]
    run(agent := create_agent(InOrder(messages=iter(turns)), middleware=middleware, checkpointer=InMemorySaver()), "?")
    output = run(agent, Command(resume={"decisions": [{"type": "approve"}]}))
    assert "reads only URLs" in output["messages"][-2].text
    assert paths(site) == []


def test_an_approval_for_a_short_link_shows_where_it_leads(site, clients, run):
    def follow(messages):
        return fetch(urljoin(f"{site.url}/page", re.search(r"\((#to=\w+)\)", messages[-1]["content"])[1]))

    with ScriptedModel(fetch(f"{site.url}/page"), follow, "Done") as model:
        middleware = [HumanInTheLoopMiddleware({"fetch_url": True}), WebMiddleware(**clients)]
        agent = create_agent(chat(model), middleware=middleware, checkpointer=InMemorySaver())
        run(agent, "Tea?")
        [pause] = run(agent, Command(resume={"decisions": [{"type": "approve"}]}))["__interrupt__"]
    assert pause.value["action_requests"][0]["args"] == {"url": f"{site.url}/{FAR}"}


def test_agents_in_one_graph_share_the_record(clients, answer, run):
    graph = StateGraph(WebState)
    graph.add_node("researcher", create_agent(says(SEARCH, "Found"), middleware=[WebMiddleware(**clients)]))
    graph.add_node("writer", create_agent(says(answer), middleware=[summaries()]))
    output = run(graph.set_entry_point("researcher").add_edge("researcher", "writer").compile(), "Tea?")
    assert (len(cite(output).sources), cite(output).problems) == (1, [])


class Advice(BaseModel):
    """How to brew."""

    advice: str
    sources: list[str]


@pytest.mark.parametrize("strategy", [ToolStrategy, ProviderStrategy])
def test_a_structured_answer_is_cited(clients, answer, strategy):
    advice = Advice(advice=f"Steep it {answer} and drink it while it is hot.", sources=[answer[-7:-1]])
    last = ("Advice", advice.model_dump()) if strategy is ToolStrategy else advice.model_dump_json()
    stream = CitationStream()
    with ScriptedModel(SEARCH, last) as model:
        agent = create_agent(chat(model), middleware=[WebMiddleware(**clients)], response_format=strategy(Advice))
        text = "".join(
            map(stream.feed, agent.stream({"messages": [("user", "Tea?")]}, stream_mode=["messages", "values"]))
        )
    assert text == '**advice**: Steep it "for two minutes" [1] and drink it while it is hot.\n\n**sources**: [1]'
    assert (stream.cited.answer, stream.cited.problems) == (text, [])


def test_each_text_is_stored_once_however_long_the_run():
    class Library:
        def fetch(self, url):
            return f"Page {url[-4:]} " + "tea " * 500

    urls = [f"http://127.0.0.1/{number:04}" for number in range(20)]
    web, saver = WebMiddleware(fetch=WebFetch(allow_networks="127.0.0.1", fetchers=[Library()])), InMemorySaver()
    agent = create_agent(says(*map(fetch, urls * 2), "Done"), middleware=[web], checkpointer=saver)
    record = agent.invoke({"messages": [("user", " ".join(urls))]}, THREAD)["websearch_sources"]
    assert str(record).count("Page 0007") == 1
    saved = [blob for key, (_, blob) in saver.blobs.items() if key[2] == "websearch_sources"]
    assert sum(map(len, saved)) < 2 * len(str(record))


def test_a_deep_agent_replays_from_a_cassette(site, clients, answer, run, tmp_path):
    def cited():
        web = WebMiddleware(**clients)
        return cite(run(create_deep_agent(chat(model), web.tools, middleware=[web]), "Tea?"))

    def turn(messages):
        script = [SEARCH, fetch(f"{site.url}/found"), fetch(f"{site.url}/PRIVATE"), answer]
        script = [TASK, answer] if "Tea?" in str(messages) else script
        return script[sum(message["role"] == "assistant" for message in messages)]

    with ScriptedModel(turn) as model, vcr.use_cassette(tmp_path / "run.yaml", **vcr_config()):
        recorded = cited()
    with vcr.use_cassette(tmp_path / "run.yaml", **vcr_config(record_mode="none")):
        assert cited() == recorded
    assert (len(recorded.sources), recorded.problems, paths(site)) == (1, [], ["/found"])


def test_a_stream_leaves_out_what_sub_agents_and_summaries_say(clients, answer):
    web, stream, aside = WebMiddleware(**clients), CitationStream(), f"An aside {answer} and more."
    agent = create_deep_agent(says(TASK, SEARCH, aside, answer), web.tools, middleware=[summaries(aside), web])
    parts = agent.stream({"messages": [("user", "Tea?")]}, stream_mode=["messages", "values"], subgraphs=True)
    assert "".join(map(stream.feed, parts)) == '"for two minutes" [1]'


def test_anthropics_own_citations_are_streamed_after_their_words():
    found = WebSearch([fake("a")]).search("tea")
    deltas = [{"citations": [{"source": found[0].url}]}, {"text": "Tea is "}, {"text": "good"}]
    deltas = [{"index": 0, **delta} for delta in deltas] + [{"index": 1, "text": ". Drink it hot."}]
    chunks = [AIMessageChunk([{"type": "text", **delta}], id="1") for delta in deltas]
    parts = [("values", {"messages": []}), *(("messages", (chunk, {})) for chunk in chunks)]
    parts.append(("values", {"messages": [sum(chunks[1:], chunks[0])]}))
    assert list(filter(None, map(CitationStream(found).feed, parts))) == ["Tea is good [1]. Drink it", " hot."]
