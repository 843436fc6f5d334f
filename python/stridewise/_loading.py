"""Fills the package's namespace, in parts. Until then, neither NumPy nor the engine is loaded."""

import sys
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType

_PACKAGE = vars(sys.modules["stridewise"])
_SUBMODULES = ("exceptions", "fft", "lib", "linalg", "random")
# It needs an extra.
_OPTIONAL = "onnx"
# A star import of these would hide the packages of the same names.
_NOT_STARRED = (_OPTIONAL, "typing")
#: The modules that load when one of their names is first used, which keeps the import short.
#: `_late_names.pyi` lists them for type checkers.
_LATE = {
    "._graph.control": "cond while_loop",
    "._graph.tensor_array": "TensorArray",
    "._interop.vectorize": "vectorize",
    "._io.explain": "explain",
    "._io.files": "load save savez savez_compressed",
    "._jit.decorator": "jit",
    "._jit.launcher.importing": "accelerate",
    "._jit.launcher.notebook": "load_ipython_extension",
    "._meta.array": "Dim meta",
    "._routines.bit_packing": "packbits unpackbits",
    "._routines.closeness": "allclose array_equal array_equiv isclose",
    "._routines.creation.grids": "c_ fromfunction index_exp indices meshgrid mgrid ogrid r_ s_",
    "._routines.indexing.editing": "append delete insert trim_zeros",
    "._routines.manipulation.splitting": "array_split dsplit hsplit split unstack vsplit",
    "._routines.mathematics.convolution": "convolve correlate",
    "._routines.mathematics.differences": "diff ediff1d gradient trapezoid",
    "._routines.mathematics.numerics": """
        angle fix iscomplex iscomplexobj isneginf isposinf isreal isrealobj nan_to_num sinc""",
    "._routines.nn": "adaptive_avg_pool2d adaptive_avg_pool3d index_select reflection_pad2d",
    "._routines.ordering.sets": """
        intersect1d isin setdiff1d setxor1d union1d unique unique_all unique_counts unique_inverse
        unique_values""",
    "._routines.padding": "pad",
    "._routines.polynomials": "polyval vander",
    "._routines.products.einsum": "einsum",
    "._routines.statistics.covariance": "corrcoef cov",
    "._routines.statistics.histograms": "bincount histogram histogram_bin_edges",
    "._routines.statistics.nan_reductions": """
        nanargmax nanargmin nancumprod nancumsum nanmax nanmean nanmin nanprod nanstd nansum
        nanvar""",
    "._routines.statistics.quantiles": """
        median nanmedian nanpercentile nanquantile percentile quantile""",
    "._routines.tapers": "bartlett blackman hamming hanning",
    "._tracing": "Graph trace",
    ".lib.stride_tricks": "as_strided sliding_window_view",
    ".random._bernoulli": "bernoulli",
}
_HOMES = {name: module for module, names in _LATE.items() for name in names.split()}
#: Arrays without data and graphs come from these. They need every rule, and `pad`, which is a node.
_SYMBOLIC = ("._graph.", "._io.explain", "._meta.", "._tracing")
_loaded: set[str] = set()


def _load(module: str) -> None:
    """Adds the public names of one of the package's modules to the package."""
    if module in _loaded:
        return
    if module.startswith(_SYMBOLIC):
        import_module("._meta.rules", "stridewise")
        import_module("._routines.padding", "stridewise")
    source = vars(import_module(module, "stridewise"))
    from ._interop.function_handover import publish

    public = (name for name in source if not name.startswith("_") or name.startswith("__array_"))
    names = {name: source[name] for name in source.get("__all__", public)}
    publish(names)
    for name, value in names.items():
        _PACKAGE.setdefault(name, value)
    _loaded.add(module)


def is_being_run() -> bool:
    """Whether `python -m stridewise` is starting, whose program may never need NumPy."""
    return sys.argv[:1] == ["-m"] and sys.orig_argv[-len(sys.argv)].endswith("stridewise")


def load_namespace() -> None:
    """Connects the engine, and adds the commonest names. No array can be made before it."""
    _load("._namespace")


def list_names() -> list[str]:
    """The package's `__dir__`."""
    load_namespace()
    for module in _LATE:
        _load(module)
    from ._interop.borrowing import public_names

    return sorted({*_PACKAGE, *_SUBMODULES, *public_names("stridewise")})


def find_name(name: str) -> object:
    """The package's `__getattr__`."""
    if name == "__all__":
        return [each for each in list_names() if each[0] != "_" and each not in _NOT_STARRED]
    # `from . import _private` asks here first, also while the namespace is being loaded.
    is_public = not name.startswith("_")
    if is_public or name.startswith("__array_"):
        load_namespace()
    if name in (*_SUBMODULES, _OPTIONAL):
        return import_module(f"stridewise.{name}")
    if name in _HOMES:
        _load(_HOMES[name])
    if name in _PACKAGE:
        return _PACKAGE[name]
    if not is_public:
        raise AttributeError(f"module 'stridewise' has no attribute {name!r}")
    from ._interop.borrowing import borrow

    return borrow("stridewise", name)


class _BorrowedModules:
    """Imports NumPy's submodules as ours. It stands last in `sys.meta_path`, behind our own."""

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        package, _, inner = name.partition(".")
        if package != "stridewise" or "._" in name:
            return None
        from importlib.util import find_spec

        return find_spec(f"numpy.{inner}") and ModuleSpec(name, self, is_package=True)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        load_namespace()
        from ._interop.borrowing import fill

        fill(module)


def install() -> None:
    sys.meta_path.append(_BorrowedModules())
