"""How much of what office files show and hide each reader gives, and the CPU time of large files.

python tests/benchmarks/office.py
"""

import io
import random
import re
import sys
import time
from pathlib import Path

import anydoc
import docx
import mammoth
import openpyxl
import pptx

sys.path.insert(0, str(Path(__file__).parents[1]))

from office_files import (
    SECRET,
    WORD_PIECES,
    generated_deck,
    generated_word,
    generated_workbook,
    missing,
    run,
    saved,
    unzipped,
    word_file,
    zipped,
)
from websearch_core.formats import read


def by_mammoth(body):
    html = mammoth.convert_to_html(io.BytesIO(body)).value
    for tag, mark in {
        "</?sup>": "^",
        "</?sub>": "~",
        "</?s>": "~~",
        "<input[^>]*checked[^>]*>": "☒",
        "<input[^>]*>": "☐",
    }.items():
        html = re.sub(tag, mark, html)
    return re.sub("<[^>]*>", "", html)


READERS = {
    "This library": lambda body: read(body, "", "").text,
    "anydoc alone": anydoc.to_markdown_bytes,
    "mammoth": by_mammoth,
    "python-docx": lambda body: "\n".join(paragraph.text for paragraph in docx.Document(io.BytesIO(body)).paragraphs),
}


def plain(text):
    return text.strip().replace("\\", "").replace("\u2011", "-").replace("μ", "µ")


def large_workbook(rows):
    book, chance = openpyxl.Workbook(write_only=True), random.Random(1)
    sheet = book.create_sheet()
    sheet.append(list("abcdefghijkl"))
    for number in range(rows):
        sheet.append([f"name {number}", "Hull", chance.random(), *(chance.randint(1, 9999) for _ in range(9))])
    return saved(book)


def large_word_file(paragraphs):
    files, runs = unzipped(saved(word_file())), run("The report says that ") + run("tides", "<w:b/>") + run(" rise.")
    body = f"<w:body>{f'<w:p>{runs}</w:p>' * paragraphs}".encode()
    return zipped(files | {"word/document.xml": files["word/document.xml"].replace(b"<w:body>", body)})


def large_deck(slides):
    deck = pptx.Presentation()
    for number in range(slides):
        slide = deck.slides.add_slide(deck.slide_layouts[1])
        slide.shapes.title.text, slide.placeholders[1].text = f"Tide {number}", "A point\n" * 8
    return saved(deck)


def time_large_files():
    print("\n| File | Seconds of CPU |\n| --- | --- |")
    for make, size in (large_workbook, 8000), (large_workbook, 80_000), (large_word_file, 20_000), (large_deck, 300):
        body, began = make(size), time.process_time()
        read(body, "", "")
        print(f"| {make.__name__}({size}) | {time.process_time() - began:.2f} |")


def main():
    print("| Reader | Kinds of Word content right | Wrong |\n| --- | --- | --- |")
    files = {kind: saved(word_file(xml)) for kind, (xml, _) in WORD_PIECES.items()}
    for name, reader in READERS.items():
        wrong = [kind for kind, body in files.items() if plain(reader(body)) != plain(WORD_PIECES[kind][1])]
        print(f"| {name} | {len(files) - len(wrong)} of {len(files)} | {', '.join(wrong)} |")
    print("\n| Files | Texts shown | Found in order | Files that leak |\n| --- | --- | --- | --- |")
    for generate in generated_word, generated_deck, generated_workbook:
        cases = [generate(random.Random(seed)) for seed in range(2000, 2050)]
        texts = [read(body, "", "").text for body, _ in cases]
        total = sum(len(shown) for _, shown in cases)
        lost = sum(len(missing(shown, text)) for (_, shown), text in zip(cases, texts, strict=True))
        print(f"| {generate.__name__} | {total} | {total - lost} | {sum(SECRET in text for text in texts)} |")


if __name__ == "__main__":
    main()
    time_large_files()
