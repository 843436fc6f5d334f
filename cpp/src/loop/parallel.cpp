#include "loop/parallel.hpp"

#include <atomic>
#include <exception>
#include <thread>

#include "core/clock.hpp"
#include "core/dimension.hpp"
#include "core/float_flags.hpp"
#include "core/float_mode.hpp"
#include "loop/other_threads.hpp"
#include "loop/paused_workers.hpp"
#include "loop/team.hpp"
#include "loop/workers.hpp"
#include "stridewise/small_vector.hpp"
#include "system/per_thread.hpp"
#include "system/processors.hpp"

namespace stridewise {
namespace {

/// A piece of this much work ends soon enough for threads to finish together and to poll between.
constexpr int64_t max_piece_work = 4 << 20;
constexpr int64_t min_piece_work = 64 << 10;
constexpr int64_t pieces_per_thread = 8;
constexpr int64_t poll_interval_ns = 50'000'000;

/// A worker that starts this late had to wait for a processor. Since a parallel region ends only
/// when all have come, short work then stays on one thread for many times as long as the wait.
constexpr int64_t crowded_delay_ns = 1'000'000;
/// After so many punctual starts, a late one is taken for chance.
constexpr int excusing_starts = 32;
constexpr int64_t pause_per_delay = 16;
constexpr int64_t max_pause_ns = 200'000'000;
constexpr int64_t max_paused_work = 64 << 20;
std::atomic<int64_t> paused_until_ns = 0;

const HostHooks* host_hooks = nullptr;

struct Job;

struct ThreadState {
  bool in_long_work;
  void* host_token;
  int64_t last_poll_ns;
  Job* job;
  int number;       ///< Within the job's team.
  Job* polled_job;  ///< The job that waits while the host's `poll` runs.
};

thread_local ThreadState this_thread;

void note_start_of_worker(int64_t called_ns) {
  const int64_t now = now_ns();
  // A new thread is late without being crowded.
  thread_local bool is_new = true;
  thread_local int punctual_starts = excusing_starts;
  if (std::exchange(is_new, false)) return;
  if (now - called_ns < crowded_delay_ns) {
    if (punctual_starts < excusing_starts) ++punctual_starts;
    return;
  }
  if (std::exchange(punctual_starts, 0) == excusing_starts) return;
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
    bool is_owner_resting;  ///< It has finished, or waits at the gate.
    char keeps_shares_on_separate_cache_lines[111];
  };

  Job(int64_t begin, int64_t end, int64_t piece, int wanted, RangeFunction body)
      : piece(piece), body(body) {
    const int64_t share = count_steps(end - begin, wanted);
    for (int thread = 0; thread < wanted; ++thread) {
      const int64_t length = smaller(share, end - begin);
      shares.push_back({begin, begin + length, false, {}});
      begin += length;
    }
  }

  void work(int thread) noexcept {
    ThreadState& state = this_thread;
    state.job = this;
    state.number = thread;
    try {
      for (int i = 0; i < shares.size(); ++i) drain(shares[(thread + i) % shares.size()]);
    } catch (...) {
      if (!failed.exchange(true)) error = std::current_exception();
    }
    state.job = nullptr;
  }

  /// A worker leaves its thread's mode as it found it, since other libraries may share the thread.
  void work_for_caller(int thread) noexcept {
    const FloatMode own_mode;
    float_mode.install();
    take_float_flags();
    work(thread);
    if (const int flags = take_float_flags()) float_flags |= flags;
    own_mode.install();
    set_resting(thread, true);
  }

  void drain(Share& share) const {
    for (;;) {
      const int64_t begin = __atomic_fetch_add(&share.next, piece, __ATOMIC_RELAXED);
      if (begin >= share.end) return;
      body(begin, smaller(begin + piece, share.end));
      poll_interrupt();
    }
  }

  void set_resting(int thread, bool is_resting) {
    __atomic_store_n(&shares[thread].is_owner_resting, is_resting, __ATOMIC_RELEASE);
  }

  void wait_at(std::mutex& closed_gate, int thread) {
    set_resting(thread, true);
    const std::scoped_lock lock(closed_gate);
    set_resting(thread, false);
  }

