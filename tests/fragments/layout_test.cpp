// The layout algebra and the fragments' layouts, for every target at once: they are plain constexpr code.
#include <catch2/catch_test_macros.hpp>
#include <set>
#include <utility>
#include <vector>

#include <mfmafrag/detail/plan/access_plan.hpp>
#include <mfmafrag/detail/plan/encoded_layout.hpp>
#include <mfmafrag/detail/plan/fragment_layout.hpp>
#include <mfmafrag/detail/plan/relayout_plan.hpp>
#include <support/matrix.hpp>

namespace {

using namespace mfmafrag;
using namespace mfmafrag::detail;

const target targets[] = {find_target("gfx942"),
                          find_target("gfx1100"),
                          find_target("gfx1201"),
                          find_target("gfx1250"),
                          find_target("gfx1030"),
                          find_target("sm_90"),
                          {"gfx1100", instruction_set::rdna3, 64},
                          {"gfx1201", instruction_set::rdna4, 64}};

template <class T>
T any_of(support::random_numbers& random, std::initializer_list<T> choices) {
  return choices.begin()[random.integer(0, static_cast<int>(choices.size()) - 1)];
}

/// Any use and arrangement of a given matrix.
fragment_shape any_shape(support::random_numbers& random, int height, int width, int bytes, int waves) {
  const operand_role role = any_of(random, {operand_role::a, operand_role::b, operand_role::accumulator});
  const arrangement shared = any_of(random, {arrangement::by_rows, arrangement::by_cols});
  const arrangement any = any_of(
      random, {arrangement::tiles, arrangement::tiles, arrangement::plain_tiles, arrangement::tiles_32x32, shared});
  return {role, height, width, bytes, waves == 1 ? any : shared, waves};
}

int any_extent(support::random_numbers& random) {
  return static_cast<int>(random.integer(0, 1) == 0 ? random.integer(1, 50) : 16 * random.integer(1, 6));
}

/// The element in each slot of each lane.
using wave_state = std::vector<std::vector<coordinate>>;

wave_state contents(const layout& map) {
  wave_state state(map.lane.size());
  for (int lane = 0; lane < map.lane.size(); ++lane) {
    for (int slot = 0; slot < map.element.size(); ++slot) state[lane].push_back(map.locate(slot, lane));
  }
  return state;
}

void reorder(wave_state& state, const digits& from, const digits& to) {
  for (std::vector<coordinate>& slots : state) {
    std::vector<coordinate> ordered(to.size());
    for (int slot = 0; slot < to.size(); ++slot) ordered[slot] = slots.at(from.index_of(to.locate(slot)));
    slots = ordered;
  }
}

/// What a step's lane move is documented to do.
wave_state after_move(const wave_state& state, const relayout_step& step) {
  wave_state next(state.size());
  for (int lane = 0; lane < static_cast<int>(state.size()); ++lane) {
    const auto half = static_cast<int>(state[lane].size() / 2), start = (lane & step.mask) != 0 ? half : 0;
    const auto take_half = [&](int from) {
      next[lane].insert(next[lane].end(), state[from].begin() + start, state[from].begin() + start + half);
    };
    if (step.move == lane_move::shuffle) {
      next[lane] = state[step.before.lane.index_of(step.after.lane.locate(lane))];
    } else if (step.move == lane_move::select) {
      take_half(lane);
    } else {
      take_half(lane & ~step.mask);
      take_half(lane | step.mask);
    }
  }
  return next;
}

/// What ldmatrix is documented to deliver: register j is the 8x8 matrix whose rows lanes 8j to 8j + 7
/// address.
wave_state after_ldmatrix(const access_plan& plan, int bytes) {
  const int per_word = 4 / bytes, matrices = 4 / plan.addresses.lane.size(axis::none);
  wave_state state(32);
  for (int lane = 0; lane < 32; ++lane) {
    for (int first = 0; first < plan.addresses.element.size(); first += plan.width) {
      for (int slot = 0; slot < matrices * per_word; ++slot) {
        const int along = lane % 4 * per_word + slot % per_word;
        const coordinate at = plan.kind == access::matrix ? coordinate{lane / 4, along} : coordinate{along, lane / 4};
        const coordinate row = plan.addresses.locate(first, slot / per_word * 8 + at.row);
        state[lane].push_back(row + step(axis::col, at.col));
      }
    }
  }
  return state;
}

}  // namespace

TEST_CASE("digits are mixed-radix numbers") {
  constexpr layout map = {{rows(4, 1)}, {cols(16, 1), rows(4, 4)}};
  STATIC_CHECK(map.locate(2, 17) == coordinate{6, 1});
  STATIC_CHECK(map.lane.index_of({6, 1}) == 17);
  STATIC_CHECK(map.element.index_of({6, 1}) == 2);
  STATIC_CHECK(map.run(axis::row) == 4);
  STATIC_CHECK(map.transposed().locate(2, 17) == coordinate{1, 6});
  STATIC_CHECK(digits{rows(2, 1), rows(1, 7), rows(3, 2)} == digits{rows(6, 1)});
}

