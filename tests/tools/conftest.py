import pytest
from kits import LangChain, LlamaIndex

from manual import Manual


@pytest.fixture(params=[LangChain(), LlamaIndex()], ids=["langchain", "llamaindex"])
def kit(request):
    return request.param


@pytest.fixture
def manual():
    with Manual() as site:
        yield site
