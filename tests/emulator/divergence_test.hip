// Votes and shuffles in branches and loops, on random conditions, against what lanes in step would get.
#include <catch2/generators/catch_generators.hpp>
#include <random>

#include "harness.hpp"

namespace {

using mask = unsigned long long;
constexpr int steps = 3;

struct conditions {
  mask of_step[steps];
  [[nodiscard]] bool operator()(int step, int lane) const { return (of_step[step] >> lane & 1) != 0; }
};

// Each pattern gives a lane the sum of the masks that it saw.
struct pattern {
  const char* name;
  mask (*on_device)(const conditions& holds, int lane);
  // The masks, in order. A lane sees those that it is in.
  std::vector<mask> (*in_step)(const mask* holds, mask all);
  enum { decided, guessed, may_stop, needs_every_branch } plain_compile;
};

#line 5000
__attribute__((noinline)) mask late_in_the_file() { return __activemask(); }
#line 1
mask early_in_the_file() { return __ballot(1); }
#line 34

// clang-format off: lines must not matter.
const pattern patterns[] = {
    {"a branch, then what follows it",
     [](const conditions& holds, int lane) { mask seen = 0; if (holds(0, lane)) seen += late_in_the_file(); return seen + early_in_the_file(); },
     [](const mask* holds, mask all) { return std::vector{holds[0], all}; }, pattern::decided},
    {"one function in both arms and after them",
     [](const conditions& holds, int lane) {
       mask seen = 0;
       if (holds(0, lane)) seen += late_in_the_file(); else seen += late_in_the_file();
       return seen + late_in_the_file();
     },
     [](const mask* holds, mask all) { return std::vector{holds[0], all & ~holds[0], all}; }, pattern::decided},
    {"nested branches and an early return",
     [](const conditions& holds, int lane) {
       mask seen = 0;
       if (holds(0, lane)) {
         if (holds(1, lane)) return __ballot(1);
         if (holds(2, lane)) seen += __ballot(1);
         seen += __ballot(1);
       }
       return seen + __ballot(1);
     },
     [](const mask* holds, mask all) {
       const mask left = holds[0] & holds[1];
       return std::vector{left, holds[0] & ~left & holds[2], holds[0] & ~left, all & ~left};
     }, pattern::decided},
    {"a loop that lanes leave one after another",
     [](const conditions& holds, int lane) {
       mask seen = 0;
       for (int step = 0; step < steps && holds(step, lane); ++step) seen += __ballot(1);
       return seen + __ballot(1);
     },
     [](const mask* holds, mask all) { return std::vector{holds[0], holds[0] & holds[1], holds[0] & holds[1] & holds[2], all}; },
     pattern::decided},
    {"a branch in a loop, then a vote of all",
     [](const conditions& holds, int lane) {
       mask seen = 0;
       for (int step = 0; step < steps; ++step) { if (holds(step, lane)) seen += __ballot(1); seen += __ballot(1); }
       return seen;
     },
     [](const mask* holds, mask all) { return std::vector{holds[0], holds[1], holds[2], all, all, all}; }, pattern::guessed},
    {"a vote of all in a loop, then a branch",
     [](const conditions& holds, int lane) {
       mask seen = 0;
       for (int step = 0; step < steps; ++step) { seen += __ballot(1); if (holds(step, lane)) seen += __ballot(1); }
       return seen;
     },
     [](const mask* holds, mask all) { return std::vector{holds[0], holds[1], holds[2], all, all, all}; }, pattern::may_stop},
    {"one vote, which lanes reach in different rounds of a loop",
     [](const conditions& holds, int lane) {
       mask seen = 0;
       for (int step = 0; step < steps; ++step) { if (!holds(step, lane)) continue; seen += __ballot(1); }
       return seen;
     },
     [](const mask* holds, mask) { return std::vector{holds[0], holds[1], holds[2]}; }, pattern::needs_every_branch},
    {"the same in a while loop, after more branches than a trace holds",
     [](const conditions& holds, int lane) {
       mask seen = 0;
       for (__volatile__ int idle = 0; idle < 50 * lane; idle = idle + 1) {}
       int step = -1;
       while (++step < steps) { if (!holds(step, lane)) continue; seen += holds(0, lane) ? __ballot(1) : __ballot(1); }
       return seen;
     },
     [](const mask* holds, mask) { return std::vector{holds[0], holds[1] & holds[0], holds[1] & ~holds[0], holds[2] & holds[0], holds[2] & ~holds[0]}; },
     pattern::needs_every_branch},
    {"loops without a condition, which lanes go round by different ways",
     [](const conditions& holds, int lane) {
       mask seen = 0;
       int step = 0;
       for (;;) { if (step == steps) break; seen += __ballot(1); if (holds(step++, lane)) seen += __ballot(1); }
       while (true) { if (step == 0) break; seen += __ballot(1); if (holds(--step, lane)) seen += __ballot(1); }
       do { if (step == steps) break; seen += __ballot(1); if (holds(step++, lane)) seen += __ballot(1); } while (true);
       return seen;
     },
     [](const mask* holds, mask all) {
       std::vector<mask> masks;
       for (int i = 0; i < 3 * steps; ++i) masks.insert(masks.end(), {all, holds[i % steps]});
       return masks;
     },
     pattern::needs_every_branch},
    {"different functions through one call",
     [](const conditions& holds, int lane) {
       int (*const __volatile__ functions[])(int) = {[](int x) { return x + 1; }, [](int x) { return x + 2; }};
       const int result = functions[holds(0, lane)](lane);
       return static_cast<mask>(__ballot(result));
     },
     [](const mask*, mask all) { return std::vector{all}; }, pattern::needs_every_branch}};
// clang-format on

#ifdef MFMAFRAG_EMULATOR_EVERY_BRANCH
constexpr bool sees_every_branch = true, sees_every_call = true;
#elif defined(__clang__) && defined(__OPTIMIZE__)
constexpr bool sees_every_branch = false, sees_every_call = false;
#else
constexpr bool sees_every_branch = false, sees_every_call = true;
#endif

}  // namespace

