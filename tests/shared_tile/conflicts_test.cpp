// The planner's tiles have no bank conflicts, for every family at once: it is plain constexpr code.
// tests/workgroup/bank_test.hip holds the device code, and the rules of the banks, to account.
#include <catch2/catch_test_macros.hpp>
#include <set>

#include <mfmafrag/detail/plan/copy_layout.hpp>
#include <mfmafrag/detail/plan/fragment_layout.hpp>
#include <support/matrix.hpp>

namespace {

using namespace mfmafrag;
using namespace mfmafrag::detail;

const target targets[] = {find_target("gfx908"),  find_target("gfx942"),  find_target("gfx950"),
                          find_target("gfx1030"), find_target("gfx1100"), {"gfx1100", instruction_set::rdna3, 64},
                          find_target("gfx1201"), find_target("gfx1250"), {"gfx1201", instruction_set::rdna4, 64},
                          find_target("sm_80"),   find_target("sm_90")};

class random_tiles {
 public:
  explicit random_tiles(target gpu) : gpu_(gpu) {}

  /// A row-major tile with readers of one scheduler. A column-major one has the same with A and B exchanged.
  tile_request next(int readers, bool of_32x32 = false) {
    tile_request tile = {{}, readers, 0, 0, any_of({1, 2, 2, 4, 8})};
    const arrangement of_chain = chain_from_tiles(gpu_.isa, true);
    const arrangement arranged =
        of_32x32 ? arrangement::tiles_32x32
                 : any_of({arrangement::tiles, arrangement::swapped_tiles, arrangement::plain_tiles, of_chain});
    for (int i = 0; i < readers;) {
      const operand_role role = any_of({operand_role::a, operand_role::b});
      const int side = any_of({16, 32, 64}), k = any_of({16, 32, 64, 128});
      const coordinate size = role == operand_role::a ? coordinate{side, k} : coordinate{k, side};
      const layout map = fragment_layout(gpu_, {role, size.row, size.col, tile.bytes, arranged});
      if (!(map.extents() == size)) continue;  // It has padding.
      tile.readers[i++] = {map, role == operand_role::b};
      tile.height = larger(tile.height, size.row);
      tile.width = larger(tile.width, size.col);
    }
    tile.height *= any_of({1, 2, 3, 4});
    tile.width *= any_of({1, 2, 3, 4});
    return tile;
  }

  template <class T>
  T any_of(std::initializer_list<T> choices) {
    return choices.begin()[random_.integer(0, static_cast<int>(choices.size()) - 1)];
  }

 private:
  target gpu_;
  support::random_numbers random_{1};
};

access_plan read_of(target gpu, const tile_request& tile, const tile_plan& plan, int reader) {
  return choose_access(gpu, interleaved(tile.readers[reader].map, plan.depth, plan.chunk), tile.bytes,
                       address_space::tile, plan.alignment, access_use::load);
}

int degree_of(target gpu, const tile_request& tile, const tile_plan& plan, const access_plan& access, lds_use use) {
  return conflict_degree(gpu, access, plan.order.element, plan.swizzled, tile.bytes, use);
}

}  // namespace

TEST_CASE("a tile's one or two readers have no conflicts") {
  for (const target gpu : targets) {
    random_tiles tiles(gpu);
    for (int trial = 0; trial < 600; ++trial) {
      const bool of_32x32 = trial % 5 == 0;
      const tile_request tile = tiles.next(1 + trial % 2, of_32x32);
      const tile_plan plan = plan_tile(gpu, tile);
      for (int reader = 0; reader < tile.reader_count; ++reader) {
        const access_plan read = read_of(gpu, tile, plan, reader);
        CAPTURE(gpu.name, gpu.wave_size, trial, tile.bytes, tile.width, reader, read.width, plan.depth);
        // 32 lanes then want one half of 32 chunks, and gfx950's direct copies keep the halves in place.
        const bool is_hopeless = of_32x32 && gpu.isa == instruction_set::cdna4 && read.width * tile.bytes < 16;
        const int other_width = read_of(gpu, tile, plan, tile.reader_count - 1 - reader).width;
        const bool gives_way = read.width * tile.bytes <= 4 && other_width * tile.bytes == 16;
        REQUIRE(degree_of(gpu, tile, plan, read, lds_use::read) <= (is_hopeless || gives_way ? 2 : 1));
      }
    }
  }
}

