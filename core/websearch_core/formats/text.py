"""Text, which comes back as it was sent (source code, Markdown, JSON, CSV), and Jupyter notebooks."""

import json
import re
from collections.abc import Iterator
from typing import Any, Literal

from w3lib.encoding import read_bom

from ..text.clean import one_line, visible, visible_with_note
from ..text.markdown import escape, fenced
from .document import Document, Download, Format, Options

# The "binary data bytes" of the WHATWG MIME Sniffing standard, without the bell and backspace of terminal logs.
_BINARY_BYTE = re.compile(rb"[\x00-\x06\x0b\x0e-\x1a\x1c-\x1f]")
_CSV_TYPES = {"text/csv", "application/csv", "text/x-csv", "text/comma-separated-values", "text/tab-separated-values"}


class Text(Format):
    """Anything that is not binary and that no other format takes."""

    name = "text"

    def accepts(self, download: Download) -> bool:
        return not is_binary(download)

    def is_bounded(self, download: Download) -> bool:
        return True

    def convert(self, download: Download, options: Options) -> Document:
        syntax = _syntax(download)
        # A table has too few letters for the decoder to go by, and without a hint it reads £825 as Ł825.
        text, notes = visible_with_note(download.text(country="uk" if syntax == "csv" else "com"))
        return Document("", "passthrough", text, syntax, notes=notes)


def is_binary(download: Download) -> bool:
    """Text may hold a stray control character; about a tenth of compressed data is made of them."""
    head = download.head
    if read_bom(head)[0] is not None or "utf-16" in download.content_type.lower():
        return False
    return len(_BINARY_BYTE.findall(head)) > len(head) // 100 + 1


def extension(download: Download) -> str:
    """The end of the file's name in the URL, such as `csv`, or empty. A file in an archive is named after `#/`."""
    url, _, member = download.url.partition("#/")
    path = member or re.split("[?#]", url)[0].partition("//")[2].partition("/")[2]
    _, dot, end = path.rpartition("/")[2].rpartition(".")
    return end.lower() if dot else ""


def _syntax(download: Download) -> Literal["markdown", "csv", "plain"]:
    if download.media_type in _CSV_TYPES or extension(download) in ("csv", "tsv"):
        return "csv"
    if download.media_type.endswith("markdown") or extension(download) in ("md", "mdx", "markdown", "rmd", "qmd"):
        return "markdown"
    # By convention, llms.txt and llms-full.txt are Markdown.
    return "markdown" if re.search(r"/llms[\w-]*\.txt", download.url) else "plain"


_START = re.compile(rb'(?:\xef\xbb\xbf)?\s*\{\s*"(?:cells|metadata|nbformat|nbformat_minor)"\s*:')
_INLINE_IMAGE = re.compile(r"data:image/[\w.+-]+;base64,[\w+/=]+|(?<=\]\()attachment:[^\s)]+")
_COLOUR = re.compile(r"\x1b\[[\d;]*[A-Za-z]")
_IMAGE, _OTHER = "[image left out]", "[interactive output left out]"


class Notebook(Format):
    """A notebook in version 4 of the format, which dates from 2015. An older one is passed on as JSON."""

    name = "notebook"

    def accepts(self, download: Download) -> bool:
        return bool(_START.match(download.head)) and b'"nbformat"' in download.body

    def convert(self, download: Download, options: Options) -> Document:
        try:
            notebook = json.loads(download.body)
            language = _language(notebook.get("metadata", {}))
            parts = [part for cell in notebook["cells"] for part in _cell(cell, language)]
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):  # it only looked like a notebook
            return Text().convert(download, options)
        text, inline_images = _INLINE_IMAGE.subn("image-left-out", "\n\n".join(filter(None, parts)))
        heading = next((re.match(r"#+ (.*)", part) for part in parts if part.startswith("#")), None)
        notes = ("The notebook's images were left out.",) if inline_images or _IMAGE in parts else ()
        return Document(one_line(heading[1]) if heading else "", "extracted", visible(text), notes=notes)


def _language(metadata: Any) -> str:
    name = metadata.get("language_info", {}).get("name") or metadata.get("kernelspec", {}).get("language") or ""
    return name.lower() if re.fullmatch(r"[\w+#-]{1,20}", name) else ""


def _cell(cell: Any, language: str) -> Iterator[str]:
    if source := _text(cell["source"]):
        kind = cell["cell_type"]
        yield _contained(source) if kind == "markdown" else fenced(source, language if kind == "code" else "")
    for output in cell.get("outputs", []):
        data = output.get("data", {})
        if any(name.startswith("image/") for name in data):
            yield _IMAGE
        elif written := data.get("text/markdown") or data.get("text/latex"):
            yield _contained(_text(written))
        elif "application/json" in data:
            yield fenced(json.dumps(data["application/json"], ensure_ascii=False), "json")
        elif "text/html" in data and _text(data.get("text/plain", "<")).startswith("<"):
            # The plain form is missing, or is only a name such as `<HTML object>`.
            from .html import html_to_markdown

            yield html_to_markdown(_text(data["text/html"]), whole_page=True)
        elif "ename" in output:
            yield fenced(_text(f"{output['ename']}: {output['evalue']}"), "output")
        elif printed := _text(output.get("text") or data.get("text/plain", "")):
            yield fenced(printed, "output")
        elif data.keys() - {"text/plain"}:
            yield _OTHER


def _contained(markdown: str) -> str:
    """A cell that leaves a fence, a comment or a script open is written as prose, or it would swallow later cells."""
    if not re.search("```|~~~|<", markdown):
        return markdown
    from markdown_it import MarkdownIt

    last = MarkdownIt().disable("inline").parse(f"{markdown}\n\n# end")[-1]
    return markdown if last.type == "heading_close" else escape(markdown)


def _text(source: str | list[str]) -> str:
    return _COLOUR.sub("", "".join(source)).strip("\n").rstrip()
