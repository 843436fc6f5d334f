// Shortcuts for other arrangements of an array's elements.
#include "stridewise/views.hpp"

#include "shortcuts/shortcut.hpp"
#include "stridewise/creation.hpp"

namespace stridewise::python {
namespace {

PyObject* shape_name() {
  static PyObject* const name = Reference::steal(PyUnicode_InternFromString("shape")).release();
  return name;
}

constexpr Attempt viewing[] = {
    attempt("shape", "a",
            [](const Plain& a) {
              return Reference::steal(PyObject_GetAttr(a.object(), shape_name()));
            }),
    attempt("ndim", "a",
            [](const Plain& a) { return Reference::steal(PyLong_FromLong(a->ndim())); }),
    attempt("expand_dims", "a axis",
            [](const Plain& a, const Axes& axes) { return a.derived(expand_dims(*a, axes)); }),
    attempt("reshape", "a shape",
            [](const Plain& a, const Shape& shape) { return a.derived(reshape(*a, shape)); }),
    attempt("Members.reshape", "self",
            [](const Plain& a, Rest lengths) {
              Shape shape;
              if (lengths.empty() || !read_unpacked(lengths, shape)) return Reference();
              return a.derived(reshape(*a, shape));
            }),
    attempt("ravel", "a", [](const Plain& a) { return a.derived(ravel(*a)); }),
    attempt("ndarray.flatten", "self", [](const Plain& a) { return wrap(ravel(copy(*a))); }),
    attempt("transpose", "a axes",
            [](const Plain& a, const std::optional<Axes>& axes) {
              return a.derived(axes ? transpose(*a, *axes) : transpose(*a));
            }),
    attempt("Members.transpose", "self",
            [](const Plain& a, Rest numbers) {
              if (numbers.empty()) return a.derived(transpose(*a));
              Axes axes;
              return read_unpacked(numbers, axes) ? a.derived(transpose(*a, axes)) : Reference();
            }),
    attempt("swapaxes", "a axis1 axis2",
            [](const Plain& a, std::int64_t first, std::int64_t second) {
              return a.derived(swapaxes(*a, first, second));
            }),
    attempt("squeeze", "a axis",
            [](const Plain& a, const std::optional<Axes>& axes) {
              return a.derived(squeeze(*a, axes));
            }),
    attempt("diagonal", "a offset axis1 axis2",
            [](const Plain& a, std::int64_t offset, std::int64_t first, std::int64_t second) {
              return a.derived(diagonal(*a, offset, first, second));
            }),
    attempt("Members.view", "self dtype",
            [](const Plain& a, std::optional<DType> dtype) {
              return a.derived(view(*a, dtype.value_or(a->dtype())));
            }),
};

}  // namespace

std::span<const Attempt> view_attempts() { return viewing; }

}  // namespace stridewise::python
