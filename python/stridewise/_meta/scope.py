"""Values in single-assignment form, and the scope that records the nodes between them."""

from __future__ import annotations

import contextlib
import contextvars
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

from .._core.array import ndarray
from .._core.dtypes import DType
from .._core.float_errors import geterr
from .._core.warnings import user_frame
from ..exceptions import NoDataError
from .dim import Dim

_T = TypeVar("_T")
_SEQUENCES = (tuple, list)

#: The names of each operation's arguments. A last name with a star takes all that are left.
PARAMETERS: dict[str, tuple[str, ...]] = {}
#: A function of the package that is one node of a graph adds here what runs that node.
COMPOSED: dict[str, Callable[..., Any]] = {}


class Value:
    """An array, or a list of arrays, that never changes."""

    __slots__ = ("constant", "count", "dtype", "is_list", "is_scalar", "scope", "shape")

    def __init__(
        self,
        shape: tuple[Any, ...],
        dtype: DType,
        *,
        constant: ndarray | None = None,
        is_scalar: bool = False,
        is_list: bool = False,
    ) -> None:
        self.shape = shape  #: For a list, of its elements; so is `dtype`.
        self.dtype = dtype
        self.constant = constant
        self.is_scalar = is_scalar
        self.is_list = is_list
        self.scope = current()
        self.count: Dim | None = None  #: How many elements are nonzero, once that has a name.

    @property
    def ndim(self) -> int:
        return len(self.shape)

    def __repr__(self) -> str:
        spelled = f"{self.dtype}[{', '.join(map(str, self.shape))}]"
        return f"list[{spelled}]" if self.is_list else spelled


class Node:
    """One pure operation."""

    __slots__ = ("args", "file", "float_errors", "line", "loop", "op", "outputs", "variables")

    def __init__(
        self,
        op: str,
        args: tuple[Any, ...],
        outputs: tuple[Value, ...],
        loop: tuple[DType, ...] | None,
    ) -> None:
        self.op = op  #: The name of a ufunc, of a primitive of the engine, or of control flow.
        self.args = args  #: With values for arrays. Pickles hold them by position, without names.
        self.outputs = outputs
        self.loop = loop  #: For a ufunc, the dtypes that its operands take.
        #: The values and symbolic lengths among its arguments.
        self.variables = [each for each in leaves_of(args) if type(each) in (Value, Dim)]
        self.float_errors = geterr()  #: The `errstate` in force when it was recorded.
        frame = user_frame()
        self.file, self.line = frame.f_code.co_filename, frame.f_lineno

    def replaced(self, args: tuple[Any, ...], outputs: tuple[Value, ...]) -> Node:
        """The same operation from the same line, on other arguments."""
        node = Node(self.op, args, outputs, self.loop)
        node.float_errors, node.file, node.line = self.float_errors, self.file, self.line
        return node

    @property
    def attributes(self) -> dict[str, Any]:
        """Its arguments by name."""
        names = ("*operands",) if self.loop is not None else PARAMETERS[self.op]
        if not names[-1].startswith("*"):
            return dict(zip(names, self.args, strict=True))
        *single, rest = names
        return {**dict(zip(single, self.args, strict=False)), rest[1:]: self.args[len(single) :]}

    @property
    def operands(self) -> list[Value]:
        """The values among its arguments, without those that only its subgraphs use."""
        return [each for each in self.variables if type(each) is Value]


class Cell:
    """What assignments change: the elements that an array shares with its views, or a list."""

    __slots__ = ("fault", "on_store", "scope", "value")

    def __init__(self, value: Value, scope: Scope | None = None) -> None:
        self.value = value
        self.scope = scope or current()
        self.fault: str | None = None  #: Why its value is no longer known.
        self.on_store: Callable[[Cell], None] | None = None

    def load(self) -> Value:
        if self.fault:
            raise NoDataError(self.fault)
        return self.value

    def store(self, value: Value) -> None:
        if self.on_store:
            self.on_store(self)
        self.replace(value)

    def replace(self, value: Value) -> None:
        """As `store`, for the tracer's own bookkeeping."""
        scope = current()
        if scope is not self.scope and scope.parent is not None:
            scope.overwritten.setdefault(self, self.value)
        self.value = value


