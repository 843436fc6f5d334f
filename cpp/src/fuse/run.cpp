// Runs a chain tile by tile, on threads if it is large.
#include "fuse/evaluator.hpp"
#include "loop/parallel.hpp"
#include "stridewise/runtime.hpp"

namespace stridewise::fuse {
namespace {

void run_box(Chain& chain, int watched, const Shape& corner, const Shape& shape) {
  Tiles tiles(chain, corner, shape);
  const Schedule schedule(chain, tiles, false);
  enlarge_tiles(tiles, schedule);
  run_tiles(schedule, watched);
}

/// Cuts the axes from `axis` on wherever a rolled input wraps, so that in each box it is a view.
void run_boxes(Chain& chain, int watched, Shape& corner, Shape& shape, int axis) {
  if (axis == shape.size()) return run_box(chain, watched, corner, shape);
  for (corner[axis] = 0; corner[axis] < chain.shape[axis]; corner[axis] += shape[axis]) {
    int64_t end = chain.shape[axis];
    for (const Input& input : chain.inputs) {
      if (input.shifts.empty() || input.shifts[axis] <= corner[axis]) continue;
      end = smaller(end, input.shifts[axis]);
    }
    shape[axis] = end - corner[axis];
    run_boxes(chain, watched, corner, shape, axis + 1);
  }
}

}  // namespace

void run_tiles(const Schedule& schedule, int watched) {
  const Tiles& tiles = schedule.tiles;
  const Tiling& tiling = tiles.tiling;
  const int64_t count = count_tiles(tiles.nest, tiling);
  parallel_for(count, total_work(tiles.nest.size(), tiles.work) / count,
               [&](int64_t begin, int64_t end) {
                 Evaluator evaluator(schedule, watched);
                 for_each_tile(tiles.nest, tiling, begin, end,
                               [&](const Tile& tile) { evaluator.evaluate(tile); });
               });
}

void run(Chain& chain, int watched) {
  take_float_flags();
  if (!chain.has_rolls) return run_box(chain, watched, {}, chain.shape);
  Shape corner = chain.shape;
  Shape shape = chain.shape;
  run_boxes(chain, watched, corner, shape, 0);
}

}  // namespace stridewise::fuse
