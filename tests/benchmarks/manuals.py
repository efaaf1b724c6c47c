"""Debian's HTML manuals, and how much of their content survives extraction."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import turbohtml


class Manual(NamedTuple):
    """Where a package puts its pages, and selectors for their content and for the controls in it, which may go."""

    package: str
    generator: str
    pages: str
    content: str
    controls: str = ""


_DOCBOOK = "body > :not(.navheader, .navfooter)"
_RUSTDOC_CONTROLS = "button, .out-of-band, .srclink, .rightside, summary.hideme, .notable-traits"
_ASCIIDOC = "#header, #content, #footnotes"
_PUBLICAN = "body > :not(#banner, #title, .docnav)"
_DOXYGEN = "div.header .headertitle, div.contents"
TUNING = [
    Manual("python3.11-doc", "Sphinx", "doc/python3.11/html/**/*.html", "[role=main]"),
    Manual("postgresql-doc-15", "DocBook", "doc/postgresql-doc-15/html/*.html", _DOCBOOK),
    Manual("git-doc", "AsciiDoc", "doc/git-doc/**/*.html", _ASCIIDOC),
    Manual("libjsoncpp-doc", "Doxygen", "doc/libjsoncpp-doc/*.html", _DOXYGEN, ".lineno, .ttc"),
    Manual("libffi-dev", "Texinfo", "doc/libffi8/html/*.html", "body", "div.header"),
    Manual("mkdocs-doc", "MkDocs", "doc/mkdocs/html/**/*.html", "[role=main]"),
    Manual("cargo-doc", "rustdoc", "doc/cargo/doc/syn/**/*.html", "#main-content", _RUSTDOC_CONTROLS),
    Manual("libcommons-io-java-doc", "Javadoc", "doc/libcommons-io-java/api/org/**/*.html", "main"),
    Manual("debian-reference-zh-cn", "DocBook, Chinese", "debian-reference/*.zh-cn.html", _DOCBOOK, ".navfooter"),
    Manual(
        "apache2-doc", "Apache XSLT", "doc/apache2-doc/manual/en/**/*.html", "#page-content", "#quickview, .toplang"
    ),
    Manual("python-django-doc", "Sphinx", "doc/python-django-doc/html/[!_]*/**/*.html", "#yui-main"),
    Manual("libeigen3-doc", "Doxygen", "doc/libeigen3-dev/html/*.html", _DOXYGEN, ".lineno, .ttc"),
    Manual("rust-doc", "mdBook", "doc/rust-doc/html/book/*.html", "main"),
    Manual("libcommons-lang3-java-doc", "Javadoc", "doc/libcommons-lang3-java/api/org/**/*.html", "main"),
    Manual("ntpsec-doc", "Asciidoctor", "doc/ntpsec-doc/html/*.html", _ASCIIDOC),
    Manual("maint-guide-zh-cn", "DocBook, Chinese", "doc/maint-guide-zh-cn/html/*.html", _DOCBOOK, ".navfooter"),
    Manual("libgtk-4-doc", "gi-docgen", "doc/libgtk-4-doc/gtk4/*.html", "#main", ".srclink"),
    Manual("libglib2.0-doc", "GTK-Doc", "gtk-doc/html/glib/*.html", "body > :not(.navigation, .footer)"),
    Manual("libghc-aeson-doc", "Haddock", "doc/libghc-aeson-doc/html/*.html", "#content", "a.link"),
    Manual("asciidoctor-doc", "RDoc", "doc/asciidoctor-doc/html/**/*.html", "main", ".method-click-advice"),
    Manual("gnuplot-doc", "LaTeX2HTML", "doc/gnuplot/htmldocs/*.html", "body", ".navigation"),
    Manual("cppreference-doc-en-html", "MediaWiki", "cppreference/doc/html/en/**/*.html", "#content", ".t-navbar"),
    Manual("libflac-doc", "Doxygen", "doc/libflac-doc/api/*.html", _DOXYGEN, ".lineno, .ttc"),
    Manual("nodejs-doc", "Node's own", "doc/nodejs/api/[b-z]*.html", "#apicontent", ".srclink, button"),
    Manual("debian-handbook", "Publican", "doc/debian-handbook/html/zh-CN/*.html", _PUBLICAN),
    Manual("erlang-doc", "erl_docgen", "doc/erlang-doc/lib/*/doc/html/*.html", "#content", ".footer"),
    Manual("libvirt-doc", "Docutils", "doc/libvirt-doc/html/*.html", "#body"),
    Manual(
        "python-pandas-doc",
        "Sphinx, PyData",
        "doc/python-pandas-doc/html/reference/api/*.html",
        "main",
        ".prev-next-area",
    ),
]
UNSEEN = [
    Manual("cmake-doc", "Sphinx", "doc/cmake-data/html/**/*.html", "[role=main]"),
    Manual("debian-faq-zh-cn", "DocBook, Chinese", "doc/debian/FAQ/zh-cn/*.html", _DOCBOOK, ".navfooter"),
    Manual("openjdk-17-doc", "Javadoc", "doc/openjdk-17-jre-headless/api/java.base/java/**/*.html", "main"),
    Manual("maxima-doc", "Texinfo", "doc/maxima-doc/html/*.html", "body", "div.header"),
    Manual("qtbase5-doc-html", "QDoc", "qt5/doc/qtcore/*.html", ".mainContent", ".sidebar, .naviNextPrevious"),
    Manual("python-attr-doc", "Sphinx, Furo", "doc/python-attr-doc/html/*.html", "[role=main]"),
    Manual("racket-doc", "Scribble", "doc/racket/guide/*.html", ".main", ".navsettop, .navsetbottom, .versionbox"),
    Manual("docutils-doc", "Docutils", "doc/docutils-doc/docs/**/*.html", "main, .document"),
    Manual("gimp-help-en", "DocBook", "gimp/2.0/help/en/*.html", _DOCBOOK),
    Manual("postfix-doc", "Plain HTML", "doc/postfix/html/*.html", "body"),
]

_UNITS = "h1, h2, h3, h4, h5, h6, p, li, dt, dd, td, th, pre"
_BLOCKS = f"{_UNITS}, div, ul, ol, dl, table, blockquote, section, details, summary, br, sup, sub"
_NOT_SHOWN = "script, style, noscript, svg, select, [hidden], [style*='display:none'], [style*='display: none']"
# What Markdown adds to the text: images, the targets of links, and the language of a fence.
_ADDED = re.compile(
    r"!\[[^\]\n]*\]\([^\s)]*\)|(?<=\])\(<?[a-z]+:(?:\\.|[^\s()]|\([^\s()]*\))*\)|```[\w+#]+$", re.MULTILINE
)
_NOT_LETTERS = re.compile(r"[\W_]+")
_CUT = "\ue000"


class Outcome(NamedTuple):
    """The lines of a page's content that are missing, and the sizes of content and output, in letters and digits."""

    path: Path
    lost: list[str]
    wanted: int
    got: int

    @property
    def lean(self) -> bool:
        return self.got <= 1.1 * self.wanted


