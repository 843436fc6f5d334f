#include "regions/allocator.hpp"

#include <algorithm>
#include <cstring>
#include <mutex>
#include <unordered_map>

#include "core/page_cache.hpp"
#include "doors/allocations.hpp"
#include "native/numpy_api.hpp"
#include "system/process.hpp"

namespace stridewise::python::regions {
namespace {

PyDataMemAllocator numpys_own;
doors::Allocations* counted = nullptr;

/// NumPy may resize and free without the GIL.
std::mutex lent_mutex;
auto& lent_capacities = *new std::unordered_map<void*, std::int64_t>;

/// The capacity of a block that was lent, or 0. The size that NumPy gives is only its guess.
std::int64_t capacity_of(void* data, bool forgets) {
  constexpr std::uintptr_t smallest_page = 4096;
  if (reinterpret_cast<std::uintptr_t>(data) % smallest_page != 0) return 0;
  const std::scoped_lock lock(lent_mutex);
  const auto found = lent_capacities.find(data);
  if (found == lent_capacities.end()) return 0;
  const std::int64_t capacity = found->second;
  if (forgets) lent_capacities.erase(found);
  return capacity;
}

void* lend(std::size_t bytes, bool zeroed) noexcept {
  const PageBlock block =
      acquire_pages(static_cast<std::int64_t>(std::min<std::size_t>(bytes, INT64_MAX)), zeroed);
  if (!block.data) return nullptr;
  try {
    const std::scoped_lock lock(lent_mutex);
    lent_capacities[block.data] = block.capacity;
    return block.data;
  } catch (const std::exception&) {
    return release_pages(block), nullptr;
  }
}

/// On a smaller array, NumPy's time goes to the call, for which the doors count calls and time.
constexpr std::int64_t min_counted_bytes = 8 << 10;

std::int64_t counted_part(std::size_t bytes) {
  return bytes < min_counted_bytes
             ? 0
             : static_cast<std::int64_t>(std::min<std::size_t>(bytes, INT32_MAX));
}

void count_bytes(std::size_t bytes) {
  if (const std::int64_t part = counted_part(bytes))
    __atomic_fetch_add(&counted->bytes, part, __ATOMIC_RELAXED);
}

void* take_memory(void*, std::size_t bytes) {
  count_bytes(bytes);
  return bytes < large_block_bytes ? numpys_own.malloc(numpys_own.ctx, bytes) : lend(bytes, false);
}

void* take_zeros(void*, std::size_t count, std::size_t size) {
  count_bytes(count * size);
  std::size_t bytes = 0;
  return __builtin_mul_overflow(count, size, &bytes) || bytes < large_block_bytes
             ? numpys_own.calloc(numpys_own.ctx, count, size)
             : lend(bytes, true);
}

void free_memory(void*, void* data, std::size_t bytes) {
  if (const std::int64_t capacity = capacity_of(data, true))
    return release_pages({static_cast<char*>(data), capacity});
  numpys_own.free(numpys_own.ctx, data, bytes);
}

/// What is resized once is often resized again, which the C library does without a copy.
void* resize_memory(void*, void* data, std::size_t bytes) {
  const std::int64_t capacity = capacity_of(data, false);
  if (capacity == 0) return numpys_own.realloc(numpys_own.ctx, data, bytes);
  void* const moved = numpys_own.realloc(numpys_own.ctx, nullptr, bytes);
  if (!moved) return nullptr;
  std::memcpy(moved, data, std::min<std::size_t>(bytes, capacity));
  free_memory(nullptr, data, 0);
  return moved;
}

PyObject* make_handler(PyObject* allocations) {
  if (PyArray_ImportNumPyAPI() < 0) throw ErrorAlreadySet{};
  counted =
      static_cast<doors::Allocations*>(PyCapsule_GetPointer(allocations, doors::Allocations::name));
  if (!counted) throw ErrorAlreadySet{};
  counted->large_bytes_of = [](PyObject* array) -> std::int64_t {
    return counted_part(PyArray_NBYTES(reinterpret_cast<PyArrayObject*>(array)));
  };
  numpys_own =
      static_cast<PyDataMem_Handler*>(PyCapsule_GetPointer(PyDataMem_DefaultHandler, "mem_handler"))
          ->allocator;
  const auto unlock = [] { lent_mutex.unlock(); };
  system::call_around_forks([] { lent_mutex.lock(); }, unlock, unlock);
  static PyDataMem_Handler handler{
      "stridewise", 1, {nullptr, take_memory, take_zeros, resize_memory, free_memory}};
  return Reference::steal(PyCapsule_New(&handler, "mem_handler", nullptr)).release();
}

}  // namespace

void lend_allocator(PyObject* allocations) {
  static PyObject* handler = nullptr;
  if (!handler) handler = make_handler(allocations);
  if (Reference::steal(PyDataMem_GetHandler()).get() == PyDataMem_DefaultHandler)
    Reference::steal(PyDataMem_SetHandler(handler));
}

}  // namespace stridewise::python::regions
