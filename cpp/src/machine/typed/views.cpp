// The micro-ops that make slices and views, and write through them.
#include <algorithm>

#include "index/basic.hpp"
#include "machine/arrays/operations.hpp"
#include "machine/typed/specializer.hpp"

namespace stridewise::machine {
namespace {

[[gnu::always_inline]] inline bool try_slice(const MicroOp& op, Registers r, Machine&) {
  const auto bound = [](const Value& given, int64_t& value) __attribute__((always_inline)) {
    value = given.tag == Tag::none ? Value::open : given.integer;
    return given.tag == Tag::none || (is_among(given.tag, index_tags) && value != Value::open);
  };
  int64_t start = 0;
  int64_t stop = 0;
  if (!bound(r[op.in[0]], start) || !bound(r[op.in[1]], stop)) return false;
  put_integer(op, r, start);
  r[op.out].stop = stop;
  r[op.out].step = 0;
  return true;
}

[[gnu::noinline]] bool try_stepped_slice(const MicroOp& op, Registers r, Machine&) {
  Value slice = make_slice(r[op.in[0]], r[op.in[1]], r[op.in[2]]);
  return slice && (r[op.out] = std::move(slice), true);
}

[[gnu::always_inline]] inline bool put_view(const MicroOp& op, Registers r, Machine& machine,
                                            Value& view) {
  view.as<Array>().is_plain_view = op.instruction->has(Instruction::keeps);
  if (op.instruction->uses_up_object) r[op.in[0]].reset();
  r[op.out] = std::move(view);
  machine.count_array_operation();
  return true;
}

[[gnu::noinline]] bool try_get_view(const MicroOp& op, Registers r, Machine& machine) {
  Value view = view_for(op, r, 0);
  return view && put_view(op, r, machine, view);
}

/// For a key with an item for each axis. `Slices` has a bit for those that are no integers.
template <int Axes, unsigned Slices>
[[gnu::noinline, gnu::flatten]] bool try_get_plain_view(const MicroOp& op, Registers r,
                                                        Machine& machine) {
  auto& array = r[op.in[0]].as<Array>();
  const Layout& from = array.tensor.layout();
  int64_t shape[Axes];
  int64_t strides[Axes];
  int64_t offset = 0;
  int ndim = 0;
#pragma GCC unroll 3
  for (int axis = 0; axis < Axes; ++axis) {
    const Value& item = r[op.in[1 + axis]];
    int64_t start = wrap_negative(item.integer, from.shape[axis]);
    if (Slices >> axis & 1) {
      if (item.step != 0) return try_get_view(op, r, machine);
      const Slice slice = item.as_slice();
      const auto range = resolve_slice(Slice{slice.start, slice.stop, 1}, from.shape[axis]);
      start = range.start;
      shape[ndim] = range.length;
      strides[ndim++] = from.strides[axis];
    } else if (start < 0 || start >= from.shape[axis]) {
      return false;
    }
    offset += start * from.strides[axis];
  }
  Value result = make_view(array);
  auto& view = result.as<Array>();
  Layout& layout = view.layout();
  layout.shape.resize(ndim);
  layout.strides.resize(ndim);
  std::copy_n(shape, ndim, layout.shape.data());
  std::copy_n(strides, ndim, layout.strides.data());
  layout.offset = from.offset + offset;
  view.data = view.tensor.bytes();
  return put_view(op, r, machine, result);
}

template <int Axes>
Handler plain_view_handler(unsigned slices) {
  return [&]<unsigned... Less>(std::integer_sequence<unsigned, Less...>) {
    constexpr Handler handlers[] = {attempt<try_get_plain_view<Axes, Less + 1>>...};
    return handlers[slices - 1];
  }(std::make_integer_sequence<unsigned, (1 << Axes) - 1>{});
}

Handler view_handler(const Specializer& s) {
  const int axes = s.operand(0).as<Array>().tensor.ndim();
  if (axes > 3 || s.instruction.operands.size() != 1 + axes) return attempt<try_get_view>;
  unsigned slices = 0;
  for (int axis = 0; axis < axes; ++axis) {
    const Tag tag = s.operand(1 + axis).tag;
    if (tag == Tag::none || tag == Tag::ellipsis) return attempt<try_get_view>;
    slices |= unsigned{tag == Tag::slice} << axis;
  }
  if (axes == 1) return plain_view_handler<1>(slices);
  return axes == 2 ? plain_view_handler<2>(slices) : plain_view_handler<3>(slices);
}

/// The store that ends `a[key] += b` has nothing left to do.
bool try_skip_store(const MicroOp& op, Registers r, Machine&) {
  const Array* value = r[op.in[0]].get<Array>();
  if (!value || !value->is_plain_view || value->host.handle) return false;
  r.release_used_up(*op.instruction);
  return true;
}

bool try_add_slice(Specializer& s) {
  const Instruction& instruction = s.instruction;
  if (!s.require_uncounted(instruction.result)) return false;
  const bool has_step = s.fact(instruction.operands[2]) != Fact::of_tag(Tag::none);
  return s.go_on(s.add(has_step ? attempt<try_stepped_slice> : attempt<try_slice>),
                 Fact::of_tag(Tag::slice));
}

}  // namespace

Value view_for(const MicroOp& op, Registers r, int object) {
  const Value* key[MicroOp::max_inputs];
  const int count = op.last_instruction().operands.size() - object - 1;
  for (int i = 0; i < count; ++i) key[i] = &r[op.in[object + 1 + i]];
  return try_view_of(r[op.in[object]].as<Array>(), {key, key + count});
}

Fact require_view(Specializer& s, int object) {
  const auto& operands = s.instruction.operands;
  if (operands.size() > MicroOp::max_inputs) return {};
  Fact view = s.require_all(operands[object]);
  if (view.element == Tag::unbound) return {};
  for (int i = object + 1; i < operands.size(); ++i) {
    const Tag tag = s.require_tag(operands[i]);
    const bool is_index = is_among(tag, index_tags);
    if (!is_index && tag != Tag::slice && tag != Tag::none && tag != Tag::ellipsis) return {};
    view.ndim = static_cast<std::uint8_t>(view.ndim + (tag == Tag::none) - is_index);
  }
  return view.ndim > 0 ? view : Fact();
}

bool try_add_subscript(Specializer& s) {
  const Instruction& instruction = s.instruction;
  if (instruction.opcode == Opcode::make_slice) return try_add_slice(s);
  if (instruction.opcode == Opcode::set_item)
    return instruction.has(Instruction::in_place) && s.go_on(s.add(attempt<try_skip_store>), {});
  const Fact view = require_view(s, 0);
  return view.level == Fact::shaped && s.go_on(s.add(view_handler(s)), view);
}

}  // namespace stridewise::machine
