/// @file
/// Printing a fragment from a kernel, for debugging.
#pragma once

#include "detail/device/checks.hpp"
#include "detail/operand/await.hpp"
#include "fragment.hpp"

namespace mfmafrag {

/// Prints a fragment or a vector as a matrix, under a line with its name, shape and format.
///
/// All lanes of a wave call it. The output of several waves may mingle, so let one wave print at a time.
///
/// @param frag  A fragment or a vector.
/// @param name  Starts the first line.
template <class Fragment>
MFMAFRAG_DEVICE void print_fragment(const Fragment& frag, const char* name = "fragment") {
  static_assert(!Fragment::schedule_type::cooperative,
                "mfmafrag: print_fragment needs a fragment that one wave holds; store a cooperative one to LDS "
                "and load it with the default scheduler");
  using map = detail::map_of<Fragment>;
  constexpr number_format format = format_of<typename Fragment::element_type>;
  constexpr int rows = Fragment::rows, cols = Fragment::cols;
  detail::check_whole_wave();
  detail::await_products<Fragment>();
  const bool prints = detail::lane_id() == 0;
  if (prints) printf("%s: %d x %d %s\n", name, rows, cols, name_of(format));
  for (int row = 0; row < rows; ++row) {
    for (int col = 0; col < cols; ++col) {
      const unsigned slot = detail::index_of<map, &detail::layout::element>({row, col});
      const unsigned lane = detail::index_of<map, &detail::layout::lane>({row, col});
      auto bits = detail::bit_cast<detail::words<2>>(mfmafrag::convert_value<double>(frag.x[slot]));
      for (unsigned& word : bits.items) word = detail::read_lane(word, lane);
      const auto value = detail::bit_cast<double>(bits);
      if (prints) printf(detail::is_integer(format) ? " %11.0f%s" : " %11.5g%s", value, col + 1 < cols ? "" : "\n");
    }
  }
}

}  // namespace mfmafrag
