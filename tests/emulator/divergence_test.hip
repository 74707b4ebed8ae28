// Votes and shuffles in branches and loops, on random conditions, against what lanes in step would get.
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
  enum { decided, may_stop, needs_every_branch } plain_compile;
};

#line 5000
__attribute__((noinline)) mask late_in_the_file() { return __activemask(); }
#line 1
mask early_in_the_file() { return __ballot(1); }
#line 33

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
     [](const mask* holds, mask all) { return std::vector{holds[0], holds[1], holds[2], all, all, all}; }, pattern::decided},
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
       for (volatile int idle = 0; idle < 50 * lane; idle = idle + 1) {}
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
       int (*const volatile functions[])(int) = {[](int x) { return x + 1; }, [](int x) { return x + 2; }};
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
  const guessing allowed;
  std::mt19937_64 random(5);
  const mask all = ~0ULL >> (64 - wave);
  for (const pattern& each : patterns) {
    // Optimising clang may make one call of those in two arms.
    const bool is_merged = !sees_every_call && &each == &patterns[1];
    if (is_merged || (each.plain_compile == pattern::needs_every_branch && !sees_every_branch)) continue;
    for (int trial = 0; trial < 6; ++trial) {
      const conditions holds = {{random() & all, random() & all, random() & all}};
      std::vector<mask> expected(wave), seen(wave);
      for (const mask together : each.in_step(holds.of_step, all)) {
        for (int lane = 0; lane < wave; ++lane) expected[lane] += (together >> lane & 1) * together;
      }
      const outcome result = outcome_of([&] {
        run([&](int lane) { seen[lane] = each.on_device(holds, lane); });
        std::fputs(seen == expected ? "right" : "wrong", stderr);
      });
      INFO(each.name << ": " << result.message);
      const bool must_decide = sees_every_branch || (sees_every_call && each.plain_compile == pattern::decided);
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
