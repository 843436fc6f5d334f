// Finds the true elements of a mask, on several threads and in C order.
#pragma once

#include "core/function_ref.hpp"
#include "kernels/moving/masks.hpp"
#include "loop/nest.hpp"

namespace stridewise {

/// A mask with its true elements counted piece by piece, so that each piece knows where its share
/// of an output starts.
class MaskScan {
 public:
  /// An element's offset is the sum of its indices times `strides`. Any nonzero element is true.
  MaskScan(Tensor mask, const int64_t* strides);

  int64_t count() const { return piece_starts_.back(); }

  /// Takes the offsets of the true elements numbered `first` to `first + count`.
  using Visit = FunctionRef<void(int64_t first, const int64_t* offsets, int64_t count)>;

  /// Visits exactly `count()` offsets of the mask's elements, even if another thread has changed
  /// it. `item_work` is what the visitor spends on each.
  void for_each(int64_t item_work, Visit visit) const;

  /// Moves the items of `bytes` at `base` plus the offsets to or from `packed`, where they lie
  /// `step` bytes apart. To compress, that must be `bytes`.
  void move(kernels::MaskMove direction, char* base, char* packed, int64_t step, int64_t bytes,
            bool in_order = false) const;

 private:
  /// Takes a tile and its dense mask; returns how many true elements it used, `room` at most.
  using UseTile =
      FunctionRef<int64_t(const Tile& tile, const char* mask, int64_t first, int64_t room)>;

  int64_t visit_offsets(const Tile& tile, const char* mask, int64_t first, int64_t room,
                        Visit visit) const;
  void scan_piece(int64_t piece, UseTile use, Visit visit) const;
  void scan(int64_t item_work, bool in_order, UseTile use, Visit visit) const;

  Tensor mask_;
  LoopNest nest_;
  Tiling tiling_{};
  int64_t tiles_ = 0;
  SmallVector<int64_t, 4> piece_starts_{0};
};

}  // namespace stridewise
