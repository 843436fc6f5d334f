#include "native/convert.hpp"

#include <cstring>
#include <vector>

#include "core/tensor.hpp"
#include "kernels/elementwise/cast.hpp"
#include "loop/copy.hpp"
#include "native/errors.hpp"
#include "native/number_lists.hpp"
#include "native/numpy_operands.hpp"
#include "ops/values_rules.hpp"
#include "stridewise/creation.hpp"

namespace stridewise::python {
namespace {

bool is_number(PyObject* object) {
  return PyFloat_CheckExact(object) || PyLong_Check(object) || PyComplex_CheckExact(object);
}

bool is_list_or_tuple(PyObject* object) { return PyList_Check(object) || PyTuple_Check(object); }

Reference from_foreign(PyObject* object, std::optional<DType> dtype) {
  if (Reference view = try_view_of_numpy(object); view.get()) return view;
  if (const Element element = numpy_element_in(object)) {
    Tensor a = allocate({}, element.dtype);
    std::memcpy(a.bytes(), element.data, a.itemsize());
    return wrap(std::move(a));
  }
  return call(registry.convert_foreign, object, dtype ? dtype_object(*dtype) : Py_None);
}

/// Reads nested sequences once, keeping their leaves, so that code which changes them meanwhile
/// cannot make the shape and the elements disagree.
class NestedReader {
 public:
  explicit NestedReader(std::optional<DType> dtype) : wanted_(dtype) {}

  void read(PyObject* object, int depth) {
    if (++visits_ % 65536 == 0 && PyErr_CheckSignals()) throw ErrorAlreadySet{};
    if (is_number(object)) return add_leaf(object, depth, to_scalar(object).dtype());
    if (is_list_or_tuple(object)) return read_sequence(object, depth);
    has_data_ = !is_symbolic(object);
    if (!has_data_) return;
    const Element element = element_in(object);
    if (wanted_ && !(element && element.dtype == *wanted_) && is_checked_scalar(object, *wanted_)) {
      check_fits(tensor_of(to_array(object).get()), *wanted_);
    }
    if (element) return add_leaf(object, depth, element.dtype);
    if (is_array(object)) return read_array(object, depth);
    if (object == Py_None && wanted_ && is_inexact(*wanted_)) {
      return read(Reference::steal(PyFloat_FromDouble(__builtin_nan(""))).get(), depth);
    }
    read(from_foreign(object, wanted_).get(), depth);
  }

  /// If not, the reading has stopped at a symbolic leaf.
  bool has_data() const { return has_data_; }

  Tensor build() const {
    Tensor result = empty(shape_, wanted_.value_or(found_.value_or(DType::float64)));
    int64_t offset = 0;
    for (const Reference& leaf : leaves_) {
      if (is_number(leaf.get())) {
        to_scalar(leaf.get()).store(result.dtype(), result.bytes() + offset);
        offset += result.itemsize();
        continue;
      }
      if (const Element element = element_in(leaf.get())) {
        char* const to = result.bytes() + std::exchange(offset, offset + result.itemsize());
        if (element.dtype != result.dtype()) warn_of_cast(element.dtype, result.dtype());
        kernels::cast_loop(element.dtype, result.dtype())(to, element.data, 1);
        continue;
      }
      const Tensor& part = tensor_of(leaf.get());
      Layout layout = dense_layout(part.shape(), result.itemsize());
      layout.offset = std::exchange(offset, offset + part.size() * result.itemsize());
      warn_of_cast(part.dtype(), result.dtype());
      copy_elements(with_layout(result, std::move(layout)), part);
    }
    return result;
  }

  NestedReader(const NestedReader&) = delete;
  NestedReader& operator=(const NestedReader&) = delete;
  ~NestedReader() {
    for (PyObject* array : pinned_) --as_array(array)->users;
  }

 private:
  void add_axis(int depth, int64_t length) {
    if (depth < shape_.size()) {
      if (shape_[depth] != length) fail_ragged(shape_, depth);
    } else if (is_rank_known_) {
      fail_ragged(shape_, depth);
    } else if (depth == max_ndim) {
      fail<ValueError>({"a sequence is nested deeper than ", max_ndim, " levels, or holds itself"});
    } else {
      shape_.push_back(length);
    }
  }

  void end_axes(int depth, int leaf_depth) {
    if (depth != shape_.size()) fail_ragged(shape_, depth);
    if (std::exchange(is_rank_known_, true)) return;
    // Lists that repeat one inner list can claim any size; find that out now.
    check_shape(shape_, 1);
    leaves_.reserve(element_count(Shape(shape_.begin(), shape_.begin() + leaf_depth)));
  }

  void add_leaf(PyObject* leaf, int depth, DType dtype, int own_axes = 0) {
    end_axes(depth + own_axes, depth);
    if (found_ != dtype) found_ = promote_types(found_.value_or(dtype), dtype);
    leaves_.push_back(Reference::borrow(leaf));
  }

  void read_array(PyObject* array, int depth) {
    const Tensor& a = tensor_of(array);
    for (int axis = 0; axis < a.ndim(); ++axis) add_axis(depth + axis, a.shape()[axis]);
    add_leaf(array, depth, a.dtype(), a.ndim());
    pinned_.push_back(array);
    ++as_array(array)->users;
  }

