"""The generator's bits, distributions, reproducibility and interface. All seeds are fixed."""

import copy
import itertools
import math
import pickle
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from child import output_of
from random_calls import call, check_against_numpy

import stridewise as sw
from stridewise.random import default_rng

COUNT = 200_000
WORD = 2**32


def philox(counter, key):
    """Return a block of Philox-4x32-10 as two 64-bit words."""
    a, b, c, d = ((counter >> shift) % WORD for shift in (0, 32, 64, 96))
    for step in range(10):
        first, second = a * 0xD2511F53, c * 0xCD9E8D57
        a = ((second >> 32) ^ b ^ (key + step * 0x9E3779B9)) % WORD
        c = ((first >> 32) ^ d ^ ((key >> 32) + step * 0xBB67AE85)) % WORD
        b, d = second % WORD, first % WORD
    return [a + b * WORD, c + d * WORD]


def raw_words(rng, count):
    return np.asarray(rng.integers(2**64, size=count, dtype="uint64"))


def assert_counts_fit(counts, probabilities):
    """Pearson's test, at about one false alarm in ten thousand seeds."""
    expected = np.sum(counts) * np.asarray(probabilities)
    freedom = len(expected) - 1
    statistic = np.sum((np.asarray(counts) - expected) ** 2 / expected)
    assert statistic < freedom + 4 * math.sqrt(2 * freedom) + 10


def assert_follows(samples, cdf):
    """Kolmogorov and Smirnov's test, at a like level."""
    levels = cdf(np.sort(np.asarray(samples, float)))
    assert np.abs(levels - np.linspace(0, 1, len(levels))).max() < 2.2 / math.sqrt(len(levels))


def normal_cdf(x):
    return 0.5 + 0.5 * np.vectorize(math.erf)(x / math.sqrt(2))


def test_bits_are_those_of_philox():
    # The published answer for a zero key and counter.
    assert raw_words(default_rng(0), 2).tolist() == [0xE169C58D6627E8D5, 0x9B00DBD8BC57AC4C]
    seed = 0x0123456789ABCDEF
    rng = default_rng(seed)
    for stream in range(2):
        blocks = [*range(512), *range(4096, 4096 + 20)]
        expected = [word for block in blocks for word in philox((stream << 64) + block, seed)]
        assert raw_words(rng, len(expected)).tolist() == expected


def test_float64_samples_are_accurate_functions_of_the_bits():
    words = raw_words(default_rng(1), 20_000)
    fractions = (words >> 11) / 2**53
    np.testing.assert_array_equal(default_rng(1).random(20_000), fractions)
    logs = -np.log(1 - fractions)
    np.testing.assert_allclose(default_rng(1).standard_exponential(20_000), logs, rtol=1e-15)
    points = np.asarray(default_rng(1).standard_normal((10_000, 2)))
    np.testing.assert_allclose((points**2).sum(1), 2 * logs[::2], rtol=2e-15)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize(
    ("method", "cdf"),
    [
        ("random", lambda x: x),
        ("standard_normal", normal_cdf),
        ("standard_exponential", lambda x: -np.expm1(-x)),
    ],
)
def test_standard_distributions(method, cdf, dtype):
    samples = np.asarray(getattr(default_rng(2), method)(COUNT, dtype))
    assert samples.dtype == dtype
    assert_follows(samples, cdf)
    for lag in (1, 2, 1024):
        for series in (samples, samples**2):
            assert abs(np.corrcoef(series[lag:], series[:-lag])[0, 1]) < 4.5 / math.sqrt(COUNT)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_normal_tails(dtype):
    edges = np.array([-np.inf, -4, -3.5, -3, 0, 3, 3.5, 4, np.inf])
    samples = np.asarray(default_rng(3).standard_normal(2_000_000, dtype))
    assert_counts_fit(np.histogram(samples, edges)[0], np.diff(normal_cdf(edges)))


@pytest.mark.parametrize("wrap", [float, lambda value: sw.full(COUNT, value)])
def test_parameters_shift_and_scale(wrap):
    rng = default_rng(4)
    assert_follows(rng.uniform(wrap(-2), wrap(6), COUNT), lambda x: (x + 2) / 8)
    assert_follows(rng.normal(wrap(5), wrap(3), COUNT), lambda x: normal_cdf((x - 5) / 3))
    assert_follows(rng.exponential(wrap(4), COUNT), lambda x: -np.expm1(-x / 4))


