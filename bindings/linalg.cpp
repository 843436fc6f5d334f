#include "stridewise/linalg.hpp"

#include "define.hpp"
#include "linalg/linalg_rules.hpp"

namespace stridewise::python {
namespace {

/// The package passes these three-valued enumerations by number.
template <class Choice>
Choice to_choice(int number) {
  if (number < 0 || number > 2) fail<ValueError>({"expected 0, 1 or 2, not ", number});
  return static_cast<Choice>(number);
}

template <class Parts>
std::pair<Tensor, Tensor> to_pair(Parts parts) {
  auto& [first, second] = parts;
  return {std::move(first), std::move(second)};
}

}  // namespace

void bind_linalg(py::module_ m) {
  using linalg::Basis;
  define_reporting(m, "matmul", "matmul", &matmul);
  define(
      m, "correlate", +[](const Tensor& a, const Tensor& v, int mode) {
        return correlate(a, v, to_choice<Overlap>(mode));
      });
  define(m, "solve", &linalg::solve);
  define(m, "inv", &linalg::inv);
  define(m, "det", &linalg::det);
  define(m, "slogdet", +[](const Tensor& a) { return to_pair(linalg::slogdet(a)); });
  define(m, "cholesky", &linalg::cholesky);
  define(
      m, "qr",
      +[](const Tensor& a, int basis) { return to_pair(linalg::qr(a, to_choice<Basis>(basis))); });
  define(m, "qr_reflectors", +[](const Tensor& a) { return to_pair(linalg::qr_reflectors(a)); });

  define(m, "check_square", [](const Tensor& a) { linalg::check_square(a.shape()); });
  m.def("solve_dtype", &linalg::solve_dtype);
}

}  // namespace stridewise::python
