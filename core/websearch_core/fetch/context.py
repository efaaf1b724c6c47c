"""What a reader is told about the page that it reads."""

from dataclasses import dataclass
from typing import Any, Self

from ..runtime.context import CallContext


@dataclass(frozen=True)
class PageContext(CallContext):
    """The call context for one page. A reader stops waiting for the network at `deadline`, so the next has time."""

    #: When the whole call ends. Converting a download may take until then.
    final_deadline: float
    #: Whether to keep all of an HTML page, and not only its main content.
    whole_page: bool = False

    @classmethod
    def of(cls, context: CallContext, **details: Any) -> Self:
        return cls(**{"final_deadline": context.deadline, **vars(context), **details})
