// Buffer accesses, transposing loads and loads to LDS.
#include <numeric>

#include "harness.hpp"

namespace {

template <class T>
std::vector<T> counting(int length) {
  std::vector<T> values(length);
  std::iota(values.begin(), values.end(), T{0});
  return values;
}

}  // namespace

TEST_CASE("a buffer checks each word against its size") {
  std::vector<int> memory = counting<int>(8);
  const auto buffer = __builtin_amdgcn_make_buffer_rsrc(memory.data(), 0, 6 * sizeof(int), 0);
  CHECK_LANES(__builtin_amdgcn_raw_buffer_load_b128(buffer, 16, 0, 0)[lane % 4], lane % 4 < 2 ? 4 + lane % 4 : 0);
  CHECK_LANES(__builtin_amdgcn_raw_buffer_load_b96(buffer, 4, 8, 0)[lane % 3], 3 + lane % 3);
  CHECK_LANES(__builtin_amdgcn_raw_buffer_load_b8(buffer, 4 * (lane - 1), 0, 0), lane >= 1 && lane <= 6 ? lane - 1 : 0);
  run(
      [&](int) {
        __builtin_amdgcn_raw_buffer_store_b64(vec<unsigned, 2>{50, 60}, buffer, 20, 0, 0);
        __builtin_amdgcn_raw_buffer_store_b8(0x101, buffer, 1, 0, 0);
      },
      1);
  CHECK(memory == std::vector{256, 1, 2, 3, 4, 50, 6, 7});
  CHECK_THAT(stop_of([&](int) { __builtin_amdgcn_raw_buffer_load_b32(buffer, 0, 24, 0); }),
             says("only by its scalar offset"));
}

// Each case reads a row-major matrix of 16 columns whose elements are their own indices.
TEST_CASE("transposing loads give each lane a piece of a column") {
  const auto halves = counting<short>(256);
  const auto bytes = counting<unsigned char>(512);
  const auto byte_of = [](auto words, int index) {
    return static_cast<unsigned>(words[index / 4]) >> index % 4 * 8 & 0xff;
  };
  for (int slot = 0; slot < 8; ++slot) {
#ifdef __gfx950__
    CHECK_LANES(__builtin_amdgcn_ds_read_tr16_b64_v4i16(&halves[4 * lane])[slot % 4],
                (lane & ~15) * 4 + slot % 4 * 16 + lane % 16);
    CHECK_LANES(byte_of(__builtin_amdgcn_ds_read_tr8_b64_v2i32(&bytes[8 * lane]), slot),
                ((lane / 16 * 8 + slot) * 16 + lane % 16) % 256);
#else
    const auto half_address = [&](int lane) { return &halves[(lane / 16 * 8 + lane % 8) * 16 + (lane & 8)]; };
    const auto byte_address = [&](int lane) { return &bytes[(lane / 8 * 4 + lane % 4) * 16 + 2 * (lane & 4)]; };
    const auto expected = [&](int lane) { return (lane / 16 * 8 + slot) * 16 + lane % 16; };
    CHECK_LANES(__builtin_amdgcn_global_load_tr_b128_v8i16(half_address(lane))[slot], expected(lane));
    CHECK_LANES(byte_of(__builtin_amdgcn_global_load_tr_b64_v2i32(byte_address(lane)), slot), expected(lane));
#endif
#ifdef __gfx1250__
    CHECK_LANES(__builtin_amdgcn_ds_load_tr16_b128_v8i16(half_address(lane))[slot], expected(lane));
    CHECK_LANES(byte_of(__builtin_amdgcn_ds_load_tr8_b64_v2i32(byte_address(lane)), slot), expected(lane));
#endif
  }
}

#ifdef __gfx950__

TEST_CASE("a transposing load needs the whole wave and aligned addresses") {
  const auto halves = counting<short>(8);
  CHECK_THAT(stop_of([&](int) { __builtin_amdgcn_ds_read_tr16_b64_v4f16(halves.data()); }, 63),
             says("lane 63: a transposing load") && says("partial wave"));
  CHECK_THAT(stop_of([&](int lane) { __builtin_amdgcn_ds_read_tr16_b64_v4f16(&halves[lane == 8]); }),
             says("lane 8: ") && says("multiple of 8"));
}

TEST_CASE("loads to LDS land in order, and only when they are waited for") {
  const auto source = counting<int>(128);
  const auto landed_after = [&](const std::function<void()>& wait) {
    std::vector<int> lds(128);
    return on_device([&](int lane) {
      __builtin_amdgcn_global_load_lds(&source[lane], &lds[0], 4, 0, 0);
      __builtin_amdgcn_load_to_lds(&source[lane], &lds[0], 4, 256, 0);
      wait();
      const auto state = [&](int index) { return lds[index] == index ? 1 : lds[index] == -1 ? 0 : 9; };
      return 10 * state(63 - lane) + state(127 - lane);
    });
  };
  const auto all = [](double state) { return std::vector<double>(64, state); };
  constexpr int other_counters = 0x0f70;
  CHECK(landed_after([] { __builtin_amdgcn_s_barrier(); }) == all(0));
  CHECK(landed_after([] { __builtin_amdgcn_s_waitcnt(0xc07f); }) == all(0));
  CHECK(landed_after([] { __builtin_amdgcn_s_waitcnt(other_counters | 1); }) == all(10));
  CHECK(landed_after([] { __builtin_amdgcn_s_waitcnt(other_counters); }) == all(11));
  CHECK(landed_after([] { __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront"); }) == all(0));
  CHECK(landed_after([] { __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup"); }) == all(11));
  CHECK(landed_after([] { __syncthreads(); }) == all(11));
}

TEST_CASE("lanes write to LDS side by side, from the first lane's address") {
  std::vector<int> source = counting<int>(8);
  const auto buffer = __builtin_amdgcn_make_buffer_rsrc(source.data(), 0, 6 * sizeof(int), 0);
  const auto loaded = [&](unsigned bytes) {
    std::vector<int> lds(8, 9);
    run(
        [&](int lane) {
          __builtin_amdgcn_raw_ptr_buffer_load_lds(buffer, &lds[7 * lane], bytes, 16 - 16 * lane, 0, 0, 0);
        },
        2);
    return lds;
  };
  CHECK(loaded(16) == std::vector{4, 5, 0, 0, 0, 1, 2, 3});
  CHECK(loaded(12) == std::vector{4, 5, 0, 9, 0, 1, 2, 9});
  CHECK(loaded(1) == std::vector{4, 0, 9, 9, 9, 9, 9, 9});
  CHECK_THAT(failure_of([&] { loaded(8); }), says("a load to LDS of 8 bytes"));
}

#endif

#ifdef __gfx1250__
TEST_CASE("asynchronous loads scatter, and wait for s_wait_asynccnt alone") {
  const auto source = counting<int>(32);
  std::vector<int> lds(32);
  const auto results = on_device([&](int lane) {
    __builtin_amdgcn_global_load_async_to_lds_b32(&source[lane], &lds[31 - lane], 0, 0);
    __syncthreads();
    const int early = lds[lane];
    __builtin_amdgcn_s_wait_asynccnt(0);
    return 100 * early + lds[lane];
  });
  CHECK(results == for_each_lane([](int lane) { return -100 + 31 - lane; }));
}
#endif
