// What is only known at run time: offsets and bounds that split a byte or a block, and arrays that end early.
#include <mfmafrag/packed.hpp>
#include <mfmafrag/scaled.hpp>
#include <mfmafrag/sparse.hpp>

#include <support/test.hpp>

#include "../emulator/harness.hpp"

namespace {

using namespace mfmafrag;

template <class T, class Pointer>
__global__ void load_from(Pointer data, int offset, int ld, bounds part) {
  fragment<matrix_a, 16, 16, 128, T, row_major> tile;
  load_matrix_sync(tile, data + offset, ld, part);
}

/// The arrays hold three rows of three units and nothing more, so the sanitizer stops a load that reads on.
template <class T, class Pointer>
void check_unit(Pointer data, int unit) {
  const auto load = [&](int offset, int ld, int k) {
    hipLaunchKernelGGL((load_from<T, Pointer>), dim3(1), dim3(support::current_device().wave_size), 0, nullptr, data,
                       offset, ld, bounds(3, k));
    support::synchronize();
  };
  CHECK_NOTHROW(load(unit, 3 * unit, 2 * unit));
  CHECK_THAT(failure_of([&] { load(unit / 2, 3 * unit, unit); }),
             says("moves by multiples of " + std::to_string(unit)));
  CHECK_THAT(failure_of([&] { load(0, unit + unit / 2, unit); }), says("must be multiples of"));
  CHECK_THAT(failure_of([&] { load(0, 3 * unit, unit / 2); }), says("must be multiples of"));
  CHECK_THAT(failure_of([&] { load(0, unit, 2 * unit); }), says("leading dimension is less"));
}

}  // namespace

TEST_CASE("loads keep to whole units, and to their arrays") {
  const support::device_buffer<unsigned char> bytes(9), codes(9 * 24);
  const support::device_buffer<float16_t> values(9 * 4);
  check_unit<int4_t>(packed_pointer<int4_t>{bytes.data()}, 2);
  check_unit<scaled<float6_e2m3_t>>(scaled_pointer<float6_e2m3_t>{codes.data(), bytes.data()}, 32);
  check_unit<sparse<float16_t>>(sparse_pointer<float16_t>{values.data(), bytes.data()}, 8);
}
