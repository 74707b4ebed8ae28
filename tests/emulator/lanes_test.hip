// What lanes read from one another, in whole and in divergent waves.
#include "harness.hpp"

namespace {

// An enabled lane without a source keeps -1.
int dpp(int lane, int control) { return __builtin_amdgcn_update_dpp(-1, lane, control, 0xf, 0xf, false); }

}  // namespace

TEST_CASE("a lane knows its number") {
  CHECK_LANES(__builtin_amdgcn_mbcnt_hi(~0U, __builtin_amdgcn_mbcnt_lo(~0U, 0)), lane);
  CHECK_LANES(__builtin_amdgcn_mbcnt_lo(0b101, 7), 7 + (lane > 0) + (lane > 2));
}

TEST_CASE("scalar reads") {
  const guessing allowed;
  CHECK_LANES(lane < 5 ? -1 : __builtin_amdgcn_readfirstlane(10 * lane), lane < 5 ? -1 : 50);
  CHECK_LANES(__builtin_amdgcn_readlane(10 * lane, 17), 170);
  CHECK_THAT(stop_of([](int lane) {
               if (lane != 17) __builtin_amdgcn_readlane(lane, 17);
             }),
             says("inactive lane 17"));
}

TEST_CASE("ballots see the active lanes") {
  const guessing allowed;
  CHECK_LANES(__builtin_amdgcn_ballot_w64(lane == 1 || lane == 31), 0x80000002);
  CHECK_LANES(lane < 3 ? __builtin_amdgcn_read_exec() : 0, lane < 3 ? 7 : 0);
  CHECK_LANES(__popcll(__builtin_amdgcn_read_exec()), wave);
  CHECK_LANES(__any(lane == 3) + 2 * __all(lane != 3) + 4 * __all(lane >= 0), 5);
}

TEST_CASE("ds_bpermute wraps, and reads zero from an inactive lane") {
#ifdef __GFX11__
  CHECK_LANES(__builtin_amdgcn_ds_bpermute(4 * (lane + 1), lane), (lane & ~31) + (lane + 1) % 32);
#else
  CHECK_LANES(__builtin_amdgcn_ds_bpermute(4 * (lane + 1), lane), (lane + 1) % wave);
#endif
  CHECK_LANES(lane == 2 ? 0 : __builtin_amdgcn_ds_bpermute(4 * (lane ^ 1), 9), lane / 2 == 1 ? 0 : 9);
}

TEST_CASE("ds_permute sends: the highest sender wins, and a lane without one gets zero") {
  CHECK_LANES(__builtin_amdgcn_ds_permute(4 * (lane & ~1), lane + 1), lane % 2 == 0 ? lane + 2 : 0);
}

TEST_CASE("ds_swizzle") {
  CHECK_LANES(__builtin_amdgcn_ds_swizzle(lane, 0x401f), lane ^ 16);
  CHECK_LANES(__builtin_amdgcn_ds_swizzle(lane, 0x0078), (lane & ~7) + 3);
  CHECK_LANES(__builtin_amdgcn_ds_swizzle(lane, 0x801b), lane ^ 3);
  CHECK_LANES(__builtin_amdgcn_ds_swizzle(lane, 0xc020), (lane & ~31) + (lane + 1) % 32);
}

TEST_CASE("DPP controls") {
  CHECK_LANES(dpp(lane, 0xb1), lane ^ 1);
  CHECK_LANES(dpp(lane, 0x103), lane % 16 < 13 ? lane + 3 : -1);
  CHECK_LANES(dpp(lane, 0x113), lane % 16 >= 3 ? lane - 3 : -1);
  CHECK_LANES(dpp(lane, 0x123), lane % 16 >= 3 ? lane - 3 : lane + 13);
  CHECK_LANES(dpp(lane, 0x140), (lane & ~15) + 15 - lane % 16);
  CHECK_LANES(dpp(lane, 0x141), (lane & ~7) + 7 - lane % 8);
  CHECK_LANES(dpp(lane, 0x155), (lane & ~15) + 5);
#ifdef __GFX9__
  CHECK_LANES(dpp(lane, 0x138), lane - 1);
  CHECK_LANES(dpp(lane, 0x142), (lane & ~15) - 1);
  CHECK_LANES(dpp(lane, 0x143), lane < 32 ? -1 : 31);
  CHECK_THAT(stop_of([](int lane) { dpp(lane, 0x161); }), says("DPP control 0x161 does not exist"));
#else
  CHECK_LANES(dpp(lane, 0x166), lane ^ 6);
  CHECK_LANES(__builtin_amdgcn_mov_dpp8(lane, 001234567), lane ^ 7);
  CHECK_THAT(stop_of([](int lane) { dpp(lane, 0x142); }), says("DPP control 0x142 does not exist"));
#endif
}

