"""The replacer against real PHP: what `serialize` wrote must come out as `serialize` would write the changed value."""

import base64
import json
import subprocess
from pathlib import Path
from urllib.parse import quote

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import siteops_core
from tests.lab.processes import find_program

pytestmark = pytest.mark.lab
REPLACER = Path(siteops_core.__file__).parent / "hosting/staging/remote/replacer.php"
OLD, NEW = "http://old.test", "https://staging.new.test:8443/shop"


@pytest.fixture(scope="module")
def php():
    command = [find_program("php", "php-cli"), Path(__file__).with_name("serializing.php"), REPLACER]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:

        def ask(before, after=None, addresses=((OLD, NEW),), folders=()):
            """`before` after the replacement, and `after`, both as PHP stores them."""
            print(json.dumps([before, after or before, addresses, folders]), file=process.stdin, flush=True)
            return [base64.b64decode(each) for each in json.loads(process.stdout.readline())]

        yield ask


def text(value):
    return ["text", base64.b64encode(value if isinstance(value, bytes) else value.encode()).decode()]


def _joined(pieces):
    return tuple(text(b" ".join(piece[side] for piece in pieces)) for side in (0, 1))


def _values(filler, wrappers):
    """Pairs of a value and what it should become."""
    forms = [str, lambda url: url.replace("/", "\\/"), lambda url: quote(url, safe="")]
    links = st.sampled_from([(form(f"{OLD}/é").encode(), form(f"{NEW}/é").encode()) for form in forms])
    traps = st.sampled_from([b'";', b"}", b's:3:"', b'a:1:{i:0;s:1:"x";}', b"http://old.test.uk", b"\0", b"\\"])
    texts = st.lists(links | (filler | traps).map(lambda same: (same, same)), max_size=5).map(_joined)
    plain = st.none() | st.booleans() | st.integers(-(2**63), 2**63 - 1) | st.floats(-1e9, 1e9)

    def wrap(inner):
        wrapped = st.tuples(st.sampled_from(wrappers), st.lists(inner, max_size=4))
        return wrapped.map(lambda made: tuple([made[0], [each[side] for each in made[1]]] for side in (0, 1)))

    return st.recursive(texts | plain.map(lambda same: (["plain", same],) * 2), wrap, max_leaves=12)


KINDS = ["list", "map", "object", "private", "custom", "shared", "serialized"]


@settings(max_examples=400, deadline=None)
@given(_values(st.binary(max_size=12), KINDS))
def test_any_serialized_value_comes_out_as_php_would_write_it(php, pair):
    got, expected = php(*(["serialized", [side]] for side in pair))
    assert got == expected


@settings(max_examples=200, deadline=None)
@given(_values(st.text(max_size=8).map(str.encode), ["list", "map", "serialized"]))
def test_serialized_values_inside_json_inside_a_serialized_value_are_counted_again(php, pair):
    got, expected = php(*(["serialized", [["json", [["serialized", [side]]]]]] for side in pair))
    assert got == expected


@settings(max_examples=200, deadline=None)
@given(_values(st.binary(max_size=12), KINDS))
def test_a_value_without_the_address_keeps_every_byte(php, pair):
    got, expected = php(["serialized", [pair[0]]], addresses=[["http://elsewhere.test", NEW]])
    assert got == expected


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("https://OLD.test/a, //old.test.", f"{NEW}/a, //staging.new.test:8443/shop."),
        (r"http:\\\/\\\/old.test\\\/a", r"https:\\\/\\\/staging.new.test:8443\\\/shop\\\/a"),
        ("?to=http%3a%2f%2fold.test%2fa", "?to=https%3a%2f%2fstaging.new.test%3a8443%2fshop%2fa"),
        ("http%253A%252F%252Fold.test", "https%253A%252F%252Fstaging.new.test%253A8443%252Fshop"),
        ('cart|s:15:"http://old.test";', f'cart|s:34:"{NEW}";'),
        ('a:1:{s:15:"http://old.test";E:7:"Foo:Bar";}', f'a:1:{{s:34:"{NEW}";E:7:"Foo:Bar";}}'),
        ('s:99:"http://old.test";', f's:99:"{NEW}";'),
        ("/srv/old/a \\/srv\\/old /srv/older /x/srv/old", "/srv/old/new/a \\/srv\\/old\\/new /srv/older /x/srv/old"),
        ("/srv/old/new/a", None),
        ("http://old.test.uk http://old.tester http://old.test-2.uk http://old.test:81 http://www.old.test", None),
        ("mail@old.test ftp://old.test http://oldxtest http://old.test@other.test", None),
    ],
)
def test_each_form_of_an_address_is_replaced_and_other_names_are_not(php, before, after):
    got, _ = php(text(before), folders=[["/srv/old", "/srv/old/new"]])
    assert got.decode() == (after or before)


def test_an_address_that_begins_with_the_old_one_is_not_made_longer(php):
    got, _ = php(text(f"{OLD}/a {OLD}/staging/a {OLD}/staging-tips"), addresses=[[OLD, f"{OLD}/staging"]])
    assert got.decode() == f"{OLD}/staging/a {OLD}/staging/a {OLD}/staging/staging-tips"
