#include "linalg/eigen/eigen.hpp"

#include <Eigen/Cholesky>

#include "linalg/linalg_rules.hpp"

namespace stridewise::linalg {
namespace {

template <class T>
void factor_each(const Stack& a, int64_t begin, int64_t end) {
  Eigen::LLT<Matrix<T>> llt;
  for (int64_t i = begin; i < end; ++i) {
    if (llt.compute(at<T>(a, i)).info() != Eigen::Success) {
      fail<LinAlgError>({"Matrix is not positive definite"});
    }
    at<T>(a, i) = llt.matrixL();
  }
}

}  // namespace

Tensor cholesky(const Tensor& a) {
  check_square(a.shape());
  const DType dtype = factor_dtype(a.dtype());
  const Stack matrices(a, is_complex(dtype));
  if (a.size() > 0) {
    matrices.for_each_range([&](int64_t begin, int64_t end) {
      (is_complex(dtype) ? factor_each<ComplexDouble> : factor_each<double>)(matrices, begin, end);
    });
  }
  return matrices.result(dtype);
}

}  // namespace stridewise::linalg
