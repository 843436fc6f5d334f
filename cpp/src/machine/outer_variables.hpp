// Globals, captured variables and attributes, as the machine knows them until the host next runs
// code. All activations share them, so each sees the others' writes.
#pragma once

#include "machine/arrays/pending.hpp"

namespace stridewise::machine {

class OuterVariables {
 public:
  explicit OuterVariables(Pending& pending) : pending_(pending) { note_change(); }

  /// The value of a name in a scope, or of an object's attribute, if it is known.
  Value* find(Handle scope, const Name& name) {
    if (name.number >= std::ssize(by_name_)) return nullptr;
    for (Entry& entry : by_name_[name.number]) {
      if (entry.scope == scope) return &entry.value;
    }
    return nullptr;
  }

  /// The same, if the host is yet to be given it, so that it can simply be replaced.
  Value* find_written(Handle scope, const Name& name) {
    if (name.number >= std::ssize(by_name_)) return nullptr;
    for (Entry& entry : by_name_[name.number]) {
      if (entry.scope == scope) return entry.is_written ? &entry.value : nullptr;
    }
    return nullptr;
  }

  /// Changes whenever a value that was found may have moved, or an object been replaced. No two
  /// machines have the same.
  std::uint64_t version() const { return version_; }

  /// Notes what the host has. `keeper` keeps the scope alive.
  void remember(Handle scope, const Name& name, const Value& value, const Value& keeper);
  /// Notes a value that the host is given later.
  void write(Handle scope, const Name& name, Value&& value, const Value& keeper);
  /// Gives the host the values that were written.
  void write_back();
  /// Writes back and forgets all but arrays, so that no update by another thread is lost.
  void share();
  /// Forgets what the host has under a name, or under any.
  void forget(const Name& name);
  void forget_all();

 private:
  struct Entry {
    Handle scope;
    Value value;
    Value keeper;
    bool is_written = false;
  };

  void note_change();
  Entry& entry_for(Handle scope, const Name& name, const Value& keeper);

  Pending& pending_;
  std::uint64_t version_ = 0;
  std::vector<std::vector<Entry>> by_name_;
  std::vector<int> used_;
  /// In the order of their first writes, which is the order of new names in their scope.
  std::vector<std::pair<Handle, const Name*>> written_;
};

}  // namespace stridewise::machine