TEST_CASE("a copy's stores have no conflicts") {
  for (const target gpu : targets) {
    random_tiles tiles(gpu);
    for (int trial = 0; trial < 400; ++trial) {
      const tile_request tile = tiles.next(1);
      const tile_plan plan = plan_tile(gpu, tile);
      const int waves = tiles.any_of({1, 2, 4, 8});
      const layout map = spread_over_banks(
          gpu.isa, copy_layout(gpu.wave_size, waves, {tile.height, tile.width}, plan.depth, plan.chunk),
          plan.order.element, plan.swizzled, tile.bytes, plan.alignment);
      CAPTURE(gpu.name, gpu.wave_size, trial, tile.bytes, tile.width, waves, plan.depth);
      const bool has_short_lines = even_part(tile.width * tile.bytes) < 128 && family_of(gpu.isa).lds.banks == 64;
      const bool lanes_share_blocks = map.run(axis::row) < plan.depth;
      const bool is_hard = plan.depth > 1 && (has_short_lines || lanes_share_blocks);
      REQUIRE(degree_of(gpu, tile, plan, plain_access(map, tile.bytes, plan.alignment), lds_use::write) <=
              (is_hard ? 2 : 1));
      if (plan.alignment == chunk_bytes && suits_transposing_copy(gpu, tile.bytes, plan.depth, tile.width)) {
        const layout transposing = transposing_copy_layout(gpu.wave_size, waves, {tile.height, tile.width});
        REQUIRE(degree_of(gpu, tile, plan, plain_access(transposing, 2, 16), lds_use::write) == 1);
      }
    }
  }
}

TEST_CASE("a swizzle gives every byte a place of its own, and keeps what it promises together") {
  for (const target gpu : targets) {
    random_tiles tiles(gpu);
    for (int trial = 0; trial < 10; ++trial) {
      const tile_request tile = tiles.next(1 + trial % 2);
      const tile_plan plan = plan_tile(gpu, tile);
      const int size = tile.height * tile.width * tile.bytes;
      std::set<int> places;
      for (int offset = 0; offset < size; offset += plan.alignment) places.insert(plan.swizzled.moved(offset));
      CAPTURE(gpu.name, trial);
      REQUIRE(static_cast<int>(places.size()) == size / plan.alignment);
      REQUIRE(*places.rbegin() == size - plan.alignment);
      REQUIRE(plan.swizzled.all_flips() % plan.alignment == 0);
    }
  }
}

TEST_CASE("a tile keeps its direct copies wherever it is not interleaved") {
  for (const char* name : {"gfx950", "gfx1250", "sm_90"}) {
    random_tiles tiles(find_target(name));
    for (int trial = 0; trial < 300; ++trial) {
      const tile_plan plan = plan_tile(find_target(name), tiles.next(1 + trial % 2, trial % 3 == 0));
      REQUIRE((plan.depth > 1 || plan.alignment == chunk_bytes));
    }
  }
}

TEST_CASE("the schedulers from_tiles chain without lane moves, and read either input by transposing loads") {
  for (const char* name : {"gfx950", "gfx1250"}) {
    const target gpu = find_target(name);
    for (int index = 0; index < 2 * 8 * 8; ++index) {
      const bool as_a = index % 2 == 0;
      const int height = 16 + index / 2 % 8 * 16, width = 16 + index / 16 * 16;
      const auto map = [&](operand_role role, int bytes) {
        return fragment_layout(gpu, {role, height, width, bytes, chain_from_tiles(gpu.isa, as_a)});
      };
      CAPTURE(name, as_a, height, width);
      REQUIRE(map(operand_role::accumulator, 4).lane == map(as_a ? operand_role::a : operand_role::b, 2).lane);
      REQUIRE(shared_access(gpu, map(operand_role::b, 2), 2).kind == detail::access::transposing);
      REQUIRE(shared_access(gpu, map(operand_role::a, 2).transposed(), 2).kind == detail::access::transposing);
    }
  }
}
