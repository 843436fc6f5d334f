// Makes the inner loops of every row of operations.def from its functor.
#pragma once

#include "kernels/elementwise/table.hpp"
#include "kernels/functors/arithmetic.hpp"
#include "kernels/functors/bitwise.hpp"
#include "kernels/functors/comparison.hpp"
#include "kernels/functors/division.hpp"
#include "kernels/functors/float_parts.hpp"
#include "kernels/functors/power.hpp"
#include "kernels/functors/rounding.hpp"
#include "kernels/functors/transcendental.hpp"
#include "kernels/vectors/prefetch.hpp"

namespace stridewise::kernels::STRIDEWISE_TARGET {

/// Rough costs, which only decide from what size on a loop gets threads.
inline constexpr int vector_math_cost = 4;
inline constexpr int scalar_cost = 16;

template <class T>
inline constexpr bool is_pair = false;
template <class First, class Second>
inline constexpr bool is_pair<Pair<First, Second>> = true;

#if defined(__AVX2__) && !defined(__AVX512F__)
/// Compares whole groups of 32, and returns how many that are. The compiler would put the lanes in
/// order after each of the three packing steps; this does it once.
template <class Relation>
STRIDEWISE_INLINE std::int64_t compare_doubles(char* const* operands, std::int64_t count) {
  const char* const a = operands[0];
  const char* const b = operands[1];
  char* const out = operands[2];
  std::int64_t i = 0;
  for (; i + 32 <= count; i += 32) {
    const auto four = [&](int k) __attribute__((always_inline)) {
      const std::int64_t at = (i + 4 * k) * 8;
      return __m256i(
          Relation::lanewise_holds(load<Vector<double>>(a + at), load<Vector<double>>(b + at)));
    };
    const auto sixteen = [&](int k) __attribute__((always_inline)) {
      return _mm256_packs_epi32(_mm256_packs_epi32(four(k), four(k + 1)),
                                _mm256_packs_epi32(four(k + 2), four(k + 3)));
    };
    const __m256i bytes = _mm256_abs_epi8(_mm256_packs_epi16(sixteen(0), sixteen(4)));
    const __m128i front = _mm256_castsi256_si128(bytes);
    const __m128i back = _mm256_extracti128_si256(bytes, 1);
    store(out + i, _mm_unpacklo_epi16(front, back));
    store(out + i + 16, _mm_unpackhi_epi16(front, back));
  }
  return i;
}
#endif

template <class Functor, auto Apply, class Signature = decltype(Apply)>
struct ElementLoop;

template <class Functor, auto Apply, class Result, class... Inputs>
struct ElementLoop<Functor, Apply, Result (*)(Inputs...)> {
  static constexpr int inputs = sizeof...(Inputs);

  static constexpr Loop signature() {
    Loop loop{};
    for (const DType dtype : {dtype_of<Inputs>...}) loop.dtypes[loop.inputs++] = dtype;
    if constexpr (is_pair<Result>) {
      loop.dtypes[inputs] = dtype_of<decltype(Result::first)>;
      loop.dtypes[inputs + 1] = dtype_of<decltype(Result::second)>;
    } else {
      loop.dtypes[inputs] = dtype_of<Result>;
    }
    loop.outputs = is_pair<Result> ? 2 : 1;
    loop.cost = 1;
    return loop;
  }

  static void run(char* const* operands, std::int64_t count) {
#if defined(__AVX2__) && !defined(__AVX512F__)
    if constexpr (requires { Functor::holds(0, 0); } && (std::is_same_v<Inputs, double> && ...)) {
      const std::int64_t done = compare_doubles<Functor>(operands, count);
      char* const rest[] = {operands[0] + done * 8, operands[1] + done * 8, operands[2] + done};
      return run_over(rest, count - done, std::index_sequence_for<Inputs...>{});
    }
#endif
    run_over(operands, count, std::index_sequence_for<Inputs...>{});
  }

  static void run_vectors(char* const* operands, std::int64_t count) {
    run_vectors_over(operands, count, std::index_sequence_for<Inputs...>{});
  }

