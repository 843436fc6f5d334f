// Python's built-in functions and `math`.
#include <algorithm>
#include <cmath>

#include "core/dimension.hpp"
#include "machine/builtins/builtin.hpp"
#include "machine/iteration.hpp"
#include "machine/values/arithmetic.hpp"
#include "machine/values/elements.hpp"

namespace stridewise::machine {
namespace {

/// A longer walk would keep Ctrl-C waiting.
constexpr int64_t max_walked_elements = 1 << 24;
constexpr int64_t max_walked_items = 8;
/// In elements of an array operation.
constexpr int64_t gain_per_walked_element = 100;

Value length(Call& call) {
  if (const Tuple* tuple = call[0].get<Tuple>())
    return Value(Tag::integer, int64_t{tuple->items.size()});
  const int64_t count = call.array(0).tensor.shape()[0];
  return call ? Value(Tag::integer, count) : Value();
}

Value absolute(Call& call) {
  if (is_number(call[0].tag)) return operate(Operation::absolute, call[0]);
  const Family family = call.array(0).family;
  return call ? apply(call.pending, {Operation::absolute, {call.given, 1}, family}) : Value();
}

/// Calls `take` with each number of a vector, a tuple or a short list. False once that is.
template <class Take>
bool take_numbers(Call& call, const Take& take) {
  if (call[0].tag != Tag::array) {
    // Python walks a list of its own numbers faster.
    if (is_list(call[0]) && !is_scalar(call.pending.host->item_of(call[0], 0).tag) &&
        call.pending.host->item_of(call[0], max_walked_items)) {
      return false;
    }
    return std::ranges::all_of(
               call.items(call[0]),
               [&](const Value& item) { return is_number(item.tag) && take(item); }) &&
           call;
  }
  const Tensor& a = call.tensor(0);
  const Tag tag = call.array(0).element;
  if (a.ndim() != 1 || tag == Tag::unbound || a.size() > max_walked_elements) return false;
  call.pending.elements += gain_per_walked_element * a.size();
  Value number;
  for (int64_t i = 0; i < a.size(); ++i) {
    load_element(number, tag, a.bytes() + i * a.strides()[0]);
    if (!take(number)) return false;
  }
  return true;
}

/// The first of the least or greatest numbers.
template <Operation Beats>
Value extreme(Call& call) {
  Value best;
  const auto take = [&](const Value& number) {
    bool beats = true;
    if (best && !try_comparison<Beats>(number, best, beats)) return false;
    if (beats) best = number;
    return true;
  };
  const auto take_given = [&](const Value* number) { return take(*number); };
  const bool is_found = call.count == 1
                            ? take_numbers(call, take)
                            : std::all_of(call.given, call.given + call.count, take_given);
  return is_found ? best : Value();
}

Value total(Call& call) {
  Value sum(Tag::integer, int64_t{0});
  const auto take = [&](const Value& number) {
    // From Python 3.12 on, it adds up its own floats with a correction.
    if (number.tag == Tag::real || number.tag == Tag::complex) return false;
    return bool(sum = operate_on_numbers(Operation::add, sum, number));
  };
  return take_numbers(call, take) ? sum : Value();
}

Value quotient_and_remainder(Call& call) {
  if (!call[0].is_index() || !call[1].is_index()) return {};
  Value result = make<Tuple>();
  for (const Operation each : {Operation::floor_divide, Operation::remainder}) {
    if (!result.as<Tuple>().items.emplace_back(operate_on_numbers(each, call[0], call[1])))
      return {};
  }
  return result;
}

Value whole(double rounded) {
  return std::fabs(rounded) < 0x1p63 ? Value(Tag::integer, static_cast<int64_t>(rounded)) : Value();
}

/// `int`, `round`, `floor` and the like.
Value to_integer(Call& call) {
  if (call[0].is_index() && is_exact(call[0].integer)) return Value(Tag::integer, call[0].integer);
  return is_among(call[0].tag, real_tags) ? whole(call.builtin.real(call[0].real)) : Value();
}

Value to_float(Call& call) {
  const double value = call.real(0);
  return call && !std::isnan(value) ? Value::of_real(Tag::real, value) : Value();
}

Value to_bool(Call& call) {
  return is_number(call[0].tag) ? Value::of_truth(is_true(call[0])) : Value();
}

Value to_complex(Call& call) {
  const double real = call.real(0);
  const double imag = call.real(1);
  // Python adds up the parts of Stridewise's scalars, which loses the sign of a zero.
  for (const int i : {0, 1})
    call.require(call && !(is_scalar(call[i].tag) && family_of(call[i].tag) == Family::stridewise));
  return call ? Value::of_real(Tag::complex, real, imag) : Value();
}

Value finite(const Call& call, double result) {
  return call && std::isfinite(result) ? Value::of_real(Tag::real, result) : Value();
}

Value real_function(Call& call) { return finite(call, call.builtin.real(call.real(0))); }

template <double (*Function)(double, double)>
Value binary_real_function(Call& call) {
  const double x = call.real(0);
  const double y = call.real(1);
  return std::isfinite(x) && std::isfinite(y) ? finite(call, Function(x, y)) : Value();
}

template <int Class, bool Is>
Value classify(Call& call) {
  const int found = std::fpclassify(call.real(0));
  const bool matches = Class < 0 ? found == FP_NAN || found == FP_INFINITE : found == Class;
  return call ? Value::of_truth(matches == Is) : Value();
}

/// The iterators below are made only for the `for` loop whose header calls them.
Value make_iterator(const Call& call, Iterator::Kind kind) {
  if (!call || !call.pending.instruction->has(Instruction::is_iterated)) return {};
  Value result = make<Iterator>();
  result.as<Iterator>().kind = kind;
  return result;
}

Value range(Call& call) {
  const int64_t first = call.integer(0);
  const int64_t stop = call.integer(1, first);
  const int64_t step = call.integer(2, 1);
  call.require(step != 0 && is_exact(first) && is_exact(stop) && is_exact(step));
  Value result = make_iterator(call, Iterator::range);
  if (Iterator* iterator = result.get<Iterator>()) {
    iterator->position = call.count == 1 ? 0 : first;
    iterator->stop = stop;
    iterator->step = step;
  }
  return result;
}

Value reversed(Call& call) {
  const Iterator* forward = call[0].get<Iterator>();
  if (!forward || forward->kind != Iterator::range) return {};
  Value result = make_iterator(call, Iterator::range);
  if (Iterator* backward = result.get<Iterator>()) {
    const int64_t distance = forward->stop - forward->position;
    const int64_t count = forward->step > 0 ? count_steps(distance, forward->step)
                                            : count_steps(-distance, -forward->step);
    backward->position = forward->position + (count - 1) * forward->step;
    backward->stop = forward->position - forward->step;
    backward->step = -forward->step;
  }
  return result;
}

template <Iterator::Kind Kind>
Value join(Call& call) {
  const int64_t start = Kind == Iterator::enumerate ? call.integer(1) : 0;
  call.require(is_exact(start));
  Value result = make_iterator(call, Kind);
  for (int i = 0; result && i < (Kind == Iterator::zip ? call.count : 1); ++i) {
    if (!result.as<Iterator>().sources.emplace_back(iterator_over(call[i]))) return {};
    result.as<Iterator>().position = start;
  }
  return result;
}

constexpr Builtin real_row(const char* name, Value (*run)(Call&), double (*real)(double)) {
  return {.name = name,
          .kind = Builtin::python,
          .required = 1,
          .parameters = {""},
          .run = run,
          .real = real};
}

constexpr Builtin table[] = {
    {"builtins.range", Builtin::python, 1, {"", "", ""}, range},
    {"builtins.min", Builtin::python, 1, {"*"}, extreme<Operation::less>},
    {"builtins.max", Builtin::python, 1, {"*"}, extreme<Operation::greater>},
    {"builtins.len", Builtin::python, 1, {""}, length},
    {"builtins.sum", Builtin::python, 1, {""}, total},
    {"builtins.divmod", Builtin::python, 2, {"", ""}, quotient_and_remainder, {}, {}, false},
    {"builtins.abs", Builtin::python, 1, {""}, absolute, Operation::absolute},
    {"builtins.float", Builtin::python, 1, {""}, to_float},
    {"builtins.bool", Builtin::python, 1, {""}, to_bool},
    {"builtins.complex", Builtin::python, 2, {"", ""}, to_complex},
    {"builtins.reversed", Builtin::python, 1, {""}, reversed},
    {"builtins.enumerate", Builtin::python, 1, {"", "start"}, join<Iterator::enumerate>},
    {"builtins.zip", Builtin::python, 1, {"*"}, join<Iterator::zip>},
    real_row("builtins.int", to_integer, ::trunc),
    real_row("builtins.round", to_integer, ::nearbyint),
    real_row("math.floor", to_integer, ::floor),
    real_row("math.ceil", to_integer, ::ceil),
    real_row("math.sqrt", real_function, ::sqrt),
    real_row("math.fabs", real_function, ::fabs),
    real_row("math.exp", real_function, ::exp),
    real_row("math.expm1", real_function, ::expm1),
    real_row("math.log", real_function, ::log),
    real_row("math.log2", real_function, ::log2),
    real_row("math.log10", real_function, ::log10),
    real_row("math.sin", real_function, ::sin),
    real_row("math.cos", real_function, ::cos),
    real_row("math.tan", real_function, ::tan),
    real_row("math.asin", real_function, ::asin),
    real_row("math.acos", real_function, ::acos),
    real_row("math.atan", real_function, ::atan),
    real_row("math.sinh", real_function, ::sinh),
    real_row("math.cosh", real_function, ::cosh),
    real_row("math.tanh", real_function, ::tanh),
    real_row("math.erf", real_function, ::erf),
    {"math.atan2", Builtin::python, 2, {"", ""}, binary_real_function<::atan2>},
    {"math.pow", Builtin::python, 2, {"", ""}, binary_real_function<::pow>},
    {"math.isnan", Builtin::python, 1, {""}, classify<FP_NAN, true>},
    {"math.isinf", Builtin::python, 1, {""}, classify<FP_INFINITE, true>},
    {"math.isfinite", Builtin::python, 1, {""}, classify<-1, false>},
};

}  // namespace

const Builtin* const range_builtin = &table[0];
const Builtin* const min_builtin = &table[1];
const Builtin* const max_builtin = &table[2];
const Builtin* const len_builtin = &table[3];

std::span<const Builtin> python_builtins() { return table; }

}  // namespace stridewise::machine
