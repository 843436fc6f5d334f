#include "kernels/elementwise/cast.hpp"

#include "core/half.hpp"
#include "kernels/moving/short_copy.hpp"
#include "kernels/vectors/element.hpp"

namespace stridewise::kernels::STRIDEWISE_TARGET {
namespace {

using std::int64_t;

template <int Size>
void copy_run(char* to, const char* from, int64_t count) {
  const int64_t bytes = count * Size;
  const bool are_apart = to >= from + bytes || from >= to + bytes;
  if (bytes >= LongCopy::min_library_bytes && are_apart) return LongCopy{bytes}(to, from);
  std::memmove(to, from, bytes);
}

template <class From, class To>
[[gnu::noinline]] void cast_run(char* to, const char* from, int64_t count) {
  int is_invalid = 0;
  STRIDEWISE_INDEPENDENT
  for (int64_t i = 0; i < count; ++i) write(to, i, convert<To>(read<From>(from, i), is_invalid));
  if (is_invalid) raise_float_flags(invalid);
}

template <class Half>
[[gnu::noinline]] void widen_halves(char* to, const char* from, int64_t count) {
  int64_t i = 0;
#ifdef __F16C__
  if constexpr (std::is_same_v<Half, Float16>) {
#ifdef __AVX512F__
    for (; i + 16 <= count; i += 16) {
      store(to + 4 * i, _mm512_maskz_cvtph_ps(0xffff, load<__m256i>(from + 2 * i)));
    }
#endif
    for (; i + 8 <= count; i += 8) store(to + 4 * i, _mm256_cvtph_ps(load<__m128i>(from + 2 * i)));
  }
#endif
  STRIDEWISE_INDEPENDENT
  for (; i < count; ++i) write(to, i, to_float(Half{read<std::uint16_t>(from, i)}));
}

template <class Half>
[[gnu::noinline]] void narrow_to_halves(char* to, const char* from, int64_t count) {
  int64_t i = 0;
  if constexpr (std::is_same_v<Half, Float16>) {
#ifdef __AVX512F__
    for (; i + 16 <= count; i += 16) {
      store(to + 2 * i,
            _mm512_maskz_cvtps_ph(0xffff, load<__m512>(from + 4 * i), _MM_FROUND_TO_NEAREST_INT));
    }
#endif
#ifdef __F16C__
    for (; i + 8 <= count; i += 8) {
      store(to + 2 * i, _mm256_cvtps_ph(load<__m256>(from + 4 * i), _MM_FROUND_TO_NEAREST_INT));
    }
#endif
    for (; i < count; ++i) write(to, i, to_float16(read<float>(from, i)).bits);
  } else {
    STRIDEWISE_INDEPENDENT
    for (; i < count; ++i) write(to, i, to_bfloat16(read<float>(from, i)).bits);
  }
}

template <int Parts>
[[gnu::noinline]] void round_doubles_to_odd(char* to, const char* from, int64_t count) {
  STRIDEWISE_INDEPENDENT
  for (int64_t i = 0; i < count; ++i) write(to, i, round_to_odd(read<double>(from, Parts * i)));
}

/// Through a dtype of four bytes.
template <CastLoop First, int FromSize, CastLoop Second, int ToSize>
void cast_in_two_steps(char* to, const char* from, int64_t count) {
  constexpr int64_t capacity = 512;
  alignas(64) char words[capacity * 4];
  for (int64_t done = 0; done < count; done += capacity) {
    const int64_t length = count - done < capacity ? count - done : capacity;
    First(words, from + done * FromSize, length);
    Second(to + done * ToSize, words, length);
  }
}

template <class From, class To>
constexpr CastLoop choose_loop() {
  constexpr DType from = dtype_of<From>;
  constexpr DType to = dtype_of<To>;
  if constexpr (from == to || (is_integer(from) && is_integer(to) && sizeof(From) == sizeof(To))) {
    return copy_run<sizeof(To)>;
  } else if constexpr (is_half<From> && to == DType::float32) {
    return widen_halves<From>;
  } else if constexpr (is_half<To> && from == DType::float32) {
    return narrow_to_halves<To>;
  } else if constexpr (to == DType::float16 && real_dtype(from) == DType::float64) {
    return cast_in_two_steps<round_doubles_to_odd<sizeof(From) / 8>, sizeof(From),
                             narrow_to_halves<To>, 2>;
  } else if constexpr (is_half<From> || is_half<To>) {
    return cast_in_two_steps<choose_loop<From, float>(), sizeof(From), choose_loop<float, To>(),
                             sizeof(To)>;
  } else if constexpr (is_inexact(from) && is_integer(to) && sizeof(To) < 4) {
    // GCC vectorizes each of these steps, but not the two in one loop.
    return cast_in_two_steps<cast_run<From, std::int32_t>, sizeof(From),
                             choose_loop<std::int32_t, To>(), sizeof(To)>;
  } else if constexpr (!is_inexact(from) && kind(to) == Kind::signed_integer) {
    // Integers wrap, so the target's sign does not change the bits: both share one loop.
    return cast_run<From, std::make_unsigned_t<To>>;
  } else {
    return cast_run<From, To>;
  }
}

constexpr CastKernels make_table() {
  CastKernels table{};
  for (int from = 0; from < dtype_count; ++from) {
    for (int to = 0; to < dtype_count; ++to) {
      table.loops[from][to] = visit_dtype(static_cast<DType>(from), [&]<class From>() {
        return visit_dtype(static_cast<DType>(to),
                           []<class To>() { return choose_loop<From, To>(); });
      });
    }
  }
  return table;
}

}  // namespace

const CastKernels& cast_kernels() {
  static constexpr CastKernels table = make_table();
  return table;
}

}  // namespace stridewise::kernels::STRIDEWISE_TARGET
