"""`websearch doctor`."""

from command import websearch

from programs import free_port
from replies import KEY, answer
from websearch_core.providers import BUILT_IN
from websearch_core.testing.loopback import Response


def test_doctor_shows_the_chains_and_spots_misspelt_variables():
    typos = {
        "TAVILY_APIKEY": KEY,
        "searxng_url": "x",
        "WEBSEARCH_PRIORTY": "x",
        "WEBSEARCH_COLOUR": "x",
        "JINA_API_KEY": "x",
        "WEBSEARCH_BRAVE_DAILY_LIMIT": "5",
        "GROQ_API_KEY": "x",
    }
    done = websearch("doctor", BRAVE_API_KEY=KEY, BOCHA_API_KEY=KEY, **typos)
    assert "English query: brave → bocha\nChain for a Chinese query: bocha → brave" in done.stdout
    assert done.stdout.partition("Problems:\n")[2].splitlines() == [
        "- TAVILY_APIKEY is not read. Did you mean TAVILY_API_KEY?",
        "- WEBSEARCH_COLOUR is not read: there is no such setting.",
        "- WEBSEARCH_PRIORTY is not read. Did you mean WEBSEARCH_PRIORITY?",
        "- searxng_url is not read. Did you mean SEARXNG_URL?",
    ]
    assert (done.exit_code, websearch("doctor").exit_code) == (1, 0)


def test_doctor_live_asks_each_engine_once_and_shows_no_secret(serve):
    down, up = serve(Response({"detail": KEY}, 503)), serve(answer("a"))
    done = websearch(
        "doctor",
        "--live",
        TAVILY_API_KEY=KEY,
        WEBSEARCH_TAVILY_URL=down.url,
        SEARXNG_URL=up.url.replace("//", "//me:hunter2@"),
    )
    assert (done.exit_code, len(down.requests), len(up.requests)) == (1, 1, 1)
    assert "tavily (unavailable): HTTP 503: the service has a fault" in done.stdout
    assert "searxng        ok" in done.stdout
    assert KEY not in done.stdout
    assert "hunter2" not in done.stdout


def test_doctor_finds_broken_settings():
    store = f"redis://:hunter2@127.0.0.1:{free_port()}"
    done = websearch("doctor", WEBSEARCH_STORE=store, WEBSEARCH_ENGINE="brave", SSL_CERT_FILE="missing.pem")
    problems = done.stdout.partition("Problems:")[2]
    assert all(name in problems for name in ("WEBSEARCH_STORE", "BRAVE_API_KEY", "SSL_CERT_FILE"))
    assert "hunter2" not in done.output
    assert "WEBSEARCH_KEYLESS" in websearch("doctor", WEBSEARCH_KEYLESS="nope").stdout.partition("Problems:")[2]


def test_doctor_reads_certificate_variables_as_a_request_does():
    assert websearch("doctor", SSL_CERT_FILE=f'"{__file__}"').exit_code == 0
    assert "- CURL_CA_BUNDLE names a path" in websearch("doctor", CURL_CA_BUNDLE="missing.pem").stdout


def test_doctor_knows_that_a_reader_has_no_limits():
    assert "READER_RATE_LIMIT is not read" in websearch("doctor", WEBSEARCH_JINA_READER_RATE_LIMIT="1").stdout


def test_doctor_says_how_to_set_a_contact_and_does_not_show_it():
    assert "Set WEBSEARCH_CONTACT" in websearch("doctor").stdout
    done = websearch("doctor", WEBSEARCH_CONTACT="ops@a.example")
    assert (done.exit_code, "Contact: set" in done.stdout, "ops@" in done.stdout) == (0, True, False)


def test_doctor_live_sends_nothing_to_an_engine_that_was_not_named(serve):
    others = serve(answer("a"))
    environment = {"SEARXNG_URL": serve(answer("a")).url}
    for engine in (kind.name.upper() for kind in BUILT_IN if kind.named_only):
        environment |= {f"WEBSEARCH_{engine}_URL": others.url, f"{engine}_API_KEY": KEY}
    assert "searxng        ok" in websearch("doctor", "--live", **environment).stdout
    assert others.requests == []
    assert "perplexity     ok" in websearch("doctor", "--live", WEBSEARCH_ENGINE="perplexity", **environment).stdout
