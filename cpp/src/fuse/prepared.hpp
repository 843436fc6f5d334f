// A chain that is scheduled once, and then runs on other memory of the same layouts.
#pragma once

#include <optional>

#include "fuse/evaluator.hpp"

namespace stridewise::fuse {

class PreparedChain {
 public:
  /// For a chain without gathers or rolls. It keeps the layouts of its arrays, but not their
  /// memory.
  explicit PreparedChain(Chain chain);
  PreparedChain(const PreparedChain&) = delete;
  PreparedChain& operator=(const PreparedChain&) = delete;

  /// `starts` are the `bytes()` of the outputs and then of the inputs. Returns the flags that the
  /// steps raised, of which none may be set before.
  int run(std::span<char* const> starts, int watched);

  /// They have the flags of the last run.
  std::span<const Step> steps() const { return chain_.steps; }
  /// Gives a constant another element.
  void set_constant(int step, const char* element);

 private:
  void run_alone(Evaluator& evaluator) const;

  Chain chain_;
  Tiles tiles_;
  Schedule schedule_;
  std::optional<Evaluator> evaluator_;  ///< Kept for work that is too small for threads.
  int64_t tile_count_ = 0;
  bool has_new_constants_ = false;
  int flags_ = 0;
  PerOperand<std::ptrdiff_t> shifts_;  ///< From each start to where the nest begins.
};

}  // namespace stridewise::fuse
