"""When a connection is used again, and when it must not be."""

import socket
import threading

import pytest

from programs import wait_until
from replies import KEY, answer, fake
from websearch_core import WebFetch, WebSearch
from websearch_core.net import pool
from websearch_core.providers import Tavily


def reply(text, status=200):
    return f"HTTP/1.1 {status} X\r\ncontent-type: text/plain\r\ncontent-length: {len(text)}\r\n\r\n{text}".encode()


@pytest.fixture
def raw_server():
    """Gives each new connection to the next function, as a plain socket."""
    listener, opened = socket.create_server(("127.0.0.1", 0)), []

    def start(*handlers):
        def run():
            for handler in handlers:
                opened.append(listener.accept()[0])
                opened[-1].recv(65536)
                handler(opened[-1])

        threading.Thread(target=run, daemon=True).start()
        return f"http://127.0.0.1:{listener.getsockname()[1]}"

    yield start
    for each in (listener, *opened):
        each.close()


def read(url):
    return WebFetch(allow_networks="127.0.0.0/8").fetch(url).content


def fresh(connection):
    connection.sendall(reply("fresh"))


@pytest.mark.parametrize("unasked", [reply("stale"), reply("", 408), reply("stale")[:20]])
def test_what_arrives_on_an_idle_connection_answers_nobody(raw_server, unasked):
    is_idle, is_sent = threading.Event(), threading.Event()

    def talkative(connection):
        connection.sendall(reply("first"))
        is_idle.wait()
        connection.sendall(unasked)
        is_sent.set()

    url = raw_server(talkative, fresh)
    assert read(f"{url}/one") == "first"
    is_idle.set()
    is_sent.wait()
    assert read(f"{url}/two") == "fresh"


@pytest.mark.parametrize("extra", [reply("stale"), reply("stale")[:-2], b"\0junk"])
def test_a_second_reply_in_the_same_packet_answers_nobody(raw_server, extra):
    url = raw_server(lambda connection: connection.sendall(reply("first") + extra), fresh)
    assert [read(f"{url}/one"), read(f"{url}/two")] == ["first", "fresh"]


def test_a_408_that_crosses_the_next_request_is_not_its_answer(raw_server):
    def tired(connection):
        connection.sendall(reply("first"))
        connection.recv(65536)
        connection.sendall(reply("", 408))

    url = raw_server(tired, fresh)
    assert [read(f"{url}/one"), read(f"{url}/two")] == ["first", "fresh"]


def test_idle_connections_are_closed(serve, monkeypatch):
    monkeypatch.setattr(pool, "IDLE_SECONDS", 0.05)
    server = serve(answer("a"))
    assert WebSearch([Tavily(KEY, base_url=server.url)]).search("tea")
    wait_until(lambda: not server._server.connections)


def test_a_connection_that_the_server_dropped_is_replaced_unnoticed(serve):
    def hang_up(_):
        raise ConnectionResetError

    web = WebSearch([Tavily(KEY, base_url=serve(answer("a"), hang_up, answer("b")).url), fake("other")])
    assert [web.search(query).providers_tried for query in ("one", "two")] == [["tavily"]] * 2
