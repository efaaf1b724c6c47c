"""Each framework behind the same few calls, so that one test covers both."""

import asyncio

import langchain_websearch
import llamaindex_websearch


class LangChain:
    module = langchain_websearch

    def __init__(self, is_async=False):
        self.is_async = is_async

    def call(self, tool, /, **arguments):
        message = tool.invoke({"type": "tool_call", "id": "c1", "name": tool.name, "args": arguments})
        return message.content, message.artifact, message.status == "error"

    def openai(self, tool):
        from langchain_core.utils.function_calling import convert_to_openai_tool

        return convert_to_openai_tool(tool)

    def both(self, **clients):
        return self.module.WebToolkit(**clients).get_tools()

    def hints(self, tool):
        return tool.metadata

    def retrieve(self, retriever, query):
        return [(found.id, found.page_content, found.metadata) for found in retriever.invoke(query)]

    def load(self, urls, asynchronously=False, **settings):
        """The loader, and the id, text and metadata of each document."""
        loader = self.module.WebPageLoader(urls, **settings)
        documents = asyncio.run(loader.aload()) if asynchronously else loader.load()
        return loader, [(document.id, document.page_content, document.metadata) for document in documents]

    def embeddings(self, queries):
        """A model that adds each query that it embeds to the list."""
        from langchain_core.embeddings import DeterministicFakeEmbedding

        class Recording(DeterministicFakeEmbedding):
            def embed_query(self, text):
                queries.append(text)
                return super().embed_query(text)

        return Recording(size=8)

    def retriever_tool(self, retriever):
        from langchain_core.tools import create_retriever_tool

        return create_retriever_tool(retriever, "lookup", "Look it up.", response_format="content_and_artifact")

    def own_tool(self, function):
        from langchain_core.tools import tool

        return tool(function)

    def agent(self, model, tools, **options):
        from langchain.agents import create_agent

        return create_agent(chat_model(model), tools, **options)

    def agent_tool(self, model, tools):
        agent = self.agent(model, tools)

        def research(task: str) -> str:
            """Ask another agent."""
            return agent.invoke({"messages": [("user", task)]})["messages"][-1].text

        return self.own_tool(research)

    def chat(self, model, tools, keeps_context=True, **options):
        """A new conversation with a real agent: a function from the user's message to the agent's output."""
        from langgraph.checkpoint.memory import InMemorySaver

        agent = self.agent(model, tools, checkpointer=InMemorySaver(), **options)

        async def say(text):
            arguments = {"messages": [("user", text)]}, {"configurable": {"thread_id": "1"}}
            return await (agent.ainvoke(*arguments) if self.is_async else asyncio.to_thread(agent.invoke, *arguments))

        return say

    async def stream(self, model, tools, text):
        """The pieces of the answer, what they come to, and our events."""
        agent, answer = self.agent(model, tools), self.module.CitationStream()
        question, modes = {"messages": [("user", text)]}, ["messages", "values", "custom"]
        if self.is_async:
            parts = [part async for part in agent.astream(question, stream_mode=modes, version="v2")]
            pairs = [(part["type"], part["data"]) for part in parts]
        else:
            parts = pairs = list(agent.stream(question, stream_mode=modes))
        pieces = list(filter(None, map(answer.feed, parts)))
        assert self.module.cite(dict(pairs)["values"]) == answer.cited
        return pieces, answer.cited, [data for mode, data in pairs if mode == "custom"]


class Middleware(LangChain):
    """`both` gives a `WebMiddleware`, which `agent` takes from among the tools."""

    def both(self, **settings):
        return [self.module.WebMiddleware(**settings)]

    def agent(self, model, tools, middleware=(), **options):
        ours = [each for each in tools if isinstance(each, self.module.WebMiddleware)] or self.both()
        return super().agent(
            model, [each for each in tools if each not in ours], middleware=[*middleware, *ours], **options
        )


def chat_model(model):
    from langchain_openai import ChatOpenAI

    return ChatOpenAI(model="scripted", base_url=model.base_url, api_key="none")


class LlamaIndex:
    module = llamaindex_websearch

    def call(self, tool, /, **arguments):
        output = tool.call(**arguments)
        return output.content, output.raw_output, output.is_error

    def openai(self, tool):
        return tool.metadata.to_openai_tool()

    def both(self, **clients):
        return self.module.WebToolSpec(**clients).to_tool_list()

    def hints(self, tool):
        return tool.metadata.annotations

    def retrieve(self, retriever, query):
        return [(found.node_id, found.text, found.metadata) for found in retriever.retrieve(query)]

    def load(self, urls, asynchronously=False, **settings):
        reader = self.module.WebPageReader(**settings)
        documents = asyncio.run(reader.aload_data(urls)) if asynchronously else reader.load_data(urls)
        return reader, [(document.id_, document.text, document.metadata) for document in documents]

    def embeddings(self, queries):
        from llama_index.core import MockEmbedding

        class Recording(MockEmbedding):
            def _get_query_embedding(self, query):
                queries.append(query)
                return super()._get_query_embedding(query)

            async def _aget_query_embedding(self, query):
                return self._get_query_embedding(query)

        return Recording(8)

    def retriever_tool(self, retriever):
        from llama_index.core.tools import RetrieverTool

        return RetrieverTool.from_defaults(retriever, name="lookup", description="Look it up.")

    def own_tool(self, function):
        return function

    def agent(self, model, tools, react=False, **options):
        from llama_index.core.agent.workflow import FunctionAgent, ReActAgent
        from llama_index.llms.openai_like import OpenAILike

        llm = OpenAILike(
            model="scripted",
            api_base=model.base_url,
            api_key="none",
            is_chat_model=True,
            is_function_calling_model=True,
            context_window=100_000,
        )
        return (ReActAgent if react else FunctionAgent)(tools=tools, llm=llm, **options)

    def agent_tool(self, model, tools):
        agent = self.agent(model, tools)

        async def research(task: str) -> str:
            """Ask another agent."""
            return str(await agent.run(task))

        return research

    async def stream(self, model, tools, text, **options):
        handler = self.agent(model, tools, **options).run(text)
        answer, pieces, events = self.module.CitationStream(handler), [], []
        async for event in handler.stream_events():
            pieces.append(answer.feed(event))
            events += [event.data] if isinstance(event, self.module.WebProgress) else []
        assert self.module.cite(await handler) == answer.cited
        return list(filter(None, pieces)), answer.cited, events

    def chat(self, model, tools, react=False, keeps_context=False, **options):
        from llama_index.core.memory import ChatMemoryBuffer
        from llama_index.core.workflow import Context

        agent = self.agent(model, tools, react, **options)
        context, memory = (
            Context(agent) if react or keeps_context else None,
            ChatMemoryBuffer.from_defaults(llm=agent.llm),
        )

        async def say(text):
            return await agent.run(text, ctx=context, memory=memory)

        return say


def properties(kit, tool):
    return kit.openai(tool)["function"]["parameters"]["properties"]
