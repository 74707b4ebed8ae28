// A rocwmma::fragment has rocWMMA 2.2.1's order and size of x. order_digests.inc has what rocWMMA itself gave.
#include "order.hpp"

#include <support/test.hpp>

namespace {

using namespace rocwmma;
using namespace order;

constexpr std::uint32_t absent = 0;

template <class Fragment, route Route, std::uint32_t OnCdna, std::uint32_t OnGfx11, std::uint32_t OnGfx12>
void check_order([[maybe_unused]] const char* name) {
  constexpr std::uint32_t expected = ROCWMMA_ARCH_GFX9 ? OnCdna : ROCWMMA_ARCH_GFX11 ? OnGfx11 : OnGfx12;
  if constexpr (expected != absent) {
    const reading found = read(launch<Fragment, Route>, sizeof(typename Fragment::element_type));
    INFO(name << " has " << found.facts[0] << " elements in " << found.facts[1] << " bytes");
    CHECK(found.digest == expected);
  }
}

}  // namespace

TEST_CASE("x has rocWMMA's order and size") {
  support::device_or_skip();
#define ORDER(use, m, n, k, type, layout, schedule, route, ...)                    \
  check_order<fragment<use, m, n, k, type, layout, schedule>, route, __VA_ARGS__>( \
      #use " " #m "x" #n "x" #k " " #type " " #layout " " #schedule " " #route);
#include "order_digests.inc"
}

TEST_CASE("a lane of a 16x16x16 A has one run along K, and no duplicates") {
  support::device_or_skip();
  const reading found = read(launch<fragment<matrix_a, 16, 16, 16, float16_t, row_major>, loaded>, sizeof(float16_t));
  constexpr unsigned run = 256 / lanes;
  REQUIRE(found.facts[0] == run);
  CHECK(found.facts[1] == 2 * run);
  for (unsigned lane = 0; lane < lanes; ++lane) {
    for (unsigned i = 0; i < run; ++i) {
      CHECK(found.slots[0][lane * most_slots + i] == 1 + lane % 16);
      CHECK(found.slots[1][lane * most_slots + i] == 1 + lane / 16 * run + i);
    }
  }
}
