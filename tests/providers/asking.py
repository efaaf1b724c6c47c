"""Short ways to put one search through the public API."""

import pytest
from standins import STAND_INS

from websearch_core import SearchError, WebSearch
from websearch_core.testing import FakeEngine

NAMES = sorted(STAND_INS)
every_engine = pytest.mark.parametrize("name", NAMES)
#: Wikipedia's rows hold titles and no links, so it cannot give a page on another site.
LINKING = [name for name in NAMES if STAND_INS[name].has_links]
every_linking_engine = pytest.mark.parametrize("name", LINKING)


def client(*providers):
    return WebSearch(providers=providers, cache=False, hedge=False)


def start(serve, name, **options):
    """A running stand-in, and a client whose only engine it is."""
    service = STAND_INS[name]()
    service.server = serve(service)
    return service, client(service.provider(service.server.url, **options))


def answering(serve, name, *replies):
    """A provider whose server gives these replies, whatever it is asked."""
    return STAND_INS[name].provider(serve(*replies).url)


def with_spare(provider, query="tea", **options):
    """Search with a healthy engine next in line, so that a failure is not retried."""
    spare = FakeEngine([{"title": "Spare", "url": "https://spare.example/"}])
    return client(provider, spare).search(query, engine=provider.name, fallback=True, **options)


def error_of(web, query="tea", **options):
    with pytest.raises(SearchError) as caught:
        web.search(query, **options)
    return caught.value


def urls(found):
    return [result.url for result in found]
