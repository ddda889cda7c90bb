from hypothesis import given
from hypothesis import strategies as st

from shimai.events.reprints import SHORTEST_BODY, fingerprints


@given(
    st.lists(st.text("地震火灾", max_size=3) | st.text("地震火灾", min_size=SHORTEST_BODY - 1), max_size=5)
)
def test_a_fingerprint_does_not_depend_on_the_bodies_beside_it(bodies):
    found = fingerprints(bodies)
    assert found == [fingerprints([body])[0] for body in bodies]
    assert list(map(bool, found)) == [len(body) >= SHORTEST_BODY for body in bodies]