  static void update(char* target, const std::int64_t* offsets, const char* values,
                     std::int64_t value_step, std::int64_t count) {
    constexpr int group = 8;
    constexpr int prefetch_distance = 1024;
    const auto update_one = [&](char* element) __attribute__((always_inline)) {
      write(element, 0, Apply(read<Result>(element, 0), read<Result>(values, 0)));
      values += value_step;
    };
    std::int64_t i = 0;
    for (; i + group <= count; i += group) {
      // With the addresses read first, none has to wait behind a store that might change it.
      char* elements[group];
#pragma GCC unroll 8
      for (int k = 0; k < group; ++k) elements[k] = target + offsets[i + k];
      prefetch(values, prefetch_distance);
#pragma GCC unroll 8
      for (char* element : elements) update_one(element);
    }
    for (; i < count; ++i) update_one(target + offsets[i]);
  }

 private:
  template <std::size_t... I>
  STRIDEWISE_INLINE static void run_over(char* const* operands, std::int64_t count,
                                         std::index_sequence<I...>) {
    const char* const in[] = {operands[I]...};
    char* const out = operands[inputs];
    [[maybe_unused]] char* const second_out = operands[inputs + is_pair<Result>];
    int flags = 0;
    std::int64_t first = 0;
    if constexpr (ComplexNumber<Result> &&
                  requires { &Functor::template of_complex_lanes<Vector<double>>; }) {
      using V = Vector<typename Result::value_type>;
#pragma GCC unroll 2
      for (; first + lanes<Result> <= count; first += lanes<Result>) {
        const std::int64_t at = first * sizeof(Result);
        store(out + at, Functor::of_complex_lanes(load<V>(in[I] + at)...));
      }
    }
    if constexpr (Integer<Result> && sizeof(Result) == 1 && requires { &Functor::of_byte_pairs; }) {
      for (; first + vector_bytes <= count; first += vector_bytes) {
        store(out + first, Functor::of_byte_pairs(load<Vector<std::uint16_t>>(in[I] + first)...));
      }
    }
    STRIDEWISE_INDEPENDENT
    for (std::int64_t i = first; i < count; ++i) {
      if constexpr (requires { Functor::flags(Inputs{}...); }) {
        flags |= Functor::flags(read<Inputs>(in[I], i)...);
      }
      const Result result = Apply(read<Inputs>(in[I], i)...);
      if constexpr (is_pair<Result>) {
        write(out, i, result.first);
        write(second_out, i, result.second);
      } else {
        write(out, i, result);
      }
    }
    if (flags) raise_float_flags(flags);
  }

  /// The tail goes through the same code as whole vectors, so an element's result does not depend
  /// on its position. It is padded with its own first element, which raises no flag of its own.
  template <std::size_t... I>
  STRIDEWISE_INLINE static void run_vectors_over(char* const* operands, std::int64_t count,
                                                 std::index_sequence<I...>) {
    using V = Vector<Result>;
    const std::int64_t whole = count - count % lanes<Result>;
    const std::int64_t done = whole * sizeof(Result);
    run_whole_vectors<I...>(operands, done);
    if (whole == count) return;
    V tails[inputs + 1] = {splat<V>(read<Result>(operands[I], whole))...};
    char* const padded[] = {reinterpret_cast<char*>(tails + I)...,
                            reinterpret_cast<char*>(tails + inputs)};
    const std::int64_t bytes = (count - whole) * sizeof(Result);
    if (count - whole > 1) (std::memcpy(padded[I], operands[I] + done, bytes), ...);
    run_whole_vectors<I...>(padded, vector_bytes);
    std::memcpy(operands[inputs] + done, padded[inputs], bytes);
  }

