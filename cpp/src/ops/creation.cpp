#include "stridewise/creation.hpp"

#include "core/dispatch_dtype.hpp"
#include "core/page_cache.hpp"
#include "kernels/elementwise/cast.hpp"
#include "loop/allocation.hpp"
#include "loop/parallel.hpp"
#include "loop/stage.hpp"
#include "ops/values_rules.hpp"

namespace stridewise {
namespace {

using Wide = __int128_t;

Scalar to_scalar(Wide value) {
  if (value < INT64_MIN || value > UINT64_MAX) {
    return Scalar::huge_integer(static_cast<double>(value));
  }
  return value < 0 ? Scalar(static_cast<int64_t>(value))
                   : Scalar(static_cast<std::uint64_t>(value));
}

/// A range's length and second element, from which, as in NumPy, its step in its dtype follows.
struct Progression {
  int64_t length;
  Scalar second;
};

[[noreturn]] void fail_too_long(double length) {
  fail<ValueError>({"arange cannot make ", length, " elements"});
}

Progression integer_progression(Wide start, Wide stop, Wide step) {
  const Wide distance = step > 0 ? stop - start : start - stop;
  const Wide length = distance <= 0 ? 0 : (distance - 1) / (step > 0 ? step : -step) + 1;
  if (length > INT64_MAX) fail_too_long(static_cast<double>(length));
  return {static_cast<int64_t>(length), to_scalar(start + step)};
}

Progression real_progression(double start, double stop, double step) {
  const double steps = (stop - start) / step;
  if (!(steps < 0x1p63)) fail_too_long(steps);
  // The quotient is zero also where the step is vastly larger than the distance.
  const bool has_first = step > 0 ? start < stop : start > stop;
  return {has_first ? larger(static_cast<int64_t>(__builtin_ceil(steps)), 1) : 0, start + step};
}

/// Elements `first` onwards, from the steps to each of a few lanes. Every instruction set adds in
/// vectors, where few multiply or convert 64-bit integers.
template <class T>
void write_progression(T* values, T start, T step, int64_t first, int count) {
  using Position = std::conditional_t<std::is_integral_v<T>, T, double>;
  constexpr int lanes = 8;
  // Integers count in steps, since their sums are exact.
  const Position unit = std::is_integral_v<T> ? step : 1;
  const auto value_at = [=](Position position) {
    return start +
           (std::is_integral_v<T> ? static_cast<T>(position) : static_cast<T>(position) * step);
  };
  Position offsets[lanes];
  for (int lane = 0; lane < lanes; ++lane) offsets[lane] = static_cast<Position>(lane) * unit;
  Position base = static_cast<Position>(first) * unit;
  int done = 0;
  for (; done + lanes <= count; done += lanes, base += lanes * unit) {
#pragma GCC unroll 8
    for (int lane = 0; lane < lanes; ++lane) values[done + lane] = value_at(base + offsets[lane]);
  }
  for (; done < count; ++done, base += unit) values[done] = value_at(base);
}

/// Computes in `T` from the first two elements, which are in place, and casts to the result's
/// dtype.
template <class T>
void continue_progression(const Tensor& result) {
  T ends[2];
  kernels::cast_loop(result.dtype(), dtype_of<T>)(reinterpret_cast<char*>(ends), result.bytes(), 2);
  const T start = ends[0];
  const T step = ends[1] - ends[0];
  const kernels::CastLoop cast = kernels::cast_loop(dtype_of<T>, result.dtype());
  const bool needs_cast = result.itemsize() != sizeof(T) || is_complex(result.dtype());
  parallel_for(result.size() - 2, 32, [&](int64_t begin, int64_t end) {
    constexpr int64_t capacity = stage_bytes / sizeof(T);
    T buffer[capacity];
    for (int64_t first = begin + 2; first < end + 2; first += capacity) {
      const int count = static_cast<int>(smaller(capacity, end + 2 - first));
      char* const place = result.bytes() + first * result.itemsize();
      write_progression(needs_cast ? buffer : reinterpret_cast<T*>(place), start, step, first,
                        count);
      if (needs_cast) cast(place, reinterpret_cast<char*>(buffer), count);
    }
  });
}

}  // namespace

Tensor zeros(const Shape& shape, DType dtype, Order order) {
  auto spec = Zeros::infer<Tensor>(shape, dtype, order);
  // Threads clear a used block sooner, and fresh pages need no clearing.
  if (would_clear_pages(element_count(shape) * itemsize(dtype)))
    return full(shape, 0, dtype, order);
  return allocate(std::move(spec), true);
}

Tensor ones(const Shape& shape, DType dtype, Order order) { return full(shape, 1, dtype, order); }

Tensor full(const Shape& shape, const Operand& value, std::optional<DType> dtype, Order order) {
  Tensor result = empty(shape, dtype.value_or(value.dtype()), order);
  assign(result, value);
  return result;
}

Tensor arange(Scalar start, Scalar stop, Scalar step, std::optional<DType> dtype) {
  const DType natural = range_dtype({start.dtype(), stop.dtype(), step.dtype()});
  bool is_exact = true;
  for (const Scalar& bound : {start, stop, step}) {
    is_exact = is_exact && !is_inexact(bound.dtype()) &&
               (bound.fits(DType::int64) || bound.fits(DType::uint64));
  }
  if (step.real() == 0) fail<ValueError>({"the step of arange cannot be zero"});
  const Progression progression =
      is_exact ? integer_progression(exact_value(start), exact_value(stop), exact_value(step))
               : real_progression(start.real(), stop.real(), step.real());

  Tensor result = empty({progression.length}, dtype.value_or(natural));
  if (progression.length > 0) start.store(result.dtype(), result.bytes());
  if (progression.length > 1) {
    progression.second.store(result.dtype(), result.bytes() + result.itemsize());
  }
  if (progression.length <= 2) return result;
  if (result.dtype() == DType::bool_) {
    fail<TypeError>({"arange can make at most 2 bools, not ", progression.length});
  }
  if (is_integer(result.dtype())) {
    continue_progression<std::uint64_t>(result);
  } else if (real_dtype(result.dtype()) == DType::float64) {
    continue_progression<double>(result);
  } else {
    continue_progression<float>(result);
  }
  return result;
}

}  // namespace stridewise
