"""NumPy's distributions on our streams, and NumPy's very numbers on request."""

import pickle

import numpy as np
import pytest
from oracle import assert_same

import stridewise as sw

BOTH = """
    r.random(3), r.random(), r.normal(a, 2), r.uniform(1, 2, 2), r.standard_normal(2)
    r.exponential(2), r.standard_exponential(2), r.choice(a, 2), r.choice(9, 3, replace=False)
    r.permutation(a), r.shuffle(a), a, r.shuffle(rows), rows, r.choice(["x", "y"], 4).tolist()
    r.poisson(a), r.binomial(9, 0.5), r.dirichlet(a + 1), r.bytes(3), r.lognormal(size=1)
"""
MODERN = "r.integers(9, size=3), r.integers(9), r.permuted(a, out=a), r.spawn(2)[1].random()"
LEGACY = "r.rand(2), r.randn(), r.randn(2, 1), r.randint(9), r.random_sample(2)"


@pytest.fixture
def numpy_streams():
    state = np.random.get_state()
    sw.random.use_numpy_streams()
    yield
    sw.random.use_numpy_streams(False)
    np.random.set_state(state)


def draws(xp, r, extra):
    names = {"r": r, "a": xp.arange(5.0), "rows": list(xp.eye(4))}
    return [eval(line.strip(), names) for line in (*BOTH.strip().splitlines(), extra)]


@pytest.mark.usefixtures("numpy_streams")
@pytest.mark.parametrize(
    ("make", "extra"),
    [
        (lambda xp: xp.random.default_rng(xp.array([4, 2])), MODERN),
        (lambda xp: xp.random.RandomState(42), LEGACY),
        (lambda xp: xp.random.seed(42) or xp.random, LEGACY),
    ],
)
def test_on_request_a_seed_gives_numpys_numbers(make, extra):
    assert_same(draws(sw, make(sw), extra), draws(np, make(np), extra))


@pytest.mark.parametrize(
    ("make", "extra"),
    [
        (lambda xp: xp.random.Generator(xp.random.MT19937(1)), MODERN),
        (lambda xp: xp.random.default_rng(xp.random.SeedSequence(1)), MODERN),
        (lambda xp: xp.random.default_rng(np.random.default_rng(1)), MODERN),
        (lambda xp: xp.random.RandomState(xp.random.PCG64(1)), LEGACY),
    ],
)
def test_numpys_bit_generators_give_its_numbers(make, extra):
    ours, theirs = make(sw), make(np)
    assert_same(draws(sw, ours, extra), draws(np, theirs, extra))
    assert pickle.loads(pickle.dumps(ours)).random() == theirs.random()
    assert sw.bernoulli([0.0, 1.0], ours).tolist() == [0, 1]


def test_the_switch_leaves_our_own_streams_as_they_were():
    earlier, want = sw.random.default_rng(3), sw.random.default_rng(3).spawn(1)[0].random()
    sw.random.seed(3)
    sw.random.use_numpy_streams()
    try:
        assert earlier.spawn(1)[0].random() == want
    finally:
        sw.random.use_numpy_streams(False)
    assert sw.random.rand() == sw.random.default_rng(3).random()


@pytest.mark.parametrize(
    ("make", "extra"), [(sw.random.default_rng, MODERN), (sw.random.RandomState, LEGACY)]
)
def test_a_seed_decides_the_borrowed_draws(make, extra):
    first, again, other = (repr(draws(sw, make(seed), extra)) for seed in (1, 1, 2))
    assert first == again != other
    r = make(1)
    assert r.lognormal() != r.lognormal()
    assert make(1).lognormal() == make(1).lognormal()  # No spare normal number is kept.
    gammas = r.gamma(3.0, size=20_000)
    assert type(gammas) is sw.ndarray
    assert (abs(gammas.mean() - 3) < 0.06, abs(gammas.var() - 3) < 0.2) == (True, True)


def test_the_state_of_the_bit_generator_restores_a_generator():
    r = sw.random.default_rng(0)
    state, want = r.bit_generator.state, (r.random(), r.poisson(1e6))
    r.bit_generator.state = state
    assert (r.random(), r.poisson(1e6)) == want
    with pytest.raises(ValueError, match="PCG64"):
        r.bit_generator.state = np.random.default_rng(0).bit_generator.state


def test_strings_and_masks_are_drawn_as_numbers_are():
    words, make = np.array(list("abcde")), sw.random.default_rng
    assert make(0).choice(list(words), 9).tolist() == words[make(0).choice(5, 9)].tolist()
    order = make(0).permutation(5)
    assert make(0).permutation(words).tolist() == words[order].tolist()
    for items in (words, np.ma.masked_less(np.arange(5), 2)):
        want = items[np.asarray(order)].tolist()
        make(0).shuffle(items)
        assert items.tolist() == want


@pytest.mark.parametrize("name", ["MT19937", "PCG64", "Philox", "SFC64", "SeedSequence"])
def test_an_array_seeds_numpys_classes(name):
    ours, theirs = getattr(sw.random, name), getattr(np.random, name)
    made = ours(sw.array([1, 2]))
    assert type(made) is theirs
    assert isinstance(made, ours)
    assert sw.random.default_rng(made).random() == np.random.default_rng(theirs([1, 2])).random()
    subclass = type("Subclass", (ours,), {})
    assert type(subclass(1)) is subclass
    assert not isinstance(made, subclass)


def test_numpys_shuffle_reaches_a_dict_of_arrays():
    ours, theirs = ({i: xp.full(1, i) for i in range(5)} for xp in (sw, np))
    for xp, rows in (sw, ours), (np, theirs):
        with pytest.warns(UserWarning, match="shuffling"):
            xp.random.RandomState(xp.random.PCG64(1)).shuffle(rows)
    assert_same(list(ours.values()), list(theirs.values()))