class Scope:
    """A traced function, a branch or a loop's body. Outside a trace, scopes record nothing."""

    def __init__(self, parent: Scope | None, is_tracing: bool) -> None:
        self.parent = parent
        self.root: Scope = parent.root if parent else self
        self.is_tracing = is_tracing
        self.is_open = True
        self.nodes: list[Node] = []
        #: The symbols that are the length of some value here.
        self.symbols: set[str] = set(parent.symbols) if parent else set()
        #: The cells of outer scopes that were written here, and what they held before.
        self.overwritten: dict[Cell, Value] = {}
        # Only a root uses these.
        self.constants: dict[int, Value] = {}
        self.adopted: list[tuple[Any, ndarray]] = []
        self.depends_on_layout = False
        self.random_draws: dict[tuple[str, int], None] = {}  #: The user's files and lines.
        #: It gets the `Snapshot` from before each `cond` and `while_loop`, afterwards.
        self.on_effects: Callable[[Any], None] | None = None

    def sees(self, value: Value) -> bool:
        if value.constant is not None or not self.is_tracing:
            return True
        return value.scope.is_open and value.scope.root is self.root

    def bind(self, values: Iterable[Value]) -> None:
        if self.is_tracing:
            self.symbols.update(symbols_bound_by(values))

    def knows(self, length: Any) -> bool:
        """Whether a length can be worked out here at run time."""
        return not (self.is_tracing and isinstance(length, Dim)) or length.symbols <= self.symbols

    def check(self, argument: Value | Dim) -> None:
        if isinstance(argument, Dim):
            if not self.knows(argument):
                raise ValueError(f"the length {argument} does not follow from the traced arguments")
        elif not self.sees(argument):
            raise ValueError(
                f"an array of {argument} is used outside the trace, branch or loop that made it, "
                "or is a meta array that is no argument: pass it in, or return it"
            )

    def add(
        self,
        op: str,
        args: tuple[Any, ...],
        outputs: tuple[Value, ...],
        loop: tuple[DType, ...] | None = None,
    ) -> None:
        if not self.is_tracing:
            return
        node = Node(op, args, outputs, loop)
        for argument in node.variables:
            self.check(argument)
        self.nodes.append(node)
        self.bind(outputs)


UNTRACED = Scope(None, is_tracing=False)
_current = contextvars.ContextVar("scope", default=UNTRACED)
current = _current.get


@contextlib.contextmanager
def holding(variable: contextvars.ContextVar[Any], value: _T) -> Iterator[_T]:
    """Gives a context variable a value for the length of a `with` block."""
    token = variable.set(value)
    try:
        yield value
    finally:
        variable.reset(token)


def inside(scope: Scope) -> contextlib.AbstractContextManager[Scope]:
    return holding(_current, scope)


def leaves_of(args: Iterable[Any]) -> list[Any]:
    """The arguments of a node, with tuples, lists and slices taken apart."""
    leaves = []
    for each in args:
        if isinstance(each, _SEQUENCES):
            leaves += leaves_of(each)
        elif type(each) is slice:
            leaves += (each.start, each.stop, each.step)
        else:
            leaves.append(each)
    return leaves


def map_leaves(function: Any, argument: Any) -> Any:
    if isinstance(argument, _SEQUENCES):
        mapped = [map_leaves(function, each) for each in argument]
        return mapped if isinstance(argument, list) else tuple(mapped)
    if type(argument) is slice:
        return slice(function(argument.start), function(argument.stop), function(argument.step))
    return function(argument)


def symbols_bound_by(values: Iterable[Value]) -> list[str]:
    """The symbols that are whole lengths of these arrays."""
    shapes = [value.shape for value in values if not value.is_list]
    return [n.name for shape in shapes for n in shape if isinstance(n, Dim) and n.op == "symbol"]
