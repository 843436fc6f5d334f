#include "linalg/triangular.hpp"

#include "core/dimension.hpp"
#include "linalg/vector_products.hpp"
#include "loop/parallel.hpp"

namespace stridewise::linalg {
namespace {

/// Triangles up to this size are solved by substitution, and larger ones in halves.
constexpr int64_t max_plain_triangle = 16;
/// Rows of so many doubles repay a transposed copy.
constexpr int64_t min_substituted_row = 12;
/// Up to this size, most of the time goes to steps that are too short to share one by one.
constexpr int64_t max_shared_triangle = 512;
constexpr int64_t max_panel_columns = 112;

template <class T>
void substitute(const Block<T> triangle, bool is_lower, bool has_unit_diagonal, const Block<T> b) {
  const int64_t size = triangle.rows;
  for (int64_t step = 0; step < size; ++step) {
    const int64_t i = is_lower ? step : size - 1 - step;
    for (int64_t j = 0; j < b.columns; ++j) {
      T rest = b(i, j);
      for (int64_t k = is_lower ? 0 : i + 1; k < (is_lower ? i : size); ++k) {
        rest -= triangle.value(i, k) * b(k, j);
      }
      b(i, j) = has_unit_diagonal ? rest : rest / triangle.value(i, i);
    }
  }
}

/// The same on a copy of `b` in which the rows are dense, so that each step is one vector loop.
template <class T>
void substitute_rows(const Block<T> triangle, bool is_lower, bool has_unit_diagonal,
                     const Block<T> b) {
  const Dense<T> rows(b.transposed());
  for (int64_t known = 0; known < triangle.rows; ++known) {
    const int64_t i = is_lower ? known : triangle.rows - 1 - known;
    const int64_t first = is_lower ? 0 : i + 1;
    add_product<T>(rows.column(i), -1, rows.part(0, first, rows.rows, known),
                   triangle.part(i, first, 1, known).transposed());
    if (!has_unit_diagonal) divide_column(rows.column(i), triangle.value(i, i));
  }
  copy_block(b, rows.transposed());
}

/// Each thread solves for whole panels of `b`, which then stay in its cache. The panels do not
/// depend on the number of threads.
template <class T>
void solve_by_panels(const Block<T>& triangle, Part part, bool has_unit_diagonal,
                     const Block<T>& b) {
  const int64_t width = count_steps(b.columns, 2 * count_steps(b.columns, 2 * max_panel_columns));
  const int64_t work = triangle.rows * (triangle.rows + 256) * width * parts_of<T> * parts_of<T>;
  parallel_for(count_steps(b.columns, width), work, [&](int64_t begin, int64_t end) {
    for (int64_t first = begin * width; first < smaller(end * width, b.columns); first += width) {
      const Block<T> panel = b.part(0, first, b.rows, smaller(width, b.columns - first));
      solve_triangular(triangle, part, has_unit_diagonal, panel);
    }
  });
}

}  // namespace

template <class T>
void solve_triangular(const Block<T>& triangle, Part part, bool has_unit_diagonal,
                      const Block<T>& b) {
  const bool is_lower = part == Part::lower;
  const int64_t size = triangle.rows;
  if (b.columns > max_panel_columns && size <= max_shared_triangle) {
    return solve_by_panels(triangle, part, has_unit_diagonal, b);
  }
  if (size <= max_plain_triangle) {
    const bool is_wide = b.columns * parts_of<T> >= min_substituted_row;
    return (is_wide ? substitute_rows<T> : substitute<T>)(triangle, is_lower, has_unit_diagonal, b);
  }
  const int64_t half = size / 2;
  const int64_t first = is_lower ? 0 : size - half;
  const int64_t second = is_lower ? half : 0;
  const Block<T> known = b.part(first, 0, half, b.columns);
  const Block<T> rest = b.part(second, 0, size - half, b.columns);
  solve_triangular(triangle.part(first, first, half, half), part, has_unit_diagonal, known);
  add_product<T>(rest, -1, triangle.part(second, first, rest.rows, half), known);
  solve_triangular(triangle.part(second, second, rest.rows, rest.rows), part, has_unit_diagonal,
                   rest);
}

template void solve_triangular(const Block<double>&, Part, bool, const Block<double>&);
template void solve_triangular(const Block<ComplexDouble>&, Part, bool,
                               const Block<ComplexDouble>&);

}  // namespace stridewise::linalg
