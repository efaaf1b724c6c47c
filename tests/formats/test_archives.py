"""Files that hold other files: gzip, ZIP and e-mail."""

import gzip
import io
import zipfile
from email.message import EmailMessage

import docx
import pytest

from office_files import zipped
from pdfs import make_pdf
from websearch_core import FetchError
from websearch_core.formats import Download, read
from websearch_core.formats.conversion import Conversion
from websearch_core.formats.document import Document, Options
from websearch_core.formats.registry import format_of

URL = "https://docs.example/data.zip"


def opened(body, member, url=URL, **options):
    result = Download(url, "", body)
    while not isinstance(result, Document):
        result = format_of(result).convert(result, Options(member=member, **options))
    return result


def test_text_of_several_members_is_read_whole():
    body = gzip.compress("港口,高潮\n".encode()) + gzip.compress(b"Dover,6.7\n")
    document = read(body, "application/gzip", "https://docs.example/tides.csv.gz?v=1")
    assert (document.text, document.syntax) == ("港口,高潮\nDover,6.7\n", "csv")


async def test_a_gzipped_pdf():
    document = await Conversion(Download("", "application/x-gzip", gzip.compress(make_pdf(["Tides"]))), Options()).run()
    assert document.text == "<!-- page 1 -->\n\nTides"


@pytest.mark.parametrize(
    ("body", "reason", "says"),
    [
        (gzip.compress(b"a" * 1001), "too_large", "more than 1,000 bytes"),
        (gzip.compress(b"Tides")[:-9], "unreadable", "incomplete"),
        (gzip.compress(gzip.compress(b"Tides")), "unreadable", "holds another"),
        (gzip.compress(b"\0" * 500), "unreadable", "binary"),
    ],
    ids=["large", "cut", "nested", "binary"],
)
async def test_refusals(body, reason, says):
    with pytest.raises(FetchError, match=says) as caught:
        await Conversion(Download("", "", body), Options(max_bytes=1000)).run()
    assert caught.value.reason == reason


def test_text_in_an_archive_keeps_the_limit_for_text_and_a_pdf_does_not():
    text, pdf = b"# a\n" * 2_700_000, make_pdf(["Tides"]) + b" " * 11_000_000
    for body in gzip.compress(text, 1), zipped({"a.md": text}):
        with pytest.raises(FetchError, match="10 MB") as caught:
            opened(body, "a.md")
        assert caught.value.reason == "too_large"
    packed = Download(URL, "", gzip.compress(pdf, 1))
    assert format_of(packed).convert(packed, Options()).body == pdf


def test_a_zip_lists_its_files_and_each_opens_as_its_own_format():
    letter = docx.Document()
    letter.add_paragraph("High water")
    letter.save(file := io.BytesIO())
    files = {"a b/潮汐.csv": "x,y", "a b/": "", "l.docx": file.getvalue(), "log.md.gz": gzip.compress(b"# Log")}
    body = zipped(files, zipfile.ZIP_STORED)
    listing = read(body, "", URL)
    assert listing.members == ("a b/潮汐.csv", "l.docx", "log.md.gz")
    assert listing.text.splitlines()[0] == f"- [a b/潮汐.csv]({URL}#/a%20b/%E6%BD%AE%E6%B1%90.csv) (3 bytes)"
    assert [(each.text, each.syntax) for each in (opened(body, member) for member in listing.members)] == [
        ("x,y", "csv"),
        ("High water", "markdown"),
        ("# Log", "markdown"),
    ]


@pytest.mark.parametrize("encoding", ["gbk", "utf-8"])
@pytest.mark.parametrize("name", ["年度报告.txt", "数据.csv", "说明.txt", "你好.txt", "附件1.txt", "目录/表.csv"])
def test_names_in_an_unmarked_encoding(name, encoding):
    raw = name.encode(encoding)
    body = zipped({"#" * len(raw): "Tides"}).replace(b"#" * len(raw), raw)
    assert read(body, "", URL).members == (name,)
    assert opened(body, name).text == "Tides"


