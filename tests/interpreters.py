"""Running code in a new interpreter."""

import subprocess
import sys
import textwrap


def python(code):
    """The words that the code prints. It must end well, with nothing on stderr."""
    done = subprocess.run(
        [sys.executable, "-W", "ignore::DeprecationWarning", "-c", textwrap.dedent(code)],
        capture_output=True,
        text=True,
        timeout=180,
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.split()
