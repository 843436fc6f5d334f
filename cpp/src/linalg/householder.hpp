// Householder reflections, `1 - tau v v^H`. All blocks here are stored by columns.
#pragma once

#include <utility>

#include "linalg/blocks.hpp"

namespace stridewise::linalg {

/// Turns the column `x` into a real number followed by the tail of a vector, such that the adjoint
/// of the reflection maps `x` to that number and zeros. Returns `tau`. Signs are LAPACK's.
template <class T>
T make_reflection(const Block<T>& x);

/// While it lives, a column that `make_reflection` has filled is the whole vector.
template <class T>
class WholeVector : public Block<T> {
 public:
  explicit WholeVector(const Block<T>& column)
      : Block<T>(column), head_(std::exchange(*column.data, 1)) {}
  WholeVector(const WholeVector&) = delete;
  WholeVector& operator=(const WholeVector&) = delete;
  ~WholeVector() { *this->data = head_; }

 private:
  T head_;
};

/// The unitary product `q` of a sequence of reflections.
template <class T>
struct Reflections {
  /// Column `k` holds, below the diagonal, what follows the leading 1 of vector `k`.
  Block<T> vectors;
  /// One column, with a row for each reflection.
  Dense<T> tau;

  /// `target = q @ target`. Leading rows that the vectors lack stay as they are.
  void apply(const Block<T>& target) const;
};

/// `a = q @ r`, with `r` left on and above the diagonal.
template <class T>
Reflections<T> reduce_to_triangle(const Block<T>& a);

}  // namespace stridewise::linalg
