// Under the chained schedulers, an accumulator and the next product's operand have the same lanes, so that
// one becomes the other without lane traffic. The assembly tests show that for one size; this does for all.
#include <catch2/catch_test_macros.hpp>

#include <mfmafrag/detail/plan/fragment_layout.hpp>

using namespace mfmafrag;
using namespace mfmafrag::detail;

TEST_CASE("a chained accumulator's lanes hold the next 16-bit operand's elements") {
  for (const target gpu : {find_target("gfx908"), find_target("gfx90a"), find_target("gfx942"), find_target("gfx950"),
                           find_target("gfx1201"), target{"gfx1201", instruction_set::rdna4, 64},
                           find_target("gfx1250"), find_target("sm_90")}) {
    for (const operand_role next : {operand_role::a, operand_role::b}) {
      const bool natural = is_nvidia(gpu.isa) == (next == operand_role::a);
      const arrangement arranged = natural ? arrangement::tiles : arrangement::swapped_tiles;
      for (int height = 16; height <= 256; height += 16) {
        for (int width = 16; width <= 256; width += 16) {
          CAPTURE(gpu.name, gpu.wave_size, natural, height, width);
          REQUIRE((fragment_layout(gpu, {operand_role::accumulator, height, width, 4, arranged}).lane ==
                   fragment_layout(gpu, {next, height, width, 2, arranged}).lane));
        }
      }
    }
  }
}
