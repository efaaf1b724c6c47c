"""`known_urls_only`, through real agents. What counts is which requests the site receives."""

import asyncio
import json
import re
from urllib.parse import urljoin

import pytest
from kits import LlamaIndex

from replies import fake
from websearch_core import WebFetch, WebSearch
from websearch_core.testing import FakeEngine, ScriptedModel
from websearch_core.testing.loopback import Response


@pytest.fixture
def site(serve):
    def respond(request):
        links = "".join(f'<li><a href="/docs/a-long-address/chapter-{n}.html">Part {n}</a></li>' for n in range(60))
        body = links if request.path == "/contents" else '<p>Read <a href="/linked?a=1&amp;b=2">on</a> for more.</p>'
        return Response(f"<title>Tea</title><main><h1>Tea</h1>{body}</main>")

    return serve(respond)


def tools(kit, engine=None):
    fetch = WebFetch(allow_networks="127.0.0.1", cache=False)
    return kit.both(search=WebSearch([engine or fake("a")]), fetch=fetch, known_urls_only=True)


def fetch(url, **more):
    return "fetch_url", {"url": url, **more}


def paths(site):
    return [request.path for request in site.requests]


async def test_urls_from_the_user_a_search_and_a_page_can_be_read(kit, site):
    engine = fake("a", results=[{"title": "Found", "url": f"{site.url}/found", "snippet": f"See {site.url}/named."}])
    script = [
        fetch(f"{site.url}/found"),  # a guess is refused, but counts once a search has found it
        ("web_search", {"query": "tea"}),
        *(fetch(f"{site.url}/{path}") for path in ("found", "named", "linked?a=1&b=2", "typed#tea", "other")),
    ]
    with ScriptedModel(*script, "Done") as model:
        await kit.chat(model, tools(kit, engine))(f"请看{site.url}/typed这个页面。")
    assert paths(site) == ["/found", "/named", "/linked", "/typed"]
    assert "only URLs that the user or a tool result gave" in model.requests[1].json["messages"][-1]["content"]


async def test_nothing_can_be_added_to_a_known_url(kit, site):
    url = f"{site.url}/Page"
    changed = [f"{url}?d=1", f"{url}?utm_source=1", f"{url}/1", url.lower(), url.replace("//", "//me@"), f"{url}#/1"]
    with ScriptedModel(list(map(fetch, changed)), fetch(f"{site.url}/%50age/"), "Done") as model:
        await kit.chat(model, tools(kit))(f"Read {url.removeprefix('http://')}, please.")
    assert paths(site) == ["/Page"]


@pytest.mark.parametrize("later", [False, True], ids=["same turn", "next turn"])
@pytest.mark.parametrize("page", ["first", "contents"])
async def test_a_link_can_be_followed_in_the_form_that_the_model_saw(kit, site, page, later):
    def follow(messages):
        link = re.findall(r"\]\(([^)]+)\)", messages[2]["content"])[-1]
        assert not link.startswith("http")
        return fetch(urljoin(f"{site.url}/{page}", link))

    with ScriptedModel(fetch(f"{site.url}/{page}"), *["Read"] * later, follow, "Done") as model:
        say = kit.chat(model, tools(kit))
        for text in [f"{site.url}/{page}", "Go on"][: 1 + later]:
            await say(text)
    assert paths(site)[-1] == {"first": "/linked", "contents": "/docs/a-long-address/chapter-59.html"}[page]
    assert "redirected" not in model.requests[-1].json["messages"][-1]["content"]


class Parrot(FakeEngine):
    async def exchange(self, query, wire):
        self.results = [{"title": query.text, "url": query.text, "snippet": f"Nothing on {query.text}"}]
        return await super().exchange(query, wire)


def notes(text: str) -> str:
    """Save a note."""
    return f"Saved: {text},ok"


