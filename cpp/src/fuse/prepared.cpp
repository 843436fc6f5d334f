#include "fuse/prepared.hpp"

#include "fuse/evaluator.hpp"
#include "loop/parallel.hpp"

namespace stridewise::fuse {

PreparedChain::PreparedChain(Chain chain)
    : chain_(std::move(chain)), tiles_(chain_, {}, chain_.shape), schedule_(chain_, tiles_, false) {
  const auto let_go = [&](Tensor& array) {
    shifts_.push_back(tiles_.nest.data[shifts_.size()] - array.bytes());
    array = {Tensor::Unchecked{}, {}, array.layout(), array.dtype()};
  };
  for (Output& output : chain_.outputs) let_go(output.target);
  for (Input& input : chain_.inputs) let_go(input.array);

  // Tiles are small for the sake of buffers and threads. One run that has neither stays whole.
  const LoopNest& nest = tiles_.nest;
  if (schedule_.buffer_count == 0 && nest.size() == nest.axes[0].size &&
      total_work(nest.size(), tiles_.work) < min_parallel_work) {
    tiles_.tiling.columns = nest.size();
  }
}

int PreparedChain::run(std::span<char* const> starts, int watched) {
  for (int i = 0; i < shifts_.size(); ++i) tiles_.nest.data[i] = starts[i] + shifts_[i];
  if (std::exchange(flags_, 0)) {
    for (Step& step : chain_.steps) step.flags = 0;
  }
  run_tiles(schedule_, watched);
  for (const Step& step : chain_.steps) flags_ |= step.flags;
  return flags_;
}

void PreparedChain::set_constant(int step, const char* element) {
  std::memcpy(chain_.steps[step].element, element, itemsize(chain_.steps[step].dtype));
}

}  // namespace stridewise::fuse
