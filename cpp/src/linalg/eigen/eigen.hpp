// Eigen as the decompositions use it. It comes before any other header of Eigen's.
//
// The templates that Eigen's own BLAS back end specializes are specialized here to call the engine.
// Large matrices thereby get the widest instructions, the engine's threads and Ctrl-C, although
// Eigen is built once, without vectors; and Eigen's product loops, which are most of its compile
// time, are never instantiated.
#pragma once

#include "linalg/rotations.hpp"
#include "linalg/stack.hpp"
#include "linalg/triangular.hpp"

// A host's Eigen, which may have other settings, shares no symbol with ours.
#define Eigen stridewise_eigen
#define EIGEN_DONT_PARALLELIZE
#define EIGEN_DONT_VECTORIZE
#define EIGEN_MPL2_ONLY
#define EIGEN_NO_IO
// Temporaries on the stack stay small enough for any thread.
#define EIGEN_STACK_ALLOCATION_LIMIT 8192

#include <Eigen/Core>
#include <Eigen/Jacobi>

namespace stridewise::linalg {

template <class T>
using Matrix = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic>;

/// From the way Eigen's templates describe a matrix.
template <int Order, class T>
Block<T> block_of(const T* data, Eigen::Index rows, Eigen::Index columns, Eigen::Index stride,
                  bool is_conjugated = false) {
  constexpr bool by_rows = Order == Eigen::RowMajor;
  return {const_cast<T*>(data), rows,         columns, by_rows ? stride : 1,
          by_rows ? 1 : stride, is_conjugated};
}

template <class T>
Block<T> block_of(const Matrix<T>& matrix) {
  return block_of<Eigen::ColMajor>(matrix.data(), matrix.rows(), matrix.cols(), matrix.rows());
}

/// `c += scale * (a @ b)`
template <int AOrder, bool AConjugated, int BOrder, bool BConjugated>
struct EngineProduct {
  using Index = Eigen::Index;

  template <class T, class... Unused>
  static void run(Index rows, Index columns, Index depth, const T* a, Index a_stride, const T* b,
                  Index b_stride, T* c, Index, Index c_stride, T scale, Unused&&...) {
    add_product(block_of<Eigen::ColMajor>(c, rows, columns, c_stride), scale,
                block_of<AOrder>(a, rows, depth, a_stride, AConjugated),
                block_of<BOrder>(b, depth, columns, b_stride, BConjugated));
  }
};

/// `y += scale * (a @ x)`
template <int Order, bool AConjugated, bool XConjugated>
struct EngineVectorProduct {
  using Index = Eigen::Index;

  template <class T, class A, class X>
  static void run(Index rows, Index depth, const A& a, const X& x, T* y, Index y_step, T scale) {
    const Index x_step = Order == Eigen::RowMajor ? 1 : x.stride();
    add_product(block_of<Eigen::RowMajor>(y, rows, 1, y_step), scale,
                block_of<Order>(a.data(), rows, depth, a.stride(), AConjugated),
                block_of<Eigen::RowMajor>(x.data(), depth, 1, x_step, XConjugated));
  }
};

}  // namespace stridewise::linalg

namespace Eigen::internal {

namespace engine = stridewise::linalg;

template <class T, int AOrder, bool AConj, int BOrder, bool BConj>
struct general_matrix_matrix_product<Index, T, AOrder, AConj, T, BOrder, BConj, ColMajor, 1>
    : engine::EngineProduct<AOrder, AConj, BOrder, BConj> {
  using Traits = gebp_traits<T, T>;
};

template <class T, class A, bool AConj, class X, bool XConj>
struct general_matrix_vector_product<Index, T, A, ColMajor, AConj, T, X, XConj>
    : engine::EngineVectorProduct<ColMajor, AConj, XConj> {};

template <class T, class A, bool AConj, class X, bool XConj>
struct general_matrix_vector_product<Index, T, A, RowMajor, AConj, T, X, XConj>
    : engine::EngineVectorProduct<RowMajor, AConj, XConj> {};

template <class T>
struct apply_rotation_in_the_plane_selector<T, T, Dynamic, 0, false> {
  static void run(T* x, Index x_step, T* y, Index y_step, Index size, T c, T s) {
    engine::rotate<T>({x, size, 1, x_step, 0}, {y, size, 1, y_step, 0}, c, s);
  }
};

}  // namespace Eigen::internal
