#include "linalg/primitives.hpp"
#include "linalg/stack.hpp"
#include "linalg/vector_products.hpp"

namespace stridewise::linalg {
namespace {

/// So many columns take what they owe to all before them in one matrix product.
constexpr int64_t panel_columns = 32;

/// Subtracts from `width` columns, from the diagonal down, the outer products of those to the left.
template <class T>
void subtract_earlier(const Block<T>& a, int64_t first, int64_t width) {
  const Block<T> earlier = a.part(first, 0, a.rows - first, first);
  add_product<T>(a.part(first, first, earlier.rows, width), -1, earlier,
                 earlier.part(0, 0, width, first).adjoint());
}

template <class T>
void factor(const Block<T>& a) {
  for (int64_t first = 0; first < a.columns; first += panel_columns) {
    const int64_t width = smaller(panel_columns, a.columns - first);
    subtract_earlier(a, first, width);
    const Block<T> panel = a.from(first, first);
    for (int64_t j = 0; j < width; ++j) {
      subtract_earlier(panel, j, 1);
      if (std::real(panel(j, j)) <= 0) fail<LinAlgError>({"Matrix is not positive definite"});
      const double root = std::sqrt(std::real(panel(j, j)));
      panel(j, j) = root;
      // A complex column is a real one of twice the length.
      double* const below = reinterpret_cast<double*>(&panel(j, j) + 1);
      divide_column(Block<double>{below, (panel.rows - j - 1) * parts_of<T>, 1, 1, 0}, root);
      set_zero(a.part(0, first + j, first + j, 1));
    }
  }
}

}  // namespace

Tensor cholesky(const Tensor& a) {
  const DType dtype = Cholesky::infer(a).dtype;
  const Stack matrices(a, is_complex(dtype));
  if (a.size() > 0) {
    matrices.for_each_range([&](int64_t begin, int64_t end) {
      for (int64_t i = begin; i < end; ++i) {
        is_complex(dtype) ? factor(matrices.block<ComplexDouble>(i))
                          : factor(matrices.block<double>(i));
      }
    });
  }
  return matrices.result(dtype);
}

}  // namespace stridewise::linalg
