// Threads, instruction sets, cached memory and floating-point status.
#pragma once

#include <cstdint>

namespace stridewise {

/// The most threads that one operation uses. It starts as `OMP_NUM_THREADS`, or else as the number
/// of processors within the CPU quota, and is kept apart from the host's own OpenMP setting.
int get_num_threads() noexcept;

/// Sets that number for the whole process. Results do not depend on it. Throws ValueError unless it
/// is between 1 and 1024.
void set_num_threads(int count);

/// Whether the engine was built with OpenMP. Without it, operations run on standard threads.
bool has_openmp() noexcept;

/// The loops in use: "baseline", "avx2" or "avx512". `STRIDEWISE_SIMD` caps the choice.
const char* instruction_set();

/// The bytes of freed large arrays that are kept for reuse, which spares new ones their page
/// faults.
std::int64_t cached_bytes() noexcept;

/// Caps those bytes, releases what exceeds the cap, and returns the previous cap.
std::int64_t set_cache_limit(std::int64_t bytes);

/// Returns all cached bytes to the system.
void empty_cache() noexcept;

/// Floating-point exceptions, as bits. Integer division by zero and overflow set them too.
enum FloatFlag : std::uint8_t { divide_by_zero = 1, overflow = 2, underflow = 4, invalid = 8 };

/// Returns and clears the `FloatFlag`s of the calling thread, which include those of its workers.
int take_float_flags() noexcept;

}  // namespace stridewise
