"""Each framework behind the same few calls, so that one test covers both."""

import asyncio

import langchain_websearch
import llamaindex_websearch


class LangChain:
    module = langchain_websearch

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

    def chat(self, model, tools):
        """A new conversation with a real agent: a function from the user's message to the agent's output."""
        from langchain.agents import create_agent
        from langchain_openai import ChatOpenAI
        from langgraph.checkpoint.memory import InMemorySaver

        llm = ChatOpenAI(model="scripted", base_url=model.base_url, api_key="none")
        agent = create_agent(llm, tools, checkpointer=InMemorySaver())

        async def say(text):
            config = {"configurable": {"thread_id": "1"}}
            return await asyncio.to_thread(agent.invoke, {"messages": [("user", text)]}, config)

        return say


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

    def chat(self, model, tools, react=False):
        from llama_index.core.agent.workflow import FunctionAgent, ReActAgent
        from llama_index.core.memory import ChatMemoryBuffer
        from llama_index.core.workflow import Context
        from llama_index.llms.openai_like import OpenAILike

        llm = OpenAILike(
            model="scripted",
            api_base=model.base_url,
            api_key="none",
            is_chat_model=True,
            is_function_calling_model=True,
            context_window=100_000,
        )
        agent = (ReActAgent if react else FunctionAgent)(tools=tools, llm=llm)
        context, memory = Context(agent) if react else None, ChatMemoryBuffer.from_defaults(llm=llm)

        async def say(text):
            return await agent.run(text, ctx=context, memory=memory)

        return say


def properties(kit, tool):
    return kit.openai(tool)["function"]["parameters"]["properties"]
