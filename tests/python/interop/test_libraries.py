"""Other libraries, given our arrays. Each is compared with what it makes of NumPy's."""

import io
import sys
import types

import numpy as np
import pytest
from oracle import assert_same

import stridewise as sw
from stridewise._interop import scalars_as_arrays


def inputs(convert):
    rng = np.random.default_rng(0)
    labels = np.arange(24) % 3
    arrays = {
        "m": rng.normal(size=(24, 4)) + labels[:, None],
        "x": rng.random(24),
        "y": rng.random(24),
        "labels": labels,
        "guesses": rng.integers(0, 3, 24),
        "image": rng.integers(0, 256, (6, 8, 3), "uint8"),
    }
    return {name: convert(values) for name, values in arrays.items()}


def both_ways(expression, **names):
    return [eval(expression, {**names, **inputs(xp.asarray), "xp": xp}) for xp in (sw, np)]


def assert_ours_and_close(got, want):
    """Libraries turn 0-d arrays into scalars for NumPy alone, so that difference is allowed."""
    if isinstance(want, tuple):
        for got_item, want_item in zip(got, want, strict=True):
            assert_ours_and_close(got_item, want_item)
    else:
        assert isinstance(got, sw.ndarray)
        assert_same(got[...], np.asarray(want), 1e-9, 1e-12)


@pytest.mark.parametrize(
    "expression",
    [
        "special.erf(x)",
        "special.expm1(x)",
        "special.gammaln(m)",
        "special.xlogy(x, y)",
        "special.jv(2, x)",
        "special.softmax(m, axis=1)",
        "special.log_softmax(m)",
        "special.logsumexp(m, axis=0)",
        "special.logsumexp(x, b=y)",
        "stats.zscore(m)",
        "stats.skew(m), stats.kurtosis(x), stats.moment(x, 3), stats.sem(m)",
        "stats.gmean(x), stats.hmean(x), stats.entropy(x, y), stats.variation(x)",
        "stats.tmean(x, (0.2, 0.8)), stats.trim_mean(x, 0.1), stats.iqr(x)",
        "stats.rankdata(labels), stats.quantile(x, 0.3), stats.circmean(x)",
        "stats.describe(m)[2:]",
        "tuple(stats.mode(labels))",
        "tuple(stats.pearsonr(x, y))",
        "tuple(stats.f_oneway(x, y))",
        "tuple(stats.ttest_ind(x, y))",
        "tuple(stats.ttest_1samp(m, 1.0))",
        "tuple(stats.chisquare(x))",
        "tuple(stats.normaltest(m))",
        "tuple(stats.bartlett(x, y))",
        "tuple(stats.ttest_1samp(x, y.mean()))",
        "special.erf(x.mean())",
    ],
)
def test_scipy(expression):
    pytest.importorskip("scipy", "1.17")
    names = {name: pytest.importorskip(f"scipy.{name}") for name in ("special", "stats")}
    assert_ours_and_close(*both_ways(expression, **names))


@pytest.fixture
def sklearn_names():
    sklearn = pytest.importorskip("sklearn", "1.8")
    modules = ("decomposition", "discriminant_analysis", "linear_model", "metrics", "preprocessing")
    names = {}
    for module in modules:
        names |= vars(pytest.importorskip(f"sklearn.{module}"))
    with sklearn.config_context(array_api_dispatch=True):
        yield names


@pytest.mark.parametrize(
    "expression",
    [
        "PCA(2, svd_solver='full').fit_transform(m)",
        "PCA(xp.int64(2), svd_solver='covariance_eigh').fit(m).components_",
        "PCA(0.9).fit(m).score_samples(m)",
        "LinearDiscriminantAnalysis().fit(m, labels).predict_proba(m)",
        "LinearDiscriminantAnalysis().fit(m, labels).predict(m)",
        "Ridge(solver='svd').fit(m, x).predict(m)",
        "MinMaxScaler().fit(m).inverse_transform(m)",
        "MaxAbsScaler().fit_transform(m)",
        "Normalizer().fit_transform(m)",
        "LabelEncoder().fit_transform(labels * 3)",
        "confusion_matrix(labels, guesses)",
        "f1_score(labels, guesses, average=None)",
        "mean_squared_error(m, m * 2, multioutput='raw_values')",
        "pairwise.cosine_similarity(m), euclidean_distances(m, m + 1)",
    ],
)
def test_scikit_learn(expression, sklearn_names):
    assert_ours_and_close(*both_ways(expression, **sklearn_names))


