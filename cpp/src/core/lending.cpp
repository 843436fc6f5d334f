#include "core/lending.hpp"

#include <algorithm>
#include <vector>

#include "core/message.hpp"
#include "system/per_thread.hpp"

namespace stridewise::detail {
namespace {

std::vector<Storage>& read_storages() { return system::per_thread<std::vector<Storage>>(); }

}  // namespace

void Lending::end_call() noexcept {
  if (--fused_calls == 0) read_storages().clear();
}

void Lending::note_read(const Storage& storage) {
  if (fused_calls == 0 || storage.size() == 0) return;
  std::vector<Storage>& read = read_storages();
  // What nothing else refers to can be neither read nor written any more.
  std::erase_if(read,
                [&](const Storage& each) { return each == storage || each.use_count() == 1; });
  read.push_back(storage);
}

void Lending::check_unread(const Storage& storage) {
  const auto start = [](const Storage& each) {
    return reinterpret_cast<std::intptr_t>(each.data());
  };
  const auto meets = [&](const Storage& read) {
    return start(read) < start(storage) + storage.size() &&
           start(storage) < start(read) + read.size();
  };
  if (std::ranges::any_of(read_storages(), meets)) {
    fail<ValueError>(
        {"a fused function cannot write to an array that it has read, since its "
         "operations run later: make a new array, as in `t = t + 1`"});
  }
}

}  // namespace stridewise::detail
