from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from waystation.catalog.lookup import listed_price
from waystation.catalog.price import Price
from waystation.conversation.usage import Usage


def test_each_kind_of_token_has_its_rate():
    price = Price(input=2, output=10, cached=0.1, cache_write=2.5)
    usage = Usage(input=1000, cached=700, cache_write=200, output=50)
    assert price.cost(usage, 0) == 100 * 2000 + 700 * 100 + 200 * 2500 + 50 * 10_000


def test_cached_input_with_no_rate_is_not_free():
    assert Price(input=1, output=1).cost(Usage(input=10, cached=10), 0) == 10_000


def test_a_tier_applies_to_the_whole_request():
    price = listed_price("qwen3.7-plus")
    assert price.cost(Usage(input=256_000), 0) == 256_000 * 400
    assert price.cost(Usage(input=256_001, output=1), 0) == 256_001 * 1200 + 4800


@pytest.mark.parametrize(
    ("moment", "nano"),
    [
        ("2027-01-04T08:59", 150),
        ("2027-01-04T09:00", 300),
        ("2027-01-04T12:00", 150),
        ("2027-01-04T17:59", 300),
        ("2027-01-02T10:00", 150),  # a Saturday
        ("2027-01-01T10:00", 150),  # a holiday
    ],
)
def test_off_peak_hours_go_by_beijing_time(moment, nano):
    at = datetime.fromisoformat(f"{moment}+08:00").timestamp()
    assert listed_price("deepseek-flash").cost(Usage(input=1), at) == nano


@given(
    st.sampled_from(["deepseek-flash", "MiniMax-M3", "claude-haiku-5-5", "gpt-6.1-sol"]),
    st.lists(st.integers(0, 400_000), min_size=4, max_size=4),
    st.integers(0, 2_000_000_000),
)
def test_no_request_costs_more_than_the_ceiling(model, counts, at):
    usage = Usage(input=sum(counts[:3]), cached=counts[0], cache_write=counts[1], output=counts[3])
    per_input, per_output = listed_price(model).ceiling()
    assert listed_price(model).cost(usage, at) <= usage.input * per_input + usage.output * per_output
