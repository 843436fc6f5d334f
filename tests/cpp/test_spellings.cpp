// Ways to write shapes and axes, and to reach elements, that people try first.
#include <array>

#include "check.hpp"

namespace {

template <class Axis>
constexpr bool takes_axis[] = {
    requires(Tensor a, Axis axis) { argmax(a, axis); },
    requires(Tensor a, Axis axis) { cumsum(a, axis, DType::int64); },
    requires(Tensor a, Axis axis) { sort(a, axis); },
    requires(Tensor a, Axis axis) { concatenate(std::vector{a, a}, axis); },
    requires(Tensor a, Axis axis) { split(a, 2, axis); },
    requires(Tensor a, Axis axis) { split(a, {1, 2}, axis); },
    requires(Tensor a, Axis axis) { repeat(a, 2, axis); },
    requires(Tensor a, Axis axis) { diff(a, 1, axis); },
    requires(Tensor a, Axis axis) { partition(a, 1, axis); },
    requires(Tensor a, Axis axis) { take(a, a, axis); },
    requires(Tensor a, Axis axis) { swapaxes(a, axis, 1); },
    requires(Tensor a, Axis axis) { swapaxes(a, 0, axis); },
    requires(Tensor a, Axis axis) { diagonal(a, 0, axis); },
    requires(Tensor a, Axis axis) { diagonal(a, 0, 0, axis); },
    requires(Tensor a, Axis axis) { accumulate(Operation::add, a, axis); },
    requires(Tensor a, Axis axis) { reduceat(Operation::add, a, a, axis); },
    requires(Tensor a, Axis axis) { argtop_k(a, 1, axis); },
    requires(Tensor a, Axis axis) { packbits(a, axis); },
    requires(Tensor a, Axis axis) { unpackbits(a, axis); },
    requires(Tensor a, Axis axis) { put_along_axis(a, a, 0, axis); },
    requires(Tensor a, Axis axis) { index_select(a, axis, a); },
    requires(Tensor a, Axis axis) { unique_all(a, axis); },
    requires(Tensor a, Axis axis) { unique_counts(a, axis); },
    requires(Tensor a, Axis axis) { argmax(a.oindex(0), axis); },
    requires(Tensor a, Axis axis) { a.shape(axis); },
    requires(Tensor a, Axis axis) { Expression(a).shape(axis); },
    requires(Tensor a, Axis decimals) { round(a, decimals); },
    requires(Tensor a, Axis bins) { histogram(a, bins); },
    requires(Tensor a, Axis axis) { flip(a, axis); },
    requires(Tensor a, Axis axis) { expand_dims(a, axis); },
};

}  // namespace

TEST(an_integer_or_a_container_is_a_shape) {
  const std::vector<int64_t> lengths{2, 3};
  const Shape shape{2, 3};
  CHECK(zeros(lengths).shape() == shape);
  CHECK(ones(std::span(lengths)).shape() == shape);
  CHECK(reshape(arange(6), std::array<std::size_t, 2>{2, 3}).shape() == lengths);
  CHECK(zeros(3).shape() == Shape{3});
  CHECK(full(lengths.size(), 7).shape() == Shape{2});
  CHECK(zeros({}).ndim() == 0);
  CHECK(zeros(0).shape() == Shape{0});
  CHECK_THROWS(ValueError, "negative dimensions", zeros(-1));
}

TEST(an_integer_a_list_or_a_container_is_axes) {
  const Tensor a = reshape(arange(3), {1, 3, 1});
  CHECK(squeeze(a, 0).shape() == Shape{3, 1});
  CHECK(squeeze(a, {0, 2}).shape() == Shape{3});
  CHECK(squeeze(a, {{0}}).shape() == Shape{3, 1});
  CHECK(squeeze(a, {}).shape() == Shape{3});
  CHECK(squeeze(a, Axes{}).shape() == a.shape());
  CHECK(expand_dims(a, 0).shape() == Shape{1, 1, 3, 1});
  CHECK_SAME(flip(a, 0), a);
  CHECK_SAME(flip(a, 1), 2 - a);
  CHECK_SAME(flip(a, {0, 1}), 2 - a);
  CHECK_SAME(sum(a, std::vector{0, 1}), array({3}));
  for (const bool compiles : takes_axis<int>) CHECK(compiles);
  for (const bool compiles : takes_axis<double>) CHECK(!compiles);
}

TEST(shape_and_data_are_checked) {
  const Tensor a = zeros({2, 3}, DType::float32);
  CHECK(a.shape(0) == 2 && a.shape(-1) == 3);
  CHECK_THROWS(AxisError, "axis 2", a.shape(2));
  a.data<float>()[4] = 7;
  CHECK(a(1, 1).item<int>() == 7);
  CHECK_THROWS(TypeError, "float32 as float64", a.data<double>());
  CHECK_THROWS(ValueError, "not C-contiguous", transpose(a).data<float>());
  CHECK_THROWS(ValueError, "read-only", broadcast_to(a, a.shape()).data<float>());
  CHECK(broadcast_to(a, a.shape()).data<const float>()[4] == 7);
}