def sample(manual: Manual, most: int) -> list[Path]:
    """Return up to `most` pages, evenly spread over the manual. A manual that is not installed has none."""
    paths = sorted(path for path in Path("/usr/share").glob(manual.pages) if path.is_file())
    return paths if len(paths) <= most else [paths[at * len(paths) // most] for at in range(most)]


def check(manual: Manual, extractor: Callable[[bytes, str], str], most: int) -> Iterator[Outcome]:
    for path in sample(manual, most):
        body = path.read_bytes()
        lines, wanted = _reference(body, manual)
        if lines:
            got = _letters(_ADDED.sub("", extractor(body, f"https://docs.example/manual/{path.name}")))
            lost = [line for line in lines if _letters(line) not in got and _letters(_ADDED.sub("", line)) not in got]
            yield Outcome(path, lost, wanted, len(got))


def _reference(body: bytes, manual: Manual) -> tuple[list[str], int]:
    """Return the lines of every heading, paragraph, list item, cell and code block, and the size of the content."""
    page = turbohtml.parse(body).remove(_NOT_SHOWN)
    parts = page.select(f":is({manual.content}):not(:is({manual.content}) *)")
    size, lines = sum(len(_letters(part.text)) for part in parts), []
    for part in parts:
        if manual.controls:
            part.remove(manual.controls)
        for block in part.select(_BLOCKS):
            block.insert_before(turbohtml.Text(_CUT))
            block.insert_after(turbohtml.Text(_CUT))
        for unit in [part] if part.matches(_UNITS) else part.select(f":is({_UNITS}):not(:scope :is({_UNITS}) *)"):
            lines += filter(_letters, unit.text.split(_CUT))
    return lines, size


def _letters(text: str) -> str:
    return _NOT_LETTERS.sub("", text)
