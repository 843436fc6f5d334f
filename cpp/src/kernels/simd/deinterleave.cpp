#include "core/dispatch_dtype.hpp"
#include "kernels/reducing/fold.hpp"
#include "kernels/vectors/vector.hpp"

namespace stridewise::kernels::STRIDEWISE_TARGET {
namespace {

using std::int64_t;

/// With the group's size known, the compiler loads whole vectors and sorts them in registers.
template <class T, int... Member>
void deinterleave(char* to, const char* from, int64_t groups) {
  constexpr int64_t size = sizeof(T);
  char* const runs[] = {to + Member * groups * size...};
  STRIDEWISE_INDEPENDENT
  for (int64_t i = 0; i < groups; ++i) {
    const T members[] = {load<T>(from + (i * sizeof...(Member) + Member) * size)...};
    (store(runs[Member] + i * size, members[Member]), ...);
  }
}

DeinterleaveLoop find_loop(int64_t members, int itemsize) {
  return visit_itemsize(itemsize, [&]<class T>() -> DeinterleaveLoop {
    if constexpr (sizeof(T) <= 8) {
      if (members == 2) return deinterleave<T, 0, 1>;
      if (members == 3) return deinterleave<T, 0, 1, 2>;
      if (members == 4) return deinterleave<T, 0, 1, 2, 3>;
    }
    return nullptr;
  });
}

}  // namespace

const DeinterleaveKernels& deinterleave_kernels() {
  static constexpr DeinterleaveKernels table{find_loop};
  return table;
}

}  // namespace stridewise::kernels::STRIDEWISE_TARGET