TEST_CASE("votes see the lanes that hardware would run together, or the emulator says that it cannot decide") {
  const bool guesses = GENERATE(false, true);
  std::mt19937_64 random(5);
  const mask all = ~0ULL >> (64 - wave);
  for (const pattern& each : patterns) {
    // Optimising clang may make one call of those in two arms.
    const bool is_merged = !sees_every_call && &each == &patterns[1];
    if (guesses && (is_merged || (each.plain_compile == pattern::needs_every_branch && !sees_every_branch))) continue;
    for (int trial = 0; trial < (guesses ? 6 : 2); ++trial) {
      const conditions holds = {{random() & all, random() & all, random() & all}};
      std::vector<mask> expected(wave), seen(wave);
      for (const mask together : each.in_step(holds.of_step, all)) {
        for (int lane = 0; lane < wave; ++lane) expected[lane] += (together >> lane & 1) * together;
      }
      const outcome result = outcome_of([&] {
        settings.allows_guesses = guesses;
        run([&](int lane) { seen[lane] = each.on_device(holds, lane); });
        std::fputs(seen == expected ? "right" : "wrong", stderr);
      });
      INFO(each.name << ": " << result.message);
      const bool must_decide =
          sees_every_branch ||
          (sees_every_call && each.plain_compile <= (guesses ? pattern::guessed : pattern::decided));
      CHECK_THAT(result.message, says(must_decide || !result.failed ? "right" : "cannot decide"));
    }
  }
}

TEST_CASE("a reduction in a branch ends before the shuffles that follow it") {
  const auto sum_down = [](int value, int width) {
    for (int distance = width / 2; distance > 0; distance /= 2) value += __shfl_down(value, distance);
    return value;
  };
  const outcome result = outcome_of([&] {
    const auto sums = on_device([&](int lane) {
      int value = 1;
      if (lane < 16) value = sum_down(lane, 16);
      return sum_down(lane == 0 || lane >= 16 ? value : 0, wave);
    });
    std::fprintf(stderr, "%g", sums[0]);
  });
  CHECK_THAT(result.message,
             says(sees_every_call || !result.failed ? std::to_string(120 + wave - 16) : "cannot decide"));
}

