// How many threads an operation gets. A team is the calling thread and its workers.
#pragma once

#include <cstdint>

namespace stridewise {

/// The calling thread's own count, which overrules that of `set_num_threads`; or 0.
int own_thread_count() noexcept;

/// Sets it; 0 drops it. Throws as `set_num_threads` does.
void set_own_thread_count(int count);

/// Tells that the calling thread begins (1) or ends (-1) long work, and so takes a processor.
void count_busy_caller(int change) noexcept;

/// Ends the calling thread's idle workers, which would spin on the processors that another
/// library's threads are about to need.
void end_own_workers();

/// A busy caller's claim on processors, for one parallel region.
///
/// Each thread that has ever had workers keeps a set of its own. So that many callers do
/// not multiply them, a caller gets none while others fill the processors, and only as many
/// callers keep theirs as the processors can serve at once.
class Team {
 public:
  Team(int wanted, std::int64_t work);
  Team(const Team&) = delete;
  Team& operator=(const Team&) = delete;
  ~Team();

  /// From 1 to `wanted`.
  int size() const { return size_; }

 private:
  int size_ = 1;
  bool is_temporary_ = false;
};

}  // namespace stridewise
