"""Runs every benchmark, or those named: python tests/benchmarks [search] [extraction] ..."""

import subprocess
import sys
from pathlib import Path

SEARCHING = ["search", "parts", "start", "pool", "engines", "soak"]
FORMATS = ["extraction", "metadata", "products", "documents", "pdf_tables", "office", "ocr"]
READING = ["passages", "citations", "agents", "browser", "crawl", "interfaces"]

for name in sys.argv[1:] or [*SEARCHING, *FORMATS, *READING]:
    print(f"\n## {name}\n", flush=True)
    subprocess.run([sys.executable, Path(__file__).with_name(f"{name}.py")], check=True)
