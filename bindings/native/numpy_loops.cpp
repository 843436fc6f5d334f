#include "native/numpy_loops.hpp"

#include <cmath>
#include <span>

#include "core/dimension.hpp"
#include "native/numpy_api.hpp"
#include "native/numpy_operands.hpp"
#include "ops/lines.hpp"
#include "stridewise/creation.hpp"
#include "stridewise/runtime.hpp"
// clang-format off: it needs the arrays' header first
#include <numpy/ufuncobject.h>
// clang-format on

namespace stridewise::python {
namespace {

bool try_map_lines(const PyUFuncObject& ufunc, int number, const Tensor& from, const char* factor,
                   const Tensor& to) {
  const int first = 3 * number;  // Each loop lists its input, its factor and its output.
  const std::optional<DType> from_dtype = dtype_of_type_number(ufunc.types[first]);
  const std::optional<DType> to_dtype = dtype_of_type_number(ufunc.types[first + 2]);
  if (!from_dtype || !to_dtype || from.size() == 0 || to.size() == 0) return false;
  const auto run = [&](const Plane& out, const Plane& in, std::int64_t count) {
    char* operands[] = {in.data, const_cast<char*>(factor), out.data};
    const npy_intp lengths[] = {count, from.shape().back(), to.shape().back()};
    const npy_intp steps[] = {in.row_stride, 0, out.row_stride, in.column_stride,
                              out.column_stride};
    ufunc.functions[number](operands, lengths, steps, ufunc.data ? ufunc.data[number] : nullptr);
  };
  take_float_flags();
  map_lines({run, *to_dtype, *from_dtype}, to, from);
  const int flags = take_float_flags();
  if (flags && PyUFunc_GiveFloatingpointErrors(ufunc.name, flags) < 0) throw ErrorAlreadySet{};
  return true;
}

std::optional<Tensor> aligned_elements(PyObject* object) {
  std::optional<Tensor> a = is_exact_array(object) ? tensor_of(object) : numpy_elements(object);
  return a && a->ndim() > 0 && a->is_aligned() ? a : std::nullopt;
}

PyObject* map_ufunc_lines(PyObject*, PyObject* arguments) {
  PyObject* ufunc = nullptr;
  PyObject* arrays[2] = {};
  int number = 0;
  const char* given = nullptr;
  Py_ssize_t size = 0;
  if (PyUFunc_ImportUFuncAPI() < 0 ||
      !PyArg_ParseTuple(arguments, "O!iOy#O", &PyUFunc_Type, &ufunc, &number, &arrays[0], &given,
                        &size, &arrays[1])) {
    return nullptr;
  }
  return guarded([&] {
    alignas(16) char factor[16] = {};
    std::copy_n(given, std::min<Py_ssize_t>(size, sizeof(factor)), factor);
    const std::optional<Tensor> from = aligned_elements(arrays[0]);
    const std::optional<Tensor> to = aligned_elements(arrays[1]);
    return PyBool_FromLong(
        from && to &&
        try_map_lines(*reinterpret_cast<PyUFuncObject*>(ufunc), number, *from, factor, *to));
  });
}

/// The number of the loop whose only input has this dtype.
std::optional<int> loop_for(const PyUFuncObject& ufunc, DType dtype) {
  for (int number = 0; number < ufunc.ntypes && ufunc.nin == 1; ++number) {
    if (dtype_of_type_number(ufunc.types[std::ptrdiff_t{number} * ufunc.nargs]) == dtype)
      return number;
  }
  return {};
}

/// The matrix and the loop's results for it, or nothing if it fails or has other types than
/// doubles.
SmallVector<Tensor, 4> run_on_matrix(const PyUFuncObject& ufunc, int number, const Tensor& matrix) {
  SmallVector<npy_intp, 4> lengths(1 + ufunc.core_num_dim_ix, std::ranges::min(matrix.shape()));
  lengths[0] = 1;
  for (int axis = 0; axis < 2; ++axis) lengths[1 + ufunc.core_dim_ixs[axis]] = matrix.shape()[axis];
  SmallVector<Tensor, 4> operands{matrix};
  for (int i = 1; i < ufunc.nargs; ++i) {
    Shape shape;
    for (int axis = 0; axis < ufunc.core_num_dims[i]; ++axis)
      shape.push_back(lengths[1 + ufunc.core_dim_ixs[ufunc.core_offsets[i] + axis]]);
    const std::optional<DType> dtype = dtype_of_type_number(ufunc.types[number * ufunc.nargs + i]);
    if (!dtype || real_dtype(*dtype) != DType::float64) return {};
    operands.push_back(empty(shape, *dtype));
  }
  SmallVector<char*, 4> starts;
  SmallVector<npy_intp, 12> steps(ufunc.nargs, 0);
  for (const Tensor& each : operands) {
    starts.push_back(each.bytes());
    steps.append(each.strides().begin(), each.strides().end());
  }
  take_float_flags();
  ufunc.functions[number](starts.data(), lengths.data(), steps.data(),
                          ufunc.data ? ufunc.data[number] : nullptr);
  if (PyErr_Occurred()) throw ErrorAlreadySet{};
  if (take_float_flags() & FloatFlag::invalid) operands.clear();
  return operands;
}

/// As in NumPy, single precision is computed in double.
Reference try_decompose(const PyUFuncObject& ufunc, const Tensor& a) {
  // The loop holds the GIL, and for a larger matrix NumPy's checks cost next to nothing.
  constexpr int64_t max_side = 32;
  const bool is_single = real_dtype(a.dtype()) == DType::float32;
  if ((!is_single && real_dtype(a.dtype()) != DType::float64) || a.ndim() != 2 || a.size() == 0 ||
      std::ranges::max(a.shape()) > max_side || !ufunc.core_enabled ||
      ufunc.core_num_dims[0] != 2 ||
      (ufunc.core_dim_ixs[0] == ufunc.core_dim_ixs[1] && a.shape()[0] != a.shape()[1])) {
    return {};
  }
  const Tensor matrix = astype(a, promote_types(a.dtype(), DType::float64), Order::c);
  const std::span parts(reinterpret_cast<const double*>(matrix.bytes()),
                        matrix.size() * matrix.itemsize() / sizeof(double));
  const std::optional<int> number = loop_for(ufunc, matrix.dtype());
  if (!number || !std::ranges::all_of(parts, [](double x) { return std::isfinite(x); })) return {};
  SmallVector<Tensor, 4> operands = run_on_matrix(ufunc, *number, matrix);
  SmallVector<Tensor, 2> results;
  for (int i = 1; i < operands.size(); ++i) {
    const DType single = is_complex(operands[i].dtype()) ? DType::complex64 : DType::float32;
    results.push_back(is_single ? astype(operands[i], single) : std::move(operands[i]));
  }
  return results.empty() || take_float_flags() ? Reference() : wrap_each(std::move(results));
}

PyObject* decompose(PyObject*, PyObject* arguments) {
  PyObject* ufunc = nullptr;
  PyObject* a = nullptr;
  if (PyUFunc_ImportUFuncAPI() < 0 ||
      !PyArg_ParseTuple(arguments, "O!O", &PyUFunc_Type, &ufunc, &a))
    return nullptr;
  return guarded([&] {
    Reference results = is_exact_array(a)
                            ? try_decompose(*reinterpret_cast<PyUFuncObject*>(ufunc), tensor_of(a))
                            : Reference();
    return results.get() ? results.release() : Py_NewRef(Py_None);
  });
}

}  // namespace

void add_numpy_loops(PyObject* module) {
  static PyMethodDef table[] = {{"map_lines", map_ufunc_lines, METH_VARARGS, nullptr},
                                {"decompose", decompose, METH_VARARGS, nullptr},
                                {}};
  if (PyModule_AddFunctions(module, table) < 0) throw ErrorAlreadySet{};
}

}  // namespace stridewise::python
