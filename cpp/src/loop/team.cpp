#include "loop/team.hpp"

#include <atomic>
#include <cstdlib>

#include "core/dimension.hpp"
#include "core/message.hpp"
#include "loop/workers.hpp"
#include "stridewise/runtime.hpp"
#include "system/cpu_quota.hpp"
#include "system/per_thread.hpp"
#include "system/process.hpp"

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

/// The workers that one caller keeps: OpenMP those of its latest team, and else of its largest.
struct OwnWorkers {
  ~OwnWorkers() { kept_workers -= count; }

  /// Returns false, and changes nothing, if all callers together would keep more than `limit`.
  bool try_to_keep(int wanted, int limit) {
    if (are_exempt || wanted == count || (wanted < count && !has_openmp())) return true;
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
  bool are_exempt = system::is_main_thread();
};

OwnWorkers& own_workers() { return system::per_thread<OwnWorkers>(); }

thread_local int own_count = 0;

void forget_other_threads() {
  busy_threads = 0;
  kept_workers = 0;
  own_workers().are_exempt = true;
}

struct Settings {
  Settings() {
    // Workers do not survive a fork; ending them beforehand lets both sides start new ones.
    system::call_around_forks(end_own_workers, nullptr, forget_other_threads);
    processors = static_cast<int>(
        smaller(processors_for_workers(), system::cpu_quota().value_or(max_threads)));
    const char* text = std::getenv("OMP_NUM_THREADS");
    const auto chosen = static_cast<int>(
        smaller(larger(text ? std::strtoll(text, nullptr, 10) : 0, 0), max_threads));
    const int64_t most = chosen ? max_threads : smaller(processors, max_threads);
    count = static_cast<int>(smaller(default_team_size(chosen), most));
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
  settings().count = count;
  own_count = 0;
}

int own_thread_count() noexcept { return own_count; }

void set_own_thread_count(int count) {
  if (count != 0) check_thread_count(count);
  own_count = count;
}

void end_own_workers() {
  end_idle_workers();
  kept_workers -= std::exchange(own_workers().count, 0);
}

void count_busy_caller(int change) noexcept { busy_threads += change; }

Team::Team(int wanted, int64_t work) {
  const auto capacity =
      static_cast<int>(larger(settings().processors, larger(settings().count, wanted)));
  // All or none, since OpenMP ends and starts threads whenever a team's size changes.
  const int others = (busy_threads += wanted - 1) - wanted;
  if (others + wanted <= capacity || 2 * others < capacity) {
    OwnWorkers& own = own_workers();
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
