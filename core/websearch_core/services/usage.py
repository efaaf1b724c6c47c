"""What a vendor says about the cost of one request."""

import re
from typing import NamedTuple, Self

from ..text.data import number


class Usage(NamedTuple):
    #: In the vendor's own unit. None if the reply does not say.
    credits: float | None = None
    request_id: str = ""

    @classmethod
    def of(cls, credits: object = None, request_id: object = None) -> Self:
        """Read values as a vendor sent them. One that does not look like a cost or an id is left out."""
        is_id = isinstance(request_id, str) and re.fullmatch(r"[\w.:=+/-]{1,128}", request_id, re.ASCII)
        return cls(number(credits), str(request_id) if is_id else "")
