// How many processors there are, what they can do, and which one runs a thread.
#pragma once

#include <cstdint>
#include <optional>

namespace stridewise::system {

/// The processors that the calling thread may run on; at least 1.
int processor_count() noexcept;

/// The number of the processor that runs the calling thread, or -1 if the system does not say.
int own_processor() noexcept;

/// Moves a worker to another processor if it is on this one. Linux puts a worker beside its caller
/// while other threads spin on the rest, as those of a BLAS do, and both then wait in turns.
void leave_processor(int processor) noexcept;

/// The size of one core's second-level cache, if the system says.
std::optional<std::int64_t> second_level_cache_bytes() noexcept;

/// Whether the processor and the system support all that the loops of that name are compiled with.
bool has_avx2() noexcept;
bool has_avx512() noexcept;

}  // namespace stridewise::system
