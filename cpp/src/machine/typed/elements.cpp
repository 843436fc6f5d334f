// The micro-ops that read and write single elements.
#include "machine/values/elements.hpp"

#include <algorithm>

#include "core/dimension.hpp"
#include "machine/typed/specializer.hpp"
#include "machine/values/arithmetic.hpp"

namespace stridewise::machine {
namespace {

constexpr int max_axes = 3;

/// The element that the inputs from `first` on name, or null if one is out of bounds.
template <int Axes>
[[gnu::always_inline]] inline char* locate(const Array& array, const MicroOp& op, Registers r,
                                           int first) {
  const int64_t* const lengths = array.tensor.shape().data();
  const int64_t* const strides = array.tensor.strides().data();
  char* element = array.data;
#pragma GCC unroll 3
  for (int axis = 0; axis < Axes; ++axis) {
    // A sum that wraps around is far out of bounds.
    auto position = static_cast<std::uint64_t>(r[op.in[first + axis]].integer) + op.shifts[axis];
    const auto length = static_cast<std::uint64_t>(lengths[axis]);
    if (position >= length) [[unlikely]] {
      position += length;
      if (position >= length) return nullptr;
    }
    element += static_cast<int64_t>(position) * strides[axis];
  }
  if (!element) __builtin_unreachable();
  return element;
}

/// What else an access does: it lets go of a temporary array, or it passes the element's address
/// from the read to the write of an update.
enum class Extra : std::uint8_t { none, release, update };

template <class T, int Axes, Extra Does>
const MicroOp* get(const MicroOp& op, Registers r, Machine& machine, double latest) {
  char* const element = locate<Axes>(r[op.in[0]].as<Array>(), op, r, 1);
  if (!element) return in_general(op, r, machine, latest);
  const auto number = read_element<T>(element);
  if constexpr (Does == Extra::release) r[op.in[0]].reset();
  if constexpr (Does == Extra::update) machine.located = element;
  if constexpr (std::is_floating_point_v<T>) {
    return go_on_with(op, r, machine, number);
  } else {
    if constexpr (ComplexNumber<T>) {
      r[op.out].set_real(op.fact.tag, number.re);
      r[op.out].imag = number.im;
    } else {
      put_integer(op, r, number);
    }
    return go_to(&op + 1, r, machine, latest);
  }
}

/// Stands for the element of any value that needs converting.
struct Converted {};
/// And for a double that is the handlers' `latest`.
struct Latest {};

/// Work on other memory may stay pending for all of a long loop.
template <int Axes, Extra Does>
[[gnu::noinline]] const MicroOp* set_with_care(const MicroOp& op, Registers r, Machine& machine,
                                               double latest) {
  const Array& array = r[op.in[1]].as<Array>();
  char* const element = locate<Axes>(array, op, r, 2);
  if (!element || !array.tensor.is_writable() || machine.pending.is_touching(array.tensor) ||
      !try_convert(r[op.in[0]], array.tensor.dtype(), element)) {
    return in_general(op, r, machine, latest);
  }
  if constexpr (Does == Extra::release) r[op.in[1]].reset();
  return go_to(&op + 1, r, machine, latest);
}

template <class T, int Axes, Extra Does>
const MicroOp* set(const MicroOp& op, Registers r, Machine& machine, double latest) {
  const Value& value = r[op.in[0]];
  const Array& array = r[op.in[1]].as<Array>();
  char* const element = Does == Extra::update ? machine.located : locate<Axes>(array, op, r, 2);
  if (!element || !array.tensor.is_writable() || !machine.pending.is_empty()) [[unlikely]] {
    return set_with_care<Axes, Does>(op, r, machine, latest);
  }
  if constexpr (std::is_same_v<T, Converted>) {
    if (!try_convert(value, array.tensor.dtype(), element))
      return in_general(op, r, machine, latest);
  } else if constexpr (std::is_same_v<T, Latest>) {
    std::memcpy(element, &latest, sizeof(latest));
  } else {
    if (std::is_integral_v<T> && !op.ranges[0].holds(value.integer)) [[unlikely]] {
      return in_general(op, r, machine, latest);
    }
    write_element<T>(value, element);
  }
  if constexpr (Does == Extra::release) r[op.in[1]].reset();
  return go_to(&op + 1, r, machine, latest);
}

/// Calls `choose` with the number of axes and the extra as constants.
template <class Choose>
Handler with_constants(int axes, Extra extra, const Choose& choose) {
  const auto with_axes = [&]<Extra Does>() {
    if (axes == 1) return choose.template operator()<1, Does>();
    return axes == 2 ? choose.template operator()<2, Does>()
                     : choose.template operator()<max_axes, Does>();
  };
  if (extra == Extra::none) return with_axes.template operator()<Extra::none>();
  return extra == Extra::release ? with_axes.template operator()<Extra::release>()
                                 : with_axes.template operator()<Extra::update>();
}

Handler getter(DType dtype, int axes, Extra extra) {
  return with_constants(axes, extra, [&]<int Axes, Extra Does>() {
    Handler handler = nullptr;
    visit_dtype(dtype, [&]<class T>() {
      if constexpr (!is_half<T>) handler = get<T, Axes, Does>;
    });
    return handler;
  });
}

Handler setter(Tag value, Tag element, bool is_latest, int axes, Extra extra) {
  const DType dtype = dtype_of_number(element);
  return with_constants(axes, extra, [&]<int Axes, Extra Does>() -> Handler {
    if (dtype == DType::float64 && is_among(value, real_tags))
      return is_latest ? set<Latest, Axes, Does> : set<double, Axes, Does>;
    if (dtype == DType::float32 && value == element) return set<float, Axes, Does>;
    if (!is_among(value, index_tags) || !is_among(element, index_tags))
      return set<Converted, Axes, Does>;
    switch (itemsize(dtype)) {
      case 1: return set<std::int8_t, Axes, Does>;
      case 2: return set<std::int16_t, Axes, Does>;
      case 4: return set<std::int32_t, Axes, Does>;
      default: return set<int64_t, Axes, Does>;
    }
  });
}

/// The constant that an instruction such as `i - 1` adds to make a temporary, if it is small.
std::optional<std::int16_t> shift_of(const Specializer& s, const Instruction& sum) {
  const Program& program = *sum.program;
  if (sum.opcode != Opcode::binary || !program.is_temporary(sum.result) ||
      (sum.operation != Operation::add && sum.operation != Operation::subtract) ||
      !program.is_constant(sum.operands[1])) {
    return {};
  }
  const Value& constant = s.value(sum.operands[1]);
  if (constant.tag != Tag::integer || magnitude(constant.integer) > INT16_MAX) return {};
  return static_cast<std::int16_t>(sum.operation == Operation::add ? constant.integer
                                                                   : -constant.integer);
}

/// A subscript, each of whose items is a register and a constant.
struct Access {
  const Instruction* subscript;
  int object;  ///< The number of that operand.
  SmallVector<int, max_axes> items = {};
  std::int16_t shifts[max_axes] = {};
  bool is_shifted[max_axes] = {};
};

std::optional<Access> find_access(const Specializer& s) {
  const Instruction* subscript = &s.instruction;
  while (subscript < &s.instruction + max_axes && shift_of(s, *subscript)) ++subscript;
  if (subscript->opcode != Opcode::get_item && subscript->opcode != Opcode::set_item) return {};
  Access access{subscript, subscript->opcode == Opcode::set_item};
  access.items.append(subscript->operands.begin() + access.object + 1, subscript->operands.end());
  if (access.items.size() > max_axes) return {};
  for (const Instruction* sum = subscript; sum-- != &s.instruction;) {
    const auto axis = std::ranges::find(access.items, sum->result) - access.items.begin();
    if (axis == access.items.size() || access.is_shifted[axis] ||
        subscript->has(Instruction::keeps)) {
      return {};
    }
    access.items[static_cast<int>(axis)] = sum->operands[0];
    access.shifts[axis] = shift_of(s, *sum).value_or(0);
    access.is_shifted[axis] = true;
  }
  return access;
}

/// The store to the same element that ends the statement of a read, as in `a[i] += x` and in
/// `a[i] = max(a[i], x)`; or null.
const Instruction* store_after(const Instruction& read) {
  constexpr int max_distance = 32;
  const Program& program = *read.program;
  if (read.has_temporaries) return nullptr;
  for (const Instruction* next = &read; next < &read + max_distance; ++next) {
    if (next->opcode == Opcode::set_item) {
      const bool is_same = std::equal(read.operands.begin(), read.operands.end(),
                                      next->operands.begin() + 1, next->operands.end());
      return is_same ? next : nullptr;
    }
    if (next->target || (next->opcode != Opcode::check && !program.is_temporary(next->result)))
      break;
  }
  return nullptr;
}

bool require_indices(Specializer& s, const Access& access) {
  for (int axis = 0; axis < access.items.size(); ++axis) {
    const Tag tag = s.require_tag(access.items[axis]);
    // A narrower integer might overflow in its sum.
    if (!is_among(tag, index_tags) ||
        (access.is_shifted[axis] && dtype_of_number(tag) != DType::int64)) {
      return false;
    }
  }
  return true;
}

}  // namespace

bool try_add_element(Specializer& s) {
  const std::optional<Access> access = find_access(s);
  if (!access) return false;
  const Instruction& subscript = *access->subscript;
  const bool writes = subscript.opcode == Opcode::set_item;
  const int place = subscript.operands[access->object];
  if (!s.can_cover(subscript)) return false;
  const Fact array = s.require_all(place);
  const int axes = access->items.size();
  if (array.element == Tag::unbound || array.ndim != axes || !require_indices(s, *access))
    return false;

  const Instruction* const store = writes ? s.situation.located_for : store_after(subscript);
  const Extra extra = subscript.uses_up_object || subscript.result == place ? Extra::release
                      : (writes ? store == &subscript : store != nullptr)   ? Extra::update
                                                                            : Extra::none;
  Handler handler = nullptr;
  if (writes) {
    const Tag value = s.require_tag(subscript.operands[0]);
    if (!is_number(value)) return false;
    handler =
        setter(value, array.element, subscript.operands[0] == s.situation.latest, axes, extra);
  } else {
    if (subscript.result != place && !s.require_uncounted(subscript.result)) return false;
    handler = getter(dtype_of_number(array.element), axes, extra);
  }
  MicroOp& op = s.add(handler, subscript, subscript);
  for (int axis = 0; axis < axes; ++axis) {
    op.in[access->object + 1 + axis] = Registers::offset_of(access->items[axis]);
    op.shifts[axis] = access->shifts[axis];
  }
  op.ranges[0] = range_of(array.element);
  if (writes) return s.go_on(op, {});
  if (extra == Extra::update) {
    s.situation.located_for = store;
    op.can_rejoin = false;
  }
  return s.go_on(op, Fact::of_tag(array.element), is_among(array.element, real_tags));
}

}  // namespace stridewise::machine
