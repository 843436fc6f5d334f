// What is known of the registers at one place in the typed code.
#pragma once

#include <vector>

#include "machine/values/objects.hpp"

namespace stridewise::machine {

/// What is known of one register.
struct Fact {
  enum Level : std::uint8_t {
    unknown,
    uncounted,  ///< It can be overwritten without a release.
    tagged,
    shaped,  ///< An array with `ndim` axes, whose scalars have the tag `element`.
  };

  Level level = unknown;
  Tag tag = {};
  Tag element = {};
  std::uint8_t ndim = 0;

  static Fact of_tag(Tag tag) { return {tagged, tag}; }
  /// All that can be known of a value.
  static Fact of(const Value& value);

  bool is_uncounted() const { return level == uncounted || (level == tagged && tag < Tag::array); }
  bool implies(const Fact& other) const;
  bool operator==(const Fact&) const = default;
};

/// The facts of some registers. Forgetting one is always safe.
class Facts {
 public:
  Fact of(int place) const;
  void set(int place, Fact fact);
  template <class Test>
  void forget_if(const Test& test) {
    std::erase_if(entries_, [&](const Entry& entry) { return test(entry.place); });
  }

  int size() const { return static_cast<int>(entries_.size()); }
  bool implies(const Facts& others) const;
  bool operator==(const Facts&) const = default;

 private:
  struct Entry {
    int place;
    Fact fact;
    bool operator==(const Entry&) const = default;
  };

  std::vector<Entry> entries_;  ///< By their places.
};

}  // namespace stridewise::machine
