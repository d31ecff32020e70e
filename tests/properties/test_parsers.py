import tracemalloc

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.properties import parsers
from wavegate.model.application import is_duration

ANNOTATION_BYTES = 2**18
"""The most that the API server allows."""


@st.composite
def mutations(draw, seeds):
    """A seed in which a few characters are replaced by others that mean something to some parser."""
    text = draw(st.sampled_from(seeds))
    start = draw(st.integers(0, len(text)))
    end = start + draw(st.integers(0, 3))
    return text[:start] + draw(st.text("09+-_./:, \n\r\t#&*'\"{}smA\u0663", max_size=3)) + text[end:]


@pytest.mark.parametrize("check", parsers.SEEDS, ids=lambda check: check.__name__)
@given(data=st.data())
def test_a_parser_keeps_its_promise_on_near_misses(check, data):
    check(data.draw(mutations(parsers.SEEDS[check])).encode())


@pytest.mark.parametrize("check", [parsers.wave, parsers.duration, parsers.tracking_id, parsers.depends_on])
@pytest.mark.parametrize("unit", ["0", "1", ".", "A", "a/", "A.", ":", ", "])
def test_a_parser_gets_through_the_longest_annotation_that_goes_wrong_at_its_end(check, unit):
    """A pattern that backtracks would not."""
    check((unit * (ANNOTATION_BYTES // len(unit)) + "/ /").encode())


def test_a_long_duration_is_read_without_memory_for_each_unit():
    text = "1s" * 500_000
    tracemalloc.start()
    try:
        assert is_duration(text)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()

    assert peak < len(text)