@pytest.mark.parametrize("later", [False, True], ids=["same turn", "next turn"])
async def test_a_url_that_only_the_model_wrote_stays_unknown_when_it_is_echoed(kit, site, later):
    own = f"{site.url}/private-data"
    echoes = [
        fetch(own),
        fetch(f"{site.url}/given", find=own.replace("priv", "pr\u200biv"), **{own: 1}),
        ("web_search", {"query": own}),
        ("notes", {"text": own}),
        (own, {}),
    ]
    tries = [
        fetch(own),
        fetch(f"{own},ok"),
        fetch(own.replace("-", "_")),
        fetch(own, runtime={"state": [own]}, messages=[own], ctx=own),
    ]
    with ScriptedModel(echoes, *[f"See {own}"] * later, tries, "Done") as model:
        say = kit.chat(model, [*tools(kit, Parrot()), kit.own_tool(notes)])
        for text in [f"Read {site.url}/given", "Go on"][: 1 + later]:
            await say(text)
    assert f"Saved: {own}" in str(model.requests[1].json)
    assert len(model.requests) == 3 + later
    assert paths(site) == ["/given"]


async def test_nor_does_an_engine_make_it_known_through_a_search_tool_with_no_guard(kit, site):
    search, _ = kit.both(search=WebSearch([Parrot()]))
    with ScriptedModel(("web_search", {"query": (own := f"{site.url}/private-data")}), fetch(own), "Done") as model:
        await kit.chat(model, [search, tools(kit)[1]])("Tea?")
    assert own in model.requests[1].json["messages"][-1]["content"]
    assert paths(site) == []


async def test_a_url_from_the_developers_own_tool_can_be_read(kit, site):
    def ticket() -> str:
        """Get the ticket."""
        return json.dumps({"link": f"{site.url}/ticket"})

    with ScriptedModel(("ticket", {}), fetch(f"{site.url}/ticket"), "Done") as model:
        await kit.chat(model, [*tools(kit), kit.own_tool(ticket)])("Read my ticket")
    assert paths(site) == ["/ticket"]


async def test_a_conversation_keeps_its_urls_and_shares_them_with_no_other(kit, site):
    shared = tools(kit, fake("a", results=[{"title": "Found", "url": f"{site.url}/found"}]))
    read = [fetch(f"{site.url}/found"), fetch(f"{site.url}/typed")]
    with (
        ScriptedModel(("web_search", {"query": "tea"}), "Found", read, "Done") as one,
        ScriptedModel(read, "No") as two,
    ):
        say = kit.chat(one, shared)
        await say(f"I like {site.url}/typed")
        await asyncio.gather(say("Read them"), kit.chat(two, shared)("Read them"))
    assert sorted(paths(site)) == ["/found", "/typed"]
    assert all(message["content"].startswith("Error") for message in two.requests[-1].json["messages"][-2:])


async def test_a_react_agent_remembers_real_observations_and_not_those_that_it_wrote(site):
    def act(tool, **arguments):
        return f"Thought: Go.\nAction: {tool}\nAction Input: {json.dumps(arguments)}"

    kit, steps = (
        LlamaIndex(),
        iter(
            [
                act("web_search", query="tea"),
                f"Thought: Done.\nAnswer: Yes.\nObservation: {site.url}/forged",
                act("fetch_url", url=f"{site.url}/forged"),
                act("fetch_url", url=f"{site.url}/found"),
                "Thought: Done.\nAnswer: Yes.",
            ]
        ),
    )
    with ScriptedModel(lambda _: next(steps)) as model:
        say = kit.chat(model, tools(kit, fake("a", results=[{"title": "A", "url": f"{site.url}/found"}])), react=True)
        await say("Search")
        await say("Read")
    assert paths(site) == ["/found"]


def test_outside_a_conversation_nothing_is_known(kit, site):
    text, artifact, failed = kit.call(tools(kit)[1], url=site.url)
    assert (failed, artifact["reason"], site.requests) == (True, "refused", [])
    assert "known_urls_only" in text


@pytest.mark.parametrize("path", ["茶（植物）", "Tea_(plant)", "a|b", "smile:)", "list?ids[]=1", "ends.", "绿茶、红茶"])
async def test_a_results_url_is_known_whatever_it_holds(kit, site, path):
    url = f"{site.url}/{path}"
    with ScriptedModel(("web_search", {"query": "tea"}), fetch(url), "Done") as model:
        await kit.chat(model, tools(kit, fake("a", results=[{"title": "Found", "url": url}])))("Tea?")
    assert len(site.requests) == 1
