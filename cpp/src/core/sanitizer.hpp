#pragma once

namespace stridewise {

/// Whether AddressSanitizer watches this build. Memory must then be neither padded nor kept for
/// reuse, since that would hide overflows and uses after free from it.
inline constexpr bool is_address_sanitized =
#if defined(__SANITIZE_ADDRESS__)
    true;
#elif defined(__has_feature)
    __has_feature(address_sanitizer);
#else
    false;
#endif

}  // namespace stridewise
