"""Writes docs/reference.md from the docstrings, with griffe2md: `python tests/project/reference.py`."""

import re
from pathlib import Path

import griffe
import griffe2md

ROOT = Path(__file__).parents[2]
PAGE = ROOT / "docs/reference.md"
#: Each public module, and the classes that its exports return or inherit from.
MODULES = {
    "websearch_core": ["fetch.batch.PageStream", "fetch.batch.Crawl", "fetch.hosted.HostedReader"],
    "langchain_websearch": ["tools.ToolSettings", "tools.documents.LoadReport"],
    "llamaindex_websearch": [],
    "websearch_core.testing": ["testing.loopback.LoopbackServer", "testing.loopback.Response"],
    "websearch_core.providers": ["services.service.Service"],
    "websearch_core.store": [],
    "websearch_core.server": [],
}
FIRST = ["WebSearch", "WebFetch", "WebMiddleware", "WebToolkit", "WebToolSpec", "ToolSettings", "Provider", "Service"]
HEAD = """# Reference

Made from the docstrings by `python tests/project/reference.py`. The packages are typed, so your editor shows the types.
Arguments may be typed loosely: case, spaces, quotes, `None` and `"3"` are accepted. A wrong value raises `ValueError`,
or in a call to `fetch`, a `FetchError` with the reason `invalid`.
"""
STYLE = {
    "heading_level": 3,
    "members_order": "source",
    "summary": False,
    "show_bases": False,
    "inherited_members": False,
    "show_if_no_docstring": False,
    "show_root_full_path": False,
    "show_root_members_full_path": False,
    "show_object_full_path": False,
}
CLEAN_UPS = [
    # griffe2md links each type and attribute to an anchor that only MkDocs would make.
    (r" \(<code>.*?</code>\)", ""),
    (r"\[([^]\n]+)\]\(#[\w.]+\)", r"\1"),
    (r"(?m)^(- \S+) –", r"\1:"),
    # A signature is no example to run, and one with no arguments only repeats its heading.
    (r"```python\n\w+(\(\)|: .*)\n```\n\n", ""),
    (r"```python", "```text"),
]


def public_objects():
    """The classes and functions of each public module."""
    loader = griffe.GriffeLoader(
        search_paths=[ROOT / "core", ROOT], docstring_parser="google", docstring_options={"warnings": False}
    )
    core, *_ = [loader.load(name) for name in MODULES if "." not in name]
    loader.resolve_aliases()
    found = {}
    for name, others in MODULES.items():
        module = loader.modules_collection[name]
        members = [module[export] for export in module.exports] + [core[path] for path in others]
        members = [member for member in members if not member.is_attribute and not is_plain_engine(member)]
        found[name] = sorted(members, key=lambda member: [*FIRST, member.name].index(member.name))
    return found


def is_plain_engine(member):
    """An engine with no arguments of its own is described by the engine table."""
    return (
        member.is_class
        and "Provider" in [base.name for base in member.mro()]
        and not described(member)
        and "__init__" not in member.members
    )


def described(member, kind="parameters"):
    """The names in a docstring's `Args:` or `Attributes:`."""
    sections = member.docstring.parsed if member.docstring else []
    return {entry.name.lstrip("*") for section in sections if section.kind.value == kind for entry in section.value}


def render():
    parts = [HEAD]
    for module, members in public_objects().items():
        parts.append(f"## `{module}`\n")
        for member in members:
            # Users never build a result, so its constructor is not shown.
            style = {**STYLE, "merge_init_into_class": bool(described(member))}
            parts.append(griffe2md.render_object_docs(member, style, format_md=True))
    text = "\n".join(parts)
    for pattern, replacement in CLEAN_UPS:
        text = re.sub(pattern, replacement, text)
    return text


if __name__ == "__main__":
    PAGE.write_text(render(), encoding="utf-8")
