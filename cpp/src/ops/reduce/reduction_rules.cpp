#include "ops/reduce/reduction_rules.hpp"

#include "ops/elementwise_rules.hpp"

namespace stridewise {

namespace traits = kernels::traits;

const kernels::Loop& reduction_loop(Operation operation, DType input, std::optional<DType> dtype) {
  const kernels::OperationInfo& info = kernels::operation_info(operation);
  if (info.inputs != 2 || info.outputs != 1) {
    fail<ValueError>(
        {"only a binary function with a single result can reduce, which ", info.name, " is not"});
  }
  const bool widens = operation == Operation::add || operation == Operation::multiply;
  if (widens && !dtype && !is_inexact(input)) {
    dtype = kind(input) == Kind::unsigned_integer ? DType::uint64 : DType::int64;
  }
  const DType wanted = dtype.value_or(input);
  const kernels::Loop* loop = info.exact[static_cast<int>(wanted)];
  if (!loop) {
    const InputType inputs[] = {{wanted}, {input}};
    loop = &resolve_loop(operation, inputs, dtype, Casting::unsafe);
  }
  if (loop->dtypes[2] != loop->dtypes[0]) {
    fail<TypeError>({info.name, " cannot reduce ", wanted, ", because it gives ", loop->dtypes[2]});
  }
  return *loop;
}

const kernels::Loop& scan_loop(Operation operation, DType input, std::optional<DType> dtype) {
  const kernels::Loop& loop = reduction_loop(operation, input, dtype);
  if (loop.dtypes[1] != loop.dtypes[0]) {
    fail<TypeError>({name(operation), " cannot scan, because it combines ", loop.dtypes[0],
                     " with ", loop.dtypes[1]});
  }
  return loop;
}

std::optional<Scalar> identity_of(Operation operation, DType dtype) {
  const kernels::OperationInfo& info = kernels::operation_info(operation);
  if (info.has(traits::starts_at_zero)) return Scalar(false);
  if (info.has(traits::starts_at_one)) return Scalar(true);
  if (info.has(traits::starts_at_minus_infinity)) return Scalar(-__builtin_inf());
  if (!info.has(traits::starts_at_all_ones)) return std::nullopt;
  if (kind(dtype) != Kind::unsigned_integer) return Scalar(-1);
  return Scalar(UINT64_MAX >> (64 - 8 * itemsize(dtype)));
}

DType mean_dtype(DType input, std::optional<DType> dtype) {
  if (dtype && !is_inexact(*dtype)) {
    fail<TypeError>({"a mean or variance needs an inexact dtype, not ", *dtype});
  }
  return dtype.value_or(is_inexact(input) ? input : DType::float64);
}

}  // namespace stridewise
