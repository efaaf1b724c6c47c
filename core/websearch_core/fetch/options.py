"""The arguments of each call, read as people and models type them."""

from typing import Annotated

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from ..text.clean import one_line
from ..text.typed import Flag, Seconds, Whole


class FetchOptions(BaseModel):
    """The arguments of `fetch`."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    start: Annotated[Whole, Field(ge=0)] = 0
    find: Annotated[
        str,
        Field(max_length=5000),
        BeforeValidator(lambda v: one_line(" ".join(map(str, v)) if isinstance(v, list) else str(v))),
    ] = ""
    max_chars: Annotated[Whole, Field(gt=0)] = 20_000
    timeout: Seconds = 20.0
    whole_page: Flag = False
