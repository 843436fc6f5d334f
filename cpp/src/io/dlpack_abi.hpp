// The memory layout that the DLPack specification gives its structs, under names of our own.
#pragma once

#include <cstdint>

namespace stridewise::dlpack {

inline constexpr std::uint32_t major_version = 1;
inline constexpr std::uint64_t read_only_flag = 1;
inline constexpr std::uint64_t is_copied_flag = 2;

/// The kinds of device whose memory the CPU can address.
enum class Device : std::int32_t { cpu = 1, cuda_host = 3, rocm_host = 11, cuda_managed = 13 };

enum class TypeCode : std::uint8_t {
  signed_integer = 0,
  unsigned_integer = 1,
  floating = 2,
  bfloat = 4,
  complex = 5,
  boolean = 6,
};

/// DLTensor.
struct Description {
  void* data;
  Device device;
  std::int32_t device_number;
  std::int32_t ndim;
  TypeCode code;
  std::uint8_t bits;
  std::uint16_t lanes;
  std::int64_t* shape;
  std::int64_t* strides;  ///< In elements. Null means C order.
  std::uint64_t byte_offset;
};

/// DLManagedTensor.
struct Legacy {
  Description tensor;
  void* context;
  void (*deleter)(Legacy*);
};

/// DLManagedTensorVersioned. Only the members up to `deleter` are the same in every major version.
struct Versioned {
  std::uint32_t major;
  std::uint32_t minor;
  void* context;
  void (*deleter)(Versioned*);
  std::uint64_t flags;
  Description tensor;
};

/// Gives a `Legacy` or a `Versioned` back to its producer.
template <class Managed>
void release(void* pointer) {
  auto* managed = static_cast<Managed*>(pointer);
  if (managed->deleter) managed->deleter(managed);
}

}  // namespace stridewise::dlpack