  template <std::size_t... I>
  STRIDEWISE_INLINE static void run_whole_vectors(char* const* operands, std::int64_t bytes) {
    Functor::template vectors<Vector<Result>>(bytes, operands[inputs], operands[I]...);
  }
};

/// Fills in `run` if this is the build, vectorized or not, that the functor asks for.
template <bool Vectorized, class Functor, class T, auto Apply>
constexpr Loop make_loop_from() {
  using Element = ElementLoop<Functor, Apply>;
  Loop loop = Element::signature();
  if constexpr (Floating<T> && requires { Functor::has_vectors; }) {
    if constexpr (Vectorized) loop.run = Element::run_vectors;
    loop.cost = vector_math_cost;
  } else if constexpr (requires { Functor::run_complex(T{}, nullptr, nullptr, 0); }) {
    if constexpr (Vectorized) {
      loop.run = [](char* const* operands, std::int64_t count) {
        Functor::run_complex(T{}, operands[1], operands[0], count);
      };
    }
    loop.cost = Functor::complex_cost;
  } else {
    if constexpr (Functor::template vectorizes<T> == Vectorized) loop.run = Element::run;
    if constexpr (!Functor::template vectorizes<T>) loop.cost = scalar_cost;
  }
  if constexpr (Vectorized && requires { Functor::template with_constant<T>(nullptr, 0); }) {
    loop.run_with_constant = Functor::template with_constant<T>;
  }
  if constexpr (!Vectorized && requires { Functor::is_often_scattered; }) {
    loop.update = Element::update;
  }
  return loop;
}

#ifdef __F16C__
/// For the cheapest operations, converting in registers is twice as fast as through buffers.
template <class Functor>
void run_float16(char* const* operands, std::int64_t count) {
  constexpr int width = 8;
  const auto step = [](char* out, const char* first, const char* second) {
    const __m256 result = Functor::lanewise(_mm256_cvtph_ps(load<__m128i>(first)),
                                            _mm256_cvtph_ps(load<__m128i>(second)));
    store(out, _mm256_cvtps_ph(result, _MM_FROUND_TO_NEAREST_INT));
  };
  const char* const first = operands[0];
  const char* const second = operands[1];
  char* const out = operands[2];
  std::int64_t i = 0;
  for (; i + width <= count; i += width) step(out + 2 * i, first + 2 * i, second + 2 * i);
  for (; i < count; ++i) {
    const auto a = _mm_set1_epi16(read<std::int16_t>(first, i));
    const auto b = _mm_set1_epi16(read<std::int16_t>(second, i));
    char results[2 * width];
    step(results, reinterpret_cast<const char*>(&a), reinterpret_cast<const char*>(&b));
    std::memcpy(out + 2 * i, results, 2);
  }
}
#endif

template <bool Vectorized, class Functor, class T>
constexpr Loop make_loop() {
  if constexpr (is_half<T> && !requires { Functor::takes_halves; }) {
    Loop loop = make_loop<Vectorized, Functor, float>();
    for (DType& dtype : loop.dtypes) dtype = dtype == DType::float32 ? dtype_of<T> : dtype;
    loop.through_float32 = true;
    loop.cost *= 3;
    loop.update = nullptr;
#ifdef __F16C__
    if constexpr (std::is_same_v<T, Float16> && requires { Functor::lanewise(0.0F, 0.0F); }) {
      loop.run = run_float16<Functor>;
      loop.through_float32 = false;
    }
#endif
    return loop;
  } else {
    return make_loop_from<Vectorized, Functor, T, &Functor::template apply<T>>();
  }
}

template <bool Vectorized, class Functor, unsigned DTypes, class T>
constexpr void add_loops_for(LoopList& list) {
  if constexpr ((DTypes >> static_cast<int>(dtype_of<T>)) & 1) {
    list.loops[list.count++] = make_loop<Vectorized, Functor, T>();
  }
  if constexpr (std::is_same_v<T, std::uint64_t> && requires { Functor::mixed(T{}, T{}); }) {
    using Signed = std::int64_t;
    list.loops[list.count++] =
        make_loop_from<Vectorized, Functor, T, &Functor::template mixed<Signed, T>>();
    list.loops[list.count++] =
        make_loop_from<Vectorized, Functor, T, &Functor::template mixed<T, Signed>>();
  }
}

template <bool Vectorized, class Functor, unsigned DTypes>
constexpr LoopList make_loop_list() {
  LoopList list{};
  for (int dtype = 0; dtype < dtype_count; ++dtype) {
    visit_dtype(static_cast<DType>(dtype),
                [&]<class T>() { add_loops_for<Vectorized, Functor, DTypes, T>(list); });
  }
  return list;
}

template <bool Vectorized>
constexpr ElementwiseKernels make_loops() {
  using namespace dtypes;
  return {{
#define STRIDEWISE_OPERATION(name, Functor, arity, dtypes, ...) \
  make_loop_list<Vectorized, Functor, dtypes>(),
#include "stridewise/operations.def"
  }};
}

}  // namespace stridewise::kernels::STRIDEWISE_TARGET
