"""What LlamaIndex's own model adapters send for our tools."""

import pytest
from llama_index.core.agent.workflow import AgentOutput, FunctionAgent, ToolCallResult
from llama_index.core.base.llms.types import ChatMessage, CitationBlock, TextBlock
from llama_index.llms.anthropic.utils import blocks_to_anthropic_blocks
from llama_index.llms.openai import OpenAI, OpenAIResponses
from openai import BadRequestError
from test_llamaindex import llm

from llamaindex_websearch import WebSearchTool, WebToolSpec, cite
from replies import fake
from websearch_core import WebSearch
from websearch_core.testing import ScriptedModel
from websearch_core.testing.loopback import Response


@pytest.mark.parametrize("kind", [OpenAI, OpenAIResponses])
@pytest.mark.parametrize("strict", [True, False])
def test_every_field_is_required_in_strict_mode_and_only_there(serve, kind, strict):
    server = serve(Response({"error": {"message": "Only the request matters"}}, 400))
    model = kind("gpt-4.1-mini", api_base=server.url, api_key="none", strict=strict, max_retries=0)
    with pytest.raises(BadRequestError):
        model.chat_with_tools(WebToolSpec(WebSearch([fake("a")])).to_tool_list(), "Tea?")
    schemas = [tool.get("function", tool)["parameters"] for tool in server.requests[0].json["tools"]]
    assert [schema["required"] for schema in schemas] == (
        [list(schema["properties"]) for schema in schemas] if strict else [["query"], ["url"]]
    )


def test_citable_results_reach_a_model_on_bedrock():
    utils = pytest.importorskip("llama_index.llms.bedrock_converse.utils")
    output = WebSearchTool(WebSearch([fake("a")]), citations=True).call("tea")
    [message], _ = utils.messages_to_converse_messages(
        [ChatMessage(role="tool", blocks=output.blocks, additional_kwargs={"tool_call_id": "tooluse_1"})]
    )
    assert "Text on a" in message["content"][0]["toolResult"]["content"][0]["text"]


async def test_citable_results_reach_an_openai_model_as_text():
    with ScriptedModel(("web_search", {"query": "tea"}), "Done") as model:
        await FunctionAgent(tools=[WebSearchTool(WebSearch([fake("a")]), citations=True)], llm=llm(model)).run("Tea?")
    assert "Text on a" in model.requests[1].json["messages"][-1]["content"]


async def test_a_call_from_anthropic_gets_each_result_once_and_its_own_citations_are_listed(serve):
    call = {"id": "toolu_1", "type": "function", "function": {"name": "web_search", "arguments": '{"query": "tea"}'}}
    server = serve(Response({"choices": [{"message": {"role": "assistant", "tool_calls": [call]}}]}))
    server.base_url, tool = server.url, WebSearchTool(WebSearch([fake("a")]), citations=True)
    tool.metadata.return_direct = True
    handler = FunctionAgent(tools=[tool], llm=llm(server), streaming=False).run("Tea?")
    [result] = [event async for event in handler.stream_events() if isinstance(event, ToolCallResult)]
    await handler
    [block] = blocks_to_anthropic_blocks(result.tool_output.blocks, {})
    assert (block["type"], block["source"]) == ("search_result", "https://a.example/")

    citation = CitationBlock(cited_content="Text on a", source=block["source"], title="", additional_location_info={})
    answer = ChatMessage(role="assistant", blocks=[TextBlock(text="Tea is good"), citation, TextBlock(text=".")])
    assert cite(AgentOutput(response=answer, current_agent_name="a"), [result]).answer == "Tea is good [1]."
