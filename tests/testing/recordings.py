"""Running a function under a cassette, and again from it."""

import socket
from unittest import mock

import vcr
import yaml

from websearch_core.testing import vcr_config


def record(path, function, **settings):
    with vcr.use_cassette(path, **vcr_config(**settings)):
        return function()


def replay(path, function, **settings):
    """With no way to the network."""
    with mock.patch.object(socket, "getaddrinfo", None), mock.patch.object(socket.socket, "connect", None):
        return record(path, function, record_mode="none", **settings)


def twice(path, function):
    """Record, replay, and return what both gave."""
    recorded = record(path, function)
    assert replay(path, function) == recorded
    return recorded


def set_seconds(path, change):
    """Rewrite how long each reply took. `change` gets its URL."""
    cassette = yaml.safe_load(path.read_bytes())
    for entry in cassette["interactions"]:
        entry["response"]["websearch"]["seconds"] = change(entry["request"]["uri"])
    path.write_text(yaml.safe_dump(cassette))