def test_standard_scaler(sklearn_names):
    """It divides 0 by 0 on purpose, and silences that only for NumPy's arrays."""
    with np.errstate(invalid="ignore"):
        assert_ours_and_close(*both_ways("StandardScaler().fit_transform(m)", **sklearn_names))


def test_scikit_learn_scores_are_floats(sklearn_names):
    expression = "accuracy_score(labels, guesses), r2_score(x, y), mean_absolute_error(x, y)"
    got, want = both_ways(expression, **sklearn_names)
    assert {type(score) for score in got} == {float}
    assert got == pytest.approx(want)


@pytest.mark.parametrize(
    "expression",
    [
        "rearrange(image, '(h a) w c -> c h (w a)', a=2)",
        "rearrange([x, y], 'pair n -> n pair')",
        "reduce(m, '(a b) c -> a c', 'mean', b=4)",
        "reduce(image, 'h w c -> c', 'max')",
        "repeat(x, 'n -> n copies', copies=2)",
        "unpack(pack([m, x], 'n *')[0], [[4], []], 'n *')",
    ],
)
def test_einops(expression):
    names = vars(pytest.importorskip("einops.array_api"))
    assert_same(*both_ways(expression, **names), 1e-12)


@pytest.mark.parametrize(
    "expression",
    [
        "d * 2 + d.T",
        "np.exp(d)",
        "m + d",
        "d.isel(t=[3, 1], c=[0, 2])",
        "d.isel(t=labels, c=slice(None, None, -1))",
        "d.sel(t=slice(20, 50))",
        "d[d[:, 0] > 1]",
        "d.mean('t')",
        "d.std()",
        "d.argmax('c')",
        "d.median('t')",
        "d.quantile(0.3, 't')",
        "d.cumsum('t')",
        "d.where(d > 0).sum('c')",
        "d.where(d > 0).fillna(7).clip(0, 2).round(1)",
        "d.groupby('kind').mean()",
        "d.rolling(t=3).mean()",
        "d.coarsen(t=4).max()",
        "d.weighted(abs(d[:, 0])).mean('t')",
        "d.shift(t=2)",
        "d.roll(t=2)",
        "d.diff('t')",
        "d.pad(c=1)",
        "d.dot(d, 't')",
        "d.stack(z=['t', 'c']).unstack()",
        "d.sortby('kind').astype('float32').expand_dims(z=2)",
        "xr.concat([d, d], 'c')",
        "xr.zeros_like(d).copy(deep=True)",
        "d.to_dataset(name='v').var('c').v",
    ],
)
def test_xarray_keeps_our_arrays(expression):
    xr = pytest.importorskip("xarray")
    coords = {"t": np.arange(24) * 10, "kind": ("t", np.arange(24) % 3)}
    expression = f"(lambda d: {expression})(xr.DataArray(m, coords, ('t', 'c')))"
    got, want = both_ways(expression, xr=xr, np=np, coords=coords)
    assert got.dims == want.dims
    assert_ours_and_close(got.data, want.data)


def test_xarray_writes_through_and_prints():
    a = sw.zeros((2, 2))
    wrapped = pytest.importorskip("xarray").DataArray(a, dims=("y", "x"))
    wrapped[{"x": 1}] = 5
    wrapped += 1
    assert a.tolist() == [[1, 6], [1, 6]]
    assert "[1., 6.]" in repr(wrapped)


@pytest.mark.parametrize(
    "expression",
    [
        "pd.Series(x)",
        "pd.DataFrame(m)",
        "pd.DataFrame({'x': x, 'k': labels}).groupby('k').sum()",
        "pd.Series(x).groupby(labels).mean()",
        "pd.DataFrame({'x': x}).groupby(labels).sum()",
        "pd.DataFrame(m).assign(z=y)",
        "pd.Series(x, index=labels)",
        "pd.Series(x).iloc[labels]",
        "pd.Series(x) + y",
        "y * pd.Series(x)",
        "np.add(y, pd.Series(x))",
        "pd.DataFrame(m) - m[0]",
        "pd.DataFrame(m)[np.asarray(x > 0.5)]",
        "pd.DataFrame(m).assign(z=x.max(), n=labels[0], small=image[0, 0, 0], flag=x[0] > 0)",
        "pd.DataFrame([{'loss': v} for v in xp.where(x > 0.5, x, xp.nan)]).dropna().describe()",
        "pd.Series(list(x.astype('float32')))",
        "pd.Series([0, None, 2], dtype='Int64') == labels[2]",
        "pd.Series([0.1, None, 0.9], dtype='Float64') > x.mean()",
        "pd.Series([0, None, 2], dtype='Int64') + (x[0] > 0)",
        "pd.Series(list(x > 0.5))",
        "pd.Series([pd.isna(xp.float32('nan')), pd.isna(x[0]), pd.api.types.is_scalar(labels[0])])",
        "pd.DataFrame(m).iloc[labels[1]]",
        "pd.DataFrame(m, x).loc[x[3]]",
        "pd.DataFrame(m)[labels[2]]",
        "pd.Series(x).apply(xp.log)",
        "pd.Series(x).fillna(x[0]) > y[0]",
    ],
)
def test_pandas_reads_our_arrays(expression):
    pd = pytest.importorskip("pandas")
    got, want = both_ways(expression, pd=pd, np=np)
    assert type(got) is type(want)
    pd.testing.assert_frame_equal(pd.DataFrame(got), pd.DataFrame(want))


