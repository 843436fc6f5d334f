// DLPack as a host sees it, through its own definitions of the structs.
#include "check.hpp"

struct DLTensor {
  void* data;
  std::int32_t device_type, device_id, ndim;
  std::uint8_t code, bits;
  std::uint16_t lanes;
  int64_t *shape, *strides;
  std::uint64_t byte_offset;
};

struct DLManagedTensorVersioned {
  std::uint32_t major, minor;
  void* manager_ctx;
  void (*deleter)(DLManagedTensorVersioned*);
  std::uint64_t flags;
  DLTensor dl_tensor;
};

TEST(an_export_describes_the_array_and_holds_its_memory) {
  const Tensor a = reshape(arange(6, DType::int16), {2, 3});
  DLManagedTensorVersioned* managed = to_dlpack(broadcast_to(a(Slice{.step = -1}), {2, 3}));
  const DLTensor& tensor = managed->dl_tensor;
  CHECK(managed->major == 1 && managed->flags == 1 && a.storage().use_count() == 2);
  CHECK(tensor.data == a(1).bytes() && tensor.device_type == 1 && tensor.bits == 16);
  CHECK(tensor.shape[1] == 3 && tensor.strides[0] == -3 && tensor.strides[1] == 1);
  CHECK_SAME(from_dlpack(managed), flip(a, Axes{0}));
  CHECK(a.storage().use_count() == 1);
  CHECK(from_dlpack(to_legacy_dlpack(a), true).is_writable());
  CHECK_THROWS(ValueError, "strides (3,)", to_dlpack(as_strided(a, {2}, {3})));
}

TEST(an_import_calls_the_deleter_once_also_when_it_fails) {
  float data[] = {1, 2, 3};
  int64_t two = 2;
  int64_t huge = INT64_MAX;
  int calls = 0;
  DLManagedTensorVersioned given{};
  const auto fresh = [&]() -> DLTensor& {
    given = {1,      9,
             &calls, [](auto* self) { ++*static_cast<int*>(self->manager_ctx); },
             0,      {data, 1, 0, 1, 2, 32, 1, &two, nullptr, sizeof(float)}};
    return given.dl_tensor;
  };
  fresh();
  CHECK_SAME(from_dlpack(&given), array({2, 3}, DType::float32));
  given.major = 2;
  CHECK_THROWS(ValueError, "DLPack 2.9", from_dlpack(&given));
  fresh().device_type = 2;
  CHECK_THROWS(ValueError, "device type 2", from_dlpack(&given));
  fresh().lanes = 4;
  CHECK_THROWS(TypeError, "4 lanes", from_dlpack(&given));
  fresh().ndim = -1;
  CHECK_THROWS(ValueError, "-1 dimensions", from_dlpack(&given));
  fresh().shape = &huge;
  CHECK_THROWS(ValueError, "too big", from_dlpack(&given));
  fresh().strides = &huge;
  CHECK_THROWS(ValueError, "beyond any memory", from_dlpack(&given));
  fresh().data = nullptr;
  CHECK_THROWS(ValueError, "null pointer", from_dlpack(&given));
  CHECK(calls == 8);
}
