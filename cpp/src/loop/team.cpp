#include "loop/team.hpp"

#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <cstdlib>

#ifdef __linux__
#include <sched.h>
#include <sys/syscall.h>
#endif
#ifdef _OPENMP
#include <omp.h>
#endif

#include "core/dimension.hpp"
#include "core/message.hpp"
#include "loop/cpu_quota.hpp"
#include "stridewise/runtime.hpp"

namespace stridewise {
namespace {

constexpr int max_threads = 1024;
/// This much work takes several times as long as starting and ending a thread.
constexpr int64_t work_per_new_thread = 8 << 20;

/// Callers in long work, and their workers.
std::atomic<int> busy_threads = 0;
/// Workers that callers keep between operations. Those of the main thread are not counted: it
/// should never lose its speed to threads that are idle.
std::atomic<int> kept_workers = 0;

bool is_main_thread() {
#if defined(__linux__)
  return syscall(SYS_gettid) == getpid();
#elif defined(__APPLE__)
  return pthread_main_np() != 0;
#else
  return false;
#endif
}

/// The workers that OpenMP keeps for one caller: those of its latest team.
struct OwnWorkers {
  ~OwnWorkers() { kept_workers -= count; }

  /// Returns false, and changes nothing, if all callers together would keep more than `limit`.
  bool try_to_keep(int wanted, int limit) {
    if (are_exempt || wanted == count) return true;
    const int added = wanted - count;
    const int total = kept_workers += added;
    if (total > limit && added > 0) {
      kept_workers -= added;
      return false;
    }
    count = wanted;
    return true;
  }

  int count = 0;
  bool are_exempt = is_main_thread();
};

thread_local OwnWorkers own_workers;
thread_local int own_count = 0;

[[maybe_unused]] void forget_other_threads() {
  busy_threads = 0;
  kept_workers = 0;
  own_workers.are_exempt = true;
}

struct Settings {
  Settings() {
#ifdef _OPENMP
    // libgomp's pool does not survive a fork; ending it beforehand lets both sides start a new one.
    pthread_atfork(end_own_workers, nullptr, forget_other_threads);
    processors = static_cast<int>(smaller(omp_get_num_procs(), cpu_quota().value_or(max_threads)));
    const char* chosen = std::getenv("OMP_NUM_THREADS");
    const bool is_chosen = chosen && std::strtol(chosen, nullptr, 10) > 0;
    const int64_t most = is_chosen ? max_threads : smaller(processors, max_threads);
    count = static_cast<int>(smaller(omp_get_max_threads(), most));
#endif
  }

  int processors = 1;
  std::atomic<int> count = 1;
};

Settings& settings() {
  static Settings settings;
  return settings;
}

// Read when the library loads, before a host can change its own OpenMP setting.
[[maybe_unused]] const Settings& settings_at_load = settings();

void check_thread_count(int count) {
  if (count < 1 || count > max_threads) {
    fail<ValueError>({"the number of threads must be from 1 to ", max_threads, ", not ", count});
  }
}

}  // namespace

int get_num_threads() noexcept { return own_count ? own_count : settings().count.load(); }

void set_num_threads(int count) {
  check_thread_count(count);
  if (has_openmp()) settings().count = count;
  own_count = 0;
}

bool has_openmp() noexcept {
#ifdef _OPENMP
  return true;
#else
  return false;
#endif
}

int own_thread_count() noexcept { return own_count; }

void set_own_thread_count(int count) {
  if (count != 0) check_thread_count(count);
  if (has_openmp()) own_count = count;
}

void end_own_workers() {
#ifdef _OPENMP
  omp_pause_resource_all(omp_pause_soft);
#endif
  kept_workers -= std::exchange(own_workers.count, 0);
}

int own_processor() noexcept {
#ifdef __linux__
  return sched_getcpu();
#else
  return -1;
#endif
}

void leave_processor([[maybe_unused]] int processor) noexcept {
#ifdef __linux__
  cpu_set_t allowed;
  if (processor < 0 || sched_getcpu() != processor ||
      sched_getaffinity(0, sizeof(allowed), &allowed) != 0)
    return;
  cpu_set_t others = allowed;
  CPU_CLR(processor, &others);
  if (sched_setaffinity(0, sizeof(others), &others) == 0)
    sched_setaffinity(0, sizeof(allowed), &allowed);
#endif
}

void count_busy_caller(int change) noexcept { busy_threads += change; }

Team::Team(int wanted, int64_t work) {
  const auto capacity =
      static_cast<int>(larger(settings().processors, larger(settings().count, wanted)));
  // All or none, since OpenMP ends and starts threads whenever a team's size changes.
  const int others = (busy_threads += wanted - 1) - wanted;
  if (others + wanted <= capacity || 2 * others < capacity) {
    OwnWorkers& own = own_workers;
    size_ = wanted;
    if (!own.try_to_keep(wanted - 1, capacity)) {
      size_ = static_cast<int>(larger(smaller(wanted, work / work_per_new_thread), own.count + 1));
      is_temporary_ = size_ > own.count + 1;
    }
  }
  if (size_ < wanted) busy_threads -= wanted - size_;
}

Team::~Team() {
  if (is_temporary_) end_own_workers();
  if (size_ > 1) busy_threads -= size_ - 1;
}

}  // namespace stridewise