@pytest.mark.parametrize("as_array", [False, True])
@pytest.mark.parametrize(
    ("low", "high", "dtype"),
    [
        (0, 1, "bool"),
        (-128, 127, "int8"),
        (3, 9, "uint16"),
        (-50, 49, "int64"),
        (2**64 - 5, 2**64 - 1, "uint64"),
    ],
)
def test_integers_cover_their_range_evenly(low, high, dtype, as_array):
    start = sw.asarray([low], dtype) if as_array else low
    samples = np.asarray(default_rng(5).integers(start, high, COUNT, dtype, endpoint=True))
    values, counts = np.unique(samples, return_counts=True)
    assert (samples.dtype, values.tolist()) == (dtype, list(range(low, high + 1)))
    assert_counts_fit(counts, np.full(len(counts), 1 / len(counts)))


def test_integers_are_unbiased_where_a_quarter_of_the_words_must_be_rejected():
    samples = np.asarray(default_rng(6).integers(3 * 2**62, size=COUNT, dtype="uint64"))
    assert len(np.unique(samples)) == COUNT
    # Multiplying alone would favour multiples of three, and a remainder the lowest third.
    for thirds in (samples % 3, samples >> 62):
        assert_counts_fit(np.bincount(thirds.astype(int)), [1 / 3] * 3)


def test_every_order_is_equally_likely():
    rng = default_rng(7)
    orders = Counter(tuple(rng.permutation(4).tolist()) for _ in range(4800))
    assert_counts_fit(list(orders.values()), [1 / 24] * 24)
    long = np.asarray(rng.permutation(COUNT))
    np.testing.assert_array_equal(np.sort(long), np.arange(COUNT))
    assert_follows(long[-5000:], lambda x: x / COUNT)


@pytest.mark.parametrize(("length", "count"), [(10**15, 5000), (40_000, 5000), (6000, 5000)])
def test_choice_without_replacement(length, count):
    samples = default_rng(8).choice(length, count, replace=False)
    assert len(set(samples.tolist())) == count
    assert_follows(samples, lambda x: x / length)


def test_weighted_choice():
    rng, p = default_rng(9), [0.5, 0, 0.2, 0.3]
    counts = np.bincount(np.asarray(rng.choice(4, COUNT, p=p)))
    assert counts[1] == 0
    assert_counts_fit(counts[[0, 2, 3]], [0.5, 0.2, 0.3])
    drawn = Counter(tuple(rng.choice(4, 2, False, p).tolist()) for _ in range(2000))
    pairs = list(itertools.permutations([0, 2, 3], 2))
    assert set(drawn) == set(pairs)
    assert_counts_fit([drawn[pair] for pair in pairs], [p[i] * p[j] / (1 - p[i]) for i, j in pairs])


def test_choice_of_one_string():
    assert sw.random.choice(["heads", "tails"], p=[0, 1]) == "tails"


@pytest.mark.parametrize("xp", [sw, np])
def test_shuffle_moves_whole_slices_in_place(xp):
    a = xp.arange(40).reshape(2, 20)
    default_rng(10).shuffle(a, axis=1)
    assert sorted(a[0].tolist()) == list(range(20)) != a[0].tolist()
    assert (a[1] - a[0]).tolist() == [20] * 20


DIGEST = """
import hashlib
for threads in (1, 3):
    sw.set_num_threads(threads)
    rng, n = sw.random.default_rng(11), 50_001
    floats = (rng.random, rng.standard_normal, rng.standard_exponential)
    arrays = [draw(n, dtype) for draw in floats for dtype in ("float32", "float64")]
    arrays += [rng.normal(0.1, 0.3, n), rng.integers(10**7, size=n), rng.integers(3 << 61, size=n)]
    arrays += [rng.permutation(n), sw.bernoulli(arrays[0], rng)]
    print(hashlib.sha256(b"".join(a.tobytes() for a in arrays)).hexdigest())
"""


def test_numbers_depend_on_neither_threads_nor_instruction_set():
    digests = []
    for target in ("baseline", "avx2", "avx512"):
        digests += output_of(DIGEST, STRIDEWISE_SIMD=target).split()
    assert digests == digests[:1] * 6


def test_threads_that_share_a_generator_get_each_draw_once():
    shared, alone = default_rng(12), default_rng(12)
    with ThreadPoolExecutor(8) as pool:
        drawn = list(pool.map(lambda _: shared.random(10_000).tobytes(), range(64)))
    assert sorted(drawn) == sorted(alone.random(10_000).tobytes() for _ in range(64))


