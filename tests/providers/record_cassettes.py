"""Records a cassette for each engine: `python tests/providers/record_cassettes.py [--live] [ENGINE ...]`."""

import argparse
import tempfile
from datetime import UTC, datetime
from pathlib import Path

import vcr
import yaml
from standins import STAND_INS

from websearch_core import SearchError, WebSearch
from websearch_core.providers import BUILT_IN
from websearch_core.testing import vcr_config
from websearch_core.testing.loopback import LoopbackServer

FOLDER = Path(__file__).parent.parent / "cassettes" / "engines"
KINDS = {kind.name: kind for kind in BUILT_IN}
#: Takes the place of a stand-in's port, which changes at each run.
STAND_IN_URL = "http://127.0.0.1:1"
SEARCHES = [
    {"query": "how to brew green tea", "max_results": 3},
    {"query": "绿茶", "max_results": 2, "time_range": "year"},
]
FAILING = {"query": "a search that fails", "max_results": 1}


def outcome_of(provider, search):
    """What a replay must give again."""
    try:
        found = WebSearch(providers=[provider]).search(**search, timeout=60)
    except SearchError as error:
        return {"outcome": error.attempts[-1].outcome}
    return {"outcome": found.attempts[-1].outcome, "results": [f"{r.url} {r.date}".strip() for r in found]}


def record(path, provider, failing, source, server_url=STAND_IN_URL):
    """`failing` is a provider whose search will fail, or None. The file changes only if the other searches work."""
    steps = [(provider, search) for search in SEARCHES] + ([(failing, FAILING)] if failing else [])
    with tempfile.TemporaryDirectory() as folder:
        with vcr.use_cassette(f"{folder}/new.yaml", **vcr_config(record_mode="all")):
            searches = [{"search": search, "gives": outcome_of(engine, search)} for engine, search in steps]
        outcomes = [step["gives"]["outcome"] for step in searches[: len(SEARCHES)]]
        if outcomes[0] != "ok" or outcomes[1] not in ("ok", "empty"):
            return f"not recorded: {', '.join(outcomes)}"
        cassette = yaml.safe_load(Path(folder, "new.yaml").read_text(encoding="utf-8"))
    settings = {name: getattr(provider, name) for name in STAND_INS[provider.name].settings}
    about = {
        "recorded_against": source,
        "recorded_on": datetime.now(UTC).date().isoformat(),
        "settings": {"base_url": str(provider.address.copy_with(userinfo=b"", query=None)), **settings},
        "searches": searches,
    }
    text = yaml.safe_dump({"about": about, **cassette}, allow_unicode=True, sort_keys=False, width=120)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text.replace(server_url, STAND_IN_URL), encoding="utf-8")
    return "recorded"


def record_stand_in(name, path):
    service = STAND_INS[name]()
    failure = next(
        reply for outcome, reply in service.failures.values() if outcome not in ("unavailable", "rate_limited")
    )

    def respond(request):
        return failure if "fails" in f"{request.query} {request.body}" else service(request)

    with LoopbackServer(respond) as server:
        provider = service.provider(server.url)
        return record(path, provider, provider, "a stand-in on loopback, not the real service", server.url)


def record_live(name, path):
    provider = KINDS[name]()
    if provider.problem:
        return f"not recorded: {provider.problem}"
    needs_key = provider.key_variables and not provider.key_optional
    return record(path, provider, KINDS[name]("not-a-real-key") if needs_key else None, "the live service")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("engines", nargs="*", metavar="ENGINE", help="by default, all")
    parser.add_argument("--live", action="store_true", help="ask the real services, with keys from the environment")
    arguments = parser.parse_args()
    if unknown := set(arguments.engines) - set(KINDS):
        parser.error(f"unknown engines: {', '.join(sorted(unknown))}")
    if arguments.live and not arguments.engines:
        parser.error("with --live, name the engines to ask")
    recorder = record_live if arguments.live else record_stand_in
    reports = {name: recorder(name, FOLDER / f"{name}.yaml") for name in arguments.engines or KINDS}
    print("\n".join(f"{name}: {report}" for name, report in reports.items()))
    return any(report != "recorded" for report in reports.values())


if __name__ == "__main__":
    raise SystemExit(main())
