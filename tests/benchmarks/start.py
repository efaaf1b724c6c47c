"""How long `websearch search` and `websearch fetch` take from start to exit, with the default store on disk."""

import subprocess
import sys
import tempfile
import time
from statistics import median

from websearch_core.testing.loopback import LoopbackServer, Response

PAGE = "<title>Tea</title><article>" + "<p>Brew green tea at about eighty degrees for two minutes.</p>" * 30
RESULTS = {"results": [{"title": "Tea", "url": "https://tea.example/", "content": "Brew it for two minutes."}]}
RUNS = 11


def seconds(arguments, environment):
    start = time.perf_counter()
    command = [sys.executable, "-m", "websearch_core", *arguments]
    subprocess.run(command, env=environment, stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - start


def main():
    with (
        LoopbackServer(lambda request: Response(RESULTS if request.body else PAGE)) as server,
        tempfile.TemporaryDirectory() as folder,
    ):
        environment = {"TAVILY_API_KEY": "key", "WEBSEARCH_TAVILY_URL": server.url, "WEBSEARCH_STORE": f"{folder}/a.db"}
        commands = {
            "search": lambda n: ["search", f"tea {n}"],
            "fetch": lambda n: ["fetch", f"{server.url}/{n}", "--allow-network", "127.0.0.1"],
        }
        print("| Command | Median ms |\n| --- | --- |")
        for name, arguments in commands.items():
            times = [seconds(arguments(n), environment) for n in range(RUNS)]
            print(f"| `websearch {name}` | {median(times) * 1000:.0f} |")


if __name__ == "__main__":
    main()