@pytest.mark.parametrize("dtype", ["bool", "int8", "float32", "float64", "complex128"])
def test_pytorch_takes_scalars_as_it_takes_numpys(dtype):
    torch = pytest.importorskip("torch")
    tracked = torch.ones(2, requires_grad=True)
    uses = "t * x", "t / x", "t + x", "torch.tensor([x, x])"
    for use in uses:
        got, want = (
            eval(use, {"torch": torch, "t": tracked, "x": xp.ones(1, dtype)[0]}) for xp in (sw, np)
        )
        assert (got.requires_grad, got.dtype) == (want.requires_grad, want.dtype)
        assert torch.equal(got, want)


def test_we_read_pandas():
    frame = pytest.importorskip("pandas").DataFrame({"a": [1.0, 2.0], "b": [3.0, 4.0]})
    assert_same(sw.asarray(frame), frame.to_numpy())
    assert sw.shares_memory(sw.asarray(frame.a), frame.a.to_numpy())
    assert sw.arange(2)[frame.a > 1].tolist() == [1]


def test_matplotlib_takes_the_columns_of_a_matrix():
    axes = pytest.importorskip("matplotlib.figure").Figure().gca()
    a = sw.arange(18.0).reshape(6, 3)
    assert len(axes.boxplot(a)["boxes"]) == len(axes.hist(a)[0]) == 3
    assert sw.shares_memory(a.to_numpy(), a)


def test_matplotlib_draws_the_same_picture():
    figures = pytest.importorskip("matplotlib.figure")
    agg = pytest.importorskip("matplotlib.backends.backend_agg")

    def draw(m, x, y, labels, guesses, image):
        canvas = agg.FigureCanvasAgg(figures.Figure((4, 2), 50))
        left, right = canvas.figure.subplots(1, 2)
        left.plot(x, m)
        left.scatter(x, y, c=labels, s=guesses * 9)
        left.hist(x, bins=4)
        left.bar(x[:3], y[:3], yerr=y[3:6])
        left.fill_between(x, y, where=y > 0.5)
        left.axhline(x.mean())
        left.set_xlim(x.min(), x.max())
        right.pcolormesh(m)
        right.contour(m)
        right.imshow(image[::-1], zorder=3)
        canvas.draw()
        return canvas.buffer_rgba()

    got, want = sw.asarray(draw(**inputs(sw.asarray))), np.asarray(draw(**inputs(np.asarray)))
    assert want.std() > 10
    assert_same(got, want)


@pytest.mark.parametrize(
    "expression",
    ["image", "image[::-1, ::2]", "image[..., 0]", "image[..., 1] > 99", "m.astype('float32').T"],
)
def test_pillow_round_trip(expression):
    images = pytest.importorskip("PIL.Image")
    ours, want = both_ways(expression)
    file = io.BytesIO()
    images.fromarray(ours).save(file, "TIFF")
    with images.open(file) as image:
        got = sw.asarray(image)
    assert (got.dtype, got.tolist()) == (want.dtype, want.tolist())


def test_a_library_may_change_the_private_functions_that_we_wrap(monkeypatch):
    module = types.ModuleType("changed")
    module.now_a_table, module.now_a_class = {}, dict
    module.now_uncached = lambda names, cls=None: (names, cls)
    monkeypatch.setitem(sys.modules, "changed", module)
    names = "gone", "now_a_table", "now_a_class", "now_uncached"
    scalars_as_arrays._wrap_on_import("changed", scalars_as_arrays._seeing_array_class, *names)
    assert not hasattr(module, "gone")
    assert (module.now_a_table, module.now_a_class) == ({}, dict)
    assert module.now_uncached(names=[]) == ([], None)
    assert module.now_uncached([], sw.float64)[1] is sw.ndarray
    assert module.now_uncached([], np.float64)[1] is np.float64
