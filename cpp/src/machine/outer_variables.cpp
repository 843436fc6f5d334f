#include "machine/outer_variables.hpp"

#include <algorithm>

namespace stridewise::machine {
namespace {

/// A loop over many objects would otherwise remember the same attribute of each.
constexpr std::size_t max_scopes_per_name = 4;

}  // namespace

void OuterVariables::note_change() {
  static std::uint64_t count = 0;
  version_ = ++count;
}

OuterVariables::Entry& OuterVariables::entry_for(Handle scope, const Name& name,
                                                 const Value& keeper) {
  note_change();
  if (name.number >= std::ssize(by_name_)) by_name_.resize(name.number + 1);
  std::vector<Entry>& entries = by_name_[name.number];
  for (Entry& entry : entries) {
    if (entry.scope == scope) return entry;
  }
  if (entries.empty() && std::ranges::count(used_, name.number) == 0) {
    used_.push_back(name.number);
  }
  if (entries.size() >= max_scopes_per_name && !entries.back().is_written) entries.pop_back();
  return entries.emplace_back(Entry{scope, Value(), keeper});
}

void OuterVariables::remember(Handle scope, const Name& name, const Value& value,
                              const Value& keeper) {
  entry_for(scope, name, keeper).value = value;
}

void OuterVariables::write(Handle scope, const Name& name, Value&& value, const Value& keeper) {
  Entry& entry = entry_for(scope, name, keeper);
  entry.value = std::move(value);
  if (!std::exchange(entry.is_written, true)) written_.emplace_back(scope, &name);
}

void OuterVariables::write_back() {
  for (const auto& [scope, name] : written_) {
    Entry& entry = entry_for(scope, *name, {});
    const Array* array = entry.value.get<Array>();
    if (std::exchange(entry.is_written, false) && !(array && array->is_lost)) {
      pending_.host->store(scope, *name, entry.value);
    }
  }
  written_.clear();
}

void OuterVariables::share() {
  const auto is_shared = [](const Entry& entry) {
    return entry.value.tag != Tag::array && !holds_pending(entry.value);
  };
  std::erase_if(written_, [&](const auto& place) {
    const Entry& entry = entry_for(place.first, *place.second, {});
    if (is_shared(entry)) pending_.host->store(place.first, *place.second, entry.value);
    return is_shared(entry);
  });
  note_change();
  for (const int number : used_) std::erase_if(by_name_[number], is_shared);
}

void OuterVariables::forget(const Name& name) {
  if (name.number >= std::ssize(by_name_)) return;
  note_change();
  std::erase_if(by_name_[name.number], [](const Entry& entry) { return !entry.is_written; });
}

void OuterVariables::forget_all() {
  note_change();
  for (const int number : used_) by_name_[number].clear();
  used_.clear();
  written_.clear();
}

}  // namespace stridewise::machine
