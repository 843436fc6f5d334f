#ifdef _OPENMP

#include <omp.h>

#include <atomic>
#include <thread>

#include "loop/workers.hpp"
#include "stridewise/runtime.hpp"

namespace stridewise {

bool has_openmp() noexcept { return true; }

void run_with_workers(int wanted, WorkerTask task) {
  std::atomic<int> started = 1;
#pragma omp parallel num_threads(wanted)
  {
    const int thread = omp_get_thread_num();
    const int threads = omp_get_num_threads();
    if (thread != 0) started.fetch_add(1, std::memory_order_relaxed);
    task(thread, threads);
    // A worker may be waiting for this very processor, on which OpenMP would spin.
    while (thread == 0 && started.load(std::memory_order_relaxed) < threads) {
      std::this_thread::yield();
    }
  }
}

bool is_in_parallel_region() noexcept { return omp_in_parallel(); }

void end_idle_workers() noexcept { omp_pause_resource_all(omp_pause_soft); }

// OpenMP may have bound this thread to one processor, and remembers how many there were.
int processors_for_workers() noexcept { return omp_get_num_procs(); }

int default_team_size(int) noexcept { return omp_get_max_threads(); }

}  // namespace stridewise

#endif
