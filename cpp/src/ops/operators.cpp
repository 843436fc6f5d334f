#include "stridewise/operators.hpp"

#include "ops/elementwise.hpp"
#include "stridewise/elementwise.hpp"
#include "stridewise/reductions.hpp"

namespace stridewise {
namespace detail {
namespace {

/// Below this size, a new array is as good as a reused one, and the checks cost more than it does.
constexpr int64_t min_reused_bytes = 16 << 10;

// With this, `(a * 2 + b) * 3` streams one new array through the cache, and not three.
Tensor apply_consuming(Operation operation, std::span<const Operand> operands,
                       std::initializer_list<const Input*> inputs) {
  unsigned expendable = 0;
  for (unsigned i = 0; i < inputs.size(); ++i) {
    const Tensor* a = inputs.begin()[i]->temporary();
    expendable |= unsigned{a && is_expendable(*a, min_reused_bytes)} << i;
  }
  Tensor result = apply_reusing(operation, operands, {}, expendable);
  // C++ would keep a temporary until the statement ends, and the result would not be spare in turn.
  for (const Input* input : inputs) {
    if (input->temporary()) *input->temporary() = Tensor();
  }
  return result;
}

}  // namespace

Tensor evaluate(Operation operation, const Input& x) {
  return apply_consuming(operation, {&x.operand(), 1}, {&x});
}

Tensor evaluate(Operation operation, const Input& x1, const Input& x2) {
  const Operand operands[] = {x1.operand(), x2.operand()};
  return apply_consuming(operation, operands, {&x1, &x2});
}

void update(Operation operation, const Tensor& target, const Input& value) {
  apply(operation, {target, value.operand()}, {.out = &target});
}

void update(Operation operation, Selection& target, const Input& value) {
  const Tensor elements = target.get();
  update(operation, elements, value);
  // A view, which shares its storage with the selection, has been updated in place.
  if (elements.storage().use_count() == 1) target = elements;
}

}  // namespace detail

bool array_equal(const Tensor& a, const Tensor& b) {
  return a.shape() == b.shape() && all(a == b).item<bool>();
}

}  // namespace stridewise
