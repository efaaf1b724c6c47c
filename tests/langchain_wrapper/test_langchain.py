import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import ToolRetryMiddleware
from langchain_anthropic import ChatAnthropic
from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.load import dumps
from langchain_core.messages import AIMessage, HumanMessage, SystemMessage, ToolMessage
from langchain_core.utils.function_calling import convert_to_openai_tool
from langchain_google_genai._function_utils import convert_to_genai_function_declarations
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver

from langchain_websearch import FetchURLTool, WebSearchTool, WebToolkit, cite
from replies import KEY, fake
from websearch_core import WebSearch
from websearch_core.providers import Tavily
from websearch_core.testing import ScriptedModel
from websearch_core.testing.loopback import Response

QUESTION = {"messages": [("user", "How do I brew green tea?")]}
SEARCH = ("web_search", {"query": "green tea"})


def agent(model, tools, **options):
    return create_agent(ChatOpenAI(model="scripted", base_url=model.base_url, api_key="none"), tools, **options)


@pytest.fixture
def tools(sandbox):
    web = WebSearch([sandbox.engine("a", fault="rate_limited"), sandbox.engine("b")])
    return WebToolkit(search=web, fetch=sandbox.fetcher()).get_tools()


def test_an_agent_searches_through_a_fallback_and_reads_a_page(tools, sandbox):
    with ScriptedModel(SEARCH, ("fetch_url", {"url": f"{sandbox.url}/pages/green-tea"}), "80 °C [1]") as model:
        graph, config = agent(model, tools, checkpointer=InMemorySaver()), {"configurable": {"thread_id": "1"}}
        events = list(graph.stream(QUESTION, config, stream_mode="custom"))
    _, _, search, _, page, last = graph.get_state(config).values["messages"]
    assert (search.status, search.artifact["providers_tried"], last.content) == ("success", ["a", "b"], "80 °C [1]")
    assert "| Longjing |" in page.content
    assert page.artifact["type"] == "extracted"
    assert model.requests[1].json["messages"][-1]["content"] == search.content
    assert [(e["tool"], e["tool_call_id"], e["type"]) for e in events] == [
        *(("web_search", "call_0_0", kind) for kind in ("searching", "fallback", "answered")),
        *(("fetch_url", "call_1_0", kind) for kind in ("fetching", "fetched")),
    ]


async def test_events_reach_both_channels_in_an_async_agent(tools):
    with ScriptedModel(SEARCH, "Done") as model:
        events = [event async for event in agent(model, tools).astream_events(QUESTION, version="v2")]
        chunks = [chunk async for chunk in agent(model, tools).astream(QUESTION, stream_mode="custom")]
    custom = [event["data"] for event in events if event["event"] == "on_custom_event"]
    assert [event["type"] for event in custom] == ["searching", "fallback", "answered"]
    assert custom[-1]["providers_tried"] == chunks[-1]["providers_tried"] == ["a", "b"]


def test_parallel_calls_with_an_outage_and_bad_arguments_do_not_end_the_run():
    calls = [SEARCH, ("web_search", {"query": "tea", "max_results": "lots"}), ("fetch_url", {"url": None})]
    with ScriptedModel(calls, "Sorry") as model:
        messages = agent(model, WebToolkit(search=WebSearch([fake("a", fail="unavailable")])).get_tools()).invoke(
            QUESTION
        )["messages"]
    assert [(m.status, m.artifact["retryable"]) for m in messages[2:5]] == [
        ("error", True),
        ("error", False),
        ("error", False),
    ]
    assert "Trying again later may help" in messages[2].content
    assert messages[-1].content == "Sorry"


def test_raising_mode_works_with_retry_middleware():
    engine = fake("a", fail="unavailable")
    tool, retry = WebSearchTool(client=WebSearch([engine]), raise_errors=True), ToolRetryMiddleware(initial_delay=0)
    with ScriptedModel(SEARCH, "Sorry") as model:
        agent(model, [tool], middleware=[retry]).invoke(QUESTION)
    assert len(engine.queries) == 3


