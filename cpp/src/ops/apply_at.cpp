#include "core/float_flags.hpp"
#include "core/tensor.hpp"
#include "index/write.hpp"
#include "loop/stage.hpp"
#include "ops/elementwise.hpp"
#include "stridewise/elementwise.hpp"
#include "stridewise/indexing.hpp"

namespace stridewise {
namespace {

using kernels::Loop;

/// Updates the items of batches in an array of one dtype.
class Updater {
 public:
  Updater(const Loop& loop, DType dtype)
      : loop_(loop),
        size_(itemsize(dtype)),
        is_direct_(loop.dtypes[0] == dtype && loop.dtypes[loop.inputs] == dtype),
        cast_in_(kernels::cast_loop(dtype, loop.dtypes[0])),
        cast_out_(kernels::cast_loop(loop.dtypes[loop.inputs], dtype)) {}

  void operator()(const Batch& batch) const {
    if (is_direct_ && batch.length == 1 && loop_.update) {
      return loop_.update(batch.array, batch.offsets, batch.values, batch.value_step, batch.count);
    }
    for (int64_t i = 0; i < batch.count; ++i) {
      char* const item = batch.array + batch.offsets[i];
      char* const value = batch.values + i * batch.value_step;
      is_direct_ ? run(item, item, value, batch.length) : cast_and_run(item, value, batch.length);
    }
  }

 private:
  void run(char* out, char* in, char* value, int64_t length) const {
    char* const operands[] = {in, loop_.inputs == 2 ? value : out, out};
    loop_(operands, length);
  }

  void cast_and_run(char* item, char* value, int64_t length) const {
    constexpr int64_t capacity = stage_bytes / 16;
    alignas(64) char in[stage_bytes];
    alignas(64) char out[stage_bytes];
    for (int64_t done = 0; done < length; done += capacity) {
      const int64_t count = smaller(capacity, length - done);
      cast_in_(in, item + done * size_, count);
      run(out, in, value + done * itemsize(loop_.dtypes[loop_.inputs - 1]), count);
      cast_out_(item + done * size_, out, count);
    }
  }

  const Loop& loop_;
  int size_;
  bool is_direct_;
  kernels::CastLoop cast_in_;
  kernels::CastLoop cast_out_;
};

}  // namespace

void apply_at(Operation operation, const Tensor& a, const Key& key, const Operand* value) {
  const kernels::OperationInfo& info = kernels::operation_info(operation);
  const Loop& loop = resolve_update_loop(operation, a.dtype(),
                                         value ? std::optional(value->dtype()) : std::nullopt);
  check_writable(a);
  const Tensor given = value ? as_tensor(*value, value->dtype()) : zeros({}, a.dtype());

  const Key separate_key = separated_from(a, key);
  Selector selector(a, separate_key, Indexing::numpy);
  check_assignable(given.shape(), selector.shape());
  const Tensor values = prepared_value(a, given, loop.dtypes[loop.inputs - 1]);
  if (value) check_second_input(info, loop, values);

  std::optional<QuietFloatFlags> quiet;
  if (info.has(kernels::traits::quiet)) quiet.emplace();
  write_selection(selector, values, false, Updater(loop, a.dtype()));
}

}  // namespace stridewise
