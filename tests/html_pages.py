"""Parts from which the tests of HTML extraction build their pages."""

import pytest

URL = "https://docs.example/guide/tides?v=1"
SENTENCE = "The sea rises twice a day, and falls twice, because the moon pulls on the water of the whole earth."
PROSE = f"<p>{SENTENCE}</p>" * 12
MENU = "<ul>" + "".join(f'<li><a href="/{n}">Chaff link {n}</a></li>' for n in range(8)) + "</ul>"
CHAFF = "<p>Chaff that runs on for as long as a real sentence does, so that its length does not give it away.</p>"

# Extraction reads a plain page by rules, and scores the lines of one that is dressed for social media.
SITE_HEAD = '<meta property="og:title" content="Tides">'
on_both_kinds = pytest.mark.parametrize("head", ["", SITE_HEAD], ids=["manual", "site"])
