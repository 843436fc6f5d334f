// Takes the arguments of a call of `jit` apart, into the key of its plan and what that runs on.
#include <bit>
#include <cstring>

#include "native/array.hpp"
#include "native/fusion.hpp"

namespace stridewise::python {
namespace {

/// Deeper containers are taken to contain themselves.
constexpr int max_depth = 32;

template <int Capacity>
Reference to_tuple(SmallVector<Reference, Capacity>& items) {
  Reference tuple = Reference::steal(PyTuple_New(items.size()));
  for (int i = 0; i < items.size(); ++i) PyTuple_SET_ITEM(tuple.get(), i, items[i].release());
  return tuple;
}

bool is_dtype(PyObject* value) {
  constexpr char prefix[] = "numpy.dtype";
  return PyType_Check(value) ||
         std::strncmp(Py_TYPE(value)->tp_name, prefix, sizeof(prefix) - 1) == 0;
}

/// Each value adds its tag and then what matters of it, so that no two keys agree.
class Signature {
 public:
  /// `values` are the arguments, the keywords and the captured values.
  Signature(PyObject* const* values, bool has_sizes) : has_sizes_(has_sizes) {
    numbers_.push_back(has_sizes);
    is_known_ = add(values[0]) && add(values[1]);
    is_captured_ = true;
    is_known_ = is_known_ && add(values[2]);
  }

  /// None if there is a value that no plan can stand for. Bytes hash faster than a tuple of ints.
  Reference take_key() {
    if (!is_known_) return Reference::borrow(Py_None);
    Reference bytes = Reference::steal(
        PyBytes_FromStringAndSize(reinterpret_cast<const char*>(numbers_.data()),
                                  numbers_.size() * Py_ssize_t{sizeof(std::int64_t)}));
    if (objects_.empty()) return bytes;
    objects_.push_back(std::move(bytes));
    return to_tuple(objects_);
  }

  /// Those of the package's `flatten`, but of the captured values only the arrays.
  SmallVector<Reference, 16> leaves;

 private:
  /// An array's tag is its rank and dtype, and is not negative.
  enum Tag : std::int8_t {
    tuple = -1,
    sequence = -2,
    dict = -3,
    real = -4,
    complex = -5,
    integer = -6,
    other = -7
  };

  void note(PyObject* part) { objects_.push_back(Reference::borrow(part)); }
  void note_type(PyObject* value) { note(reinterpret_cast<PyObject*>(Py_TYPE(value))); }

  bool add(PyObject* value, int depth = 0) {
    if (PyTuple_Check(value) || PyList_CheckExact(value)) {
      return depth < max_depth && add_sequence(value, depth + 1);
    }
    if (PyDict_CheckExact(value)) return depth < max_depth && add_items(value, depth + 1);
    if (add_array(value)) return true;
    if (!is_captured_ && value != Py_None && !PyUnicode_Check(value)) {
      leaves.push_back(Reference::borrow(value));
    }
    return add_number(value) || add_setting(value);
  }

  bool add_array(PyObject* value) {
    const bool is_plain = Py_TYPE(value) == registry.ndarray;
    if (!is_plain && !(is_array(value) && is_scalar(value))) return false;
    const Tensor& a = tensor_of(value);
    numbers_.push_back((is_plain ? a.ndim() + 1 : 0) * dtype_count + static_cast<int>(a.dtype()));
    if (has_sizes_) {
      numbers_.append(a.shape().begin(), a.shape().end());
      numbers_.append(a.strides().begin(), a.strides().end());
    }
    leaves.push_back(Reference::borrow(value));
    return true;
  }

  bool add_sequence(PyObject* items, int depth) {
    numbers_.push_back(PyTuple_CheckExact(items) ? tuple : sequence);
    if (!PyTuple_CheckExact(items)) note_type(items);
    numbers_.push_back(PySequence_Fast_GET_SIZE(items));
    for (Py_ssize_t i = 0; i < PySequence_Fast_GET_SIZE(items); ++i) {
      if (!add(PySequence_Fast_GET_ITEM(items, i), depth)) return false;
    }
    return true;
  }

  bool add_items(PyObject* items, int depth) {
    numbers_.push_back(dict);
    numbers_.push_back(PyDict_GET_SIZE(items));
    PyObject* name = nullptr;
    PyObject* item = nullptr;
    for (Py_ssize_t position = 0; PyDict_Next(items, &position, &name, &item);) {
      note_type(name);
      note(name);
      if (!add(item, depth)) return false;
    }
    return true;
  }

  bool add_number(PyObject* value) {
    if (PyLong_CheckExact(value)) {
      int overflow = 0;
      const std::int64_t number = PyLong_AsLongLongAndOverflow(value, &overflow);
      if (overflow) return false;
      numbers_.push_back(integer);
      numbers_.push_back(number);
      return true;
    }
    const bool is_real = PyFloat_CheckExact(value);
    if (!is_real && !PyComplex_CheckExact(value)) return false;
    numbers_.push_back(is_real ? real : complex);
    if (is_real && !has_sizes_ && !is_captured_) return true;
    // By their bits, since `==` confuses the zeros and never finds a NaN.
    numbers_.push_back(std::bit_cast<std::int64_t>(PyComplex_RealAsDouble(value)));
    numbers_.push_back(std::bit_cast<std::int64_t>(PyComplex_ImagAsDouble(value)));
    return true;
  }

  bool add_setting(PyObject* value) {
    numbers_.push_back(other);
    note_type(value);
    note(value);
    return PyLong_CheckExact(value) || PyBool_Check(value) || PyUnicode_CheckExact(value) ||
           value == Py_None || is_dtype(value);
  }

  SmallVector<std::int64_t, 48> numbers_;
  SmallVector<Reference, 16> objects_;
  bool has_sizes_;
  bool is_captured_ = false;
  bool is_known_ = false;
};

}  // namespace

PyObject* take_apart(PyObject*, PyObject* const* values, Py_ssize_t count) {
  return guarded([&] {
    if (count != 4) fail<TypeError>({"expected arguments, keywords, captured values and a flag"});
    Signature signature(values, values[3] == Py_True);
    return PyTuple_Pack(2, signature.take_key().get(), to_tuple(signature.leaves).get());
  });
}

PyObject* run_planned(PyObject*, PyObject* const* values, Py_ssize_t count) {
  return guarded([&]() -> PyObject* {
    if (count != 4 || !PyDict_CheckExact(values[3])) {
      fail<TypeError>({"expected arguments, keywords, captured values and a dict of plans"});
    }
    for (const bool has_sizes : {false, true}) {
      Signature signature(values, has_sizes);
      const Reference key = signature.take_key();
      PyObject* plan = PyDict_GetItemWithError(values[3], key.get());
      if (!plan && PyErr_Occurred()) return nullptr;
      if (!plan || !PyTuple_Check(plan) || PyTuple_GET_SIZE(plan) == 0) break;
      // A handle of its own, since another thread may drop the plan while it runs.
      const Reference run = Reference::borrow(PyTuple_GET_ITEM(plan, 0));
      if (run.get() == Py_None) continue;
      SmallVector<PyObject*, 16> leaves;
      for (const Reference& leaf : signature.leaves) leaves.push_back(leaf.get());
      return PyObject_Vectorcall(run.get(), leaves.data(), leaves.size(), nullptr);
    }
    return Py_NewRef(Py_NotImplemented);
  });
}

}  // namespace stridewise::python
