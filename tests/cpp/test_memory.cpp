// A caller's memory as an array, and an array's elements as C++ values.
#include <array>
#include <complex>
#include <memory>

#include "check.hpp"

TEST(a_wrapped_buffer_is_shared) {
  float buffer[] = {0, 1, 2, 3, 4, 5};
  wrap(buffer, {2, 3}).at(1, Slice{.step = 2}) = -1;
  CHECK(buffer[3] == -1 && buffer[4] == 4 && buffer[5] == -1);
  CHECK_SAME(wrap(buffer + 2, {3, 2}, Strides{-4, 12}),
             array({{2, -1}, {1, 4}, {0, -1}}, DType::float32));
  CHECK_THROWS(ValueError, "null pointer", wrap(static_cast<float*>(nullptr), {2}));
  CHECK_THROWS(ValueError, "differ in length", wrap(buffer, {2, 3}, Strides{4}));
}

TEST(containers_are_borrowed_by_name_and_taken_over_by_move) {
  std::vector<int> numbers{1, 2, 3, 4};
  const void* const address = numbers.data();
  CHECK(wrap(numbers, {2, -1}).bytes() == address);
  CHECK(wrap(std::span(numbers)).bytes() == address && wrap(std::span(numbers)).is_writable());
  CHECK_SAME(wrap(numbers, {2}, Strides{12}), array({1, 4}, DType::int32));
  CHECK_THROWS(ValueError, "(5,)", wrap(numbers, {5}));
  CHECK_THROWS(ValueError, "buffer of 16", wrap(numbers, {3}, Strides{8}));
  const Tensor owner = wrap(std::move(numbers));
  CHECK(owner.bytes() == address && owner(3).item<int>() == 4);
  CHECK_SAME(wrap(std::array{1.5, 2.5}), array({1.5, 2.5}));
  CHECK(wrap(std::vector<std::complex<float>>()).dtype() == DType::complex64);
}

TEST(const_elements_are_read_only) {
  const std::vector<double> numbers{1, 2};
  for (Tensor a : {wrap(numbers), wrap(std::span(numbers)), wrap(numbers.data(), {2})}) {
    CHECK_THROWS(ValueError, "read-only", a.at(0) = 5);
    CHECK_THROWS(ValueError, "read-only", a += 1);
    CHECK_THROWS(ValueError, "read-only", a.at(array({0})) += 1);
    CHECK_THROWS(ValueError, "read-only", a.set_writable(true));
    CHECK_THROWS(ValueError, "read-only", Accessor<double, 1>(a));
    CHECK(Accessor<const double, 1>(a)(0) == 1);
  }
}

TEST(the_deleter_runs_once_after_the_last_view_or_a_failure) {
  int calls = 0;
  const auto deleter = [&](const int* data) {
    ++calls;
    delete[] data;
  };
  Tensor last = wrap(new int[4]{1, 2, 3, 4}, {4}, {}, deleter)(Slice{2});
  CHECK(calls == 0 && last(0).item<int>() == 3);
  last = Tensor();
  CHECK(calls == 1);
  CHECK_THROWS(ValueError, "negative", wrap(new int[1], {-1}, {}, deleter));
  CHECK_THROWS(ValueError, "beyond", wrap(new int[1], {2}, Strides{INT64_MAX}, deleter));
  CHECK(calls == 3);
  wrap(new int[1], {1}, {}, [held = std::make_unique<int>()](const int* data) { delete[] data; });
}

TEST(an_accessor_follows_strides_and_keeps_the_elements_alive) {
  const Accessor<int64_t, 2> element(transpose(reshape(arange(6), {2, 3}))(Slice{.step = -1}));
  CHECK(element.shape(0) == 3 && element(0, 1) == 5 && element.at(-1, -1) == 3);
  CHECK_THROWS(IndexError, "index 2 is out of bounds for axis 1 with size 2", element.at(0, 2));
  const Tensor a = zeros({2, 2}, DType::complex64);
  Accessor<std::complex<float>, 2>{a}(1, 0) = {1, 2};
  CHECK(sum(a).item<std::complex<double>>() == std::complex(1.0, 2.0));
}

TEST(typed_access_is_checked) {
  const Tensor a = zeros({2, 3}, DType::float32);
  CHECK_THROWS(TypeError, "float32 as float64", Accessor<double, 2>(a));
  CHECK_THROWS(ValueError, "1-d array, not one of shape (2, 3)", Accessor<float, 1>(a));
  CHECK_THROWS(ValueError, "not C-contiguous", Elements<float>(transpose(a)));
  CHECK_THROWS(ValueError, "not aligned", Accessor<float, 1>(as_strided(a, {2}, {6})));
  CHECK_THROWS(
      ValueError, "not aligned",
      Accessor<std::complex<float>, 1>(as_strided(view(ravel(a), DType::complex64), {2}, {12})));
  for (float& x : Elements<float>(a(1))) x = 2;
  CHECK(to_vector<int>(transpose(a)) == std::vector{0, 2, 0, 2, 0, 2});
  CHECK(to_vector<bool>(a(ellipsis, 0)) == std::vector{false, true});
}
