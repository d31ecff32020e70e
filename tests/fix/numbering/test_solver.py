"""The solver against trying every numbering of small problems."""

from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wavegate.fix.numbering import Edge, Gap, ImpossibleError, Item, Limits, Problem, solve

WAVES = range(-2, 3)


@st.composite
def problems(draw, *, counted=False, spared=(None,)):
    def limits():
        low, high = sorted(draw(st.sampled_from([(-2, 2)]) | st.tuples(*[st.sampled_from(WAVES)] * 2)))
        return Limits(low, high, draw(st.sampled_from(spared)))

    size = draw(st.integers(1, 5))
    items = [
        Item(f"item-{index}", draw(st.integers(-3, 3)), limits(), chosen=draw(st.booleans()))
        for index in range(size)
    ]
    index, gap = st.integers(0, size - 1), st.sampled_from(Gap)
    edges = draw(st.lists(st.builds(Edge, index, index, gap, gap), max_size=6))
    edges = [edge for edge in edges if edge.first != edge.then]
    return Problem(items, edges, draw(st.integers(1, 3)) if counted else None)


def answers(problem):
    return [waves for waves in product(WAVES, repeat=len(problem.items)) if problem.accepts(waves)]


def moves(problem, waves):
    return sum(item.wave != wave for item, wave in zip(problem.items, waves, strict=True))


def solved(problem, possible, **options):
    """The solver's answer, which it must have exactly when there is one."""
    if not possible:
        with pytest.raises(ImpossibleError):
            solve(problem, **options)
        return None
    waves = solve(problem, **options)
    assert problem.accepts(waves)
    return waves


@given(problems(spared=(None, 0)))
def test_no_numbering_moves_fewer_objects(problem):
    possible = answers(problem)
    if waves := solved(problem, possible):
        assert moves(problem, waves) == min(moves(problem, other) for other in possible)


@given(problems(counted=True))
def test_a_wave_count_is_met_whenever_it_can_be(problem):
    possible = answers(problem)
    assert (solved(problem, possible) is None) == (not possible)


@given(problems())
def test_no_numbering_has_fewer_waves_than_a_compact_one(problem):
    possible = answers(problem)
    if waves := solved(problem, possible, compact=True):
        assert len(set(waves)) == min(len(set(other)) for other in possible)


def test_the_emptiest_wave_is_the_one_merged():
    items = [Item(str(index), wave) for index, wave in enumerate([1, 1, 2, 7, 7])]
    assert solve(Problem(items, [], most_waves=2)) == [1, 1, 1, 7, 7]


def test_waves_beyond_the_range_keep_their_order():
    items = [Item(str(wave), wave, Limits(-99, 99)) for wave in (-500, -100, 5, 100, 9999)]
    assert solve(Problem(items, [])) == [-99, -98, 5, 98, 99]


def test_a_chain_is_numbered_near_its_present_wave_when_the_count_binds():
    items = [Item(str(index), wave, Limits(-999, 999)) for index, wave in enumerate([0, 0, 0, 0, 50])]
    edges = [Edge(0, 1, Gap.EVERYWHERE), Edge(1, 2, Gap.EVERYWHERE)]
    assert sorted(set(solve(Problem(items, edges, most_waves=3)))) in ([-1, 0, 50], [0, 1, 50])
