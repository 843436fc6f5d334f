"""The private modules that pickles of release 0.1 name, and that have since moved.

Importing one gives a module that looks each name up at its present place.
"""

import sys
from importlib import import_module
from importlib.machinery import ModuleSpec

_FORMER = frozenset(
    """
    _array_api _bit_packing _choosing _closeness _conversion _convolution _covariance _creation
    _differences _dlpack _dtypes _editing _einsum _elementwise _explain _files _flat _float_errors
    _graph.model _graph.tracing _grids _histograms _indexing _iteration _joining _keys _matmul
    _matrices _methods _moments _nan_reductions _ndarray _nn _npy _numerics _numpy_dispatch
    _numpy_interop _padding _polynomials _positions _printing _products _quantiles _ranges
    _rearranging _reductions _runtime _scalars _searching _sets _shapes _sorting _splitting _tapers
    _ufunc _ufunc_reductions _windows
    """.split()  # noqa: SIM905
)
#: Where the names of a former module are that the package itself does not have.
_HOMES = {
    "_array_api": "_interop.array_api",
    "_dlpack": "_interop.dlpack",
    "_dtypes": "_core.dtypes",
    "_explain": "_io.explain",
    "_files": "_io.files",
    "_grids": "_routines.creation.grids",
    "_indexing": "_routines.indexing.taking",
    "_npy": "_io.npy",
    "_numpy_dispatch": "_interop.numpy_dispatch",
    "_numpy_interop": "_core.foreign",
    "_printing": "_io.printing",
    "_sets": "_routines.ordering.sets",
    "_sorting": "_routines.ordering.sorting",
}


def _find(former: str, name: str) -> object:
    package = sys.modules["stridewise"]
    if name.startswith("__"):
        raise AttributeError(name)
    if former == "_ufunc_reductions":
        return getattr(package.ufunc, name)
    if name == "repr_of_scalar":
        return package.generic.__repr__
    if name == "FunctionMethods":
        return package.ndarray
    if former in _HOMES and not hasattr(package, name):
        return getattr(import_module(f"stridewise.{_HOMES[former]}"), name)
    return getattr(package, name)


class _Importer:
    """It stands last in `sys.meta_path`, so it is asked only for what does not exist."""

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        package, _, former = name.partition(".")
        return ModuleSpec(name, self) if package == "stridewise" and former in _FORMER else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: object) -> None:
        former = vars(module)["__name__"].partition(".")[2]
        vars(module)["__getattr__"] = lambda name: _find(former, name)


def install() -> None:
    sys.meta_path.append(_Importer())
