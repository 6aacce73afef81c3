import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st

from signspot import BadOptionError, Word
from signspot.fusion.rules import survivors
from signspot.geometry.polygons import region
from signspot_client.options import FUSION_RULES as RULES

quick = settings(derandomize=True, max_examples=150, deadline=None)

# A small grid makes touching, nested, self-crossing and zero-area polygons common.
points = st.tuples(st.integers(0, 6), st.integers(0, 6))
words = st.builds(
    Word,
    st.sampled_from(["a", "b", "c"]),
    st.sampled_from([0.3, 0.6, 0.9]),
    st.lists(points, min_size=1, max_size=6).map(tuple),
)
members = st.lists(st.lists(words, max_size=3), max_size=3)


def fuse_words(given_members, rule="reading"):
    return list(survivors(given_members, rule).values())


def box(text, confidence, left, top, right, bottom):
    return Word(text, confidence, ((left, top), (right, top), (right, bottom), (left, bottom)))


def bounds(word):
    return shapely.Polygon(word.polygon).bounds


@pytest.mark.parametrize("rule", RULES)
def test_boxes_that_are_apart_or_only_touch_all_stay(rule):
    a, b, c = box("a", 0.9, 0, 0, 10, 10), box("b", 0.8, 10, 0, 20, 10), box("c", 0.7, 50, 0, 60, 10)
    assert fuse_words([[a], [b, c]], rule) == [a, b, c]


def test_paper_rule_keeps_the_intersection_and_the_surer_text():
    (word,) = fuse_words([[box("PHO", 0.6, 0, 0, 30, 10)], [box("PHỞ", 0.9, 10, 0, 40, 10)]], "paper")  # IoU 0.5
    assert (word.text, word.polygon) == ("PHỞ", ((10, 0), (30, 0), (30, 10), (10, 10)))


def test_paper_rule_takes_the_shared_part_from_both_below_a_half():
    fused = fuse_words([[box("a", 0.9, 0, 0, 30, 10)], [box("b", 0.6, 20, 0, 50, 10)]], "paper")
    assert [bounds(word) for word in fused] == [(0, 0, 20, 10), (30, 0, 50, 10)]


def test_paper_rule_leaves_nothing_of_a_nested_box():
    fused = fuse_words([[box("whole", 0.6, 0, 0, 50, 10)], [box("part", 0.9, 0, 0, 10, 10)]], "paper")
    assert [(word.text, bounds(word)) for word in fused] == [("whole", (10, 0, 50, 10))]


def test_two_members_that_agree_outvote_a_surer_one():
    votes = [[box(text, confidence, 0, 0, 30, 10)] for text, confidence in [("PHỞ", 0.7), ("phở", 0.6), ("PHO", 0.9)]]
    assert [word.text for word in fuse_words(votes)] == ["PHỞ"]


def test_both_lobes_of_a_bow_tie_count():
    assert region([(0, 0), (2, 2), (2, 0), (0, 2)]).area == 2


def test_an_unknown_rule_is_refused():
    with pytest.raises(BadOptionError, match="union"):
        fuse_words([], "union")


@quick
@given(members, st.sampled_from(RULES), st.randoms())
def test_the_order_of_members_does_not_matter(given_members, rule, shuffler):
    shuffled = shuffler.sample(given_members, len(given_members))
    assert fuse_words(shuffled, rule) == fuse_words(given_members, rule)


@quick
@given(st.lists(words, max_size=4), st.sampled_from(RULES))
def test_one_member_is_left_as_it_is(member, rule):
    assert sorted(fuse_words([member, []], rule), key=repr) == sorted(member, key=repr)


@quick
@given(members, st.sampled_from(RULES))
def test_fusion_invents_no_text_and_no_area(given_members, rule):
    offered = [word for member in given_members for word in member]
    fused = fuse_words(given_members, rule)
    assert len(fused) <= len(offered)
    for word in fused:
        sources = [
            shapely.multipoints(o.polygon) for o in offered if (o.text, o.confidence) == (word.text, word.confidence)
        ]
        assert any(source.convex_hull.buffer(0.1).covers(shapely.multipoints(word.polygon)) for source in sources)