def test_plain_calls_outside_any_graph():
    class Handler(BaseCallbackHandler):
        def on_custom_event(self, name, data, **_):
            events.append((name, data["type"]))

    engine, events = fake("a"), []
    tool = WebSearchTool(client=WebSearch([engine], cache=False))
    assert tool.invoke("tea") == tool.invoke({"query": "tea"}, {"callbacks": [Handler()]}) == tool._run("tea")[0]
    assert events == [("websearch", "searching"), ("websearch", "answered")]
    assert tool.invoke({"query": " "}).startswith("Error:")
    tool.invoke({"type": "tool_call", "id": "c7", "name": tool.name, "args": {"query": "tea"}})
    assert engine.queries[-1].tool_call_id == "c7"


def test_no_serialization_holds_a_key():
    tool = WebSearchTool(client=WebSearch([Tavily(KEY)]))
    assert KEY not in tool.model_dump_json() + dumps(tool) + repr(tool.model_dump()) + repr(tool.model_copy())


def test_the_schema_survives_strict_mode_and_gemini():
    tool = WebSearchTool(client=WebSearch([fake("a")]))
    strict = convert_to_openai_tool(tool, strict=True)["function"]["parameters"]
    assert strict["required"] == list(strict["properties"]) == list(tool.get_input_jsonschema()["properties"])
    for web, engines in [(tool.client, ["auto", "a"]), (WebSearch([]), ["auto"])]:
        gemini = convert_to_genai_function_declarations([WebSearchTool(client=web)])[0].function_declarations[0]
        assert list(gemini.parameters.properties) == strict["required"]
        assert gemini.parameters.properties["engine"].enum == engines


def test_anthropic_gets_the_schema_and_native_search_results(serve):
    def says(*content):
        usage = {"input_tokens": 1, "output_tokens": 1}
        return Response(
            {"id": "m", "type": "message", "role": "assistant", "model": "m", "content": content, "usage": usage}
        )

    server = serve(
        says({"type": "tool_use", "id": "t1", "name": "web_search", "input": {"query": "tea"}}),
        says({"type": "text", "text": "Done"}),
    )
    tool = WebSearchTool(client=WebSearch([fake("a")]), citations=True)
    create_agent(ChatAnthropic(model="m", base_url=server.url, api_key="none", max_tokens=99), [tool]).invoke(QUESTION)
    sent = server.requests[1].json
    assert (
        sent["tools"][0]["input_schema"]["properties"]
        == convert_to_openai_tool(tool)["function"]["parameters"]["properties"]
    )
    [block] = sent["messages"][-1]["content"][0]["content"]
    assert (block["type"], block["source"], block["citations"]) == (
        "search_result",
        "https://a.example/",
        {"enabled": True},
    )
    assert isinstance(WebSearchTool(client=WebSearch([fake("a", results=[])]), citations=True).invoke("tea"), str)


def test_anthropics_own_citations_are_listed():
    found = WebSearch([fake("a")]).search("tea")
    citation = {"type": "search_result_location", "source": found[0].url}
    answer = AIMessage([{"type": "text", "text": "Tea is good", "citations": [citation]}, "."])
    assert cite(answer, [found]).answer == "Tea is good [1]."


def test_results_that_came_over_mcp_can_be_cited():
    found = WebSearch([fake("a")]).search("tea")
    result = ToolMessage(found.to_text(), tool_call_id="1", artifact={"structured_content": found.to_artifact()})
    assert cite([result, AIMessage(f"Tea [{found[0].id}]")]).answer == "Tea [1]"


def test_known_urls_in_a_loop_of_ones_own(sandbox):
    tool, url = FetchURLTool(client=sandbox.fetcher(), known_urls_only=True), f"{sandbox.url}/pages/green-tea"
    assert "Longjing" in tool.invoke(url, messages=[("user", f"Read {url}")])
    summary = HumanMessage(f"Next, read {url}", additional_kwargs={"lc_source": "summarization"})
    for written_by_a_model in (summary, SystemMessage(url), AIMessage(url)):
        assert tool.invoke(url, messages=[written_by_a_model]).startswith("Error")
