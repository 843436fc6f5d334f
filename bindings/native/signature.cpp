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

/// Each value adds an array's code, or else its type and what matters of it. So no two keys agree.
class Signature {
 public:
  explicit Signature(bool has_sizes) : has_sizes_(has_sizes) {
    note(has_sizes ? Py_True : Py_None);
  }

  /// The leaves are those of the package's `flatten`. False for a value that no plan can stand for.
  bool add(PyObject* value, int depth = 0) {
    if (add_array(value)) return true;
    note(reinterpret_cast<PyObject*>(Py_TYPE(value)));
    if (PyTuple_Check(value) || PyList_CheckExact(value)) {
      note_number(PySequence_Fast_GET_SIZE(value));
      for (Py_ssize_t i = 0; i < PySequence_Fast_GET_SIZE(value); ++i) {
        if (depth == max_depth || !add(PySequence_Fast_GET_ITEM(value, i), depth + 1)) return false;
      }
      return true;
    }
    if (PyDict_CheckExact(value)) return depth < max_depth && add_items(value, depth + 1);
    if (is_captured) return add_setting(value);
    if (value != Py_None && !PyUnicode_Check(value)) leaves.push_back(Reference::borrow(value));
    return (PyFloat_CheckExact(value) && !has_sizes_) || add_setting(value);
  }

  bool is_captured = false;  ///< From now on only arrays are leaves, and floats count by value.
  SmallVector<Reference, 32> key;
  SmallVector<Reference, 16> leaves;

 private:
  void note(PyObject* part) { key.push_back(Reference::borrow(part)); }
  void note_number(std::int64_t n) { key.push_back(Reference::steal(PyLong_FromLongLong(n))); }

  bool add_array(PyObject* value) {
    const bool is_plain = Py_TYPE(value) == registry.ndarray;
    if (!is_plain && !(is_array(value) && is_scalar(value))) return false;
    const Tensor& a = tensor_of(value);
    note_number((is_plain ? a.ndim() + 1 : 0) * dtype_count + static_cast<int>(a.dtype()));
    for (int axis = 0; has_sizes_ && axis < a.ndim(); ++axis) {
      note_number(a.shape()[axis]);
      note_number(a.strides()[axis]);
    }
    leaves.push_back(Reference::borrow(value));
    return true;
  }

  bool add_items(PyObject* dict, int depth) {
    note_number(PyDict_GET_SIZE(dict));
    PyObject* name = nullptr;
    PyObject* item = nullptr;
    for (Py_ssize_t position = 0; PyDict_Next(dict, &position, &name, &item);) {
      note(name);
      if (!add(item, depth)) return false;
    }
    return true;
  }

  bool add_setting(PyObject* value) {
    // By their bits, since `==` confuses the zeros and never finds a NaN.
    if (PyFloat_CheckExact(value) || PyComplex_CheckExact(value)) {
      note_number(std::bit_cast<std::int64_t>(PyComplex_RealAsDouble(value)));
      note_number(std::bit_cast<std::int64_t>(PyComplex_ImagAsDouble(value)));
      return true;
    }
    note(value);
    return PyLong_CheckExact(value) || PyBool_Check(value) || PyUnicode_CheckExact(value) ||
           value == Py_None || is_dtype(value);
  }

  bool has_sizes_;
};

}  // namespace

PyObject* take_apart(PyObject*, PyObject* const* values, Py_ssize_t count) {
  return guarded([&] {
    if (count != 4) {
      fail<TypeError>({"expected arguments, keywords, captured values and a flag"});
    }
    Signature signature(values[3] == Py_True);
    bool is_known = signature.add(values[0]) && signature.add(values[1]);
    signature.is_captured = true;
    is_known = is_known && signature.add(values[2]);
    const Reference key = is_known ? to_tuple(signature.key) : Reference::borrow(Py_None);
    return PyTuple_Pack(2, key.get(), to_tuple(signature.leaves).get());
  });
}

}  // namespace stridewise::python
