"""Runs every benchmark, or those named: python tests/benchmarks [search] [parts] [soak] [extraction] [passages]"""

import subprocess
import sys
from pathlib import Path

for name in sys.argv[1:] or ["search", "parts", "soak", "extraction", "passages"]:
    print(f"\n## {name}\n", flush=True)
    subprocess.run([sys.executable, Path(__file__).with_name(f"{name}.py")], check=True)