TEST_CASE("DPP masks, bound control and wide values") {
  CHECK_LANES(__builtin_amdgcn_update_dpp(-1, lane, 0xe4, 0b0010, 0b0100, false), lane / 4 == 6 ? lane : -1);
  CHECK_LANES(__builtin_amdgcn_update_dpp(-1, 5, 0x111, 0xf, 0xf, true), lane % 16 == 0 ? 0 : 5);
  CHECK_LANES(__builtin_amdgcn_mov_dpp(lane + 0.1, 0x4e, 0xf, 0xf, true), (lane ^ 2) + 0.1);
}

#ifndef __GFX9__
TEST_CASE("permlane16 and permlanex16") {
  CHECK_LANES(__builtin_amdgcn_permlane16(0, lane, 0x89abcdef, 0x01234567, false, false), lane ^ 15);
  CHECK_LANES(__builtin_amdgcn_permlanex16(0, lane, 0x76543210, 0xfedcba98, false, false), lane ^ 16);
  CHECK_LANES(lane < 16 ? __builtin_amdgcn_permlanex16(7, 1, 0, 0, false, false) : 7, 7);
  CHECK_LANES(lane < 16 ? __builtin_amdgcn_permlanex16(7, 1, 0, 0, false, true) : 0, 0);
}
#endif

#ifdef MFMAFRAG_WAVE64
TEST_CASE("each group of 16 lanes may have its own order of K") {
  const auto sum = [](int lane) {
    vec<std::int8_t, 16> a, b;
    for (int i = 0; i < 16; ++i) {
      const int k = i * (lane / 16 * 2 + 1) % 16;
      a[i] = static_cast<std::int8_t>(k + lane % 16), b[i] = static_cast<std::int8_t>(k == lane % 16 ? -1 : 0);
    }
    return __builtin_amdgcn_wmma_i32_16x16x16_iu8_w64(true, a, true, b, vec<int, 4>{}, false)[1];
  };
  CHECK_LANES(sum(lane), -(lane % 16 + 4 + lane / 16));
}

TEST_CASE("permlane64") { CHECK_LANES(__builtin_amdgcn_permlane64(lane), lane ^ 32); }
#endif

#ifdef __gfx950__
TEST_CASE("the swaps exchange the first operand's odd rows with the second's even rows") {
  CHECK_LANES(__builtin_amdgcn_permlane16_swap(lane, 100 + lane, false, false)[0], lane & 16 ? 84 + lane : lane);
  CHECK_LANES(__builtin_amdgcn_permlane16_swap(lane, 100 + lane, false, false)[1], lane & 16 ? 100 + lane : 16 + lane);
  CHECK_LANES(__builtin_amdgcn_permlane32_swap(lane, 100 + lane, false, false)[0], lane & 32 ? 68 + lane : lane);
  CHECK_LANES(__builtin_amdgcn_permlane32_swap(lane, 100 + lane, false, false)[1], lane & 32 ? 100 + lane : 32 + lane);
}
#endif

TEST_CASE("shuffles stay within their width") {
  CHECK_LANES(__shfl(lane + 0.1, 11, 8), (lane & ~7) + 3 + 0.1);
  CHECK_LANES(__shfl_up(lane, 2, 8), lane % 8 < 2 ? lane : lane - 2);
  CHECK_LANES(__shfl_down(lane, 2, 8), lane % 8 > 5 ? lane : lane + 2);
  CHECK_LANES(__shfl_xor(lane, 5), lane ^ 5);
}

TEST_CASE("HIP's other names for the lane moves") {
  CHECK_LANES(__hip_ds_permutef(4 * (lane ^ 3), 0.5F * static_cast<float>(lane)), 0.5 * (lane ^ 3));
  CHECK_LANES(__hip_ds_bpermute(4 * (lane ^ 5), lane), lane ^ 5);
  CHECK_LANES(__hip_ds_swizzle(lane, 0x401f), lane ^ 16);
  CHECK_LANES(__hip_move_dpp(lane, 0xb1, 0xf, 0xf, true), lane ^ 1);
}

