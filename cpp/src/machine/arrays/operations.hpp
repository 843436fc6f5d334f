// What the machine does with arrays. Each function may decline, by an unbound value or false, or by
// throwing an `Error`. It has then changed nothing that the program can see.
#pragma once

#include "machine/arrays/pending.hpp"
#include "machine/values/operands.hpp"
#include "stridewise/runtime.hpp"

namespace stridewise::machine {

/// Up to this many elements, an operation that needs no plan is done at once and by itself.
inline constexpr int64_t max_direct_elements = 512;

/// Up to this length, a few vectors stay in the first-level cache from one operation to the next.
inline constexpr int64_t max_short_length = 1024;

/// A larger result may not get its memory, which must fail at its own line.
inline constexpr int64_t max_pending_elements = int64_t{1} << 32;

/// Copies between runs of any steps, which are too short to be worth the choice of a vector loop.
void copy_run(char* to, int64_t to_step, const char* from, int64_t from_step, int64_t count,
              int size);

/// Whether it is writable, and each of its elements has memory of its own.
bool can_write(const Tensor& target);

/// The family of a result. NumPy's functions and scalars give way to Stridewise's arrays; any other
/// mixture has none.
std::optional<Family> common_family(Arguments values, std::optional<Family> of_function = {});

/// Whether the axes lie in memory in C order, with or without gaps.
bool is_c_ordered(const Layout& layout);

/// The same, if also no axis repeats its elements. NumPy's copies lay such an axis out last.
bool is_plainly_c_ordered(const Tensor& a);

/// Whether a cast needs no warning of its own, and gives the same on every machine.
inline bool has_plain_cast(DType from, DType to) {
  if (is_complex(from)) return is_complex(to);
  return !is_inexact(from) || (to != DType::uint32 && to != DType::uint64);
}

struct Elementwise {
  Operation operation;
  Arguments inputs;  ///< At least one is an array.
  Family family;
  Array* out = nullptr;
  Array* where = nullptr;      ///< With `out`: a mask of the elements to compute.
  unsigned temporaries = 0;    ///< A bit for each input that an operator uses up.
  const char* name = nullptr;  ///< What its warnings call it, if not by its own name.
};

Value apply(Pending& pending, const Elementwise& call);

/// Whether an input is a temporary that a result of this dtype may overwrite.
inline bool can_overwrite(const Elementwise& call, int input, DType dtype) {
  const Array* array = call.inputs[input]->get<Array>();
  return array && (call.temporaries >> input & 1) && array->is_expendable() &&
         array->tensor.dtype() == dtype;
}

/// How the result lies that NumPy would make.
Layout result_layout(const Elementwise& call, const Operands& operands, const Shape& shape);

/// As `apply` for an operator's instruction, if it is plain arithmetic on short vectors of floats.
/// No store may be pending.
Value try_short_arithmetic(Pending& pending, const Instruction& instruction, const Value& a,
                           const Value& b);

/// A copy in `dtype`, whose axes lie in `order`.
Value converted(Pending& pending, Array& array, DType dtype, Order order);

/// `view[...] = value`, for a view of `array`.
bool assign(Pending& pending, Array& array, const Tensor& view, const Value& value);

/// Whether a mask is known to choose so few elements that a pass over all would lose.
bool is_sparse(Pending& pending, Array& mask);

/// `array[key]` if the array is not pending and that is a view; else unbound.
Value try_view_of(Array& array, Arguments key);

/// `array[key]`. A mask's selection stays pending only `in_update`.
Value get_item(Pending& pending, Array& array, Arguments key, bool in_update);

/// `array[key] = value`.
bool set_item(Pending& pending, Array& array, Arguments key, const Value& value);

/// `a @ b`.
Value matmul(Pending& pending, Array& a, Array& b, Family family, const char* name);

/// The same for two vectors of one inexact dtype and family, if they are short and their elements
/// are there.
Value try_short_dot(const Array& a, const Array& b);

/// As `make_result`, also for Stridewise's scalars of 16 bits.
inline Value result_of(Pending& pending, Tensor&& result, Family family) {
  const bool is_half =
      result.ndim() == 0 && !has_scalars(result.dtype()) && family == Family::stridewise;
  return is_half ? pending.host->half_scalar(result) : make_result(std::move(result), family);
}

/// Returns `work()`, or nothing if it raised a floating-point flag, which the host then words.
template <class Work>
Value unless_flagged(Pending& pending, Family family, const Work& work) {
  take_float_flags();
  Tensor result = work();
  const int flags = take_float_flags();
  if (flags && (flags & pending.modes().watched)) return {};
  return result_of(pending, std::move(result), family);
}

}  // namespace stridewise::machine
