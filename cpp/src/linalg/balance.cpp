#include "linalg/balance.hpp"

#include <algorithm>
#include <cmath>

#include "loop/parallel.hpp"

namespace stridewise::linalg {

/// The blocks are the strongly connected components of the graph that leads from each column to
/// the rows of its nonzero elements. Tarjan's search finishes each after all that it leads to.
template <class T>
BlockOrder find_block_order(const Block<T>& a) {
  constexpr int64_t unseen = -1;
  const int64_t placed = a.rows;
  struct Visit {
    int64_t column;
    int64_t next_row;
    int64_t start;  ///< The column's place in `waiting`.
  };
  BlockOrder order;
  std::vector<Visit> path;
  std::vector<int64_t> waiting;
  // For a waiting column, the first place in `waiting` that it is known to lead to.
  std::vector<int64_t> reach(a.rows, unseen);
  const auto enter = [&](int64_t column) {
    reach[column] = std::ssize(waiting);
    path.push_back({column, 0, reach[column]});
    waiting.push_back(column);
  };
  for (int64_t root = 0; root < a.columns; ++root) {
    if (reach[root] == unseen) enter(root);
    while (!path.empty()) {
      auto& [column, row, start] = path.back();
      for (; row < a.rows; ++row) {
        if (a(row, column) == T(0)) continue;
        if (reach[row] == unseen) break;
        reach[column] = std::min(reach[column], reach[row]);
      }
      if (row < a.rows) {
        enter(row);
        continue;
      }
      if (reach[column] == start) {
        std::sort(waiting.begin() + start, waiting.end());
        for (int64_t k = start; k < std::ssize(waiting); ++k) {
          reach[waiting[k]] = placed;
          order.positions.push_back(waiting[k]);
        }
        order.ends.push_back(std::ssize(order.positions));
        waiting.resize(start);
      }
      path.pop_back();
    }
  }
  return order;
}

template <class T>
void balance(const Block<T>& a, double* d) {
  constexpr int max_sweeps = 64;
  constexpr double max_ratio = 8;
  constexpr double max_scale = 0x1p400;
  const int64_t size = a.rows;
  bool changed = true;
  for (int sweep = 0; changed && sweep < max_sweeps; ++sweep) {
    changed = false;
    for (int64_t i = 0; i < size; ++i) {
      double row = 0;
      double column = 0;
      for (int64_t k = 0; k < size; ++k) {
        row += rough_magnitude(a(i, k));
        column += rough_magnitude(a(k, i));
      }
      if (row == 0 || column == 0 || (row < max_ratio * column && column < max_ratio * row)) {
        continue;
      }
      const double factor = std::ldexp(1.0, (std::ilogb(row) - std::ilogb(column)) / 2);
      if (d[i] * factor > max_scale || d[i] * factor < 1 / max_scale) continue;
      for (int64_t k = 0; k < size; ++k) {
        if (k == i) continue;
        a(i, k) /= factor;
        a(k, i) *= factor;
      }
      d[i] *= factor;
      changed = true;
    }
    poll_interrupt();
  }
}

template BlockOrder find_block_order(const Block<double>&);
template BlockOrder find_block_order(const Block<ComplexDouble>&);
template void balance(const Block<double>&, double*);
template void balance(const Block<ComplexDouble>&, double*);

}  // namespace stridewise::linalg
