"""Retrievers and loaders, in both frameworks."""

import asyncio
import uuid

import pytest
from kits import LangChain

from pdfs import make_pdf
from replies import fake, rows
from websearch_core import FetchError, SearchError, WebFetch, WebSearch
from websearch_core.testing.loopback import Response

LOCAL = WebFetch(allow_networks="127.0.0.1", cache=False)


def test_both_retrievers_take_search_arguments_and_refuse_others(kit):
    web = WebSearch([fake("a", results=rows("x", "y", "z"))])
    retriever = kit.module.WebSearchRetriever(client=web, exclude_domains="x.example", max_results=1)
    [found] = retriever.invoke("tea") if isinstance(kit, LangChain) else retriever.retrieve("tea")
    assert found.metadata["source"] == "https://y.example/"
    with pytest.raises(ValueError, match="Did you mean 'time_range'"):
        kit.module.WebSearchRetriever(client=web, timerange="day")


def test_a_retrievers_text_is_only_the_pages_words(kit, serve):
    filler = "".join(f"<p>Paragraph {n} is about something else entirely.</p>" for n in range(900))
    site = serve(f"<title>Long</title>{filler}<p>Oolong is partly oxidised.</p>{filler}")
    web = WebSearch([fake("a", results=[{"title": "Long", "url": site.url}])], fetch=LOCAL)
    assert "[start=" in web.search("oolong", include_content=True)[0].content
    [(_, text, metadata)] = kit.retrieve(kit.module.WebSearchRetriever(client=web, include_content=True), "oolong")
    assert "Oolong is partly oxidised." in text
    assert "[start=" not in text
    assert metadata["citation_id"] == web.search("oolong")[0].id


def test_ids_are_stable_uuids_and_a_snippet_never_replaces_its_page(kit, sandbox):
    retriever = kit.module.WebSearchRetriever(client=WebSearch([sandbox.engine()]), k=1)
    [(found, _, metadata)], [(again, _, _)] = (kit.retrieve(retriever, query) for query in ("brew green tea", "brew"))
    urls = [metadata["source"], f"{metadata['source']}?utm_source=a#top"]
    loaded = {name for name, _, _ in kit.load(urls, client=LOCAL)[1]}
    assert uuid.UUID(found) == uuid.UUID(again) != uuid.UUID(*loaded)


def test_a_document_carries_its_date_its_author_and_its_citation_id(kit, serve):
    head = '<meta name="author" content="Lu Yu"><meta property="article:published_time" content="2026-03-04">'
    site = serve(f"<title>Tea</title>{head}<p>Leaves.</p>")
    [(_, _, metadata)] = kit.load(site.url, client=LOCAL)[1]
    assert (metadata["date"], metadata["author"]) == ("2026-03-04", "Lu Yu")
    assert metadata["citation_id"] == LOCAL.fetch(site.url).id
    web = WebSearch([fake("a", results=[{"title": "Tea", "url": site.url}])], fetch=LOCAL)
    [(_, _, metadata)] = kit.retrieve(kit.module.WebSearchRetriever(client=web, include_content=True), "leaves")
    assert (metadata["date"], metadata["author"]) == ("2026-03-04", "Lu Yu")


def test_a_pdf_gives_one_document_a_page(kit, serve, sandbox):
    pdf = make_pdf(["Green tea is steamed.", "", "Black tea is oxidised."])
    url = serve(Response(pdf, headers={"content-type": "application/pdf"})).url
    assert len(kit.load(url, client=LOCAL, split_pages=False)[1]) == 1
    _, documents = kit.load([url, f"{sandbox.url}/pages/green-tea"], client=LOCAL)
    assert [metadata.get("page") for _, _, metadata in documents] == [1, 3, None]
    assert [text.strip("# ") for _, text, _ in documents[:2]] == ["Green tea is steamed.", "Black tea is oxidised."]
    assert len({name for name, _, _ in documents}) == 3


def test_a_result_from_a_pdf_names_its_main_page_and_all_its_pages(kit, serve):
    pdf = make_pdf(["Green tea is steamed.", "Black tea is withered, rolled and then oxidised."])
    url = serve(Response(pdf, headers={"content-type": "application/pdf"})).url
    web = WebSearch([fake("a", results=[{"title": "Teas", "url": url}])], fetch=LOCAL)
    [(_, _, metadata)] = kit.retrieve(kit.module.WebSearchRetriever(client=web, include_content=True), "tea")
    assert (metadata["page"], metadata["pages"]) == (2, "1,2")


