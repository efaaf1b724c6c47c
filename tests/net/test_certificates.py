"""Which certificates are trusted, and what the error says about those that are not."""

import datetime
import os
import ssl

import pytest
import trustme

from replies import KEY, answer
from websearch_core import FetchError, SearchError, WebFetch, WebSearch
from websearch_core.providers import Tavily


def test_certificate_variables_are_honoured(serve, monkeypatch, tmp_path):
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    web = WebSearch([Tavily(KEY, base_url=serve(answer("a"), tls=context).url)])
    with pytest.raises(SearchError, match=r"certificate was not accepted.*SSL_CERT_FILE"):
        web.search("tea")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority.pem"))
    with pytest.raises(SearchError, match="could not be read"):
        web.search("tea")
    authority.cert_pem.write_to_path(tmp_path / "authority.pem")
    assert web.search("tea")


@pytest.mark.parametrize("name", ["REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"])
def test_a_blank_variable_does_not_hide_the_next_and_the_error_names_the_one_in_use(serve, tls, monkeypatch, name):
    web, authority = (
        WebSearch([Tavily(KEY, base_url=serve(answer("a"), tls=tls("127.0.0.1")).url)]),
        os.environ["SSL_CERT_FILE"],
    )
    for blank in ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE"):
        monkeypatch.setenv(blank, '""')
    monkeypatch.setenv(name, "missing.pem")
    with pytest.raises(SearchError, match=f"{name} names could not be read"):
        web.search("tea")
    monkeypatch.setenv(name, f' "{authority}" ')
    assert web.search("tea")


@pytest.fixture
def refusal(serve, monkeypatch, tmp_path):
    """The error for a site that sends these certificates, when only `root` is trusted."""

    def read(root, leaf, *chain):
        root.cert_pem.write_to_path(tmp_path / "root.pem")
        monkeypatch.setenv("SSL_CERT_FILE", f'"{tmp_path / "root.pem"}"')
        blobs = [leaf.private_key_pem, leaf.cert_chain_pems[0], *chain]
        (tmp_path / "site.pem").write_bytes(b"".join(blob.bytes() for blob in blobs))
        context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        context.load_cert_chain(tmp_path / "site.pem")
        with pytest.raises(FetchError, match="certificate was not accepted") as error:
            WebFetch(allow_networks="127.0.0.0/8").fetch(serve("Tea", tls=context).url)
        return str(error.value)

    return read


def test_a_missing_intermediate_is_named(refusal):
    root = trustme.CA()
    message = refusal(root, root.create_child_ca().issue_cert("127.0.0.1"))
    assert "leaves out its intermediate certificate" in message
    assert "private authority" not in message


def test_an_unknown_root_gets_the_advice_for_a_private_authority(refusal):
    own = trustme.CA()
    assert "private authority set SSL_CERT_FILE" in refusal(trustme.CA(), own.issue_cert("127.0.0.1"), own.cert_pem)


@pytest.mark.parametrize(
    ("name", "end", "cause"),
    [("other.example", None, "mismatch"), ("127.0.0.1", datetime.datetime(2020, 1, 1), "expired")],
)
def test_other_faults_get_no_advice_that_cannot_help(refusal, name, end, cause):
    root = trustme.CA()
    message = refusal(root, root.issue_cert(name, not_after=end))
    assert cause in message
    assert "SSL_CERT_FILE" not in message
