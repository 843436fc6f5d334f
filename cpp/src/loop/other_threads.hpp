#pragma once

#include <cstdint>

namespace stridewise {

/// Comes before another library's threads work for about this long. Ends the caller's workers, and
/// keeps short work on one thread while those others may still be spinning.
void make_room_for_other_threads(std::int64_t ns);

}  // namespace stridewise
