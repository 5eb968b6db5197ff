import posixpath
from urllib.parse import unquote, urlsplit

import pytest
from hypothesis import given
from hypothesis import strategies as st

from service.ehr.addresses import BaseUrl, is_id, is_loopback

BASE = BaseUrl.parse("https://ehr.example/api/r4")


@pytest.mark.parametrize(
    "spelling", ["HTTPS://EHR.example/api/r4", "https://ehr.example:443/api/r4/", " https://ehr.example/api/x/../r4 "]
)
def test_spellings_of_one_base_are_equal(spelling):
    assert BaseUrl.parse(spelling) == BASE


@pytest.mark.parametrize(
    "text", ["", "ehr.example/r4", "file:///r4", "https://", "https://a:b@ehr.example", "https://ehr.example/r4?x=1"]
)
def test_what_is_no_base_url_is_refused(text):
    with pytest.raises(ValueError, match="URL"):
        BaseUrl.parse(text)


@pytest.mark.parametrize(
    ("link", "url"),
    [
        ("Patient/1", "https://ehr.example/api/r4/Patient/1"),
        ("/api/r4/Condition?page=2", "https://ehr.example/api/r4/Condition?page=2"),
        ("https://ehr.example:443/api/r4?_getpages=a", "https://ehr.example/api/r4?_getpages=a"),
        (
            "Observation?code=http://loinc.org|1 2",
            "https://ehr.example/api/r4/Observation?code=http://loinc.org%7C1%202",
        ),
    ],
)
def test_a_link_under_the_base_resolves(link, url):
    assert BASE.resolve(link) == url


def test_a_bare_query_is_relative_to_the_page_that_holds_it():
    assert BASE.resolve("?page=2", found_at=f"{BASE}/Condition?patient=1") == f"{BASE}/Condition?page=2"


@pytest.mark.parametrize(
    "link",
    [
        "http://ehr.example/api/r4/Patient",
        "https://ehr.example:8443/api/r4/Patient",
        "https://ehr.example.other.example/api/r4/Patient",
        "https://ehr.example@other.example/api/r4/Patient",
        "https://other.example\\@ehr.example/api/r4/Patient",
        "https://ehr.example/api/r4-admin/Patient",
        "https://ehr.example/api/r4/../admin",
        "//other.example/api/r4/Patient",
        "../admin",
        "%2e%2e/admin",
        "%252e%252e/admin",
        "..;/admin",
        "..%2Fadmin",
        "..\\admin",
        "https://[",
    ],
)
def test_a_link_that_leaves_the_base_does_not(link):
    assert BASE.resolve(link) is None


@given(
    st.lists(st.sampled_from(["..", ".", "/", "//", "%2e", "%2f", "\\", "@", "?", "#", "r4", "api", ":", "\t", "x"]))
)
def test_whatever_resolves_lies_under_the_base(parts):
    if url := BASE.resolve("".join(parts)):
        assert urlsplit(url).netloc == "ehr.example"
        assert f"{posixpath.normpath(unquote(urlsplit(url).path))}/".startswith("/api/r4/")


def test_an_id_may_be_long_but_not_part_of_a_url():
    assert is_id("e63wRTbPfr1p8UW81d8Seiw3.-_" * 6)
    assert not any(map(is_id, ["", ".", "..", "..;", "a/b", "a?b", "a&b=1", "a,b", "a#", "$all", "%2e", "a b", "a\n"]))
    assert not any(map(is_id, ["_history", "_search", "_history;x", "*"]))


def test_loopback_is_known_by_address_or_as_localhost():
    assert all(map(is_loopback, ["127.0.0.1", "127.8.8.8", "::1", "[::1]", "LOCALHOST"]))
    assert not any(map(is_loopback, ["", "0.0.0.0", "::", "127.0.0.1.example", "localhost.example"]))
