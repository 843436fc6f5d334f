// Array operations that have been asked for and not yet run. Those over one shape form a group,
// which runs as one chain when any of its results, or memory that it touches, is needed.
#pragma once

#include <exception>
#include <memory>

#include "machine/arrays/group.hpp"
#include "machine/host.hpp"

namespace stridewise::fuse {
class PreparedChain;
}  // namespace stridewise::fuse

namespace stridewise::machine {

/// A smaller target is in a cache when the next statement reads it, so its store does not wait.
inline constexpr int64_t min_deferred_bytes = 1 << 20;

class Pending {
 public:
  /// Who has the registers.
  struct Owner {
    /// Lets go of the group's results that nothing will read.
    virtual void drop_unread(const Group& group) = 0;
    /// Lets go of the pending arrays that the present instruction uses up. It cannot decline then.
    virtual void commit() = 0;
    /// Runs all groups, and reports their flags.
    virtual void settle_arrays() = 0;

   protected:
    ~Owner() = default;
  };

  explicit Pending(Owner& owner) : owner_(owner) {}

  bool is_empty() const { return open_count_ == 0; }
  /// Whether a group is running, or was left halfway by an exception.
  const bool& is_running() const { return is_running_; }
  bool has_stores() const { return store_count_ > 0; }

  /// The group of a shape, with room for some more steps.
  Group& group_for(const Shape& shape);
  /// Runs whatever keeps a group of this shape from reading the array.
  void prepare_to_read(Array& array, const Shape& shape);
  /// A new pending array.
  Value add_result(Group& group, int step, Layout layout, Family family);
  /// Notes that the present instruction made a step, and the casts before it.
  int named(Group& group, int step, const char* name);

  /// Runs whatever keeps a group of the target's shape from writing it.
  void prepare_to_write(const Tensor& target);
  /// Has a step written to a view of `array`, now or later. It commits.
  void add_store(Group& group, int step, Array& array, const Tensor& target);

  /// An array's elements as they are by now.
  const Tensor& read(Array& array) {
    if (array.group || has_stores()) [[unlikely]] {
      compute(array);
    }
    return array.tensor;
  }
  /// Runs all that reads or writes memory that is about to be written.
  void before_writing(const Tensor& target) {
    if (!is_empty()) run_touching(target, nullptr);
  }
  /// Whether `before_writing` would run anything.
  bool is_touching(const Tensor& target) const;
  void run(Group& group);
  /// Runs a chain while nothing is pending, and returns the flags of its steps.
  int run(fuse::PreparedChain& chain, std::span<char* const> starts);
  /// Runs a group, and reduces a step that `fuse::can_reduce` allows on the way. It commits.
  Tensor run_and_reduce(Group& group, int step, const Layout& layout,
                        const fuse::Reduction& reduction, const char* name);
  void settle() {
    while (!is_empty()) run(*groups_[0]);
  }
  /// Forgets all work, after a failure. Its arrays are then lost.
  void abandon();

  const FloatModes& modes();
  void forget_modes() { modes_.reset(); }
  /// Whether an error could be raised, so that no work may be put off beyond its expression.
  bool is_strict() const { return failing_count_ > 0 || (modes_ && modes_->may_raise); }
  /// Notes that a group, which must have no stores, gathers by indices that may be out of bounds.
  void note_unchecked(Group& group) { failing_count_ += !std::exchange(group.may_fail, true); }
  /// Comes before an effect, which an error of earlier work must then prevent.
  void end_expression() {
    if (is_strict()) owner_.settle_arrays();
  }
  /// Notes flags that the present instruction raised.
  void note_flags(int flags, const char* name);
  bool has_reports() const { return !reports_.empty(); }
  /// Settles, and reports all flags in the program's order. `current` says which one may throw.
  void deliver_reports(const Instruction*& current);

  /// Tells the host of the time since the last call, unless it is no instruction's.
  void add_time(const Instruction* spender);

  Host* host = nullptr;
  const Instruction* instruction = nullptr;  ///< The one that is being done.
  bool is_observed = false;
  bool is_timed = false;
  /// No work is too small for a chain, or left to the host for speed.
  bool takes_everything = false;
  int64_t elements = 0;  ///< How many the engine has computed, for the machine's accounts.

 private:
  struct Report {
    int flags;
    Origin origin;
    std::exception_ptr error = nullptr;
  };

  void compute(Array& array);
  void run_touching(const Tensor& target, const Group* spared);
  void add_outputs(Group& group);
  void finish(Group& group);
  void share_out_time(const Group& group);
  void close(Group& group);

  Owner& owner_;
  std::vector<std::unique_ptr<Group>> groups_;  ///< The open ones come first.
  bool is_running_ = false;
  int open_count_ = 0;
  int store_count_ = 0;
  int failing_count_ = 0;  ///< Groups that may fail, and errors that are yet to be raised.
  int64_t order_ = 0;
  int64_t timed_until_ns_ = 0;
  std::optional<FloatModes> modes_;
  std::vector<Report> reports_;
};

}  // namespace stridewise::machine
