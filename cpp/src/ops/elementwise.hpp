// The steps of `apply` that other operations share.
#pragma once

#include "core/float_flags.hpp"
#include "ops/elementwise_rules.hpp"
#include "stridewise/elementwise.hpp"

namespace stridewise {

/// Whether a scalar beside an array of `dtype` simply becomes one more element of that dtype.
inline bool takes_dtype(const Scalar& scalar, DType dtype) {
  return scalar.promote_with(dtype) == dtype && scalar.fits(dtype);
}

/// Runs a loop, and drops the floating-point flags of an operation that reports none.
template <class Work>
void run_with_flags(const kernels::OperationInfo& info, const Work& work) {
  if (!info.has(kernels::traits::quiet)) return work();
  const QuietFloatFlags quiet;
  work();
}

/// Whether a tensor that is about to die may give its memory to a result: nobody else sees that,
/// and the elements fill it. Below `min_bytes`, a new array costs the caller less than the proof.
inline bool is_expendable(const Tensor& a, int64_t min_bytes) {
  const Storage& storage = a.storage();
  return storage.size() >= min_bytes && storage.use_count() == 1 && !storage.is_borrowed() &&
         a.is_writable() && a.size() * a.itemsize() == storage.size();
}

/// Whether an input is just the array that a result would be.
inline bool can_hold(const Tensor& input, const Layout& result, DType dtype) {
  return input.dtype() == dtype && input.shape() == result.shape &&
         input.strides() == result.strides;
}

/// As `apply`, but the result may take over the memory of an input whose bit is set in
/// `expendable`. It then has the same elements and strides as a new array would.
Tensor apply_reusing(Operation operation, std::span<const Operand> inputs,
                     const ApplyOptions& options, unsigned expendable);

/// Writes scalar input number `input` as the element that `loop` takes in its place.
void store_input(const kernels::OperationInfo& info, const kernels::Loop& loop,
                 std::span<const InputType> inputs, int input, void* element);

/// Throws ValueError if the operation has no result for this second input, before any is written.
void check_second_input(const kernels::OperationInfo& info, const kernels::Loop& loop,
                        const Tensor& second, const Tensor* where = nullptr);

}  // namespace stridewise
