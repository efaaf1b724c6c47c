"""The CPU that the record, the guard, `cite`, the citation stream and pictures add to each framework's real agent.

The model is a script in this process and pages come from memory, so the figures hold only the framework's work and
ours. The baseline is the same agent with a plain function that returns the same text.
"""

import asyncio
import functools
import io
import random
import sys
import time

from langchain.agents import create_agent
from langchain_core.language_models import GenericFakeChatModel
from langchain_core.messages import AIMessage, AIMessageChunk
from langgraph.checkpoint.memory import InMemorySaver
from llama_index.core.agent.workflow import AgentStream, FunctionAgent
from llama_index.core.base.llms.types import ChatMessage, ChatResponse, LLMMetadata, ToolCallBlock
from llama_index.core.llms import MockLLM
from llama_index.core.llms.llm import ToolSelection
from PIL import Image

import langchain_websearch
import llamaindex_websearch
from websearch_core import Page, WebFetch
from websearch_core.testing.loopback import LoopbackServer, Response

WORDS = [f"{a}{b}{c}" for a in ("tea", "pot", "cup", "leaf") for b in "abcdefghij" for c in ("ing", "ed", "s", "ly")]
SITE = "http://127.0.0.1/chapter"


@functools.cache
def text_of(url):
    """Nearly 20,000 characters with 50 figures and 50 links, the first of them to the next page."""
    pick, number = random.Random(url), int(url.rpartition("/")[2])
    return "\n\n".join(
        f"{' '.join(pick.choices(WORDS, k=45))} {pick.randint(1, 9999):,} [more]({SITE}/{number + 1 + 1000 * line})."
        for line in range(50)
    )


class Library:
    async def fetch(self, url):
        return text_of(url)


def fetch_url(url: str) -> str:
    """Read a page."""
    return text_of(url) if url.startswith(SITE) else "A picture"


def answer_from(urls):
    """A quotation and a figure from each of up to 30 pages, five sentences to a paragraph."""
    quotations = [" ".join(text_of(url).split()[38:46]) for url in urls[-30:] if url.startswith(SITE)]
    sentences = [f'It says "{words}" [{Page(url).id}].' for words, url in zip(quotations, urls[-30:], strict=False)]
    return "".join(sentence + ("\n\n" if at % 5 == 0 else " ") for at, sentence in enumerate(sentences, 1)) + "Done."


def tokens(answer):
    return [answer[at : at + 4] for at in range(0, len(answer), 4)]


class LangChainScript(GenericFakeChatModel):
    def bind_tools(self, tools, **_):
        return self


class LlamaIndexScript(MockLLM):
    turns: list = []

    @property
    def metadata(self):
        return LLMMetadata(is_function_calling_model=True, context_window=10**7)

    async def achat_with_tools(self, *_, **__):
        return ChatResponse(message=self.turns.pop(0))

    def get_tool_calls_from_response(self, response, **_):
        calls = [block for block in response.message.blocks if isinstance(block, ToolCallBlock)]
        return [ToolSelection(tool_id=c.tool_call_id, tool_name=c.tool_name, tool_kwargs=c.tool_kwargs) for c in calls]


async def langchain(urls, answer, tools=(), middleware=()):
    """Runs the agent, and returns functions that cite its answer and that stream it."""
    calls = [[{"name": "fetch_url", "args": {"url": url}, "id": f"c{at}"}] for at, url in enumerate(urls)]
    turns = [*(AIMessage("", tool_calls=each) for each in calls), AIMessage(answer)]
    model = LangChainScript(messages=iter(turns))
    agent = create_agent(model, tools, middleware=middleware, checkpointer=InMemorySaver())
    state = await agent.ainvoke({"messages": [("user", urls[0])]}, {"configurable": {"thread_id": "1"}})
    assert not [message for message in state["messages"] if message.type == "tool" and message.status == "error"]
    chunks = [("messages", (AIMessageChunk(token, id="1"), {})) for token in tokens(answer)]
    parts = [("values", state | {"messages": state["messages"][:-1]}), *chunks, ("values", state)]
    return lambda: langchain_websearch.cite(state), lambda: map(langchain_websearch.CitationStream().feed, parts)


async def llamaindex(urls, answer, tools):
    calls = [
        ToolCallBlock(tool_call_id=f"c{at}", tool_name="fetch_url", tool_kwargs={"url": url})
        for at, url in enumerate(urls)
    ]
    model = LlamaIndexScript()
    model.turns = [*(ChatMessage([call], role="assistant") for call in calls), ChatMessage(answer, role="assistant")]
    handler = FunctionAgent(tools=tools, llm=model, streaming=False).run(urls[0], max_iterations=len(urls) + 9)
    *events, stop = [event async for event in handler.stream_events()]
    output = await handler
    assert not any(call.tool_output.is_error for call in output.tool_calls)
    events += [*(AgentStream(delta=token, response="", current_agent_name="") for token in tokens(answer)), stop]
    return (
        lambda: llamaindex_websearch.cite(output),
        lambda: map(llamaindex_websearch.CitationStream(handler).feed, events),
    )


def milliseconds(work):
    start = time.process_time()
    result = work()
    return (time.process_time() - start) * 1000, result


def rows(label, urls, **settings):
    answer = answer_from(urls)
    toolkit, web = langchain_websearch.WebToolkit(**settings), langchain_websearch.WebMiddleware(**settings)
    setups = {
        "WebMiddleware": (langchain, {"middleware": [web]}),
        "WebToolkit": (langchain, {"tools": toolkit.get_tools()}),
        "WebToolSpec": (llamaindex, {"tools": llamaindex_websearch.WebToolSpec(**settings).to_tool_list()}),
    }
    for name, (run, ours) in setups.items():
        asyncio.run(run(urls[:2], answer, **ours))  # imports and first uses
        plain, _ = milliseconds(lambda: asyncio.run(run(urls, answer, [fetch_url])))  # noqa: B023
        whole, (cite, stream) = milliseconds(lambda: asyncio.run(run(urls, answer, **ours)))  # noqa: B023
        citing, cited = milliseconds(cite)
        streaming, text = milliseconds(lambda: "".join(stream()))  # noqa: B023
        assert (text, cited.problems, cited.unmatched_numbers) == (cited.answer, [], [])
        each = f"{plain / len(urls):.1f} | {whole / len(urls):.1f}"
        print(f"| {name} | {len(urls)} {label} | {each} | {citing:.0f} | {streaming:.0f} |", flush=True)


def main(counts=(5, 120)):
    print("| Agent | Calls | Plain tool, ms a call | Ours, ms a call | cite, ms | Stream, ms |\n" + "| --- " * 6 + "|")
    picture = io.BytesIO()
    Image.effect_noise((600, 400), 20).save(picture, "JPEG")
    with LoopbackServer(lambda _: Response(picture.getvalue(), headers={"content-type": "image/jpeg"})) as site:
        for count in counts:
            pages = WebFetch(allow_networks="127.0.0.1", fetchers=[Library()], cache=False)
            rows("pages", [f"{SITE}/{number}" for number in range(count)], fetch=pages)
            pictures = [f"{site.url}/{number}.jpg" for number in range(count)]
            rows("pictures", pictures, fetch=WebFetch(allow_networks="127.0.0.1"), images=True, trusted=site.url)


if __name__ == "__main__":
    main([int(count) for count in sys.argv[1:]] or (5, 120))