namespace {

// Each reads `value` in the neighbouring lane, and gives 0 if that is inactive.
using lane_move = int (*)(int lane, int value);
constexpr lane_move moves[] = {
    [](int, int value) { return __shfl_xor(value, 1); },
    [](int lane, int value) { return static_cast<int>(__shfl(1.0 * value, lane ^ 1)); },
    [](int lane, int value) { return __builtin_amdgcn_ds_bpermute(4 * (lane ^ 1), value); },
    [](int lane, int value) { return __builtin_amdgcn_ds_permute(4 * (lane ^ 1), value); },
    [](int, int value) { return __builtin_amdgcn_ds_swizzle(value, 0x041f); },
    [](int, int value) { return __builtin_amdgcn_mov_dpp(value, 0xb1, 0xf, 0xf, true); },
};

// A lane moves its step in those steps for which its condition holds.
template <int Move>
int in_rounds(const conditions& holds, int lane, int count) {
  int seen = 0;
  for (int step = 0; step < count; ++step) {
    if (holds(step, lane)) seen = 10 * seen + moves[Move](lane, step + 1);
  }
  return seen;
}

void check_right_or_refused(const std::function<double(int)>& on_the_device, const std::function<double(int)>& in_step,
                            bool must_decide) {
  const outcome result =
      outcome_of([&] { std::fputs(on_device(on_the_device) == for_each_lane(in_step) ? "right" : "wrong", stderr); });
  CHECK_THAT(result.message, says(must_decide || !result.failed ? "right" : "cannot decide"));
}

}  // namespace

TEST_CASE("a lane move in different rounds of a loop gives the card's value, or stops") {
  std::mt19937_64 random(7);
  for (const auto kernel : {in_rounds<0>, in_rounds<1>, in_rounds<2>, in_rounds<3>, in_rounds<4>, in_rounds<5>}) {
    // Every lane moves equally often, so that only the rounds differ.
    const mask first = random();
    const conditions holds = {{first, ~first, random() % 2 == 0 ? 0 : ~0ULL}};
    const auto in_step = [&](int lane) {
      int seen = 0;
      for (int step = 0; step < steps; ++step) {
        if (holds(step, lane)) seen = 10 * seen + (holds(step, lane ^ 1) ? step + 1 : 0);
      }
      return seen;
    };
    check_right_or_refused([&](int lane) { return kernel(holds, lane, steps); }, in_step, sees_every_branch);
  }
}

TEST_CASE("so do moves in nested loops, and votes and masks that agree each time only because rounds are mixed") {
  __volatile__ int two = 2;
  const auto nested = [&](int lane) {
    int seen = 0;
    for (int outer = 0; outer < two; ++outer) {
      int inner = (lane + outer) % 2;
      do seen += __shfl_xor(1, 1);
      while (++inner < two);
    }
    return seen;
  };
  check_right_or_refused(nested, [](int) { return 2; }, sees_every_branch);
  const auto votes = [&](int lane) {
    int seen = 0, made = 0;
    for (int round = 0; round <= two; ++round) {
      if (round != lane % 2 * 2) seen += __any(made++);
    }
    return seen;
  };
  check_right_or_refused(votes, [](int lane) { return 2 - lane % 2; }, sees_every_branch);
  const auto masks = [&](int lane) {
    int seen = 0;
    for (int round = 0; round < two; ++round) {
      if (lane <= round) seen += __shfl_sync(2 * round + 1, round + 1, 0);
    }
    return seen;
  };
  check_right_or_refused(masks, [](int lane) { return lane < 2 ? 3 - lane : 0; }, sees_every_branch);
}

TEST_CASE("a reduction runs if no other loop is around it, or if it has a mask") {
  const auto once = [](int lane) {
    double sum = 0;
    for (int index = lane; index < 100; index += wave) sum += index;
    for (int distance = wave / 2; distance > 0; distance /= 2) sum += __shfl_xor(sum, distance);
    return sum;
  };
  check_right_or_refused(once, [](int) { return 4950; }, sees_every_call);
  const auto for_each_row = [](int /*lane*/) {
    int sum = 0;
    for (int row = 0; row < wave; ++row) {
      int part = row;
      for (int distance = wave / 2; distance > 0; distance /= 2) part += __shfl_xor_sync(~0ULL, part, distance);
      sum += part;
    }
    return sum;
  };
  check_right_or_refused(for_each_row, [](int) { return wave * wave * (wave - 1) / 2; }, true);
}

TEST_CASE("lanes that vote as they leave a loop do so together, as in hipcc's code, or the emulator stops") {
  const auto leaving = [](int lane) {
    for (int round = 0; round < wave; ++round) {
      if (lane % 2 == round) return __popcll(__ballot(1));
    }
    return 0U;
  };
  check_right_or_refused(leaving, [](int) { return wave; }, /*must_decide=*/false);
}
