#include "kernels/reducing/chain.hpp"

#include "core/half.hpp"
#include "kernels/functors/bitwise.hpp"
#include "kernels/functors/comparison.hpp"
#include "kernels/functors/division.hpp"
#include "kernels/vectors/prefetch.hpp"

namespace stridewise::kernels {
namespace {

using namespace baseline;
using std::int64_t;

template <class Functor, class T>
STRIDEWISE_INLINE T combine(T a, T b) {
  if constexpr (std::is_same_v<T, Float16>) {
    return to_float16(Functor::apply(to_float(a), to_float(b)));
  } else if constexpr (std::is_same_v<T, BFloat16>) {
    return to_bfloat16(Functor::apply(to_float(a), to_float(b)));
  } else {
    return Functor::apply(a, b);
  }
}

template <class Functor, class T>
void chain(Plane to, Plane from, int64_t rows, int64_t columns) {
  constexpr int prefetch_distance = 2048;
  for (int64_t row = 0; row < rows; ++row) {
    char* target = to.data + row * to.row_stride;
    const char* source = from.data + row * from.row_stride;
    T value = read<T>(target - to.column_stride, 0);
    for (int64_t i = 0; i < columns; ++i) {
      if constexpr (Floating<T>) {
        // The loop waits for its arithmetic anyway, so these cost nothing.
        prefetch(source, prefetch_distance);
        prefetch<Prefetch::to_write>(target, prefetch_distance);
      }
      value = combine<Functor>(value, read<T>(source, 0));
      write(target, 0, value);
      target += to.column_stride;
      source += from.column_stride;
    }
  }
}

/// The loops of one functor for the kinds from `First` to `Last`.
template <class Functor, Kind First, Kind Last, bool IgnoresSign = false>
ChainLoop loop_for(DType dtype) {
  return visit_dtype(dtype, []<class T>() -> ChainLoop {
    if constexpr (kind(dtype_of<T>) < First || kind(dtype_of<T>) > Last) {
      return nullptr;
    } else if constexpr (IgnoresSign && Integer<T>) {
      return chain<Functor, std::make_unsigned_t<T>>;
    } else {
      return chain<Functor, T>;
    }
  });
}

}  // namespace

ChainLoop chain_loop(Operation operation, DType dtype) {
  using enum Kind;
  switch (operation) {
    case Operation::add: return loop_for<Add, boolean, complex, true>(dtype);
    case Operation::subtract: return loop_for<Subtract, unsigned_integer, complex, true>(dtype);
    case Operation::multiply: return loop_for<Multiply, boolean, complex, true>(dtype);
    case Operation::divide: return loop_for<Divide, floating, floating>(dtype);
    case Operation::maximum: return loop_for<Maximum, boolean, floating>(dtype);
    case Operation::minimum: return loop_for<Minimum, boolean, floating>(dtype);
    case Operation::fmax:
      return is_inexact(dtype) ? loop_for<Fmax, floating, floating>(dtype)
                               : chain_loop(Operation::maximum, dtype);
    case Operation::fmin:
      return is_inexact(dtype) ? loop_for<Fmin, floating, floating>(dtype)
                               : chain_loop(Operation::minimum, dtype);
    case Operation::logical_and:
    case Operation::bitwise_and: return loop_for<BitwiseAnd, boolean, signed_integer, true>(dtype);
    case Operation::logical_or:
    case Operation::bitwise_or: return loop_for<BitwiseOr, boolean, signed_integer, true>(dtype);
    case Operation::not_equal:
    case Operation::logical_xor:
    case Operation::bitwise_xor: return loop_for<BitwiseXor, boolean, signed_integer, true>(dtype);
    case Operation::gcd: return loop_for<Gcd, unsigned_integer, signed_integer>(dtype);
    default: return nullptr;
  }
}

}  // namespace stridewise::kernels
