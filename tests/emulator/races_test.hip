// Races on LDS and reads of unwritten LDS, as the emulator finds them through the library's loads, stores and copies.
#include <mfmafrag/mfmafrag.hpp>
#include <random>

#include "harness.hpp"

using namespace mfmafrag;

namespace {

using sums = fragment<accumulator, 16, 16, 16, float, row_major>;

std::string here(int line) { return "races_test.hip:" + std::to_string(line); }

constexpr int store_line = __LINE__ + 3;
void put(float* to) {
  const sums zeros = {};
  store_matrix_sync(to, zeros, 16);
}

constexpr int load_line = __LINE__ + 3;
void get(const float* from) {
  sums loaded;
  load_matrix_sync(loaded, from, 16);
}

}  // namespace

TEST_CASE("a race names both waves and both lines, whichever ran first") {
  for (const int writer : {0, 1}) {
    const std::string message = stop_of(
        [&](int thread) {
          __shared__ float buffer[256];
          thread / wave == writer ? put(buffer) : get(buffer);
        },
        2 * wave);
    CHECK_THAT(message, says("race on LDS: wave 1 ") && says("and wave 0 ") && says("`buffer`") &&
                            says(here(store_line)) && says(here(load_line)));
  }
}

TEST_CASE("random accesses stop if and only if two waves conflict between two barriers") {
  struct access {
    int wave, epoch, first_row;
    bool writes;
  };
  std::mt19937 random(17);
  int races = 0;
  for (int trial = 0; trial < 40; ++trial) {
    std::vector<access> accesses(4);
    for (access& each : accesses) {
      each = {static_cast<int>(random() % 3), static_cast<int>(random() % 2), static_cast<int>(random() % 49),
              random() % 2 == 0};
    }
    bool is_race = false;
    for (const access& a : accesses) {
      for (const access& b : accesses)
        is_race |= a.writes && a.wave != b.wave && a.epoch == b.epoch && std::abs(a.first_row - b.first_row) < 16;
    }
    const auto body = [&](int thread) {
      __shared__ float rows[64][16];
      for (int at = thread; at < 64 * 16; at += 3 * wave) rows[at / 16][at % 16] = 0;
      for (int epoch = 0; epoch < 2; ++epoch) {
        __syncthreads();
        for (const access& each : accesses) {
          if (each.wave != thread / wave || each.epoch != epoch) continue;
          each.writes ? put(rows[each.first_row]) : get(rows[each.first_row]);
        }
      }
    };
    const outcome result = outcome_of([&] { run(body, 3 * wave); });
    CHECK(result.failed == is_race);
    races += is_race ? 1 : 0;
  }
  CHECK((races > 5 && races < 35));
}

TEST_CASE("waves may write neighbouring bytes of one word") {
  using column = fragment<accumulator, 16, 1, 16, std::int8_t, row_major>;
  const auto writes_at = [](int distance) {
    return [distance](int thread) {
      __shared__ std::int8_t bytes[16][4];
      store_matrix_sync(&bytes[0][thread / wave * distance], column{}, 4);
    };
  };
  CHECK_FALSE(outcome_of([&] { run(writes_at(1), 4 * wave); }).failed);
  CHECK_THAT(stop_of(writes_at(0), 4 * wave), says("wave 1 writes byte 0 of `bytes`"));
}

TEST_CASE("atomics do not race with one another, but do with a load") {
  const auto counts = [](bool peeks) {
    return [peeks](int thread) {
      __shared__ float totals[256];
      if (thread < wave) put(totals);
      __syncthreads();
      atomicAdd(&totals[3], 1);
      if (peeks && thread >= wave) get(totals);
    };
  };
  CHECK_FALSE(outcome_of([&] { run(counts(false), 2 * wave); }).failed);
  CHECK_THAT(stop_of(counts(true), 2 * wave), says("wave 1 reads byte 12 of `totals`") && says("wave 0 updated it"));
}

TEST_CASE("a tile is read neither before its copy has landed, nor while the next is on its way") {
  using operand = fragment<matrix_a, 16, 16, 64, float16_t, row_major>;
  alignas(16) static const float16_t source[64 * 64] = {};
  const auto copies = [](bool waits, bool waits_for_readers) {
    return [=](int /*thread*/) {
      __shared__ shared_tile<operand, 64, 64> tile;
      for (int step = 0; step < 2; ++step) {
        finish_copies(start_copy<128>(tile, aligned_to<16>(source), 64));
        if (waits) wait_for_copies();
        operand loaded;
        for (int down = 0; down < 4; ++down) load_matrix_sync(loaded, tile, down, 0);
        if (waits_for_readers) synchronize_workgroup();
      }
    };
  };
  CHECK_FALSE(outcome_of([&] { run(copies(true, true), 128); }).failed);
  CHECK_THAT(stop_of(copies(false, true), 128), says("race on LDS") && says("`tile`"));
  CHECK_THAT(stop_of(copies(true, false), 128), says("race on LDS") && says("`tile`"));
}

TEST_CASE("a load of LDS that nothing in its block wrote stops") {
  const auto kernel = [](int blocks_that_write) {
    __shared__ float buffer[256];
    for (int at = static_cast<int>(threadIdx.x); at < 256; at += wave) {
      if (static_cast<int>(blockIdx.x) < blocks_that_write || at < 240) buffer[at] = __int_as_float(-1);
    }
    __syncthreads();
    get(buffer);
  };
  settings.threads = 1;
  CHECK_FALSE(outcome_of([&] { hipLaunchKernelGGL(kernel, 2, wave, 0, nullptr, 2); }).failed);
  CHECK_THAT(failure_of([&] { hipLaunchKernelGGL(kernel, 2, wave, 0, nullptr, 1); }),
             says("block (1, 0, 0)") && says("reads byte 960 of `buffer`") && says(here(load_line)) &&
                 says("which nothing in this block has written"));
}
