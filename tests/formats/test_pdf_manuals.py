"""Real manuals, from Debian's r-doc-pdf and debian-reference-zh-cn."""

import re
from pathlib import Path

import pytest

from websearch_core import WebFetch


def fetched(serve, path):
    if not Path(path).exists():
        pytest.skip(f"{path} is not installed")
    site = serve(Path(path).read_bytes())
    return WebFetch(allow_networks="127.0.0.1/32").fetch(site.url, max_chars=10**7, timeout=300)


def test_a_tex_manual(serve):
    page = fetched(serve, "/usr/share/R/doc/manual/R-data.pdf")
    outline = [(heading.level, heading.title) for heading in page.outline]
    assert outline[outline.index((1, "1 Introduction")) + 1 :][:2] == [(2, "1.1 Imports"), (3, "1.1.1 Encodings")]
    assert not re.search(r"^Chapter \d+: ", page.content, re.MULTILINE)
    assert not re.search(r"[a-z]{3}-\n[a-z]{3}", page.content)


def test_a_chinese_manual(serve):
    page = fetched(serve, "/usr/share/debian-reference/debian-reference.zh-cn.pdf")
    assert any(heading.title.endswith("恢复一个正常的控制台") for heading in page.outline)
    assert "| 软件包 | 流行度 | 大小 | 说明 |" in page.content
    characters = len(re.findall("[一-鿿]", page.content))
    assert len(re.findall("[一-鿿] [一-鿿]", page.content)) < characters / 1000
    assert not re.search(r"\d+ / 2\d\d", page.content)
