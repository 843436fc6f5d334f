#include "stridewise/storage.hpp"

#include <cstdlib>
#include <cstring>
#include <new>

#include "core/lending.hpp"
#include "core/message.hpp"
#include "core/page_cache.hpp"
#include "core/sanitizer.hpp"

namespace stridewise {
namespace {

/// From this size on, data starts on a cache line, so that no vector straddles two.
constexpr std::int64_t min_aligned_bytes = 512;
/// When several arrays of this size end together, `malloc` gives their pages back to the system.
constexpr std::int64_t min_cached_bytes = large_block_bytes / 4;
constexpr std::uintptr_t cache_line = 64;

[[noreturn]] void fail_to_allocate(std::int64_t bytes) {
  fail<MemoryError>({"unable to allocate ", bytes, " bytes for an array"});
}

}  // namespace

Storage Storage::allocate(std::int64_t bytes, bool zeroed) {
  if (bytes < 0) fail<ValueError>({"cannot allocate ", bytes, " bytes"});
  if (is_address_sanitized) {
    void* data = zeroed ? std::calloc(bytes, 1) : std::malloc(bytes);
    if (!data) fail_to_allocate(bytes);
    Storage storage = borrow(data, bytes, true, std::free, data);
    storage.block_->borrowed = false;
    return storage;
  }
  if (bytes >= min_cached_bytes) {
    void* memory = std::malloc(sizeof(Block) + sizeof(PageBlock));
    const PageBlock pages = memory ? acquire_pages(bytes, zeroed) : PageBlock{};
    if (!pages.data) {
      std::free(memory);
      fail_to_allocate(bytes);
    }
    auto* context = new (static_cast<Block*>(memory) + 1) PageBlock(pages);
    const Release release = [](void* held) { release_pages(*static_cast<PageBlock*>(held)); };
    return Storage(new (memory) Block{1, pages.data, bytes, release, context, true, false});
  }

  // A small array and its bookkeeping share one allocation.
  static_assert(sizeof(Block) % 16 == 0);
  const bool aligned = bytes >= min_aligned_bytes;
  char* memory =
      static_cast<char*>(std::malloc(sizeof(Block) + bytes + (aligned ? cache_line - 16 : 0)));
  if (!memory) fail_to_allocate(bytes);
  char* data = memory + sizeof(Block);
  if (aligned) data += -reinterpret_cast<std::uintptr_t>(data) % cache_line;
  if (zeroed) std::memset(data, 0, bytes);
  return Storage(new (memory) Block{1, data, bytes, nullptr, nullptr, true, false});
}

Storage Storage::borrow(void* data, std::int64_t bytes, bool writable, Release release,
                        void* context) {
  void* memory = std::malloc(sizeof(Block));
  if (!memory) {
    if (release) release(context);
    fail_to_allocate(sizeof(Block));
  }
  const bool is_fleeting = !release && detail::Lending::fused_calls > 0;
  return Storage(new (memory) Block{1, static_cast<char*>(data), bytes, release, context, writable,
                                    true, is_fleeting});
}

void Storage::drop(Block* block) noexcept {
  // The only handle cannot be copied meanwhile, which spares it the locked instruction.
  if (__atomic_load_n(&block->handles, __ATOMIC_ACQUIRE) != 1 &&
      __atomic_sub_fetch(&block->handles, 1, __ATOMIC_ACQ_REL) != 0) {
    return;
  }
  if (block->release) block->release(block->context);
  std::free(block);
}

}  // namespace stridewise
