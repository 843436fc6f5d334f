#include "core/page_cache.hpp"

#include <pthread.h>
#include <sys/mman.h>

#include <cstdlib>
#include <cstring>

#include "core/message.hpp"
#include "stridewise/runtime.hpp"

namespace stridewise {
namespace {

using std::int64_t;

constexpr int64_t huge_page_bytes = int64_t{1} << 21;
constexpr int64_t default_cache_limit = int64_t{512} << 20;
constexpr int max_cached_blocks = 256;
/// Beyond this size, fresh pages, which the system zeroes only once touched, beat clearing old
/// ones.
constexpr int64_t max_cleared_bytes = int64_t{32} << 20;

/// Constant-initialized and never destroyed, so that arrays may outlive `main`.
struct {
  pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  PageBlock blocks[max_cached_blocks] = {};  // oldest first
  int count = 0;
  int64_t bytes = 0;
  int64_t limit = default_cache_limit;
} cache;

void lock_cache() { pthread_mutex_lock(&cache.mutex); }
void unlock_cache() { pthread_mutex_unlock(&cache.mutex); }

// A child must not inherit the mutex from a thread that it does not have.
[[maybe_unused]] const int fork_guard = pthread_atfork(lock_cache, unlock_cache, unlock_cache);

struct CacheLock {
  CacheLock() { lock_cache(); }
  CacheLock(const CacheLock&) = delete;
  CacheLock& operator=(const CacheLock&) = delete;
  ~CacheLock() { unlock_cache(); }
};

PageBlock remove_block(int position) {
  const PageBlock block = cache.blocks[position];
  for (int i = position + 1; i < cache.count; ++i) cache.blocks[i - 1] = cache.blocks[i];
  --cache.count;
  cache.bytes -= block.capacity;
  return block;
}

void shrink_cache(int64_t bytes, int count) {
  while (cache.count > 0 && (cache.bytes > bytes || cache.count > count)) {
    const PageBlock oldest = remove_block(0);
    munmap(oldest.data, oldest.capacity);
  }
}

/// The newest block that wastes at most a quarter: it is the likeliest to be in the CPU's caches.
PageBlock take_cached(int64_t capacity) {
  const CacheLock lock;
  for (int i = cache.count - 1; i >= 0; --i) {
    const int64_t spare = cache.blocks[i].capacity - capacity;
    if (spare >= 0 && spare <= capacity / 4) return remove_block(i);
  }
  return {};
}

/// Our own variable goes before NumPy's.
[[maybe_unused]] bool wants_huge_pages() {
  for (const char* name : {"STRIDEWISE_HUGE_PAGES", "NUMPY_MADVISE_HUGEPAGE"}) {
    const char* value = std::getenv(name);
    if (value && *value) {
      char* end = nullptr;
      return std::strtol(value, &end, 10) != 0 || end == value;
    }
  }
  return true;
}

PageBlock map_pages(int64_t capacity) {
  const int64_t slack = capacity >= huge_page_bytes ? huge_page_bytes : 0;
  void* mapped =
      mmap(nullptr, capacity + slack, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) return {};
  char* data = static_cast<char*>(mapped);
  if (slack) {
    const auto head = static_cast<int64_t>(-reinterpret_cast<std::uintptr_t>(data) % slack);
    if (head) munmap(data, head);
    data += head;
    munmap(data + capacity, slack - head);
#ifdef MADV_HUGEPAGE
    static const int advice = wants_huge_pages() ? MADV_HUGEPAGE : MADV_NOHUGEPAGE;
    madvise(data, capacity, advice);
#endif
  }
  return {data, capacity};
}

}  // namespace

PageBlock acquire_pages(int64_t bytes, bool zeroed) noexcept {
  if (bytes > INT64_MAX / 2) return {};
  constexpr int64_t largest_base_page = int64_t{1} << 16;
  const int64_t unit = bytes >= 2 * huge_page_bytes ? huge_page_bytes : largest_base_page;
  const int64_t capacity = (bytes + unit - 1) / unit * unit;
  if (!zeroed || bytes <= max_cleared_bytes) {
    if (const PageBlock block = take_cached(capacity); block.data) {
      if (zeroed) std::memset(block.data, 0, bytes);
      return block;
    }
  }
  if (const PageBlock block = map_pages(capacity); block.data) return block;
  empty_cache();
  return map_pages(capacity);
}

void release_pages(PageBlock block) noexcept {
  {
    const CacheLock lock;
    if (block.capacity <= cache.limit) {
      shrink_cache(cache.limit - block.capacity, max_cached_blocks - 1);
      cache.blocks[cache.count++] = block;
      cache.bytes += block.capacity;
      return;
    }
  }
  munmap(block.data, block.capacity);
}

int64_t cached_bytes() noexcept {
  const CacheLock lock;
  return cache.bytes;
}

int64_t set_cache_limit(int64_t bytes) {
  if (bytes < 0) fail<ValueError>({"the cache limit cannot be negative, but got ", bytes});
  const CacheLock lock;
  shrink_cache(bytes, max_cached_blocks);
  return std::exchange(cache.limit, bytes);
}

void empty_cache() noexcept {
  const CacheLock lock;
  shrink_cache(0, 0);
}

}  // namespace stridewise
