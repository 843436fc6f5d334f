#ifndef _OPENMP

#include <atomic>
#include <condition_variable>
#include <memory>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#include "core/clock.hpp"
#include "loop/workers.hpp"
#include "stridewise/runtime.hpp"
#include "system/per_thread.hpp"
#include "system/process.hpp"
#include "system/processors.hpp"

namespace stridewise {
namespace {

/// Waking a thread takes longer than a short operation, so a waiting thread first spins, then
/// offers its processor to others, and only then sleeps.
constexpr std::int64_t spin_ns = 5'000;
constexpr std::int64_t wakeful_ns = 500'000;

enum class Duty : std::uint8_t { rest, work, end };

/// What a caller and one worker share. They take turns to change its duty.
class alignas(128) Mailbox {
 public:
  void post(Duty duty) {
    duty_ = duty;
    if (sleepers_ == 0) return;
    const std::scoped_lock lock(mutex_);
    changed_.notify_all();
  }

  Duty wait_while(Duty duty) {
    for (std::int64_t start = now_ns(), waited = 0; waited < wakeful_ns;
         waited = now_ns() - start) {
      if (const Duty next = duty_; next != duty) return next;
      if (waited > spin_ns) std::this_thread::yield();
    }
    std::unique_lock lock(mutex_);
    ++sleepers_;
    changed_.wait(lock, [&] { return duty_ != duty; });
    --sleepers_;
    return duty_;
  }

  const WorkerTask* task = nullptr;
  int threads = 0;

 private:
  std::atomic<Duty> duty_ = Duty::rest;
  std::atomic<int> sleepers_ = 0;
  std::mutex mutex_;
  std::condition_variable changed_;
};

void serve(const std::shared_ptr<Mailbox>& mailbox, int thread) {
  while (mailbox->wait_while(Duty::rest) == Duty::work) {
    (*mailbox->task)(thread, mailbox->threads);
    mailbox->post(Duty::rest);
  }
}

struct Worker {
  std::shared_ptr<Mailbox> mailbox;
  std::thread thread;
};

/// The calling thread's pool is at work, or gone because that thread is ending.
thread_local bool is_pool_taken = false;

struct Pool {
  /// It does not wait, since Windows lets no thread end while another runs such destructors. The
  /// main thread's workers end with the process, and may have done so already.
  ~Pool() {
    is_pool_taken = true;
    for (Worker& worker : workers) {
      if (!system::is_main_thread()) worker.mailbox->post(Duty::end);
      worker.thread.detach();
    }
  }

  /// Returns how many of the wanted workers there are, since the system may refuse a thread.
  int grow(int wanted) noexcept {
    try {
      workers.reserve(wanted);
      while (std::ssize(workers) < wanted) {
        auto mailbox = std::make_shared<Mailbox>();
        std::thread thread(serve, mailbox, static_cast<int>(workers.size()) + 1);
        workers.push_back({std::move(mailbox), std::move(thread)});
      }
      return wanted;
    } catch (const std::exception&) {
      return static_cast<int>(workers.size());
    }
  }

  std::vector<Worker> workers;
};

}  // namespace

bool has_openmp() noexcept { return false; }

void run_with_workers(int wanted, WorkerTask task) {
  if (std::exchange(is_pool_taken, true)) return task(0, 1);
  Pool& pool = system::per_thread<Pool>();
  const int helpers = pool.grow(wanted - 1);
  for (int i = 0; i < helpers; ++i) {
    Mailbox& mailbox = *pool.workers[i].mailbox;
    mailbox.task = &task;
    mailbox.threads = helpers + 1;
    mailbox.post(Duty::work);
  }
  task(0, helpers + 1);
  for (int i = 0; i < helpers; ++i) pool.workers[i].mailbox->wait_while(Duty::work);
  is_pool_taken = false;
}

bool is_in_parallel_region() noexcept { return is_pool_taken; }

void end_idle_workers() noexcept {
  if (is_pool_taken) return;
  std::vector<Worker>& workers = system::per_thread<Pool>().workers;
  for (const Worker& worker : workers) worker.mailbox->post(Duty::end);
  for (Worker& worker : workers) worker.thread.join();
  workers.clear();
}

int processors_for_workers() noexcept { return system::processor_count(); }

int default_team_size(int chosen) noexcept {
  return chosen > 0 ? chosen : system::processor_count();
}

}  // namespace stridewise

#endif
