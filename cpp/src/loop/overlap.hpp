// Finds out when a write could change what is still to be read.
#pragma once

#include "stridewise/tensor.hpp"

namespace stridewise {

struct AddressRange {
  std::intptr_t begin;
  std::intptr_t end;
};

/// From the first byte of an array to just past its last.
AddressRange address_range(const Tensor& a);

/// Whether the address ranges of two arrays meet.
bool extents_overlap(const Tensor& a, const Tensor& b);

/// Whether two arrays have a byte in common. After `max_steps` of search it gives up with true.
bool elements_overlap(const Tensor& a, const Tensor& b, std::int64_t max_steps = 256);

/// Whether two different indices of `a` may reach the same byte. Such a target is written by one
/// thread.
bool may_overlap_itself(const Tensor& a);

/// Whether `input`, broadcast to `output`, must be copied before an elementwise loop writes
/// `output`. It need not be where each element is read only to be overwritten by its own result.
bool must_copy_before_writing(const Tensor& input, const Tensor& output);

}  // namespace stridewise
