// The threads that help a caller: OpenMP's if the compiler has it, and otherwise standard threads.
// Either way, each calling thread has workers of its own, which wait for its next task.
#pragma once

#include "core/function_ref.hpp"

namespace stridewise {

/// `thread` is 0 for the caller, and `threads` counts it too. It must not throw.
using WorkerTask = FunctionRef<void(int thread, int threads)>;

/// Runs `task` on `wanted` threads at once, or on as many as there can be, and waits for them all.
void run_with_workers(int wanted, WorkerTask task);

/// Whether the calling thread is inside such a task, or inside an OpenMP region of the host's.
bool is_in_parallel_region() noexcept;

/// Ends the calling thread's workers, unless they are at work.
void end_idle_workers() noexcept;

/// The processors that workers may run on, whatever the CPU quota.
int processors_for_workers() noexcept;

/// The size of a team that nobody has chosen through `set_num_threads`. `chosen` is the number in
/// `OMP_NUM_THREADS`, or 0.
int default_team_size(int chosen) noexcept;

}  // namespace stridewise
