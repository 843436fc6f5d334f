#include <stridewise/eigen.hpp>

#include "check.hpp"

TEST(an_array_of_any_strides_maps_to_eigen) {
  const Tensor a = reshape(arange(6.0), {2, 3});
  const Tensor reversed = a(Slice{.step = -1}, Slice{.step = -2});
  auto map = to_eigen<Eigen::MatrixXd>(reversed);
  CHECK(map.cols() == 2 && map(0, 0) == 5 && map(0, 1) == 3 && map(1, 0) == 2);
  map(1, 1) = 9;
  const Tensor column = a(ellipsis, 0);
  CHECK(to_eigen<const Eigen::VectorXd>(column)(0) == 9);
  CHECK(to_eigen<Eigen::RowVectorXd>(column)(1) == 3);
  const Tensor turned = transpose(a);
  CHECK(to_eigen<Eigen::MatrixXd, Eigen::Stride<0, 0>>(turned)(2, 1) == 5);
  CHECK_THROWS(ValueError, "column-major", to_eigen<Eigen::MatrixXd, Eigen::OuterStride<>>(a));
  CHECK_THROWS(ValueError, "matrix of shape (2, 2)", to_eigen<Eigen::Matrix2d>(a));
  CHECK_THROWS(TypeError, "float64 as int32", to_eigen<Eigen::VectorXi>(column));
}

TEST(a_matrix_of_eigen_is_shared_or_taken_over) {
  Eigen::MatrixXd matrix(2, 3);
  matrix << 0, 1, 2, 3, 4, 5;
  CHECK_SAME(from_eigen(matrix), reshape(arange(6.0), {2, 3}));
  from_eigen(matrix.row(1)).at(2) = 7;
  CHECK(matrix(1, 2) == 7 && !from_eigen(std::as_const(matrix)).is_writable());
  const void* const address = matrix.data();
  const Tensor owner = from_eigen(std::move(matrix));
  CHECK(owner.bytes() == address && owner(1, 2).item<double>() == 7);
  CHECK_SAME(from_eigen(Eigen::Vector2d(1, 2)), array({1.0, 2.0}));
}
