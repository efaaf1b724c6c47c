"""`ScriptedModel` speaks OpenAI's format well enough for real agents."""

import pytest
from llama_index.core.agent.workflow import FunctionAgent
from llama_index.llms.openai_like import OpenAILike

from llamaindex_websearch import WebSearchTool
from replies import fake
from websearch_core import WebSearch
from websearch_core.testing import ScriptedModel


@pytest.mark.parametrize("streaming", [True, False])
async def test_three_calls_at_once_all_run(streaming):
    engine, queries = fake("a"), ["black", "green", "white"]
    with ScriptedModel([("web_search", {"query": query}) for query in queries], "Done") as model:
        traits = {"is_chat_model": True, "is_function_calling_model": True}
        llm = OpenAILike(model="scripted", api_base=model.base_url, api_key="none", **traits)
        output = await FunctionAgent(tools=[WebSearchTool(WebSearch([engine]))], llm=llm, streaming=streaming).run(
            "Tea?"
        )
    assert str(output) == "Done"
    assert sorted(query.text for query in engine.queries) == queries
