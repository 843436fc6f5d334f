// Decompositions, diagonals, and the products that are not `matmul`. But for the Cholesky factor,
// these are only for NumPy's arrays: Stridewise's keep the bits of its eager functions.
#include <algorithm>
#include <cmath>

#include "core/dimension.hpp"
#include "core/tensor.hpp"
#include "machine/builtins/builtin.hpp"
#include "stridewise/creation.hpp"
#include "stridewise/elementwise.hpp"
#include "stridewise/linalg.hpp"
#include "stridewise/products.hpp"
#include "stridewise/reductions.hpp"
#include "stridewise/views.hpp"

namespace stridewise::machine {
namespace {

constexpr double min_pivot_share = 0x1p-24;
/// For more rows, NumPy's time is no longer mostly that of its checks.
constexpr int64_t max_solved_rows = 8;
/// Two correct solutions differ by about the condition number, in their last place.
constexpr double max_condition = 1024;
/// For fewer, NumPy's `einsum` is done before the engine's has its plan.
constexpr int64_t min_summed_elements = 128;

double element_of(const Tensor& a, int64_t offset) {
  return *reinterpret_cast<const double*>(a.bytes() + offset);
}

/// Whether it is one matrix of doubles or their complex counterparts, with finite elements.
bool is_plain_matrix(const Tensor& a) {
  return real_dtype(a.dtype()) == DType::float64 && a.ndim() == 2 && a.size() > 0 &&
         all(isfinite(a)).item<bool>();
}

Value cholesky(Call& call) {
  const Tensor& a = call.tensor(0);
  if (!call || !is_plain_matrix(a)) return {};
  call.pending.elements += 8 * a.size();
  Value factor = unless_flagged(call.pending, call.family,
                                [&] { return ascontiguousarray(linalg::cholesky(a)); });
  if (!factor || call.family == Family::stridewise) return factor;
  // Where a pivot is mostly rounding, NumPy's may be negative, which it reports as an error.
  const Tensor pivots = square(real(diagonal(factor.as<Array>().tensor)));
  return all(greater(pivots, multiply(real(diagonal(a)), min_pivot_share))).item<bool>() ? factor
                                                                                         : Value();
}

/// The largest sum of a row's magnitudes. NaN if any element is.
double row_norm(const Tensor& a) {
  double largest = 0;
  for (int64_t i = 0; i < a.shape()[0]; ++i) {
    double sum = 0;
    for (int64_t j = 0; j < a.shape()[1]; ++j)
      sum += std::fabs(element_of(a, i * a.strides()[0] + j * a.strides()[1]));
    if (std::isnan(sum)) return sum;
    largest = std::fmax(largest, sum);
  }
  return largest;
}

/// The inverse of the first argument, if that is one small matrix of doubles that is far from
/// singular. Of any other, NumPy's results and errors rest on how it rounds.
std::optional<Tensor> safe_inverse(Call& call) {
  const Tensor& a = call.tensor(0);
  if (!call || call.family != Family::numpy || a.dtype() != DType::float64 || a.ndim() != 2 ||
      a.size() == 0 || a.shape()[0] > max_solved_rows || !std::isnormal(row_norm(a))) {
    return {};
  }
  Tensor inverse = linalg::inv(a);
  if (!(row_norm(a) * row_norm(inverse) <= max_condition)) return {};
  return inverse;
}

Value inverted(Call& call) {
  const std::optional<Tensor> inverse = safe_inverse(call);
  return inverse ? call.result(ascontiguousarray(*inverse)) : Value();
}

Value solved(Call& call) {
  const Tensor& b = call.tensor(1);
  if (!call || b.dtype() != DType::float64 || b.ndim() > 2 || b.size() == 0 ||
      (b.ndim() == 2 && !is_c_ordered(b.layout())) || !safe_inverse(call) ||
      !std::isfinite(row_norm(b.ndim() == 1 ? expand_dims(b, {0}) : b))) {
    return {};
  }
  return unless_flagged(call.pending, call.family,
                        [&] { return ascontiguousarray(linalg::solve(call.tensor(0), b)); });
}

Value determinant(Call& call) {
  if (!safe_inverse(call)) return {};
  // As NumPy computes it.
  const auto [sign, logarithm] = linalg::slogdet(call.tensor(0));
  const double value = sign.item<double>() * std::exp(logarithm.item<double>());
  return std::isnormal(value) ? Value::of_real(scalar_tag(call.family, DType::float64), value)
                              : Value();
}

/// Only where the result is unpacked at once, since NumPy's is a tuple of a class of its own.
Value log_determinant(Call& call) {
  const Instruction& own = *call.pending.instruction;
  const Instruction& next = (&own)[1];
  if (next.opcode != Opcode::unpack || next.number != 2 || next.operands[0] != own.result ||
      !next.has_temporaries || !safe_inverse(call)) {
    return {};
  }
  auto [sign, logarithm] = linalg::slogdet(call.tensor(0));
  Value result = make<Tuple>();
  result.as<Tuple>().items = {call.result(std::move(sign)), call.result(std::move(logarithm))};
  return result;
}

Value cross(Call& call) {
  const Tensor& a = call.tensor(0);
  const Tensor& b = call.tensor(1);
  for (const Tensor* each : {&a, &b})
    call.require(each->dtype() == DType::float64 && each->shape() == Shape{3});
  if (!call || call.family != Family::numpy) return {};
  const auto term = [&](int i, int j) {
    return element_of(a, i % 3 * a.strides()[0]) * element_of(b, j % 3 * b.strides()[0]);
  };
  Value result = make_vector(3, DType::float64, call.family);
  take_float_flags();
  for (int i = 0; i < 3; ++i)
    reinterpret_cast<double*>(result.as<Array>().data)[i] = term(i + 1, i + 2) - term(i + 2, i + 1);
  return take_float_flags() & call.pending.modes().watched ? Value() : seeming_view(result);
}

/// `inner` and `vdot` of real vectors.
Value of_vectors(Call& call) {
  Array& a = call.array(0);
  Array& b = call.array(1);
  const DType dtype = a.tensor.dtype();
  for (Array* each : {&a, &b}) {
    call.require(each->tensor.ndim() == 1 && each->tensor.size() > 1 &&
                 each->tensor.dtype() == dtype);
    if (call) call.pending.read(*each);
  }
  const bool is_real = dtype == DType::float32 || dtype == DType::float64;
  return call && is_real && call.family == Family::numpy ? try_short_dot(a, b) : Value();
}

/// The main diagonal of the first argument, if that is a matrix of NumPy's.
std::optional<Tensor> diagonal_of(Call& call) {
  const Tensor& a = call.tensor(0);
  if (!call || call.family != Family::numpy || a.ndim() != 2 || a.size() == 0) return {};
  return with_layout(a, {{smaller(a.shape()[0], a.shape()[1])},
                         {a.strides()[0] + a.strides()[1]},
                         a.layout().offset});
}

Value trace(Call& call) {
  const std::optional<Tensor> elements = diagonal_of(call);
  if (!elements || !has_scalars(elements->dtype())) return {};
  return unless_flagged(call.pending, call.family, [&] { return sum(*elements); });
}

Value read_diagonal(Call& call) {
  std::optional<Tensor> elements = diagonal_of(call);
  if (!elements) return {};
  elements->set_writable(false);
  return make_view(call.array(0), std::move(*elements));
}

Value diag(Call& call) {
  const Tensor& vector = call.tensor(0);
  if (!call || vector.ndim() != 1) return read_diagonal(call);
  if (call.family != Family::numpy) return {};
  const int64_t length = vector.size();
  Tensor matrix = zeros({length, length}, vector.dtype());
  copy_run(matrix.bytes(), (length + 1) * vector.itemsize(), vector.bytes(), vector.strides()[0],
           length, vector.itemsize());
  return call.result(std::move(matrix));
}

Value fill_diagonal(Call& call) {
  if (call[0].tag != Tag::array || !is_number(call[1].tag)) return {};
  const std::optional<Tensor> elements = diagonal_of(call);
  const bool is_filled = elements && can_write(call.tensor(0)) &&
                         assign(call.pending, call.array(0), *elements, call[1]);
  return is_filled ? Value(Tag::none) : Value();
}

/// The axes of `einsum`'s loop nest, as NumPy has them: the result's, and then the summed ones.
struct Labels {
  std::vector<std::string_view> inputs;
  std::string all;
  std::size_t kept = 0;
};

/// For subscripts of letters alone, with an arrow.
std::optional<Labels> read_labels(std::string_view subscripts) {
  const std::size_t arrow = subscripts.find("->");
  if (arrow == std::string_view::npos) return {};
  Labels labels{{}, std::string(subscripts.substr(arrow + 2)), subscripts.size() - arrow - 2};
  for (std::size_t start = 0, end = 0; start <= arrow; start = end + 1) {
    end = std::min(subscripts.find(',', start), arrow);
    for (const char letter : labels.inputs.emplace_back(subscripts.substr(start, end - start))) {
      if (labels.all.find(letter) == std::string::npos) labels.all += letter;
    }
  }
  std::sort(labels.all.begin() + static_cast<std::ptrdiff_t>(labels.kept), labels.all.end());
  const auto is_letter = [](char each) { return (each | 32) >= 'a' && (each | 32) <= 'z'; };
  return std::ranges::all_of(labels.all, is_letter) ? std::optional(labels) : std::nullopt;
}

/// NumPy's result has its axes in the order that its iterator finds for the operands.
Layout einsum_layout(const Labels& labels, const std::vector<Tensor>& operands,
                     const Tensor& result) {
  const int count = static_cast<int>(labels.all.size());
  std::vector<Layout> spread(operands.size(), {Shape(count, 1), Strides(count, 0)});
  SmallVector<const Layout*, max_arguments> layouts;
  for (std::size_t i = 0; i < operands.size(); ++i) {
    for (int axis = 0; axis < operands[i].ndim(); ++axis) {
      const int place = static_cast<int>(labels.all.find(labels.inputs[i][axis]));
      spread[i].shape[place] = operands[i].shape()[axis];
      spread[i].strides[place] += operands[i].strides()[axis];
    }
    layouts.push_back(&spread[i]);
  }
  AxisOrder order;
  for (const auto axis : common_memory_order<int64_t>({layouts.begin(), layouts.end()}, count)) {
    if (axis < result.ndim()) order.push_back(axis);
  }
  return dense_layout(result.shape(), result.itemsize(), &order);
}

/// Whether an input has a label of the result that the other lacks.
bool has_own_label(const Labels& labels, int input) {
  return std::ranges::any_of(labels.inputs[input], [&](char letter) {
    return labels.all.find(letter) < labels.kept &&
           labels.inputs[1 - input].find(letter) == std::string_view::npos;
  });
}

/// For matrix products of two arrays of one dtype. NumPy's own loops do well on other sums.
Value summed_products(Call& call) {
  const std::string_view subscripts = call.text(0);
  const std::optional<Labels> labels = read_labels(subscripts);
  const std::vector<Tensor> operands{call.tensor(1), call.tensor(2)};
  const DType dtype = operands[0].dtype();
  if (!call || call.family != Family::numpy || !labels || labels->all.size() == labels->kept ||
      labels->all.size() > max_ndim || !is_inexact(dtype) || !has_scalars(dtype)) {
    return {};
  }
  if (labels->inputs.size() != 2 || !has_own_label(*labels, 0) || !has_own_label(*labels, 1) ||
      operands[0].size() + operands[1].size() < min_summed_elements) {
    return {};
  }
  for (const Tensor& a : operands) {
    if (a.dtype() != dtype || a.size() == 0) return {};
    call.pending.elements += a.size();
  }
  // NumPy's warns of nothing. Which sums are infinite, and which NaN, depends on their order.
  Tensor sums = einsum(subscripts, operands);
  if (!all(isfinite(sums)).item<bool>()) return {};
  Tensor result = allocate(einsum_layout(*labels, operands, sums), dtype);
  return stridewise::assign(result, sums), call.result(std::move(result));
}

constexpr Builtin table[] = {
    {"linalg.cholesky", Builtin::function, 1, {""}, cholesky},
    {"linalg.inv", Builtin::function, 1, {""}, inverted},
    {"linalg.solve", Builtin::function, 2, {"", ""}, solved},
    {"linalg.det", Builtin::function, 1, {""}, determinant},
    {"linalg.slogdet", Builtin::function, 1, {""}, log_determinant},
    {"cross", Builtin::function, 2, {"", ""}, cross},
    {"inner", Builtin::function, 2, {"", ""}, of_vectors},
    {"vdot", Builtin::function, 2, {"", ""}, of_vectors},
    {"trace", Builtin::both, 1, {""}, trace},
    {"diagonal", Builtin::both, 1, {""}, read_diagonal},
    {"diag", Builtin::function, 1, {""}, diag},
    {"fill_diagonal", Builtin::function, 2, {"", ""}, fill_diagonal},
    {"einsum", Builtin::function, 3, {"", "", ""}, summed_products},
};

}  // namespace

std::span<const Builtin> matrix_builtins() { return table; }

}  // namespace stridewise::machine