  void read_sequence(PyObject* sequence, int depth) {
    const int64_t length = PySequence_Fast_GET_SIZE(sequence);
    add_axis(depth, length);
    if (length == 0) end_axes(depth + 1, depth);
    for (int64_t i = 0; i < length && has_data_; ++i) {
      read(Reference::borrow(PySequence_Fast_GET_ITEM(sequence, i)).get(), depth + 1);
      if (PySequence_Fast_GET_SIZE(sequence) != length) {
        fail<ValueError>({"a list changed its length while it was made into an array"});
      }
    }
  }

  std::optional<DType> wanted_;
  std::optional<DType> found_;
  Shape shape_;
  bool is_rank_known_ = false;
  bool has_data_ = true;
  int64_t visits_ = 0;
  std::vector<Reference> leaves_;
  std::vector<PyObject*> pinned_;
};

const char* text_of(PyObject* object, const char* argument) {
  if (!PyUnicode_Check(object)) {
    fail<TypeError>({argument, " must be str, not ", Py_TYPE(object)->tp_name});
  }
  const char* text = PyUnicode_AsUTF8(object);
  if (!text) throw ErrorAlreadySet{};
  return text;
}

std::optional<DType> find_dtype(PyObject* object) {
  for (int i = dtype_count - 1; i >= 0; --i) {
    if (object == registry.dtypes[i] ||
        object == reinterpret_cast<PyObject*>(registry.scalar_types[i])) {
      return static_cast<DType>(i);
    }
  }
  return std::nullopt;
}

std::optional<Tensor> read_nested(PyObject* object, std::optional<DType> dtype) {
  if (is_number(object)) {
    const Scalar number = to_scalar(object);
    return element_reporting(number, dtype.value_or(number.dtype()));
  }
  if (std::optional<Tensor> numbers = try_read_numbers(object, dtype)) return numbers;
  NestedReader reader(dtype);
  reader.read(object, 0);
  if (!reader.has_data()) return std::nullopt;
  return reporting_float_errors("cast", [&] { return reader.build(); });
}

}  // namespace

std::optional<DType> known_dtype(PyObject* object) {
  const bool is_spelling =
      object == Py_None || PyUnicode_CheckExact(object) || PyType_CheckExact(object);
  PyObject* const spelled = is_spelling && registry.dtype_spellings
                                ? PyDict_GetItem(registry.dtype_spellings, object)
                                : nullptr;
  return find_dtype(spelled ? spelled : object);
}

DType to_dtype(PyObject* object) {
  if (const auto dtype = known_dtype(object)) return *dtype;
  const Reference canonical = call(registry.as_dtype, object);
  if (const auto dtype = find_dtype(canonical.get())) return *dtype;
  const Reference text = Reference::steal(PyObject_GetAttrString(canonical.get(), "name"));
  for (int i = 0; i < dtype_count; ++i) {
    const auto dtype = static_cast<DType>(i);
    if (std::strcmp(text_of(text.get(), "a name"), name(dtype)) == 0 && dtype_object(dtype))
      return dtype;
  }
  fail<TypeError>({"not a dtype of Stridewise: ", Py_TYPE(object)->tp_name});
}

Casting to_casting(PyObject* object) {
  const char* text = text_of(object, "casting");
  for (const Casting casting :
       {Casting::no, Casting::equiv, Casting::safe, Casting::same_kind, Casting::unsafe}) {
    if (std::strcmp(text, name(casting)) == 0) return casting;
  }
  fail<ValueError>(
      {"casting must be one of 'no', 'equiv', 'safe', 'same_kind', 'unsafe' (got '", text, "')"});
}

Order to_order(PyObject* object) {
  const char* text = text_of(object, "order");
  constexpr const char* letters = "CFAKcfak";
  const char* found = text[0] && !text[1] ? std::strchr(letters, text[0]) : nullptr;
  if (!found) fail<ValueError>({"order must be one of 'C', 'F', 'A', or 'K' (got '", text, "')"});
  return static_cast<Order>((found - letters) % 4);
}

Tensor cast_reporting(const Tensor& a, DType dtype, Order order) {
  if (dtype == a.dtype()) return copy(a, order);
  warn_of_cast(a.dtype(), dtype);
  return reporting_float_errors("cast", [&] { return astype(a, dtype, order); });
}

Tensor element_reporting(const Scalar& number, DType dtype) {
  return reporting_float_errors("cast", [&] { return scalar_tensor(number, dtype); });
}

void check_fits(const Tensor& scalar, DType dtype) {
  if (can_cast(scalar.dtype(), dtype)) return;
  const Scalar value = to_scalar(to_number(scalar.bytes(), scalar.dtype()).get());
  char element[sizeof(int64_t)];
  (is_complex(value.dtype()) ? Scalar(value.real()) : value).store(dtype, element);
}

Tensor from_nested(PyObject* object, std::optional<DType> dtype) {
  std::optional<Tensor> a = read_nested(object, dtype);
  if (!a) fail_without_data();
  return std::move(*a);
}

Reference try_to_array(PyObject* object, std::optional<DType> dtype) {
  if (is_array(object)) return as_array(object)->has_data ? Reference::borrow(object) : Reference();
  if (is_symbolic(object)) return {};
  if (is_number(object) || is_list_or_tuple(object) || object == Py_None) {
    std::optional<Tensor> a = read_nested(object, dtype);
    return a ? wrap(std::move(*a)) : Reference();
  }
  return try_to_array(from_foreign(object, dtype).get(), dtype);
}

Reference to_array(PyObject* object, std::optional<DType> dtype) {
  Reference array = try_to_array(object, dtype);
  if (!array.get()) fail_without_data();
  return array;
}

}  // namespace stridewise::python
