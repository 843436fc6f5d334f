#include "ops/direct_call.hpp"

#include "core/tensor.hpp"
#include "loop/map.hpp"
#include "loop/overlap.hpp"
#include "loop/parallel.hpp"
#include "loop/runs.hpp"
#include "stridewise/creation.hpp"

namespace stridewise {
namespace {

/// The array whose shape and dtype all array inputs share, 0-d ones aside, and whose dtype the
/// scalars take; else null. Each must be a vector, or have a layout that `suits`.
template <class Test>
const Tensor* find_model(std::span<const Operand> inputs, const Test& suits) {
  const Tensor* model = nullptr;
  for (const Operand& input : inputs) {
    const Tensor* a = input.tensor();
    if (!a) continue;
    if (model && a->dtype() != model->dtype()) return nullptr;
    if (!model || model->ndim() == 0) model = a;
    if (a->ndim() == 0) continue;
    if (a->shape() != model->shape() || (a->ndim() > 1 && !suits(*a))) return nullptr;
  }
  if (!model) return nullptr;
  for (const Operand& input : inputs) {
    if (!input.tensor() && !takes_dtype(input.scalar(), model->dtype())) return nullptr;
  }
  return model;
}

/// Whether it is a matrix of dense rows that follow each other, with or without gaps.
bool has_plain_rows(const Tensor& a) {
  if (a.ndim() != 2) return false;
  const int64_t row_bytes = a.shape()[1] * a.itemsize();
  return a.strides()[1] == a.itemsize() && row_bytes >= min_unstaged_row_bytes &&
         a.strides()[0] >= row_bytes;
}

bool takes_result(const Tensor& out, const kernels::Loop& loop, const Shape& shape,
                  std::span<const Operand> inputs) {
  const bool is_stepped = loop.run_stepped && (out.ndim() == 1 ? out.strides()[0] >= out.itemsize()
                                                               : has_plain_rows(out));
  if (!is_stepped && !out.is_contiguous()) return false;
  for (const Operand& input : inputs) {
    if (input.tensor() && must_copy_before_writing(*input.tensor(), out)) return false;
  }
  return out.dtype() == loop.dtypes[loop.inputs] && out.is_writable() && out.shape() == shape &&
         detail::Lending::fused_calls == 0;
}

Stream as_run(const Tensor& a) {
  return {a.bytes(), a.ndim() == 0 ? 0 : a.ndim() == 1 ? a.strides()[0] : a.itemsize(), false};
}

}  // namespace

std::optional<Tensor> try_apply_directly(const kernels::OperationInfo& info,
                                         std::span<const Operand> inputs, const Tensor* out,
                                         unsigned expendable) {
  std::optional<Tensor> result;
  const Tensor* model = find_model(inputs, [](const Tensor& a) { return a.is_contiguous(); });
  const Tensor* const gapped = model ? nullptr : find_model(inputs, has_plain_rows);
  if (gapped) model = gapped;
  const bool is_fortran = !model && !out;
  if (is_fortran) {
    model = find_model(inputs, [](const Tensor& a) { return a.is_contiguous(Order::fortran); });
  }
  if (!model) return result;
  const kernels::Loop* loop = unchecked_loop(info, model->dtype());
  if (!loop || (gapped && !loop->run_stepped)) return result;
  const int64_t count = model->size();
  const DType dtype = loop->dtypes[loop->inputs];
  if (count == 0 || total_work(count, element_work(*loop)) >= min_parallel_work ||
      (out && !takes_result(*out, *loop, model->shape(), inputs))) {
    return result;
  }
  for (int i = 0; !out && expendable >> i; ++i) {
    const Tensor* a = expendable >> i & 1 ? inputs[i].tensor() : nullptr;
    if (a && !is_fortran && can_hold(*a, dense_layout(model->shape(), itemsize(dtype)), dtype))
      out = a;
  }
  result.emplace(out          ? *out
                 : is_fortran ? empty(model->shape(), dtype, Order::fortran)
                              : allocate(dense_layout(model->shape(), itemsize(dtype)), dtype));
  alignas(16) char elements[kernels::max_inputs][16];
  Runs runs;
  for (int i = 0; i < loop->inputs; ++i) {
    const Tensor* a = inputs[i].tensor();
    if (!a) inputs[i].scalar().store(model->dtype(), elements[i]);
    runs[i] = a ? as_run(*a) : Stream{elements[i], 0, false};
  }
  if (gapped || (out && out->ndim() == 2 && !out->is_contiguous())) {
    const auto plane = [&](int i) -> Plane {
      const Tensor* a = inputs[i].tensor();
      return {runs[i].data, a && a->ndim() == 2 ? a->strides()[0] : 0, runs[i].step};
    };
    loop->run_stepped({result->bytes(), result->strides()[0], itemsize(dtype)}, plane(0), plane(1),
                      model->shape()[0], model->shape()[1]);
    return result;
  }
  const bool is_stepped = result->ndim() == 1 && count > 1;
  runs[loop->inputs] = {result->bytes(), is_stepped ? result->strides()[0] : itemsize(dtype),
                        false};
  run_with_flags(info, [&] { map_runs(*loop, runs, count); });
  return result;
}

}  // namespace stridewise
