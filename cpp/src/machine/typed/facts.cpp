#include "machine/typed/facts.hpp"

#include <algorithm>

namespace stridewise::machine {
namespace {

/// Facts are copied at each instruction, which must not take longer in a longer function.
constexpr int max_facts = 96;

}  // namespace

Fact Fact::of(const Value& value) {
  const Array* array = value.get<Array>();
  if (!array) return of_tag(value.tag);
  return {shaped, Tag::array, array->element, static_cast<std::uint8_t>(array->tensor.ndim())};
}

bool Fact::implies(const Fact& other) const {
  switch (other.level) {
    case unknown: return true;
    case uncounted: return is_uncounted();
    case tagged: return level >= tagged && tag == other.tag;
    default: return *this == other;
  }
}

Fact Facts::of(int place) const {
  const auto found = std::ranges::lower_bound(entries_, place, {}, &Entry::place);
  return found != entries_.end() && found->place == place ? found->fact : Fact();
}

void Facts::set(int place, Fact fact) {
  forget_if([&](int other) { return other == place; });
  if (fact.level == Fact::unknown) return;
  // A pending array has no scalars yet, and gets them unnoticed.
  if (fact.level == Fact::shaped && fact.element == Tag::unbound) fact = Fact::of_tag(Tag::array);
  if (size() == max_facts) entries_.erase(entries_.begin());
  entries_.insert(std::ranges::lower_bound(entries_, place, {}, &Entry::place), {place, fact});
}

bool Facts::implies(const Facts& others) const {
  return std::ranges::all_of(
      others.entries_, [&](const Entry& entry) { return of(entry.place).implies(entry.fact); });
}

}  // namespace stridewise::machine
