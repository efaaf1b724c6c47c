"""LangChain's standard tests."""

import pytest
from langchain_tests.integration_tests import RetrieversIntegrationTests, ToolsIntegrationTests
from langchain_tests.unit_tests import ToolsUnitTests

from langchain_websearch import FetchURLTool, WebSearchRetriever, WebSearchTool
from websearch_core import WebSearch


class OnSandbox:
    @pytest.fixture(autouse=True)
    def _start(self, sandbox):
        self.sandbox = sandbox


class Search(OnSandbox):
    tool_constructor = WebSearchTool
    tool_invoke_params_example = {"query": "tea", "max_results": 2}

    @property
    def tool_constructor_params(self):
        return {"client": WebSearch([self.sandbox.engine()])}


class Fetch(OnSandbox):
    tool_constructor = FetchURLTool

    @property
    def tool_constructor_params(self):
        return {"client": self.sandbox.fetcher()}

    @property
    def tool_invoke_params_example(self):
        return {"url": f"{self.sandbox.url}/pages/green-tea"}


class TestSearchUnit(Search, ToolsUnitTests):
    pass


class TestSearchIntegration(Search, ToolsIntegrationTests):
    pass


class TestFetchUnit(Fetch, ToolsUnitTests):
    pass


class TestFetchIntegration(Fetch, ToolsIntegrationTests):
    pass


class TestRetriever(OnSandbox, RetrieversIntegrationTests):
    retriever_constructor = WebSearchRetriever
    retriever_query_example = "tea"

    @property
    def retriever_constructor_params(self):
        return {"client": WebSearch([self.sandbox.engine()])}
