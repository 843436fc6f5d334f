#include "core/page_cache.hpp"

#include <cstring>
#include <mutex>

#include "core/message.hpp"
#include "stridewise/runtime.hpp"
#include "system/pages.hpp"
#include "system/process.hpp"

namespace stridewise {
namespace {

using std::int64_t;
using system::huge_page_bytes;

constexpr int64_t default_cache_limit = int64_t{512} << 20;
constexpr int max_cached_blocks = 256;
/// Beyond this size, fresh pages, which the system zeroes only once touched, beat clearing old
/// ones.
constexpr int64_t max_cleared_bytes = int64_t{32} << 20;

/// Constant-initialized and never destroyed, so that arrays may outlive `main`.
struct {
  PageBlock blocks[max_cached_blocks] = {};  // oldest first
  int count = 0;
  int64_t bytes = 0;
  int64_t limit = default_cache_limit;
} cache;

/// Made at first use, since on Windows a mutex has no constant initializer.
std::mutex& cache_mutex() {
  static auto& mutex = *new std::mutex;
  return mutex;
}

void lock_cache() { cache_mutex().lock(); }
void unlock_cache() { cache_mutex().unlock(); }

// A child must not inherit the mutex from a thread that it does not have.
[[maybe_unused]] const bool guards_forks =
    (system::call_around_forks(lock_cache, unlock_cache, unlock_cache), true);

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
    system::unmap_pages(oldest.data, oldest.capacity);
  }
}

/// The newest block that wastes at most a quarter, or -1. It is the likeliest to be in the CPU's
/// caches.
int find_cached(int64_t capacity) {
  for (int i = cache.count - 1; i >= 0; --i) {
    const int64_t spare = cache.blocks[i].capacity - capacity;
    if (spare >= 0 && spare <= capacity / 4) return i;
  }
  return -1;
}

PageBlock take_cached(int64_t capacity) {
  const CacheLock lock;
  const int position = find_cached(capacity);
  return position < 0 ? PageBlock{} : remove_block(position);
}

int64_t capacity_for(int64_t bytes) {
  constexpr int64_t largest_base_page = int64_t{1} << 16;
  const int64_t unit = bytes >= 2 * huge_page_bytes ? huge_page_bytes : largest_base_page;
  return (bytes + unit - 1) / unit * unit;
}

}  // namespace

PageBlock acquire_pages(int64_t bytes, bool zeroed) noexcept {
  if (bytes > INT64_MAX / 2) return {};
  const int64_t capacity = capacity_for(bytes);
  if (!zeroed || bytes <= max_cleared_bytes) {
    if (const PageBlock block = take_cached(capacity); block.data) {
      if (zeroed) std::memset(block.data, 0, bytes);
      return block;
    }
  }
  if (char* data = system::map_pages(capacity)) return {data, capacity};
  empty_cache();
  return {system::map_pages(capacity), capacity};
}

bool would_clear_pages(int64_t bytes) noexcept {
  if (bytes < large_block_bytes || bytes > max_cleared_bytes) return false;
  const CacheLock lock;
  return find_cached(capacity_for(bytes)) >= 0;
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
  system::unmap_pages(block.data, block.capacity);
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
