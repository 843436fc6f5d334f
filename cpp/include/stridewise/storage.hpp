#pragma once

#include <cstdint>
#include <utility>

namespace stridewise {
namespace detail {
struct Lending;
}  // namespace detail

/// A shared handle on a range of bytes. The bytes are released with the last handle.
class Storage {
 public:
  /// What is called, with its context, to release borrowed bytes. It must not throw.
  using Release = void (*)(void* context);

  /// No bytes.
  Storage() noexcept = default;

  /// New bytes, uninitialized unless `zeroed`. Throws MemoryError.
  static Storage allocate(std::int64_t bytes, bool zeroed = false);

  /// Somebody else's bytes. `release`, if given, is called once, also if this function throws.
  static Storage borrow(void* data, std::int64_t bytes, bool writable, Release release = nullptr,
                        void* context = nullptr);

  /// Handles are copied and moved like `std::shared_ptr`, and are as thread-safe.
  Storage(const Storage& other) noexcept : block_(other.block_) {
    if (block_) __atomic_fetch_add(&block_->handles, 1, __ATOMIC_RELAXED);
  }
  Storage(Storage&& other) noexcept : block_(std::exchange(other.block_, nullptr)) {}
  Storage& operator=(Storage other) noexcept {
    std::swap(block_, other.block_);
    return *this;
  }
  ~Storage() {
    if (block_) drop(block_);
  }

  /// The first byte.
  char* data() const noexcept { return block_ ? block_->data : nullptr; }
  /// The number of bytes.
  std::int64_t size() const noexcept { return block_ ? block_->size : 0; }
  /// False for borrowed bytes that must not be written.
  bool is_writable() const noexcept { return !block_ || block_->writable; }
  /// Whether the bytes are somebody else's.
  bool is_borrowed() const noexcept { return block_ && block_->borrowed; }
  /// The number of handles on the bytes.
  std::int64_t use_count() const noexcept {
    return block_ ? __atomic_load_n(&block_->handles, __ATOMIC_ACQUIRE) : 0;
  }
  /// Whether two handles come from the same `allocate` or `borrow`.
  friend bool operator==(const Storage& a, const Storage& b) noexcept = default;

 private:
  friend struct detail::Lending;

  struct Block {
    std::int64_t handles;
    char* data;
    std::int64_t size;
    Release release;
    void* context;
    bool writable;
    bool borrowed;
    bool fleeting = false;
  };

  explicit Storage(Block* block) noexcept : block_(block) {}
  static void drop(Block* block) noexcept;

  Block* block_ = nullptr;
};

}  // namespace stridewise
