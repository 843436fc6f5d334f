// What composed functions do with bad arguments, and which give views. The parity test has their
// values.
#include "check.hpp"

TEST(routines_refuse_bad_arguments) {
  const Tensor m = reshape(arange(6), {2, 3});
  CHECK_THROWS(ValueError, "repeated axis", moveaxis(m, {0, -2}, {0, 1}));
  CHECK_THROWS(ValueError, "may not be negative", tile(m, -1));
  CHECK_THROWS(ValueError, "too big", tile(m, INT64_MAX));
  CHECK_THROWS(ValueError, "lists of one length", roll(m, {1, 2, 3}, {0, 1}));
  CHECK_THROWS(ValueError, "equal division: 3 by 2", split(m, 2, 1));
  CHECK_THROWS(ValueError, "larger than 0", array_split(m, 0));
  CHECK_THROWS(ValueError, "does not fit", sliding_window_view(m, 4, 1));
  CHECK_THROWS(ValueError, "may not be negative", pad(m, {1, -1}));
  CHECK_THROWS(ValueError, "too big", pad(m, INT64_MAX));
  CHECK_THROWS(ValueError, "a pair for each of 2 axes", pad(m, {1, 2, 3}));
  CHECK_THROWS(TypeError, "must be integers", pad(m, 1.5));
  CHECK_THROWS(ValueError, "empty axis 0", pad(zeros(0), 1, PadMode::wrap));
  CHECK_THROWS(OverflowError, "uint8", pad(zeros(1, DType::uint8), 1, PadMode::constant, 300));
  CHECK_THROWS(TypeError, "no triangles", tril(array(1)));
  CHECK_THROWS(AxisError, "axis -1", diff(array(1)));
  CHECK_THROWS(ValueError, "'j' has lengths 3 and 2", einsum("ij,jk", m, m));
  CHECK_THROWS(ValueError, "names 2 operands", einsum("ij,jk", m));
  CHECK_THROWS(ValueError, "at least one array", einsum("i"));
  CHECK_THROWS(ValueError, "Invalid norm order 'fro'", linalg::norm(m(0), "fro"));
  CHECK_THROWS(ValueError, "range [0, 1], not 1.5", quantile(m, 1.5));
  CHECK_THROWS(ValueError, "not 'mean'", quantile(m, 0.5, 0, {.method = "mean"}));
  CHECK_THROWS(IndexError, "no values", quantile(zeros(0), 0.5));
  CHECK_THROWS(ValueError, "must be positive", histogram(m, 0));
  CHECK_THROWS(ValueError, "finite and ascend", histogram(m / 0));
  CHECK_THROWS(ValueError, "All-NaN", nanargmax(full(2, __builtin_nan(""))));
}

TEST(routines_give_views_where_numpy_does) {
  const Tensor m = reshape(arange(4), {2, 2});
  for (const Tensor& view : {moveaxis(m, 0, 1), split(m, 2)[1], einsum("ii->i", m)}) {
    CHECK(shares_memory(view, m) && view.is_writable());
  }
  const Tensor windows = sliding_window_view(m, {1, 2});
  CHECK(shares_memory(windows, m) && !windows.is_writable());
  for (const Tensor& fresh : {tile(m, 1), roll(m, 0), pad(m, 0), round(m), meshgrid({m})[0]}) {
    CHECK(!shares_memory(fresh, m) && fresh.is_writable());
  }
  CHECK_SAME(diff(m, INT64_MAX), zeros({2, 0}, DType::int64));
}
