import json
from itertools import pairwise, product

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from siteops_core.wordpress.versions import compare, version_key
from tests.lab.processes import find_program, run

PIECES = [*"0129.-_+ ~éavp", "10", "007", "dev", "alpha", "beta", "RC", "rc", "Rc", "pl", "x", "9" * 25]
VERSIONS = st.lists(st.sampled_from(PIECES), max_size=7).map("".join)
COMPARE_ALL = """
    $all = json_decode(stream_get_contents(STDIN));
    echo json_encode(array_map(fn ($a) => array_map(fn ($b) => version_compare($a, $b), $all), $all));
"""


def test_versions_seen_in_the_field_sort_as_wordpress_sorts_them():
    ordered = [None, "2.0a", "2.0", "2.0.0", "2.9", "2.10", "3.2.0-dev1", "3.2.0", "6.9-beta1-60001", "6.9-RC1", "6.9"]
    assert all(version_key(older) < version_key(newer) for older, newer in pairwise(ordered))


@pytest.mark.lab
@settings(max_examples=40, deadline=None)
@given(st.lists(VERSIONS, min_size=30, max_size=60))
@example(["", "1", "1.0", "1-0", "1pl1", "1.0~b", "v1", ".1", "-1", "1..2", "1 beta", "01"])
def test_the_order_is_that_of_real_php(versions):
    # PHP versions differ on a trailing separator, and most call such a version older than itself.
    versions = [version for version in versions if not version or (version[-1].isascii() and version[-1].isalnum())]
    php = json.loads(run(find_program("php", "php-cli"), "-r", COMPARE_ALL, stdin=json.dumps(versions).encode()))
    for (row, a), (column, b) in product(enumerate(versions), repeat=2):
        assert compare(a, b) == php[row][column], (a, b)


@given(st.text(st.characters()), st.text(st.characters()))
@example("9" * 5000, "1.")
@example("\ud800²", "#")
def test_any_text_has_a_place_in_the_order(a, b):
    assert compare(a, a) == 0
    assert compare(a, b) == -compare(b, a)
