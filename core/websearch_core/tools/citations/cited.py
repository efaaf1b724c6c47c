"""What `cite` gives back."""

from dataclasses import asdict, dataclass
from typing import Any, Literal

from ...display import render_card
from ...version import ARTIFACT_VERSION


@dataclass(frozen=True)
class CitedSource:
    """A page that the answer cites."""

    number: int
    id: str
    url: str
    title: str
    date: str
    link: str  # the URL, opened at the quoted words or the PDF's page if they are known
    pages: tuple[int, ...] = ()  # the pages of a PDF that were quoted


@dataclass(frozen=True)
class Problem:
    """Something in the answer that the tools' results do not back."""

    kind: Literal["unknown_source", "unseen_url", "quote_not_found"]
    text: str  # the id, the URL or the quotation, as the answer has it
    message: str

    def __str__(self) -> str:
        return self.message


@dataclass(frozen=True)
class Cited:
    """An answer with numbered citations. `text` is Markdown: `answer`, then the list of sources."""

    text: str
    answer: str
    sources: list[CitedSource]
    problems: list[Problem]

    def __str__(self) -> str:
        return self.text

    def to_artifact(self) -> dict[str, Any]:
        """Plain JSON, which `render_card` can show."""
        sources = [asdict(source) | {"pages": list(source.pages)} for source in self.sources]
        return {"kind": "answer", "version": ARTIFACT_VERSION, **asdict(self), "sources": sources}

    def _repr_html_(self) -> str:
        return render_card(self.to_artifact())
