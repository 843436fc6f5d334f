#include "kernels/elementwise/formula.hpp"

#include "kernels/math/arithmetic.hpp"
#include "kernels/vectors/prefetch.hpp"

namespace stridewise::kernels::STRIDEWISE_TARGET {
namespace {

using std::int64_t;

/// Enough to outweigh the choice of a term, and to hide an instruction's latency.
constexpr int max_registers = 12;
/// A narrower strip of floats fills the registers from several rows.
constexpr int max_block_rows = 8;

// Integers are unsigned here, so that they wrap.

template <class V>
STRIDEWISE_INLINE auto comes_first(V a, V b) {
  if constexpr (std::is_floating_point_v<Lane<V>>) {
    return a < b;
  } else {
    using Signed = decltype(a < b);
    return Signed(a) < Signed(b);
  }
}

// NOLINTBEGIN(misc-redundant-expression): a NaN wins, as in the loops of `minimum` and `maximum`.
template <class V>
STRIDEWISE_INLINE V least(V a, V b) {
  return (comes_first(a, b) | (a != a)) ? a : b;
}

template <class V>
STRIDEWISE_INLINE V greatest(V a, V b) {
  return (comes_first(b, a) | (a != a)) ? a : b;
}
// NOLINTEND(misc-redundant-expression)

template <class V>
STRIDEWISE_INLINE V quotient(V a, V b) {
  if constexpr (std::is_floating_point_v<Lane<V>>) return a / b;
  return a;
}

template <class V>
STRIDEWISE_INLINE V size_of(V x) {
  if constexpr (std::is_floating_point_v<Lane<V>>) {
    using Bits = decltype(x < x);
    return V(Bits(x) & ~Bits(-V{}));
  }
  return greatest(x, -x);
}

template <char Sign, class V>
STRIDEWISE_INLINE V on_bits(V a, V b) {
  if constexpr (std::is_integral_v<Lane<V>>)
    return Sign == '&' ? a & b : Sign == '|' ? a | b : a ^ b;
  return a;
}

template <class V>
STRIDEWISE_INLINE V root(V x) {
  if constexpr (!std::is_floating_point_v<Lane<V>>) {
    return x;
  } else if constexpr (sizeof(V) == vector_bytes) {
    return math::sqrt(x);
  } else {
    return V{math::sqrt(splat<Vector<Lane<V>>>(x[0]))[0]};
  }
}

/// Whether a term divides by one power of two, whose reciprocal then gives the same results sooner.
template <class T>
STRIDEWISE_INLINE bool try_reciprocal(const Term& term, const Plane* planes, T& reciprocal) {
  if constexpr (std::is_floating_point_v<T>) {
    if (term.action != Term::divide || term.place != Term::number) return false;
    const Plane& divisor = planes[term.operand];
    using Bits = std::conditional_t<sizeof(T) == 8, std::uint64_t, std::uint32_t>;
    constexpr Bits unit = __builtin_bit_cast(Bits, T{2}) - __builtin_bit_cast(Bits, T{1});
    constexpr Bits twice_one = 2 * __builtin_bit_cast(Bits, T{1});
    const auto bits = load<Bits>(divisor.data);
    reciprocal = __builtin_bit_cast(T, twice_one - bits);
    return divisor.row_stride == 0 && bits % unit == 0 && bits > 0 && bits < twice_one;
  }
  return false;
}

/// Some blocks side by side in some rows. Offsets are in bytes.
struct Strip {
  int64_t first_row;
  int64_t end_row;
  int64_t begin;
  int64_t end;
};

/// A term with its code and its operand looked up.
template <class T>
struct Bound {
  const void* code;
  char* data;
  int64_t row_stride;
  T number;
};

// A block has `Columns` vectors in each of `Rows` rows. A narrow one's last vector lies at `last`,
// so that it may overlap the one before it and the end of a row needs no mask. These are macros
// because lambdas take twice as long to compile.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are labels
#define STRIDEWISE_EACH(label, first_operand, row_step, offset, statement) \
  label:                                                                   \
  {                                                                        \
    char* start = first_operand;                                           \
    const int64_t step = row_step;                                         \
    _Pragma("GCC unroll 12") for (int i = 0; i < Rows * Columns; ++i) {    \
      const int column = i % Columns;                                      \
      [[maybe_unused]] char* const operand = start + (offset);             \
      [[maybe_unused]] V& x = values[i];                                   \
      statement;                                                           \
      if (column + 1 == Columns) start += step;                            \
    }                                                                      \
  }                                                                        \
  goto * (++term)->code;
// A wide strip has many blocks in a row, and so moves its terms on once for each row.
#define STRIDEWISE_ROW (term->data + (is_wide ? 0 : row * term->row_stride))
#define STRIDEWISE_IN_RUN(name, statement)                           \
  STRIDEWISE_EACH(name##_run, STRIDEWISE_ROW + at, term->row_stride, \
                  column + 1 == Columns && overlaps ? last : column * size, statement)
#define STRIDEWISE_IN_SCRATCH(name, statement) \
  STRIDEWISE_EACH(name##_scratch, term->data, Columns* size, column* size, statement)
#define STRIDEWISE_BINARY(name, result)                                 \
  STRIDEWISE_IN_RUN(name, const V y = load<V>(operand); x = result)     \
  STRIDEWISE_IN_SCRATCH(name, const V y = load<V>(operand); x = result) \
  STRIDEWISE_EACH(name##_number, STRIDEWISE_ROW, term->row_stride, 0,   \
                  const V y = load<Lane<V>>(operand) - V{};             \
                  x = result)
#define STRIDEWISE_UNARY(name, result) STRIDEWISE_EACH(name##_alone, nullptr, 0, 0, x = result)
#define STRIDEWISE_ADDRESSES(name, result) {&&name##_run, &&name##_number, &&name##_scratch},
#define STRIDEWISE_ADDRESS(name, result) {&&name##_alone, &&name##_alone, &&name##_alone},

/// Takes the blocks of a strip through the terms. Each term jumps straight to the next: within the
/// caches, a loop around a `switch` takes 1.4 times as long.
template <class V, int Columns, int Rows>
[[gnu::flatten, gnu::noinline]] void run_strip(const Term* first, const Term* end,
                                               const Plane* planes, const Strip& given) {
  static const void* const code[][3] = {
      STRIDEWISE_TERMS(STRIDEWISE_ADDRESSES, STRIDEWISE_ADDRESS){&&store_run, {}, &&store_scratch},
      {&&fetch_run}};
  const Strip strip = given;
  V scratches[max_scratches][Columns * Rows];
  Bound<Lane<V>> terms[max_terms + 1];
  auto* term = terms;
  for (; first != end; ++first, ++term) {
    term->code = code[first->action][first->place];
    const bool is_scratch = first->place == Term::scratch;
    term->data = is_scratch ? reinterpret_cast<char*>(scratches[first->operand])
                            : planes[first->operand].data;
    term->row_stride = is_scratch ? 0 : planes[first->operand].row_stride;
    if (try_reciprocal(*first, planes, term->number))
      *term = {&&multiply_number, reinterpret_cast<char*>(&term->number), 0, term->number};
  }
  term->code = &&next_block;

  constexpr int64_t size = sizeof(V);
  constexpr bool is_wide = Columns == max_registers;
  constexpr bool overlaps = Columns > 1 && !is_wide;
  const int64_t last = strip.end - strip.begin - size;
  int64_t row = strip.first_row;
  int64_t at = strip.begin;
  V values[Columns * Rows] = {};
  goto*(term = terms)->code;
  STRIDEWISE_TERMS(STRIDEWISE_BINARY, STRIDEWISE_UNARY)
  STRIDEWISE_IN_RUN(store, store(operand, x))
  STRIDEWISE_IN_SCRATCH(store, store(operand, x))
  STRIDEWISE_IN_RUN(
      fetch, if (column * size % cache_line_bytes == 0) prefetch(operand, stream_bytes_ahead))
next_block:
  at += Columns * size;
  if (at >= strip.end) {
    row += Rows;
    if (row >= strip.end_row) return;
    at = strip.begin;
    if constexpr (is_wide) {
      for (auto* each = terms; each != term; ++each) each->data += each->row_stride;
    }
  }
  goto*(term = terms)->code;
}
// NOLINTEND(bugprone-macro-parentheses)

/// One block wide. Rows that do not fill a block go one by one.
template <class V, int Columns>
void run_narrow(const Term* first, const Term* end, const Plane* planes, Strip strip) {
  if constexpr (std::is_floating_point_v<Lane<V>>) {
    constexpr int rows = Columns == 1 ? max_block_rows : max_registers / Columns;
    const int64_t whole = strip.end_row - strip.end_row % rows;
    if (whole > 0)
      run_strip<V, Columns, rows>(first, end, planes, {0, whole, strip.begin, strip.end});
    strip.first_row = whole;
  }
  if (strip.first_row < strip.end_row) run_strip<V, Columns, 1>(first, end, planes, strip);
}

template <class V, int... Widths>
void run_formula(const Term* first, const Term* end, const Plane* planes, int64_t rows,
                 int64_t bytes) {
  if (bytes < vector_bytes)
    return run_strip<Vector<Lane<V>, 1>, 1, 1>(first, end, planes, {0, rows, 0, bytes});
  static constexpr decltype(&run_narrow<V, 1>) narrow[] = {run_narrow<V, Widths>...};
  constexpr int64_t widest = sizeof...(Widths);
  constexpr int64_t block = int64_t{max_registers} * vector_bytes;
  // An overlap must stay within one block, or an update in place would be made twice.
  const int64_t rest = bytes % block;
  int64_t done = bytes - rest - (rest > 0 && rest < vector_bytes ? block : 0);
  if (done > 0) run_strip<V, max_registers, 1>(first, end, planes, {0, rows, 0, done});
  while (done < bytes) {
    const int64_t left = (bytes - done + vector_bytes - 1) / vector_bytes;
    const int64_t count = left <= widest ? left : left > widest + 1 ? widest : left / 2;
    const int64_t stop = count == left ? bytes : done + count * vector_bytes;
    narrow[count - 1](first, end, planes, {0, rows, done, stop});
    done = stop;
  }
}

}  // namespace

const FormulaKernels& formula_kernels() {
  // Integers are rarer, and do with fewer widths, which take long to compile.
  static constexpr FormulaKernels table{
      run_formula<Vector<float>, 1, 2, 3, 4, 5, 6>, run_formula<Vector<double>, 1, 2, 3, 4, 5, 6>,
      run_formula<Vector<std::uint32_t>, 1, 2, 3>, run_formula<Vector<std::uint64_t>, 1, 2, 3>,
      int64_t{max_registers} * vector_bytes};
  return table;
}

}  // namespace stridewise::kernels::STRIDEWISE_TARGET
