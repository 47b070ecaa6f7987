"""Conditions and shards."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from torchcases.model.condition import Condition
from torchcases.model.devices import BY_NAME
from torchcases.model.shard import Shard

variables = st.dictionaries(st.from_regex(r"[A-Z_]{1,5}", fullmatch=True), st.text(), max_size=3)


@given(st.sampled_from(list(BY_NAME.values())), st.integers(1, 9), variables)
def test_a_condition_comes_back_from_its_name(device, threads, env):
    condition = Condition(device, threads, tuple(env.items()))
    assert Condition.named(condition.name) == condition


def test_the_order_of_variables_is_no_part_of_a_condition():
    assert Condition(env=(("A", "1"), ("B", "2"))) == Condition(env=(("B", "2"), ("A", "1")))


@pytest.mark.parametrize(
    ("name", "value", "shown"),
    [
        ("AWS_SECRET_ACCESS_KEY", "abc", "<secret>"),
        ("db_password", "abc", "<secret>"),
        ("MIRROR", "https://me:abc@example.org/x", "https://<secret>@example.org/x"),
        ("MIRROR", "https://example.org/x?sig=abc", "https://example.org/x?<secret>"),
        ("ANY", "hf_" + "a" * 30, "<secret>"),
        ("TOKENIZERS_PARALLELISM", "false", "false"),
        ("LD_LIBRARY_PATH", "/opt/lib", "/opt/lib"),
    ],
)
def test_secrets_are_hidden_and_nothing_else_is(name, value, shown):
    assert Condition(env=((name, value),)).without_secrets().env == ((name, shown),)


def shares(names, total):
    return [Shard(number, total).share(names) for number in range(1, total + 1)]


@given(st.sets(st.text(min_size=1), max_size=40), st.integers(1, 7))
def test_shards_hold_each_name_once_and_differ_by_one_at_most(names, total):
    parts = shares(names, total)
    assert sorted(name for part in parts for name in part) == sorted(names)
    assert max(map(len, parts)) - min(map(len, parts)) <= 1


def test_a_new_case_moves_few_others_to_another_shard():
    names = [f"case_{number}" for number in range(200)]
    before, after = shares(names, 4), shares([*names, "a_new_case"], 4)
    assert sum(len(old - new) for old, new in zip(before, after, strict=True)) <= 4
