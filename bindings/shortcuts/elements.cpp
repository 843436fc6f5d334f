// Shortcuts that read, write, pick and join elements.
#include "core/tensor.hpp"
#include "index/basic.hpp"
#include "native/errors.hpp"
#include "native/ufunc.hpp"
#include "ops/choose.hpp"
#include "routines/grids.hpp"
#include "routines/take.hpp"
#include "shortcuts/shortcut.hpp"
#include "stridewise/creation.hpp"
#include "stridewise/elementwise.hpp"
#include "stridewise/indexing.hpp"
#include "stridewise/joining.hpp"
#include "stridewise/operators.hpp"
#include "stridewise/take.hpp"

namespace stridewise::python {
namespace {

/// Longer copies go the general way, on which other threads may run meanwhile.
constexpr int64_t max_bytes_copied_here = int64_t{1} << 20;

/// The only element, or that at a full index.
Reference item_at(const Tensor& a, Rest given) {
  Shape index;
  if (!read_each(given, index)) return {};
  if (index.empty() ? a.size() != 1 : index.size() != a.ndim()) return {};
  const char* element = a.bytes();
  for (int axis = 0; axis < index.size(); ++axis) {
    element += checked_position(index[axis], a.shape()[axis], axis) * a.strides()[axis];
  }
  return to_number(element, a.dtype());
}

/// The coordinates of one position, as after `argmax`.
Reference unraveled(PyObject* given, const Shape& shape) {
  int64_t position = 0;
  if (PlainOrScalar a; read_plain(given, a) && a->ndim() == 0 && a->dtype() == DType::int64) {
    position = a->item<int64_t>();
  } else if (!read_plain(given, position)) {
    return {};
  }
  check_shape(shape, 1);
  if (position < 0 || position >= element_count(shape)) return {};
  Reference coordinates = Reference::steal(PyTuple_New(shape.size()));
  int axis = 0;
  for (const int64_t& coordinate : routines::unravel(position, shape)) {
    PyTuple_SET_ITEM(
        coordinates.get(), axis++,
        copy_to_scalar(reinterpret_cast<const char*>(&coordinate), DType::int64).release());
  }
  return coordinates;
}

/// Positions keep an array's dtype, and are int64 if they are Python's own.
Tensor positions_of(const PlainSource& indices) {
  return is_array(indices.object) ? indices.tensor() : indices.tensor(DType::int64);
}

/// `putmask` of one number, or of as many as the array has.
Reference put_where(const Tensor& a, const Tensor& mask, const PlainSource& values) {
  if (a.ndim() == 0 || mask.dtype() != DType::bool_ || !(mask.shape() == a.shape())) return {};
  check_writable(a);
  if (is_plain_number(values.object)) {
    set_item(a, make_key(mask), values.tensor(a.dtype()));
    return none();
  }
  if (!is_exact_array(values.object)) return {};
  const Tensor given = values.tensor();
  if (given.dtype() != a.dtype() || !(given.shape() == a.shape())) return {};
  apply(Operation::where, {mask, given, a}, {.out = &a});
  return none();
}

template <auto Join>
constexpr auto joining = [](const std::vector<Tensor>& arrays, int64_t axis) {
  return wrap(reporting_float_errors("cast", [&] { return Join(arrays, axis, {}); }));
};

constexpr Attempt moving[] = {
    attempt("ndarray.item", "self",
            [](const PlainOrScalar& a, Rest index) { return item_at(*a, index); }),
    attempt("ndarray.tobytes", "self",
            [](const Plain& a) {
              const int64_t bytes = a->size() * a->itemsize();
              if (!a->is_contiguous() || bytes > max_bytes_copied_here) return Reference();
              return Reference::steal(PyBytes_FromStringAndSize(a->bytes(), bytes));
            }),
    attempt("Members.fill", "self value",
            [](const Plain& a, const PlainNumber& number) {
              check_writable(*a);
              assign(*a, element_reporting(number.value, a->dtype()));
              return none();
            }),
    attempt("fill_diagonal", "a val",
            [](const Plain& a, const PlainSource& values) {
              routines::fill_diagonal(*a, values.tensor(a->dtype()), false);
              return none();
            }),
    attempt("copyto", "dst src",
            [](const Plain& target, const Plain& source) {
              if (target->dtype() != source->dtype()) return Reference();
              assign(*target, *source);
              return none();
            }),
    attempt("take", "a indices axis",
            [](const Plain& a, const PlainSource& indices, std::optional<int64_t> axis) {
              return scalar_or_array(take(*a, positions_of(indices), axis));
            }),
    attempt("put", "a ind v",
            [](const Plain& a, const PlainSource& indices, const PlainSource& values) {
              const Tensor positions = positions_of(indices);
              if (!is_integer(positions.dtype())) return Reference();
              put(*a, positions, values.tensor(a->dtype()));
              return none();
            }),
    attempt("putmask", "a mask values",
            [](PyObject* target, const Plain& mask, const PlainSource& values) {
              return is_exact_array(target) ? put_where(Pinned(target).tensor(), *mask, values)
                                            : Reference();
            }),
    attempt("choose", "a choices",
            [](const Plain& numbers, const std::vector<Tensor>& choices) {
              std::optional<Tensor> result = try_choose(*numbers, choices);
              return result ? wrap(std::move(*result)) : Reference();
            }),
    attempt("take_along_axis", "arr indices axis",
            [](const Plain& a, const Plain& indices, int64_t axis) {
              return wrap(take_along_axis(*a, *indices, axis));
            }),
    attempt("unravel_index", "indices shape",
            [](PyObject* position, const Shape& shape) { return unraveled(position, shape); }),
    attempt("indices", "dimensions",
            [](PyObject* lengths) {
              Shape shape;
              if (!PyTuple_CheckExact(lengths) || !read_plain(lengths, shape)) return Reference();
              check_shape(shape, 1);
              std::vector<Tensor> vectors;
              for (const int64_t length : shape) vectors.push_back(arange(length));
              return wrap(routines::dense_grid(vectors));
            }),
    attempt("where", "condition x y",
            [](const Plain& condition, const PlainSource& x, const PlainSource& y) {
              PyObject* const inputs[] = {condition.object(), x.object, y.object};
              return call_ufunc(Operation::where, inputs, {.makes_scalars = false});
            }),
    attempt("array_equal", "a1 a2",
            [](const Plain& a, const Plain& b) {
              return Reference::borrow(array_equal(*a, *b) ? Py_True : Py_False);
            }),
    attempt("nonzero", "a", [](const Plain& a) { return wrap_each(nonzero(*a)); }),
    attempt("concatenate", "arrays axis", joining<concatenate>),
    attempt("stack", "arrays axis", joining<stack>),
    attempt("repeat", "a repeats axis",
            [](const Plain& a, int64_t count, std::optional<int64_t> axis) {
              return wrap(repeat(*a, count, axis));
            }),
};

}  // namespace

std::span<const Attempt> element_attempts() { return moving; }

}  // namespace stridewise::python
