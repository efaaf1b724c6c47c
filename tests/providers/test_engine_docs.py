"""The engine table is current, and the engine that the docs build works as an installed plug-in."""

import re
import sys

from engine_table import DOCS, with_table

from websearch_core import WebSearch
from websearch_core.tools.search import SearchTool


def test_the_table_is_current():
    text = (DOCS / "engines.md").read_text(encoding="utf-8")
    assert "| `tavily`" in text
    assert text == with_table(text), "run: python tests/providers/engine_table.py"


def test_an_engine_from_an_entry_point_joins_the_chain_and_the_schema(tmp_path, monkeypatch, serve):
    page = (DOCS / "custom-engines.md").read_text(encoding="utf-8")
    (tmp_path / "wiki_engine.py").write_text(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1])
    group, point = re.search(r'\[project\.entry-points\."(.+)"\]\n(.+)', page).groups()
    (installed := tmp_path / "wiki_engine-1.0.dist-info").mkdir()
    (installed / "METADATA").write_text("Metadata-Version: 2.1\nName: wiki-engine\nVersion: 1.0\n")
    (installed / "entry_points.txt").write_text(f"[{group}]\n{point}\nbroken = not_installed:Engine\n".replace('"', ""))
    monkeypatch.syspath_prepend(tmp_path)
    try:
        assert WebSearch().list_engines()["wiki"] is False
        server = serve({"pages": [{"title": "Tea", "link": "https://wiki.example/tea"}]})
        monkeypatch.setenv("WIKI_API_KEY", "wiki-key-123")
        monkeypatch.setenv("WEBSEARCH_WIKI_URL", server.url)
        web = WebSearch(keyless=False)
        assert [(result.provider, result.title) for result in web.search("tea")] == [("wiki", "Tea")]
        assert server.requests[0].headers["X-Wiki-Key"] == "wiki-key-123"
        assert SearchTool(web).schema.model_json_schema()["properties"]["engine"]["enum"] == ["auto", "wiki"]
    finally:
        sys.modules.pop("wiki_engine", None)
