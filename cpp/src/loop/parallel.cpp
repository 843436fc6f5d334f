#include "loop/parallel.hpp"

#include <pthread.h>
#include <time.h>  // NOLINT(modernize-deprecated-headers): clock_gettime is POSIX

#include <atomic>
#include <exception>

#ifdef _OPENMP
#include <omp.h>
#endif

#include "core/dimension.hpp"
#include "core/float_flags.hpp"
#include "core/message.hpp"

namespace stridewise {
namespace {

constexpr int max_threads = 1024;
/// A piece of this much work ends soon enough for threads to finish together and to poll between.
constexpr int64_t max_piece_work = 4 << 20;
constexpr int64_t min_piece_work = 64 << 10;
constexpr int64_t pieces_per_thread = 8;
constexpr int64_t poll_interval_ns = 50'000'000;

/// A worker that starts this late had to wait for a processor. Since a parallel region ends only
/// when all have come, short work then stays on one thread for many times as long as the wait.
constexpr int64_t crowded_delay_ns = 1'000'000;
constexpr int64_t pause_per_delay = 16;
constexpr int64_t max_pause_ns = 200'000'000;
constexpr int64_t max_paused_work = 64 << 20;
std::atomic<int64_t> paused_until_ns = 0;

int initial_thread_count() {
#ifdef _OPENMP
  // libgomp's pool does not survive a fork; ending it beforehand lets both sides start a new one.
  pthread_atfork([] { omp_pause_resource_all(omp_pause_soft); }, nullptr, nullptr);
  return static_cast<int>(smaller(omp_get_max_threads(), max_threads));
#else
  return 1;
#endif
}

std::atomic<int>& thread_count() {
  static std::atomic<int> count = initial_thread_count();
  return count;
}

// Read when the library loads, before a host can change its own OpenMP setting.
[[maybe_unused]] const int thread_count_at_load = thread_count();

const HostHooks* host_hooks = nullptr;

struct Job;

thread_local struct {
  bool in_long_work;
  void* host_token;
  int64_t last_poll_ns;
  const Job* job;
} this_thread;

int64_t now_ns() {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1'000'000'000 + now.tv_nsec;
}

[[maybe_unused]] void note_start_of_worker(int64_t called_ns) {
  const int64_t now = now_ns();
  if (now - called_ns < crowded_delay_ns) return;
  paused_until_ns = now + smaller(pause_per_delay * (now - called_ns), max_pause_ns);
}

/// Unwinds a thread whose job has already failed elsewhere.
struct Abandoned : std::exception {};

/// Each thread starts on a share of its own, which keeps its cache warm from one operation to the
/// next, and then helps with the others' shares, so that a late thread holds nobody up.
struct Job {
  struct Share {
    int64_t next;
    int64_t end;
    char keeps_shares_on_separate_cache_lines[112];
  };

  Job(int64_t count, int64_t piece, int threads, RangeFunction body) : piece(piece), body(body) {
    const int64_t share = count_steps(count, threads);
    for (int64_t begin = 0; begin < count; begin += share) {
      shares.push_back({begin, smaller(begin + share, count), {}});
    }
  }

  void work(int thread) noexcept {
    this_thread.job = this;
    try {
      for (int i = 0; i < shares.size(); ++i) drain(shares[(thread + i) % shares.size()]);
    } catch (...) {
      if (!failed.exchange(true)) error = std::current_exception();
    }
    this_thread.job = nullptr;
  }

  void drain(Share& share) const {
    for (;;) {
      const int64_t begin = __atomic_fetch_add(&share.next, piece, __ATOMIC_RELAXED);
      if (begin >= share.end) return;
      body(begin, smaller(begin + piece, share.end));
      poll_interrupt();
    }
  }

  SmallVector<Share, 8> shares;
  int64_t piece;
  RangeFunction body;
  std::atomic<bool> failed = false;
  std::atomic<int> float_flags = 0;
  std::exception_ptr error;
};

void run_on_threads(Job& job, [[maybe_unused]] int threads) {
#ifdef _OPENMP
  const int64_t called_ns = now_ns();
#pragma omp parallel num_threads(threads)
  {
    const int thread = omp_get_thread_num();
    if (thread != 0) {
      note_start_of_worker(called_ns);
      take_float_flags();
    }
    job.work(thread);
    if (const int flags = thread != 0 ? take_float_flags() : 0) job.float_flags |= flags;
  }
#else
  job.work(0);
#endif
  if (job.float_flags) raise_float_flags(job.float_flags);
  if (job.error) std::rethrow_exception(job.error);
}

}  // namespace

int get_num_threads() noexcept { return thread_count(); }

void set_num_threads(int count) {
  if (count < 1 || count > max_threads) {
    fail<ValueError>({"the number of threads must be from 1 to ", max_threads, ", not ", count});
  }
  if (has_openmp()) thread_count() = count;
}

bool has_openmp() noexcept {
#ifdef _OPENMP
  return true;
#else
  return false;
#endif
}

void set_host_hooks(const HostHooks* hooks) noexcept { host_hooks = hooks; }

void LongWork::begin() {
  if (!host_hooks || this_thread.in_long_work || this_thread.job) return;
  this_thread.host_token = host_hooks->release();
  this_thread.last_poll_ns = now_ns();
  this_thread.in_long_work = is_outermost_ = true;
}

void LongWork::end() {
  this_thread.in_long_work = false;
  host_hooks->reacquire(std::exchange(this_thread.host_token, nullptr));
}

void poll_interrupt() {
  if (this_thread.job && this_thread.job->failed.load(std::memory_order_relaxed)) throw Abandoned{};
  if (!this_thread.host_token) return;
  const int64_t now = now_ns();
  if (now - this_thread.last_poll_ns < poll_interval_ns) return;
  this_thread.last_poll_ns = now;
  const QuietFloatFlags keep_our_flags;
  host_hooks->poll(this_thread.host_token);
}

int threads_for(int64_t work) {
  if (work < min_parallel_work || this_thread.job) return 1;
#ifdef _OPENMP
  if (omp_in_parallel()) return 1;
#endif
  return static_cast<int>(smaller(get_num_threads(), work / (min_parallel_work / 2)));
}

void run_long_work(int64_t count, int64_t work, RangeFunction body, bool in_order) {
  const LongWork scope(work);
  const bool is_serial = in_order || (work < max_paused_work && now_ns() < paused_until_ns);
  const int threads = is_serial ? 1 : static_cast<int>(smaller(threads_for(work), count));
  const int64_t piece_work =
      threads == 1
          ? max_piece_work
          : smaller(larger(work / (threads * pieces_per_thread), min_piece_work), max_piece_work);
  const int64_t piece = count_steps(count, larger(work / piece_work, 1));
  if (threads > 1) {
    Job job(count, piece, threads, body);
    return run_on_threads(job, threads);
  }
  for (int64_t begin = 0; begin < count; begin += piece) {
    body(begin, begin + smaller(piece, count - begin));
    poll_interrupt();
  }
}

}  // namespace stridewise
