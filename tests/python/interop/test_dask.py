"""Our arrays as the chunks of Dask's, on threads and on a cluster of processes."""

import os
import pickle
from unittest import mock

import numpy as np
import pytest
from oracle import BFLOAT16, assert_same

import stridewise as sw

dask = pytest.importorskip("dask")
da = pytest.importorskip("dask.array")
distributed = pytest.importorskip("distributed")

STATEMENTS = [
    "x = x[1:7:2, ::-1, None]",
    "x = x[3]",
    "x = x[xp.int64(3), : xp.int8(4)]",
    "x = x[x > 0.5]",
    "x = x[a[:, 0] > 0.5]",
    "x = x[:, x[0] > 0.5]",
    "x = x[ids]",
    "x = x[:, [4, 0, 4]]",
    "x = x[da.from_array(ids, 2)]",
    "x = x.vindex[ids, [0, 1, 5, 2]]",
    "x[1:5, ::2] = 7",
    "x[x > 0.5] = 0",
    "x[ids] = a[:4]",
    "x[a[:, 0] > 0.5] = a[0]",
    "x[da.from_array(np.asarray(ids), 2)] = 1",
    "x[:, 1] = x[:, 2] * 2",
    "x = (x + a) * (a - x) / np.add(a, x)",
    "x = da.where(x > 0.5, np.sin(x), -x).astype('float32').clip(-0.3, 0.6)",
    "x = x.sum()",
    "x = x.mean(axis=0) + x.std(axis=0) + x.var(axis=0, ddof=1)",
    "x = x.max(axis=1) - x.min(axis=1) * x.prod(axis=1)",
    "x = (x > 0.9).any(axis=1) | (x > 0.1).all(axis=1)",
    "x = da.nanmean(da.where(x > 0.9, np.nan, x), axis=0) + da.nanmax(x, axis=0)",
    "x = x.argmax()",
    "x = x.argmin(axis=0)",
    "x = x.cumsum(axis=0)",
    "x = da.percentile(x[:, 0], [20, 50])",
    "x = x.topk(2, axis=0)",
    "x = x @ x.T",
    "x = a.T @ x",
    "x = da.tensordot(x, x, (0, 0))",
    "x = da.einsum('ij,kj->ik', x, x)",
    "x = x.rechunk((8, 1))",
    "x = x.reshape(4, 2, 6)",
    "x = da.concatenate([x, da.stack([x[0], x[1]])])",
    "x = da.unique((x * 5).astype(int))",
    "x = da.bincount((x[0] * 5).astype(int), minlength=5)",
    "x = x.map_overlap(lambda b: b + xp.roll(b, 1, 0), depth=1, boundary='reflect')",
    "x = da.linalg.svd(x.rechunk((8, 6)))[1]",
]


def check_statement(statement, **options):
    results = []
    for xp in (sw, np):
        a = xp.asarray(np.random.default_rng(0).random((8, 6)))
        x = da.from_array(a, chunks=(3, 4))
        scope = {"x": x, "a": a, "ids": xp.array([7, 0, 3, 2]), "xp": xp, "np": np, "da": da}
        exec(statement, scope)
        assert isinstance(scope["x"], da.Array), "it must stay lazy"
        results.append(scope["x"].compute(**(options if xp is sw else {"scheduler": "sync"})))
    got, want = results
    assert isinstance(got, sw.ndarray)
    assert_same(got[...], np.asarray(want), 1e-6 if want.dtype == "float32" else 1e-12)


@pytest.mark.parametrize("statement", STATEMENTS)
def test_chunks_stay_ours(statement):
    if statement.startswith("x[da.from_array(") and dask.__version__.startswith("2025.1."):
        pytest.skip("this Dask takes every key that is one of its arrays for a mask")
    check_statement(statement, scheduler="threads")


def test_tokens_follow_the_contents():
    tokenize = dask.base.tokenize
    a = sw.arange(6.0).reshape(2, 3)
    others = [a + 1, a.T, a.reshape(3, 2), a.view("int64"), a[:, ::2], a.astype(BFLOAT16), a[0, 1]]
    with dask.config.set({"tokenize.ensure-deterministic": True}):
        assert len({tokenize(each) for each in (a, *others, np.asarray(a))}) == len(others) + 2
        assert [tokenize(each) for each in others] == [
            tokenize(pickle.loads(pickle.dumps(each))) for each in others
        ]


def test_tokens_ignore_whether_memory_is_writable():
    tokenize = dask.base.tokenize
    assert tokenize(sw.frombuffer(b"ab", "u1")) == tokenize(sw.frombuffer(bytearray(b"ab"), "u1"))
    assert tokenize(np.float64(1)) != tokenize(sw.float64(1)) != tokenize(sw.array(1.0))


def test_chunks_convert_to_numpys():
    result = da.from_array(sw.arange(3)).to_backend("numpy").compute()
    assert (type(result), result.tolist()) == (np.ndarray, [0, 1, 2])


def test_what_broadcasting_repeats_is_sent_once():
    a = sw.broadcast_to(sw.arange(100.0), (1000, 100))
    header, frames = distributed.protocol.serialize(a)
    assert sum(memoryview(frame).nbytes for frame in frames) < 2000
    assert sw.array_equal(distributed.protocol.deserialize(header, frames), a)


def test_sizes_are_true():
    a = sw.zeros((1000, 1000))
    arrays = (a, a[:10], sw.broadcast_to(a[0], (50, 1000)), a[0, 0], a[:0])
    assert [dask.sizeof.sizeof(each) for each in arrays] == [8_000_000, 80_000, 8000, 8, 0]


@pytest.mark.parametrize("dtype", ["float32", BFLOAT16], ids=str)
@pytest.mark.parametrize("order", "CF")
def test_chunks_are_sent_and_received_without_a_copy(dtype, order):
    a = sw.ones((300, 200), dtype, order)
    header, frames = distributed.protocol.serialize(a)
    received = distributed.protocol.deserialize(header, frames)
    assert sw.shares_memory(received, a)
    assert (received.strides, received.dtype) == (a.strides, a.dtype)
    assert received.flags.writeable


@pytest.fixture(scope="module")
def client():
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with (
        mock.patch.dict(os.environ),  # Dask sets OMP_NUM_THREADS here, for its workers to inherit.
        distributed.LocalCluster(
            n_workers=2, scheduler_kwargs={"dashboard_address": "127.0.0.1:0"}, **options
        ) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        yield client


def test_statements_on_a_cluster(client):
    steps = [
        "x[ids] = a[:4]",
        "x = x[a[:, 0] > 0.5][:, ::-2]",
        "x = (x @ x.T).rechunk(2) + x.argmax()",
        "x = x[x > x.mean()]",
    ]
    check_statement("\n".join(steps), scheduler=client)


def test_workers_exchange_chunks_to_rechunk(client):
    a = sw.arange(4096.0).reshape(64, 64)
    with client.as_current(), dask.config.set(scheduler=client):
        x = da.from_array(a, (8, 64)).rechunk((64, 8), method="p2p")
        assert_same((x + 1).compute(), np.asarray(a) + 1)


def test_workers_agree_on_tokens_and_sizes(client):
    a = sw.arange(100_000)
    assert client.submit(dask.base.tokenize, a[:99]).result() == dask.base.tokenize(a[:99])
    future = client.submit(sw.ones, 100_000)
    future.result()
    assert client.nbytes([future.key], summary=False) == {future.key: 800_000}
    assert set(client.run(sw.get_num_threads).values()) == {1}
