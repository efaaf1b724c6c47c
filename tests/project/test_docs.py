"""Every Python example in the README and the docs runs, with the engines, the model and the pages on loopback."""

import ast
import asyncio
import inspect
import re
import subprocess
from pathlib import Path

import aiohappyeyeballs
import pytest
import reference

from programs import need
from websearch_core.testing import ScriptedModel
from websearch_core.testing.loopback import Response

ROOT = Path(__file__).parents[2]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
EXAMPLE = re.compile(r"(?ms)(?<!<!-- not run -->\n)^```python\n(.*?)^```(?:\n\n```text\n(.*?)^```)?")
FIRST_PAGES = "configuration custom-engines extraction fetch langchain llamaindex migrating search server testing"
#: The pages with examples in 0.1.0 and 0.2.0.
RELEASED = {"87b1af0": FIRST_PAGES, "33dc866": f"{FIRST_PAGES} citations crawl passages tools"}
PUBLIC = "93.184.216.34"


@pytest.fixture
def world(serve, dns, tls, monkeypatch, tmp_path):
    context = tls("docs.python.org")
    site = serve(
        "<title>Tasks</title>" + "<p>To cancel a task, call its cancel method and await it.</p>" * 99, tls=context
    )
    engine = serve(
        Response({"results": [{"title": "Tasks", "url": "https://docs.python.org/3/library/asyncio-task.html"}]})
    )
    dns["docs.python.org"], connect = [PUBLIC], aiohappyeyeballs.start_connection

    async def to_loopback(answers, **options):
        return await connect(
            [(*a[:4], ("127.0.0.1", site.port)) if a[4][0] == PUBLIC else a for a in answers], **options
        )

    def reply(messages):
        return "80 °C [1]" if "Source 1" in str(messages) else ("web_search", {"query": "green tea"})

    monkeypatch.setattr(aiohappyeyeballs, "start_connection", to_loopback)
    monkeypatch.chdir(tmp_path)
    with ScriptedModel(reply, "80 °C [1]") as model:
        environment = {"SEARXNG_URL": engine.url, "WEBSEARCH_PRIORITY": "searxng"}
        environment |= {"OPENAI_BASE_URL": model.base_url, "OPENAI_API_BASE": model.base_url}
        for name, value in {**environment, "OPENAI_API_KEY": "dummy", "TAVILY_API_KEY": "dummy"}.items():
            monkeypatch.setenv(name, value)
        yield


def run_examples(text, name, capsys):
    """Run a page's examples in one namespace. What the page shows as an example's output must have been printed."""
    names = {"__name__": "example"}
    with asyncio.Runner() as runner:
        for example, shown in EXAMPLE.findall(text):
            result = eval(compile(example, name, "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT), names)
            if inspect.iscoroutine(result):
                runner.run(result)
            printed = capsys.readouterr().out
            assert "Error" not in printed or "Error" in shown
            pattern = ".*".join(re.escape(part.strip()) for part in " ".join(shown.split()).split("..."))
            assert re.search(pattern, " ".join(printed.split())), f"{name} shows:\n{shown}\nbut it printed:\n{printed}"


@pytest.mark.parametrize(
    "page", [page for page in PAGES if EXAMPLE.search(page.read_text())], ids=lambda page: page.name
)
def test_examples(page, world, capsys):
    run_examples(page.read_text(), page.name, capsys)


@pytest.mark.parametrize(
    ("commit", "page"),
    [
        (commit, page)
        for commit in RELEASED
        for page in ["README.md", *map("docs/{}.md".format, RELEASED[commit].split())]
    ],
)
def test_the_examples_of_earlier_releases_still_run(commit, page, world, capsys):
    need("git")
    shown = subprocess.run(["git", "-C", ROOT, "show", f"{commit}:{page}"], capture_output=True, encoding="utf-8")
    if shown.returncode:
        pytest.skip("needs the repository's history")
    assert EXAMPLE.search(shown.stdout)
    run_examples(shown.stdout, page, capsys)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"(?s)```.*?```|`[^`]*`", "", page.read_text())
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text().lower())
            assert anchor in [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings]


def test_the_reference_is_current():
    assert reference.PAGE.read_text("utf-8") == reference.render(), "run: python tests/project/reference.py"


def undescribed(member):
    """The arguments of a class or a function that its docstring does not name. An async twin may point to the other."""
    text = member.docstring.value if member.docstring else ""
    if not text:
        return ["a docstring"]
    if text.startswith("Like ") or (member.is_class and not reference.described(member)):
        return []
    names = [each.name for each in member.parameters if each.name not in ("self", "cls", "args", "kwargs")]
    return [name for name in names if name not in reference.described(member) and f"`{name}`" not in text]


def test_the_reference_describes_every_public_argument():
    public = [member for members in reference.public_objects().values() for member in members]
    methods = [method for each in public if each.is_class for method in each.members.values()]
    public += [
        method for method in methods if method.is_function and method.docstring and not method.name.startswith("_")
    ]
    assert len(public) > 100
    assert {each.path: missing for each in public if (missing := undescribed(each))} == {}
