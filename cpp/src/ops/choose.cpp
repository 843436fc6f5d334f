#include "ops/choose.hpp"

#include <atomic>
#include <cstring>

#include "core/dispatch_dtype.hpp"
#include "loop/parallel.hpp"
#include "stridewise/creation.hpp"

namespace stridewise {

std::optional<Tensor> try_choose(const Tensor& numbers, const std::vector<Tensor>& choices) {
  constexpr int64_t element_work = 48;
  if (numbers.dtype() != DType::int64 || numbers.ndim() == 0 || !numbers.is_contiguous() ||
      choices.empty()) {
    return {};
  }
  SmallVector<const char*, 8> starts;
  for (const Tensor& choice : choices) {
    if (choice.dtype() != choices[0].dtype() || !(choice.shape() == numbers.shape()) ||
        !choice.is_contiguous()) {
      return {};
    }
    starts.push_back(choice.bytes());
  }
  Tensor result = empty(numbers.shape(), choices[0].dtype());
  std::atomic<bool> is_in_range = true;
  parallel_for(result.size(), element_work, [&](int64_t begin, int64_t end) {
    visit_itemsize(result.itemsize(), [&]<class T>() {
      const char* const from = numbers.bytes();
      const char* const* const table = starts.data();
      char* const to = result.bytes();
      const std::uint64_t count = choices.size();
      for (int64_t i = begin, stop = end; i < stop; ++i) {
        std::uint64_t number = 0;
        std::memcpy(&number, from + i * sizeof(number), sizeof(number));
        if (number >= count) return is_in_range.store(false);
        std::memcpy(to + i * sizeof(T), table[number] + i * sizeof(T), sizeof(T));
      }
    });
  });
  return is_in_range ? std::optional(std::move(result)) : std::nullopt;
}

}  // namespace stridewise
