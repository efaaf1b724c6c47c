"""The arguments of each call, read as people and models type them."""

from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from ..formats import MAX_BYTES
from ..text.clean import one_line
from ..text.typed import Flag, Seconds, Whole, bare
from .policy import split_globs


def _words(value: object) -> str:
    return one_line(" ".join(map(str, value)) if isinstance(value, list) else str(value))


class _Options(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


class ClientOptions(_Options):
    render: Annotated[Flag | Path, Field(union_mode="left_to_right"), BeforeValidator(bare)] = False
    max_bytes: Annotated[Whole, Field(gt=0)] = MAX_BYTES


class FetchOptions(_Options):
    start: Annotated[Whole, Field(ge=0)] = 0
    find: Annotated[str, Field(max_length=5000), BeforeValidator(_words)] = ""
    max_chars: Annotated[Whole, Field(gt=0)] = 20_000
    timeout: Seconds = 20.0
    whole_page: Flag = False
    fresh: Flag = False
    image: Flag = False


class BatchOptions(_Options):
    concurrency: Annotated[Whole, Field(gt=0, le=64)] = 4
    whole_page: Flag = False
    timeout: Seconds


class CrawlOptions(BatchOptions):
    max_pages: Annotated[Whole, Field(gt=0)] = 5000
    max_depth: Annotated[Whole, Field(ge=0)] | None = None
    include: Annotated[tuple[str, ...], BeforeValidator(split_globs)] = ()
    exclude: Annotated[tuple[str, ...], BeforeValidator(split_globs)] = ()
    sitemaps: Flag | None = None
