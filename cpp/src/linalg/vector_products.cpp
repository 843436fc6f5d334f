#include "linalg/vector_products.hpp"

#include "core/dimension.hpp"
#include "loop/parallel.hpp"

namespace stridewise::linalg {
namespace {

/// So many weights or dot products are held on the stack.
constexpr int64_t batch = 128;
/// Threads share a Hermitian product in up to so many pieces, each with sums of its own.
constexpr int64_t max_hermitian_pieces = 8;

template <class T>
double* doubles(T* numbers) {
  return reinterpret_cast<double*>(numbers);
}

template <class T>
int64_t bytes_of(const Block<T>& a) {
  return a.rows * a.columns * int64_t{sizeof(T)};
}

template <class T>
bool has_plain_columns(const Block<T>& a) {
  return a.row_step == 1 && (parts_of<T> == 1 || !a.is_conjugated);
}

/// Calls `body(first, count)` on one range for each thread, so that its runs of memory stay long.
template <class Body>
void share(int64_t count, int64_t work, const Body& body) {
  if (work < min_parallel_work) return body(0, count);
  const int64_t piece = count_steps(count, threads_for(work));
  const int64_t pieces = count_steps(count, piece);
  parallel_for(pieces, count_steps(work, pieces), [&](int64_t begin, int64_t end) {
    body(begin * piece, smaller(end * piece, count) - begin * piece);
  });
}

/// Runs a loop that takes a weight for each column of `a`, which is `scale` times one of `factors`.
template <class T, class Loop>
void run_weighted(Loop loop, const Block<T>& a, kernels::ColumnVectors vectors, T scale,
                  const Block<T>& factors) {
  double weights[batch * parts_of<T>];
  vectors.weights = weights;
  for (int64_t first = 0; first < a.columns; first += batch) {
    const int64_t count = smaller(batch, a.columns - first);
    for (int64_t j = 0; j < count; ++j) {
      const T weight = scale * factors.value(first + j, 0);
      weights[j * parts_of<T>] = std::real(weight);
      if constexpr (parts_of<T> == 2) weights[2 * j + 1] = std::imag(weight);
    }
    loop(columns_of(a.part(0, first, a.rows, count)), vectors);
  }
}

template <class T>
T number_at(const double* parts, int64_t index) {
  if constexpr (parts_of<T> == 2) {
    return {parts[2 * index], parts[2 * index + 1]};
  } else {
    return parts[index];
  }
}

/// `y += scale * (a^H @ x)`
template <class T>
void add_dots(const Block<T>& y, T scale, const Block<T>& a, const Block<T>& x) {
  double dots[batch * parts_of<T>];
  for (int64_t first = 0; first < a.columns; first += batch) {
    const int64_t count = smaller(batch, a.columns - first);
    column_loops<T>().dots(columns_of(a.part(0, first, a.rows, count)),
                           {.dots = dots, .x = doubles(x.data)});
    for (int64_t j = 0; j < count; ++j) y(first + j, 0) += scale * number_at<T>(dots, j);
  }
}

/// The columns of the panel with the given number, from its first diagonal element down.
template <class T>
Block<T> panel_of(const Block<T>& a, int64_t number) {
  const int64_t end = a.columns - number * hermitian_panel;
  const int64_t first = larger(end - hermitian_panel, 0);
  return a.part(first, first, a.rows - first, end - first);
}

/// What lies below the panel's square also stands for its adjoint, to the right of the square.
template <class T>
void add_panel_product(const Block<T>& y, const Block<T>& panel, const Block<T>& x) {
  const int64_t first = y.rows - panel.rows;
  const int64_t width = panel.columns;
  double dots[hermitian_panel * parts_of<T>];
  kernels::ColumnVectors vectors{doubles(y.data + first), doubles(x.data + first), dots,
                                 doubles(x.data + first + width)};
  column_loops<T>().sums(columns_of(panel.part(0, 0, width, width)), vectors);
  if (panel.rows == width) return;
  vectors.sums = doubles(y.data + first + width);
  column_loops<T>().sums_and_dots(columns_of(panel.from(width, 0)), vectors);
  for (int64_t j = 0; j < width; ++j) y(first + j, 0) += number_at<T>(dots, j);
}

}  // namespace

template <class T>
bool try_vector_product(const Block<T>& c, T scale, const Block<T>& a, const Block<T>& b) {
  const kernels::ColumnLoops& loops = column_loops<T>();
  const bool adds_columns = c.row_step == 1 && has_plain_columns(a) && a.rows > 1;
  if (c.columns == 1 && adds_columns) {
    share(a.rows, bytes_of(a), [&](int64_t first, int64_t count) {
      run_weighted(loops.sums, a.part(first, 0, count, a.columns),
                   {.sums = doubles(c.data + first)}, scale, b);
    });
  } else if (c.columns == 1 && has_plain_columns(a.adjoint()) && has_plain_columns(b)) {
    share(a.rows, bytes_of(a), [&](int64_t first, int64_t count) {
      add_dots(c.from(first, 0), scale, a.part(first, 0, count, a.columns).adjoint(), b);
    });
  } else if (a.columns == 1 && adds_columns) {
    share(c.columns, bytes_of(c), [&](int64_t first, int64_t count) {
      run_weighted(loops.add_outer, c.part(0, first, c.rows, count), {.x = doubles(a.data)}, scale,
                   b.from(0, first).transposed());
    });
  } else {
    return false;
  }
  return true;
}

template <class T>
T dot(const Block<T>& x, const Block<T>& y) {
  double result[parts_of<T>];
  column_loops<T>().dots(columns_of(x), {.dots = result, .x = doubles(y.data)});
  return number_at<T>(result, 0);
}

template <class T>
void multiply_hermitian(const Block<T>& y, const Block<T>& a, const Block<T>& x) {
  const int64_t panels = count_steps(a.columns, hermitian_panel);
  const auto add_panels = [&](const Block<T>& sums, int64_t first, int64_t step) {
    for (int64_t i = first; i < panels; i += step) add_panel_product(sums, panel_of(a, i), x);
  };
  set_zero(y);
  const int64_t work = bytes_of(a) / 2;
  if (work < min_parallel_work) return add_panels(y, 0, 1);
  const int64_t pieces = work < 4 * min_parallel_work ? 2 : max_hermitian_pieces;
  const Dense<T> sums(y.rows, pieces);
  parallel_for(pieces, count_steps(work, pieces), [&](int64_t begin, int64_t end) {
    for (int64_t piece = begin; piece < end; ++piece) add_panels(sums.column(piece), piece, pieces);
  });
  for (int64_t piece = 0; piece < pieces; ++piece) {
    for (int64_t i = 0; i < y.rows; ++i) y(i, 0) += sums(i, piece);
  }
}

template <class T>
void subtract_from_hermitian(const Block<T>& c, const Block<T>& a, const Block<T>& b) {
  const int64_t panels = count_steps(c.columns, hermitian_panel);
  const int64_t work = c.rows * hermitian_panel * a.columns * parts_of<T>;
  parallel_for(panels, work, [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) {
      const Block<T> panel = panel_of(c, i);
      const int64_t first = c.rows - panel.rows;
      add_product<T>(panel, -1, a.from(first, 0), b.part(0, first, b.rows, panel.columns));
    }
  });
}

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define STRIDEWISE_INSTANTIATE(T)                                                         \
  template bool try_vector_product(const Block<T>&, T, const Block<T>&, const Block<T>&); \
  template T dot(const Block<T>&, const Block<T>&);                                       \
  template void multiply_hermitian(const Block<T>&, const Block<T>&, const Block<T>&);    \
  template void subtract_from_hermitian(const Block<T>&, const Block<T>&, const Block<T>&);
// NOLINTEND(bugprone-macro-parentheses)
STRIDEWISE_INSTANTIATE(double)
STRIDEWISE_INSTANTIATE(ComplexDouble)

}  // namespace stridewise::linalg
