import pytest

import sentrank
from sentrank.errors import collecting


@pytest.mark.parametrize(("reduce", "count"), [("min", 1), ("mean", 1), ("max", 0)])
def test_reducing_induced_units_gets_a_warning(reduce, count):
    with collecting() as warnings:
        sentrank.rank("It rained. So we left.", f"marcu:reduce={reduce}", induce=True)
    assert ["units are whole sentences" in warning for warning in warnings] == [True] * count
