#ifndef _WIN32

#include "system/process.hpp"

#include <pthread.h>
#include <unistd.h>

#ifdef __linux__
#include <sys/syscall.h>
#endif

namespace stridewise::system {

std::int64_t process_id() noexcept { return getpid(); }

bool is_main_thread() noexcept {
#if defined(__linux__)
  return syscall(SYS_gettid) == getpid();
#elif defined(__APPLE__)
  return pthread_main_np() != 0;
#else
  return false;
#endif
}

void call_around_forks(ForkHandler before, ForkHandler in_parent, ForkHandler in_child) noexcept {
  pthread_atfork(before, in_parent, in_child);
}

}  // namespace stridewise::system

#endif
