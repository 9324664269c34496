import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from benchmarks import invented
from incidents.engine.clustering import sketches
from incidents.engine.clustering.reference import reference_of
from incidents.engine.clustering.smoothing import unit
from incidents.engine.encoding import encoder


@given(st.lists(st.integers(0, 384), max_size=300), st.integers(1, 40))
def test_the_least_are_the_least(values, count):
    distances = np.array(values, dtype=np.uint16)
    assert sorted(distances[sketches.least(distances, count)]) == sorted(values)[:count]


def test_a_shortlist_of_a_twentieth_holds_the_nearest():
    model = encoder.load(encoder.models.READER)
    vectors, reference = model.encode(invented.complaints()[:800]), reference_of(model)
    drawn = sketches.from_bytes(b"".join(sketches.to_bytes(sketches.of(vectors, reference))))
    points = unit(vectors - reference.mean)
    found = [
        np.isin(np.argsort(-(points @ point))[1:4], sketches.least(distances, len(points) // 20))
        for point, distances in zip(
            points, (sketches.distances(drawn, one) for one in drawn.T), strict=True
        )
    ]
    assert np.mean(found) > 0.98
