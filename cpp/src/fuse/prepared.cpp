#include "fuse/prepared.hpp"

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

  if (tiles_.nest.size() == 0) return;
  enlarge_tiles(tiles_, schedule_);
  if (total_work(tiles_.nest.size(), tiles_.work) < min_parallel_work)
    evaluator_.emplace(schedule_, 0);
  tile_count_ = count_tiles(tiles_.nest, tiles_.tiling);
}

void PreparedChain::run_alone(Evaluator& evaluator) const {
  const LoopNest& nest = tiles_.nest;
  const Tiling& tiling = tiles_.tiling;
  if (tile_count_ == 1) {
    return evaluator.evaluate({tiling.rows, tiling.columns, nest.data.data(),
                               nest.axes[tiling.row_axis].strides.data(),
                               nest.axes[0].strides.data()});
  }
  for_each_tile(nest, tiling, 0, tile_count_, [&](const Tile& tile) { evaluator.evaluate(tile); });
}

int PreparedChain::run(std::span<char* const> starts, int watched) {
  for (int i = 0; i < shifts_.size(); ++i) tiles_.nest.data[i] = starts[i] + shifts_[i];
  if (std::exchange(flags_, 0)) {
    for (Step& step : chain_.steps) step.flags = 0;
  }
  if (evaluator_) {
    evaluator_->start_again(watched, std::exchange(has_new_constants_, false));
    run_alone(*evaluator_);
  } else {
    run_tiles(schedule_, watched);
  }
  for (const Step& step : chain_.steps) flags_ |= step.flags;
  return flags_;
}

void PreparedChain::set_constant(int step, const char* element) {
  std::memcpy(chain_.steps[step].element, element, itemsize(chain_.steps[step].dtype));
  has_new_constants_ = true;
}

}  // namespace stridewise::fuse
