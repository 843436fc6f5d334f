// Loops that fold one tile of a reduction into partial results, and that merge such results.
#pragma once

#include <cstdint>

#include "kernels/target.hpp"
#include "stridewise/dtype.hpp"

namespace stridewise::kernels {

/// `count` dense runs of `length` elements, which start `stride` bytes apart. Neither number is 0.
struct Runs {
  const char* data;
  std::int64_t stride;
  std::int64_t count;
  std::int64_t length;
};

/// Limits of a tile. They let loops count in narrow integers and keep scratch space on the stack.
inline constexpr std::int64_t max_along_bytes = 32768;  ///< Extremes take runs of any length.
inline constexpr std::int64_t max_down_bytes = 8192;  ///< Of a run, and of each field made from it.
inline constexpr std::int64_t max_down_runs = 256;

/// Partial results of neighbouring outputs. Each field is a dense run of its own.
struct Partials {
  char* data;
  std::int64_t pitch;

  [[gnu::always_inline]] char* field(int number) const { return data + number * pitch; }
};

/// The numbers of elements behind two partial results that are merged.
struct MergedCounts {
  std::int64_t earlier;
  std::int64_t later;
};

struct FoldLoops {
  /// Makes one partial result of each run.
  void (*along)(Partials to, Runs from);
  /// Makes one partial result of each position, from all runs.
  void (*down)(Partials to, Runs from);
  /// Updates `width` partial results with those of the elements that follow theirs.
  void (*merge)(Partials earlier, Partials later, std::int64_t width, MergedCounts counts);
};

struct SumKernels {
  /// For all but the 16-bit floats; bools are counted. The one field is float64, complex128, or a
  /// 64-bit integer, which wraps.
  FoldLoops sum[dtype_count];
  /// The same from -0.0, which unlike 0.0 changes no term: a sum of negative zeros is one too.
  FoldLoops bare_sum[dtype_count];
  /// Divides float64 values in place.
  void (*divide)(char* values, std::int64_t width, double divisor);
};

STRIDEWISE_KERNEL_TABLE(SumKernels, sum_kernels)

/// The float64 fields of partial moments. The centre is only near the mean: keeping the sum of the
/// deviations from it makes up for its rounding, however large the mean is beside the spread.
enum MomentField : std::uint8_t { centre, deviations, squared_deviations, moment_fields };

struct MomentKernels {
  FoldLoops float32;
  FoldLoops float64;
  /// Turns moments of `count` elements into the sum of squares about the mean over `divisor`, or
  /// its root, in field 0, and the mean in field 1.
  void (*finish)(Partials moments, std::int64_t width, double count, double divisor,
                 bool takes_root);
};

STRIDEWISE_KERNEL_TABLE(MomentKernels, moment_kernels)

/// What a search for the least or greatest element keeps. Field 0 has the elements' dtype.
enum class Wanted : std::uint8_t {
  value,     ///< NaN wins.
  number,    ///< NaN loses.
  position,  ///< NaN wins, and field 1 is the int64 position of the first winner.
};

struct ExtremeKernels {
  /// By `Wanted`, least or greatest, and dtype: bool, an integer, float32 or float64.
  FoldLoops loops[3][2][dtype_count];
};

STRIDEWISE_KERNEL_TABLE(ExtremeKernels, extreme_kernels)

const FoldLoops& complex_extreme_loops(Wanted wanted, bool greatest, DType dtype);

/// Turns dense groups (points, pixels, complex numbers) into one run per member, one after another.
using DeinterleaveLoop = void (*)(char* to, const char* from, std::int64_t groups);

struct DeinterleaveKernels {
  /// Null unless a group has 2 to 4 members.
  DeinterleaveLoop (*find)(std::int64_t members, int itemsize);
};

STRIDEWISE_KERNEL_TABLE(DeinterleaveKernels, deinterleave_kernels)

}  // namespace stridewise::kernels
