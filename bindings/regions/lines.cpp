#include "regions/lines.hpp"

#include "native/numpy_api.hpp"
#include "ops/lines.hpp"
#include "regions/numpy.hpp"
#include "stridewise/runtime.hpp"
// clang-format off: it needs the arrays' header first
#include <numpy/ufuncobject.h>
// clang-format on

namespace stridewise::python::regions {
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

}  // namespace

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
    import_numpy();
    alignas(16) char factor[16] = {};
    std::copy_n(given, std::min<Py_ssize_t>(size, sizeof(factor)), factor);
    const std::optional<Tensor> from = machine_elements(arrays[0]);
    const std::optional<Tensor> to = machine_elements(arrays[1]);
    return PyBool_FromLong(
        from && to &&
        try_map_lines(*reinterpret_cast<PyUFuncObject*>(ufunc), number, *from, factor, *to));
  });
}

}  // namespace stridewise::python::regions
