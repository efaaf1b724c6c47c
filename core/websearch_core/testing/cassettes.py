"""Settings for vcrpy that make a recording safe to commit and certain to replay, and a way to freeze the web."""

import contextlib
import os
from collections.abc import Iterator
from typing import Any

from ..net import secrets
from .model_requests import without_our_tools
from .scrubbing import scrub_request, scrub_response
from .switching import MARK, current_cassette, follow_cassettes, switched_to

_MATCH_ON = ("method", "scheme", "host", "port", "path", "query", "body")


def vcr_config(**overrides: Any) -> dict[str, Any]:
    """Keyword arguments for `vcr.use_cassette` or `vcr.VCR`, or the value of pytest-recording's `vcr_config` fixture.

    While such a cassette is open, each call runs as it would on a new client, whatever ran before it. `overrides`
    takes any setting of vcrpy; hooks and patches are added to ours.
    """
    _mask_vcr_logs()
    follow_cassettes()
    added = {
        "before_record_request": (_without_our_tools, scrub_request),
        "before_record_response": (scrub_response,),
        "custom_patches": (MARK,),
    }
    config: dict[str, Any] = {"match_on": _MATCH_ON, "decode_compressed_response": True, **overrides}
    for name, ours in added.items():
        theirs = overrides.get(name) or ()
        config[name] = (*([theirs] if callable(theirs) else theirs), *ours)
    return config


@contextlib.contextmanager
def freeze_web(path: str | os.PathLike[str]) -> Iterator[None]:
    """Replay the searches and pages that the cassette at `path` knows, and add new ones to it. It needs vcrpy.

    Nothing else is recorded or replayed, so a chat model runs live.
    """
    from vcr import matchers
    from vcr.cassette import Cassette
    from vcr.persisters.filesystem import FilesystemPersister
    from vcr.serializers import yamlserializer

    _mask_vcr_logs()
    cassette = Cassette.load(
        path=path,
        record_mode="new_episodes",
        match_on=[getattr(matchers, name) for name in _MATCH_ON],
        before_record_request=scrub_request,
        before_record_response=scrub_response,
        allow_playback_repeats=True,
    )
    try:
        with switched_to(cassette):
            yield
    finally:
        if cassette.dirty:
            entries = {"requests": cassette.requests, "responses": cassette.responses}
            FilesystemPersister.save_cassette(path, entries, yamlserializer)


def _mask_vcr_logs() -> None:
    secrets.redact_logs("vcr.request", "vcr.stubs.httpx_stubs")  # these log each URL before it is scrubbed


def _without_our_tools(request: Any) -> Any:
    cassette = current_cassette()
    return without_our_tools(request, cassette.tool_names if cassette else set())