def test_files_of_one_name_can_each_be_opened():
    body = zipped({"a.txt": "one", "b.txt": "two"}).replace(b"b.txt", b"a.txt")
    assert [opened(body, member).text for member in read(body, "", URL).members] == ["one", "two"]


def with_entry_byte(body, offset, value):
    at = body.index(b"PK\x01\x02") + offset
    return body[:at] + bytes([value]) + body[at + 1 :]


@pytest.mark.parametrize(
    ("body", "says"),
    [
        (with_entry_byte(zipped({"a": "Tides"}), 8, 1), "password"),
        (with_entry_byte(zipped({"a": "Tides"}), 10, 9), "method"),
        (zipped({"a": zipped({"a": "Tides"})}), "holds another"),
        (zipped({"a": "a" * 1001}), "more than 1,000 bytes"),
        (zipped({"a": "Tides"})[:-30], "damaged"),
        (zipped({"b": "Tides"}), "no file of that name"),
    ],
    ids=["encrypted", "deflate64", "nested", "bomb", "cut", "missing"],
)
def test_a_member_that_cannot_be_read_says_why(body, says):
    with pytest.raises(FetchError, match=says):
        opened(body, "a", max_bytes=1000)


def test_a_message_gives_its_headers_and_text_and_opens_its_attachments():
    message = EmailMessage()
    message["Subject"], message["From"], message["Date"] = "三月价格", "Ada <a@b.example>", "4 Mar 2024 10:00 +0800"
    message.set_content("# 1 的价格是 5 元", charset="gb2312", cte="base64")
    message.add_attachment(b"a,b", "text", "csv", filename="价格.csv")
    url = "https://docs.example/a.eml"
    document = read(message.as_bytes(), "", url)
    assert document.text.split("\n\n")[::2] == [
        "# 三月价格",
        "\\# 1 的价格是 5 元",
        f"- [价格.csv]({url}#/%E4%BB%B7%E6%A0%BC.csv) (3 bytes)",
    ]
    assert (document.title, document.author, document.date) == ("三月价格", "Ada <a@b.example>", "2024-03-04")
    assert opened(message.as_bytes(), "价格.csv", url).text == "a,b"
    assert "not opened" in opened(zipped({"a.eml": message.as_bytes()}), "a.eml").notes[0]


def test_a_message_shows_what_a_mail_program_would():
    inner, message = EmailMessage(), EmailMessage()
    inner["Subject"] = "Earlier"
    inner.set_content("Forwarded words")
    message.set_content("Only in the plain form")
    message.add_alternative("<p>High <b>water</b><span style='display:none'>secret</span>", subtype="html")
    message.add_attachment(inner)
    document = read(message.as_bytes(), "message/rfc822", "")
    assert len(document.notes) == 1
    assert document.text == "High **water**\n\n## Earlier\n\nForwarded words"


def test_a_patch_is_not_taken_for_a_message():
    patch = "From: Ada <a@b.example>\nSubject: Fix\nMIME-Version: 1.0\n\n---\n+a\n"
    assert read(patch.encode(), "", "https://docs.example/fix.patch").text == patch


@pytest.mark.parametrize(
    ("text", "encoding", "host"),
    [
        ("item,fee\nRent,£640\n", "cp1252", "docs.example"),
        ("Größe;5 €;±2 °C", "cp1252", "127.0.0.1:8000"),
        ("港口,高潮\n上海,6.7\n", "gbk", "docs.example"),
        ("姓名,年齡\n張三,30\n", "big5", "docs.example"),
        ("名前,住所\n佐藤,東京\n", "cp932", "docs.example"),
        ("Имя,Цена\nЧай,5\n", "cp1251", "docs.example"),
        ("Date,Amount\n2024-01-02,£37.50\n2024-01-03,±2\n", "cp1252", "docs.example"),
        ("day,high\n1,20°C\n2,21°C\n", "cp1252", "docs.example"),
        ("miasto,cena\nŁódź,5 zł\n", "cp1250", "docs.example.pl"),
        ("£5,潮", "utf-8", "docs.example"),
    ],
)
def test_a_table_that_names_no_encoding(text, encoding, host):
    assert read(text.encode(encoding), "text/csv", f"http://{host}/a.csv").text == text