TEST_CASE("a fragment holds every element, equally often") {
  support::random_numbers random(1);
  for (int trial = 0; trial < 300; ++trial) {
    const target gpu = targets[trial % std::size(targets)];
    const int height = any_extent(random), width = any_extent(random), bytes = any_of(random, {1, 2, 4, 8});
    const layout map =
        fragment_layout(gpu, any_shape(random, height, width, bytes, any_of(random, {1, 1, 2, 4, 8, 16})));
    CAPTURE(trial, gpu.name, height, width, bytes);
    REQUIRE(map.lane.size() == gpu.wave_size);
    REQUIRE(map.extent(axis::row) >= height);
    REQUIRE(map.extent(axis::col) >= width);

    std::vector<int> held(static_cast<std::size_t>(map.extent(axis::row)) * map.extent(axis::col));
    for (int wave = 0; wave < map.wave.size(); ++wave) {
      for (const std::vector<coordinate>& slots : contents(map)) {
        for (const coordinate slot : slots) {
          const coordinate at = slot + map.wave.locate(wave);
          ++held.at(at.row * map.extent(axis::col) + at.col);
        }
      }
    }
    CHECK(std::set<int>(held.begin(), held.end()) == std::set<int>{map.lane.size(axis::none)});
  }
}

TEST_CASE("the planned steps turn any layout into any other") {
  support::random_numbers random(2);
  for (int trial = 0; trial < 300; ++trial) {
    const target gpu = targets[trial % std::size(targets)];
    const int height = any_extent(random), width = any_extent(random), bytes = any_of(random, {1, 2, 4, 8});
    layout now = fragment_layout(gpu, any_shape(random, height, width, bytes, 1));
    const layout goal = fragment_layout(gpu, any_shape(random, height, width, bytes, 1));
    CAPTURE(trial, gpu.name, height, width, bytes);

    wave_state state = contents(now);
    for (int steps = 0; !(now.lane == goal.lane); ++steps) {
      REQUIRE(steps <= 7);  // One for each lane bit, and a shuffle.
      const relayout_step step = next_step(now, goal, bytes);
      reorder(state, now.element, step.before.element);
      state = after_move(state, step);
      now = step.after;
    }
    reorder(state, now.element, goal.element);

    int wrong = 0;
    for (int lane = 0; lane < gpu.wave_size; ++lane) {
      for (int slot = 0; slot < goal.element.size(); ++slot) {
        const coordinate at = goal.locate(slot, lane);
        if (at.row < height && at.col < width && !(state[lane][slot] == at)) ++wrong;
      }
    }
    CHECK(wrong == 0);
  }
}

TEST_CASE("ldmatrix delivers a fragment with any number of tiles") {
  const target gpu = find_target("sm_90");
  for (const operand_role role : {operand_role::a, operand_role::b, operand_role::accumulator}) {
    for (const int height : {8, 16, 24, 48, 80}) {
      for (const int width : {8, 16, 24, 48, 80}) {
        const layout map = fragment_layout(gpu, {role, height, width, 2});
        for (const layout& oriented : {map, map.transposed()}) {
          const access_plan plan = shared_access(gpu, oriented, 2);
          CAPTURE(role, height, width);
          REQUIRE(plan.kind != access::plain);
          wave_state state = after_ldmatrix(plan, 2);
          REQUIRE(static_cast<int>(state[0].size()) == map.element.size());
          reorder(state, plan.loaded.element, oriented.element);
          CHECK(state == contents(oriented));
        }
      }
    }
  }
}

TEST_CASE("cooperating lanes take adjacent runs of 16 bytes") {
  for (const target gpu : targets) {
    for (const arrangement arranged : {arrangement::by_rows, arrangement::by_cols}) {
      const axis along = arranged == arrangement::by_rows ? axis::col : axis::row;
      const layout map = fragment_layout(gpu, {operand_role::a, 128, 64, 2, arranged, 4});
      CHECK(map.element.bit(4) == digit{2, along, 4});
      CHECK(map.lane.locate(3) == step(along, 24));
    }
  }
}

TEST_CASE("accesses to packed codes are aligned, and touch a lane's own bytes only") {
  const auto bytes_of = [](const digits& slots) {
    std::multiset<std::pair<int, int>> all;
    for (int i = 0; i < slots.size(); ++i) all.emplace(slots.locate(i).row, slots.locate(i).col);
    return all;
  };
  // A lane's codes of a row may come in several parts, with those of other rows between them.
  for (const int bits : {4, 6, 8}) {
    for (const int part : {4, 8, 16, 32}) {
      for (const int parts : {1, 2, 4}) {
        const layout codes = {{cols(part, 1), rows(2, 8), cols(parts, part)}, {cols(4, part * parts), rows(8, 1)}};
        const layout map = in_bytes(codes, bits);
        const access_plan plan = plain_access(map, 1, 16);
        CAPTURE(bits, part, parts, plan.width);
        CHECK(bytes_of(plan.addresses.element) == bytes_of(map.element));
        for (int slot = 0; slot < map.element.size(); slot += plan.width)
          CHECK(plan.addresses.locate(slot, 1).col % plan.width == 0);
        if (bits == 6) CHECK(global_access(find_target("sm_90"), map, 1, 16).addresses == plan.addresses);
      }
    }
  }
}
