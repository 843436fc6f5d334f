#ifdef _WIN32

#include "system/process.hpp"

#include "system/windows/api.hpp"

namespace stridewise::system {
namespace {

/// Windows knows no main thread, so the one that loads the library stands for it.
const DWORD loading_thread = GetCurrentThreadId();

}  // namespace

std::int64_t process_id() noexcept { return GetCurrentProcessId(); }

bool is_main_thread() noexcept { return GetCurrentThreadId() == loading_thread; }

void call_around_forks(ForkHandler, ForkHandler, ForkHandler) noexcept {}

}  // namespace stridewise::system

#endif
