"""The product as a newcomer gets it: in a new environment, outside the checkout."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from replies import answer

ROOT = Path(__file__).parents[2]
pytestmark = pytest.mark.skipif(not os.environ.get("CI"), reason="installs packages, so it runs only through .ci/run")


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_it_installs_and_searches(source, tmp_path, serve):
    def run(*command, check=True, **environment):
        done = subprocess.run(
            list(map(str, command)), cwd=tmp_path, env=os.environ | environment, capture_output=True, text=True
        )
        assert not (check and done.returncode), done.stderr
        return done.stdout + done.stderr

    uv, python = (sys.executable, "-m", "uv"), tmp_path / "env/bin/python"
    run(*uv, "venv", "--python", sys.executable, "env")
    package = f"git+{ROOT.as_uri()}"
    if source == "wheel":
        run(*uv, "build", ROOT, "--out-dir", "dist")
        [package] = tmp_path.glob("dist/*.whl")
    run(*uv, "pip", "install", "--python", python, package)

    websearch = tmp_path / "env/bin/websearch"
    assert "] About a" in run(websearch, "search", "tea", SEARXNG_URL=serve(answer("a")).url)
    assert "] How to brew green tea" in run(websearch, "demo")
    for extra in ("langchain", "llamaindex"):
        assert f"websearch-tools[{extra}]" in run(python, "-c", f"import {extra}_websearch", check=False)
    assert "websearch-tools[server]" in run(websearch, "serve", check=False)
    assert "websearch-tools[redis]" in run(websearch, "engines", check=False, WEBSEARCH_STORE="redis://127.0.0.1:9")
    typed = {path.parent.name for path in tmp_path.glob("env/lib/*/site-packages/*websearch*/py.typed")}
    assert typed == {"websearch_core", "langchain_websearch", "llamaindex_websearch"}
