"""Writes the table in docs/engines.md from the adapters: `python tests/providers/engine_table.py`."""

import re
from pathlib import Path

from websearch_core.providers import BUILT_IN

DOCS = Path(__file__).parent.parent.parent / "docs"
_TABLE = re.compile(r"(?<=<!-- generated table -->\n).*(?=<!-- end of generated table -->)", re.DOTALL)
_FILTERS = {
    "time_range": "time",
    "since": "since",
    "until": "until",
    "include_domains": "include",
    "exclude_domains": "exclude",
    "language": "language",
    "region": "region",
    "topic": "news",
    "safe_search": "safe",
}
#: What each adapter was checked against, beside its stand-in.
_CHECKED_AGAINST = {
    "arxiv": "real captures",
    "baidu": "real captures (desktop); descriptions only (mobile)",
    "baidu_api": "real captures of a sibling route and an error; vendor docs",
    "baidu_mcp": "descriptions only, on servers built with the official MCP SDK",
    "bing": "real captures",
    "bocha": "real captures",
    "brave": "real captures",
    "brightdata": "real captures; vendor docs for errors",
    "duckduckgo": "real captures",
    "exa": "real captures",
    "exa_free": "real captures",
    "firecrawl": "a sanitised capture; vendor docs",
    "google": "real captures",
    "jina": "the vendor's source; descriptions",
    "kimi": "vendor docs",
    "kimi_code": "descriptions only",
    "parallel": "real captures",
    "parallel_free": "real captures",
    "perplexity": "the vendor's SDK and docs",
    "scrapeless": "real captures; descriptions for errors",
    "searxng": "real captures, and a real searx server",
    "serpapi": "a real capture; descriptions for errors",
    "serper": "real captures",
    "tavily": "real captures",
    "tavily_free": "descriptions only",
    "wikipedia": "descriptions only",
}


def _variables(kind):
    def any_of(names):
        return " or ".join(f"`{name}`" for name in names)

    needed = [kind.url_variables * (not kind.url), kind.key_variables * (not kind.key_optional), kind.other_variables]
    optional = any_of(kind.url_variables * bool(kind.url) + kind.key_variables * kind.key_optional)
    return "; ".join(filter(None, [*map(any_of, needed), optional and f"optional {optional}"])) or "none"


def _limits(kind):
    limits = [
        f"{kind.max_chars:,} characters" + " (Chinese ones count twice)" * kind.wide_chars,
        kind.max_words and f"{kind.max_words} words",
        kind.max_domains < 100 and f"{kind.max_domains} domain{'s' * (kind.max_domains > 1)}",
        kind.page_size and f"pages of up to {kind.page_size}",
        kind.default_rate_limit and f"a request every {1 / kind.default_rate_limit:.0f} s",
        kind.max_count and f"about {kind.max_count} results",
    ]
    return ", ".join(filter(None, limits))


def _row(kind):
    filters = ", ".join(short for name, short in _FILTERS.items() if name in kind.filters) or "none"
    if len(lacking := [short for name, short in _FILTERS.items() if name not in kind.filters]) <= 2:
        filters = f"all but {' and '.join(lacking)}" if lacking else "all"
    name = f"`{kind.name}`, `{kind.__name__}`" + " (closed)" * kind.closed + " (by name)" * kind.named_only
    page_text = "yes" if kind.sends_content else "no"
    return [name, _variables(kind), filters, page_text, _limits(kind), _CHECKED_AGAINST[kind.name]]


def with_table(text):
    head = ["Name, class", "Variables", "Filters", "Page text", "Limits", "Checked against"]
    return _TABLE.sub("".join(f"| {' | '.join(row)} |\n" for row in [head, ["---"] * 6, *map(_row, BUILT_IN)]), text)


if __name__ == "__main__":
    path = DOCS / "engines.md"
    path.write_text(with_table(path.read_text(encoding="utf-8")), encoding="utf-8")
