// A fused function's operations run after it has returned, when its local variables are gone. So
// memory that it wraps, and that nothing keeps alive, is marked; and memory that it has read must
// not be written.
#pragma once

#include "stridewise/storage.hpp"

namespace stridewise::detail {

struct Lending {
  /// How many fused calls this thread is in.
  static inline constinit thread_local int fused_calls = 0;

  static void end_call() noexcept;
  static void note_read(const Storage& storage);
  /// Throws ValueError if such a call has read any of the bytes.
  static void check_unread(const Storage& storage);

  /// Whether the bytes were borrowed within such a call, and may not last to its end.
  static bool is_fleeting(const Storage& storage) noexcept {
    return storage.block_ && storage.block_->fleeting;
  }
};

}  // namespace stridewise::detail