  SmallVector<Share, 8> shares;
  int64_t piece;
  RangeFunction body;
  int threads = 1;  ///< Those that came, which may be fewer than the shares. Only for the caller.
  FloatMode float_mode;
  std::atomic<bool> failed = false;
  std::atomic<int> float_flags = 0;
  std::atomic<std::mutex*> gate = nullptr;  ///< Set while workers are to pause.
  std::exception_ptr error;
};

void run_on_threads(Job& job, const Team& team) {
  const int64_t called_ns = now_ns();
  const int callers_processor = system::own_processor();
  run_with_workers(team.size(), [&](int thread, int threads) {
    if (thread == 0) {
      job.threads = threads;
      job.work(0);
    } else {
      system::leave_processor(callers_processor);
      note_start_of_worker(called_ns);
      job.work_for_caller(thread);
    }
  });
  if (job.float_flags) raise_float_flags(job.float_flags);
  if (job.error) std::rethrow_exception(job.error);
}

/// The host may call the engine from its `poll`, as a signal handler does. Such a call is one of
/// its own, and no part of the work that it interrupts.
void poll_host() {
  struct Restore {
    ~Restore() { this_thread = saved; }
    ThreadState saved;
  };
  const Restore interrupted{std::exchange(this_thread, {})};
  this_thread.polled_job = interrupted.saved.job;
  const QuietFloatFlags keep_our_flags;
  host_hooks->poll(interrupted.saved.host_token);
}

int64_t piece_length(int64_t count, int64_t work, int64_t piece_work) {
  return count_steps(count, larger(work / piece_work, 1));
}

/// Runs [begin, end) on a team, unless the processors are taken.
bool try_with_team(int64_t begin, int64_t end, int64_t work, int wanted, RangeFunction body) {
  const Team team(wanted, work);
  if (team.size() == 1) return false;
  const int64_t piece_work =
      smaller(larger(work / (team.size() * pieces_per_thread), min_piece_work), max_piece_work);
  Job job(begin, end, piece_length(end - begin, work, piece_work), team.size(), body);
  run_on_threads(job, team);
  return true;
}

}  // namespace

void set_host_hooks(const HostHooks* hooks) noexcept { host_hooks = hooks; }

void LongWork::begin() {
  ThreadState& state = this_thread;
  if (state.in_long_work || state.job) return;
  if (host_hooks) {
    state.host_token = host_hooks->release();
    state.last_poll_ns = now_ns();
  }
  state.in_long_work = is_outermost_ = true;
  count_busy_caller(1);
}

void LongWork::end() {
  count_busy_caller(-1);
  ThreadState& state = this_thread;
  state.in_long_work = false;
  if (state.host_token) host_hooks->reacquire(std::exchange(state.host_token, nullptr));
}

void poll_interrupt() {
  ThreadState& state = this_thread;
  if (Job* job = state.job) {
    if (job->failed.load(std::memory_order_relaxed)) throw Abandoned{};
    if (std::mutex* gate = job->gate.load(std::memory_order_acquire)) {
      job->wait_at(*gate, state.number);
    }
  }
  if (!state.host_token || now_ns() - state.last_poll_ns < poll_interval_ns) return;
  poll_host();
  state.last_poll_ns = now_ns();
}

void poll_interrupt_now() {
  this_thread.last_poll_ns = now_ns() - poll_interval_ns;
  poll_interrupt();
}

PausedWorkers::PausedWorkers() {
  Job* job = this_thread.polled_job;
  if (!job || job->threads == 1) return;
  auto& gate = system::per_thread<std::mutex>();
  gate_ = std::unique_lock(gate);
  job->gate = &gate;
  for (int thread = 1; thread < job->threads; ++thread) {
    while (!__atomic_load_n(&job->shares[thread].is_owner_resting, __ATOMIC_ACQUIRE))
      std::this_thread::yield();
  }
  job->gate = nullptr;
}

int threads_for(int64_t work) {
  if (work < min_parallel_work || this_thread.job || is_in_parallel_region()) return 1;
  return static_cast<int>(smaller(get_num_threads(), work / (min_parallel_work / 2)));
}

void make_room_for_other_threads(int64_t ns) {
  constexpr int64_t spinning_ns = 50'000'000;
  end_own_workers();
  paused_until_ns = now_ns() + smaller(ns, max_pause_ns) + spinning_ns;
}

void run_long_work(int64_t count, int64_t work, RangeFunction body, bool in_order) {
  const LongWork scope(work);
  const bool is_serial = in_order || (work < max_paused_work && now_ns() < paused_until_ns);
  const int wanted = is_serial ? 1 : static_cast<int>(smaller(threads_for(work), count));
  if (wanted > 1 && try_with_team(0, count, work, wanted, body)) return;
  const int64_t piece = piece_length(count, work, max_piece_work);
  for (int64_t begin = 0; begin < count;) {
    const int64_t end = begin + smaller(piece, count - begin);
    body(std::exchange(begin, end), end);
    poll_interrupt();
    // Processors may have come free for the rest.
    const int64_t rest = count - begin;
    if (wanted == 1 || rest < wanted) continue;
    const int64_t rest_work = work / count * rest;
    if (rest_work >= max_piece_work && try_with_team(begin, count, rest_work, wanted, body)) return;
  }
}

}  // namespace stridewise