TEST_CASE("matches and reductions") {
  CHECK_LANES(lane < 8 ? __match_any((lane & ~1) * 0.5) : 0, lane < 8 ? 3 << (lane & ~1) : 0);
  const auto match_all = [](int value) {
    int all = -1;
    const unsigned long long lanes = __match_all_sync(0xf, value, &all);
    return 10 * lanes + all;
  };
  CHECK_LANES(lane < 4 ? match_all(7) + match_all(lane) : 0, lane < 4 ? 151 : 0);
  CHECK_LANES(__reduce_add_sync(~0ULL, lane) + __reduce_min_sync(~0ULL, -lane), (wave - 2) * (wave - 1) * 0.5);
  CHECK_LANES(lane < 3 ? __reduce_xor_sync(7, 4U << lane | 1) : 0, lane < 3 ? 29 : 0);
}

TEST_CASE("lanes meet again after a branch, whichever line comes first") {
  const auto neighbour = [](int value) { return __shfl_xor(value, 16); };
  const auto results = on_device([&](int lane) {
    int value = lane;
    if (lane < 16) value = __shfl_xor(value, 1);
    return neighbour(value);
  });
  CHECK(results == for_each_lane([](int lane) { return lane / 16 == 1 ? lane ^ 17 : lane ^ 16; }));
}

TEST_CASE("lanes meet again after a loop that they leave at different times") {
  const guessing allowed;
  const auto results = on_device([](int lane) {
    unsigned votes = 0;
    for (int round = 0; round < lane % 3; ++round) votes += __popcll(__ballot(lane < 6));
    return votes * 100 + __popcll(__ballot(1));
  });
  CHECK(results == for_each_lane([](int lane) { return (lane % 3 == 0 ? 0 : lane % 3 == 1 ? 400 : 600) + wave; }));
}

TEST_CASE("without mfmafrag-emulate, a call that some rounds of a loop skip is refused by name") {
  const auto in_rounds = [](auto vote) {
    return stop_of([&](int lane) {
      for (int round = 0; round < wave; ++round) {
        if (lane % 2 == round) vote(lane);
      }
    });
  };
  const auto refuses = [](const std::string& name) { return says("which lanes take part in " + name + " at"); };
  CHECK_THAT(in_rounds([](int) { __ballot(1); }), refuses("__ballot") && says("mfmafrag-emulate"));
  CHECK_THAT(in_rounds([](int lane) { __any(lane == 0); }), refuses("__any"));
  CHECK_THAT(in_rounds([](int lane) { __all(lane != 0); }), refuses("__all"));
  CHECK_THAT(in_rounds([](int) { __activemask(); }), refuses("__activemask"));
  CHECK_THAT(in_rounds([](int) { __builtin_amdgcn_read_exec(); }), refuses("read_exec"));
  CHECK_THAT(in_rounds([](int lane) { __builtin_amdgcn_readfirstlane(lane); }), refuses("readfirstlane"));
  CHECK_THAT(in_rounds([](int lane) { __builtin_amdgcn_readlane(lane, 1); }), refuses("readlane"));
  CHECK_THAT(in_rounds([](int lane) { __shfl_down(lane, 1); }), refuses("__shfl_down"));
#ifdef __GFX9__
  static const int source = 7;
  static __shared__ int copies[2][64];
  CHECK_THAT(in_rounds([](int lane) { __builtin_amdgcn_global_load_lds(&source, copies[lane % 2], 4, 0, 0); }),
             refuses("a load to LDS"));
#endif
}

TEST_CASE("such a call runs if it does not matter who takes part, or if its mask says who does") {
  const auto results = on_device([](int lane) {
    unsigned long long sum = 0;
    for (int round = 0; round < wave; ++round) {
      if (lane >= 4 || round != 2) continue;
      sum += __any(lane < 0) + 2 * __all(lane >= 0) + 4 * __builtin_amdgcn_readfirstlane(3) + __ballot(0);
      sum += 100 * __ballot_sync(0xf, lane != 1);
    }
    return static_cast<double>(sum);
  });
  CHECK(results == for_each_lane([](int lane) { return lane < 4 ? 1314 : 0; }));
}

TEST_CASE("a fence makes a wave's stores visible to its loads") {
  __shared__ int values[64];
  CHECK_LANES((values[lane] = lane, __threadfence_block(), values[lane ^ 31]), lane ^ 31);
}

TEST_CASE("wave_barrier makes a wave's stores visible to its loads") {
  __shared__ int values[64];
  const auto results = on_device([](int lane) {
    values[lane] = lane;
    __builtin_amdgcn_wave_barrier();
    return values[lane ^ 31];
  });
  CHECK(results == for_each_lane([](int lane) { return lane ^ 31; }));
}