@pytest.mark.parametrize("make", [default_rng, sw.random.RandomState])
@pytest.mark.parametrize("clone", [copy.deepcopy, lambda rng: pickle.loads(pickle.dumps(rng))])
def test_a_copy_goes_on_where_the_original_stood(make, clone):
    rng = make(13)
    first = rng.random()
    assert clone(rng).random() == rng.random() != first


def test_seeds_and_children_differ():
    seeds = [0, 1, 2**64, 2**200, [0, 1], [1, 0], None, None, *default_rng(0).spawn(3)]
    assert len({default_rng(seed).random() for seed in seeds}) == len(seeds)
    assert default_rng([3, 4]).random() == default_rng(np.array([3, 4])).random()
    with pytest.raises(ValueError, match="negative"):
        default_rng(-1)
    with pytest.raises(TypeError, match="integer"):
        default_rng(1.5)


def size(d):
    return d.pick(None, None, 3, (), (2, 3), (0, 3), -1)


def parameter(d):
    return d.pick(d.int(-1, 9), d.array(d.pick((), (3,), (2, 1)), ["int64"], range(9)))


def floats_call(d):
    return call(
        size(d), dtype=d.pick("float32", float, float, int), out=d.pick(None, None, np.zeros(3))
    )


INTERFACE = {
    "random": floats_call,
    "standard_normal": floats_call,
    "uniform": lambda d: call(parameter(d), d.pick(parameter(d), 9, 9, np.inf), size(d)),
    "normal": lambda d: call(parameter(d), parameter(d), size(d)),
    "exponential": lambda d: call(parameter(d), size(d)),
    "integers": lambda d: call(
        parameter(d),
        d.pick(None, 9, 256, 257),
        d.pick(None, (2, 3)),
        d.pick("int64", "uint8", int),
        d.flag(),
    ),
    "choice": lambda d: call(
        d.pick(3, d.array((3,)), d.array((3, 2))),
        d.pick(None, 0, 2, (2, 2)),
        d.flag(),
        d.pick(None, None, [0.5, 0, 0.5], [1, 1, 1], [2, -1, 0], [1]),
    ),
    "permutation": lambda d: call(d.pick(4, d.array(d.shape(1))), d.pick(0, -1)),
}


@pytest.mark.parametrize("name", INTERFACE)
def test_shapes_dtypes_and_errors_are_numpys(name):
    def form_of_result(xp):
        def draw(*args, **kwargs):
            result = getattr(xp.random.default_rng(0), name)(*args, **kwargs)
            if kwargs.get("out") is not None:
                kwargs["out"][...] = 0
            if type(result) in (int, float):
                return type(result).__name__
            return isinstance(result, xp.generic), result.shape, result.dtype.name

        return draw

    check_against_numpy(name, INTERFACE[name], run=form_of_result)


@pytest.mark.parametrize("dtype", ["float16", "bfloat16", "float32", "float64"])
def test_bernoulli_follows_each_probability(dtype):
    p = sw.broadcast_to(sw.asarray([0, 0.125, 0.75, 1], dtype), (COUNT, 4))
    flips = sw.bernoulli(p, default_rng(14))
    assert (flips.dtype, flips.shape) == (p.dtype, p.shape)
    ones = np.asarray(flips.astype(int)).sum(0)
    assert (ones[0], ones[3]) == (0, COUNT)
    for count, chance in zip(ones[1:3], (0.125, 0.75), strict=True):
        assert_counts_fit([count, COUNT - count], [chance, 1 - chance])


@pytest.mark.parametrize("bad", [-0.25, 1.5, math.nan])
def test_bernoulli_refuses_improbable_values_and_writes_nothing(bad):
    p, out = sw.full(COUNT, 0.5), sw.full(COUNT, 7.0)
    p[-3] = bad
    with pytest.raises(ValueError, match=f"but got {bad}"):
        sw.bernoulli(p, out=out)
    assert set(out.tolist()) == {7}


def test_bernoulli_out_and_dtype():
    out = sw.empty(0, bool)
    assert sw.bernoulli([[0.0, 1.0]], out=out) is out
    assert out.tolist() == [[False, True]]
    with pytest.raises(ValueError, match="shape"):
        sw.bernoulli([0.5], out=sw.empty(2))
    with pytest.raises(TypeError, match="int64"):
        sw.bernoulli([0, 1])