@pytest.mark.parametrize("asynchronously", [False, True])
def test_crawls_give_each_page_once_and_report_what_they_left_out(kit, manual, serve, asynchronously):
    down = serve(Response("", 404)).url
    starts = [down, "not a url", manual.index, f"{manual.index}green.html"]
    loader, documents = kit.load(starts, asynchronously, client=LOCAL, crawl=True)
    assert sorted(metadata["title"] for _, _, metadata in documents) == ["Black", "Green", "Manual", "Oolong"]
    assert set(loader.failures) == {down, "not a url", f"{manual.index}gone.html"}
    assert (list(loader.skipped), loader.notes) == ([f"{manual.index}private.html"], [])
    loader, documents = kit.load(manual.index, asynchronously, client=LOCAL, crawl=True, max_pages=2)
    assert len(documents) == 2
    assert "max_pages" in loader.notes[0]


@pytest.mark.parametrize(
    ("settings", "cause"), [({"max_pages": 3}, "needs crawl=True"), ({"crawl": True, "max_page": 3}, "'max_pages'")]
)
def test_a_wrong_setting_of_a_loader_is_refused(kit, settings, cause):
    with pytest.raises(ValueError, match=cause):
        kit.load([], **settings)


def test_the_metadata_has_the_fields_that_the_manual_lists(kit, manual):
    [(_, _, found)] = kit.retrieve(kit.module.WebSearchRetriever(client=WebSearch([fake("a")])), "tea")
    [(_, _, loaded)] = kit.load(manual.index, client=LOCAL, crawl="false")[1]
    both = {"source", "title", "date", "author", "citation_id", "notes"}
    assert set(found) == both | {"site_name", "rank", "query", "provider", "providers_tried"}
    assert set(loaded) == both | {"language", "kind", "reader"}


def test_a_retriever_raises_if_no_engine_answers(kit):
    with pytest.raises(SearchError):
        kit.retrieve(kit.module.WebSearchRetriever(client=WebSearch([fake("a", fail="quota")])), "tea")


def test_a_loader_passes_its_settings_on_and_a_limit_holds_for_each_url(kit, manual, sandbox):
    events, urls = [], [manual.index, f"{sandbox.url}/pages/green-tea"]
    _, documents = kit.load(urls, client=LOCAL, crawl=True, max_pages="1", whole_page=True, on_event=events.append)
    assert [event["url"] for event in events] == urls
    assert "A sandbox page." in documents[1][1]


@pytest.mark.parametrize("crawl", [False, True])
@pytest.mark.parametrize("asynchronously", [False, True])
def test_a_load_that_gets_nothing_raises(kit, serve, asynchronously, crawl):
    urls = [serve(Response("", 500)).url, "not a url"]
    with pytest.raises(FetchError, match=r"No page could be loaded.*500.* more") as error:
        kit.load(urls, asynchronously, client=LOCAL, crawl=crawl)
    assert error.value.retryable
    assert kit.load([], asynchronously, crawl=crawl)[1] == []


def test_only_a_page_that_the_site_denies_is_gone(kit, serve):
    statuses = {"/kept": 200, "/unlinked": 200, "/down": 500, "/locked": 403, "/missing": 404, "/removed": 410}
    server = serve(lambda request: Response("<p>Tea.</p>", statuses[request.path]))
    urls = [server.url + path for path in statuses]
    loader, _ = kit.load(urls[0], client=LOCAL)
    assert loader.gone(urls) == asyncio.run(loader.agone(iter(urls))) == urls[-2:]
    assert [request.path for request in server.requests].count("/kept") == 1


def test_so_is_the_old_address_of_a_page_that_has_moved(kit, serve, tmp_path):
    pages = {"/": Response('<p>Read <a href="/old">on</a>.</p>'), "/old": Response("<p>Tea.</p>")}
    server = serve(lambda request: pages.get(request.path, Response("", 404)))
    settings = {"client": WebFetch(allow_networks="127.0.0.1", store=tmp_path / "web.db"), "crawl": True}
    assert kit.load(server.url, **settings)[0].gone() == []
    pages |= {"/old": Response("", 301, {"location": "/new"}), "/new": pages["/old"]}
    assert kit.load(server.url, **settings)[0].gone() == [f"{server.url}/old"]


@pytest.mark.parametrize("crawl", [False, True])
def test_a_page_that_was_read_in_part_says_so(kit, serve, crawl):
    part = Response("<p>Tea.</p>", 206, {"content-type": "text/html", "content-range": "bytes 0-10/9000"})
    loader, [(_, _, metadata)] = kit.load(serve(part).url, client=LOCAL, crawl=crawl)
    assert (metadata["partial"], loader.partial) == (True, {metadata["source"]: metadata["notes"]})
