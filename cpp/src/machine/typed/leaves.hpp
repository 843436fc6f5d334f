// The operands of the operations that have been deferred; see deferring.cpp.
#pragma once

#include "machine/program.hpp"

namespace stridewise::machine {

class Leaves {
 public:
  static constexpr int capacity = 128;

  bool is_open() const { return first_; }
  /// The first operation.
  const Instruction& first() const { return *first_; }
  const Value* values() const { return values_; }

  void open(const Instruction& first) { first_ = &first; }
  /// Takes the value if it comes from the temporary `home`, and copies it if that is negative.
  void add(Value& value, int home) {
    homes_[count_] = home;
    Value& leaf = values_[count_++];
    home < 0 ? leaf = value : leaf = std::move(value);
  }
  /// Restores the temporaries as they were before the first operation, and returns that.
  const Instruction& give_back(Value* registers) {
    const Instruction& start = first();
    for (int i = count_ - 1; i >= 0; --i) {
      if (homes_[i] >= 0) registers[homes_[i]] = std::move(values_[i]);
    }
    return clear(), start;
  }
  void clear() {
    while (count_ > 0) values_[--count_].reset();
    first_ = nullptr;
  }

 private:
  const Instruction* first_ = nullptr;
  int count_ = 0;
  Value values_[capacity];
  int homes_[capacity] = {};
};

}  // namespace stridewise::machine
