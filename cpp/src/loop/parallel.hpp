// Splits work over threads. No operation knows how; see team.hpp and workers.hpp.
#pragma once

#include <cstdint>

#include "core/function_ref.hpp"

namespace stridewise {

/// Work is counted in bytes streamed through a core's own cache, about 50 per nanosecond. From this
/// much on, a second thread saves more than waking it costs.
inline constexpr std::int64_t min_parallel_work = 640 << 10;

/// What an embedding interpreter does around long work. All run on the calling thread.
struct HostHooks {
  void* (*release)();              ///< Lets the host's other threads run; returns a token.
  void (*reacquire)(void* token);  ///< Undoes `release`.
  void (*poll)(void* token);       ///< Throws if the user has asked to stop.
};

void set_host_hooks(const HostHooks* hooks) noexcept;

/// While it lives, the host's other threads run, if `work` is large. Scopes may nest.
/// `parallel_for` makes one itself; serial loops make their own.
class LongWork {
 public:
  explicit LongWork(std::int64_t work) {
    if (work >= min_parallel_work) begin();
  }
  LongWork(const LongWork&) = delete;
  LongWork& operator=(const LongWork&) = delete;
  ~LongWork() {
    if (is_outermost_) end();
  }

 private:
  void begin();
  static void end();

  bool is_outermost_ = false;
};

/// Throws if the work should stop: the user asked for it, or another thread of the same
/// `parallel_for` failed. Long serial loops call it every millisecond or so; it costs some 10 ns.
void poll_interrupt();

/// The same without its wait of some milliseconds, for a system call that a signal has ended.
void poll_interrupt_now();

using RangeFunction = FunctionRef<void(std::int64_t begin, std::int64_t end)>;

/// `count * work_per_item`, without overflow.
inline std::int64_t total_work(std::int64_t count, std::int64_t work_per_item) {
  std::int64_t work;
  return __builtin_mul_overflow(count, work_per_item, &work) ? INT64_MAX : work;
}

/// The number of threads that `parallel_for` would use here for this much work.
int threads_for(std::int64_t work);

void run_long_work(std::int64_t count, std::int64_t work, RangeFunction body, bool in_order);

/// Calls `body` on ranges that cover [0, count) once, on several threads if the work is large. The
/// ranges depend on the thread count, so results must not. An exception ends the work and reaches
/// the caller, as do the workers' floating-point flags. Nested calls run on the thread that is
/// there.
inline void parallel_for(std::int64_t count, std::int64_t work_per_item, RangeFunction body) {
  const std::int64_t work = total_work(count, work_per_item);
  if (work >= min_parallel_work) return run_long_work(count, work, body, false);
  if (count > 0) body(0, count);
}

/// As `parallel_for`, but in order and on the calling thread.
inline void serial_for(std::int64_t count, std::int64_t work_per_item, RangeFunction body) {
  const std::int64_t work = total_work(count, work_per_item);
  if (work >= min_parallel_work) return run_long_work(count, work, body, true);
  if (count > 0) body(0, count);
}

}  // namespace stridewise
