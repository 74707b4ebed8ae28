// row_bounds, col_bounds and loose_bounds, in loads, gathers and copies; and what a gather asks for.
#include <mfmafrag/mfmafrag.hpp>

#include <support/test.hpp>

using namespace mfmafrag;

namespace {

constexpr int threads = 128, side = 64;
enum class route { load, gather, copy, gathered_copy, loose_copy };

/// Moves a `side` x `side` matrix of which `lines` exist, and `length` of each, to `out`. Counts in `asked` how often
/// each thread asked for each line; the last count is of lines that do not exist.
template <class Fragment, int Alignment, class T = typename Fragment::element_type>
__global__ void __launch_bounds__(threads)
    move(route taken, const T* in, int ld, int lines, int length, T* out, int* asked) {
  constexpr bool by_rows = std::is_same_v<typename Fragment::layout_type, row_major>;
  const std::conditional_t<by_rows, row_bounds, col_bounds> part(lines);
  const auto line = [&](int i) {
    ++asked[threadIdx.x * (side + 1) + (i < lines ? i : side)];
    return aligned_to<Alignment>(in + i * ld);
  };
  __shared__ shared_tile<Fragment, side, side> tile;
  if (taken == route::copy) finish_copies(start_copy<threads>(tile, aligned_to<Alignment>(in), ld, part));
  if (taken == route::gathered_copy) finish_copies(start_copy<threads>(tile, line, part));
  if (taken == route::loose_copy) {
    const loose_bounds loose(by_rows ? lines : length, by_rows ? length : lines);
    finish_copies(start_copy<threads>(tile, aligned_to<Alignment>(in), ld, loose));
  }
  wait_for_copies();
  if (this_wave::index() != 0) return;

  Fragment frag;
  if (taken == route::load) {
    load_matrix_sync(frag, aligned_to<Alignment>(in), ld, part);
  } else if (taken != route::gather) {
    load_matrix_sync(frag, tile, 0, 0);
  } else if constexpr (by_rows) {
    gather_rows(frag, line, part);
  } else {
    gather_cols(frag, line, part);
  }
  store_matrix_sync(out, frag, side);
}

/// The allocation ends with the last line, and its padding is poison.
template <class Fragment, int Alignment>
void check_routes() {
  support::device_or_skip();
  using T = typename Fragment::element_type;
  support::random_numbers random(Alignment);
  for (const route taken : {route::load, route::gather, route::copy, route::gathered_copy, route::loose_copy}) {
    const bool loose = taken == route::loose_copy;
    for (const int lines : {loose ? 1 : 0, static_cast<int>(random.integer(2, side - 1)), side + 3}) {
      const int length = loose ? static_cast<int>(random.integer(1, side)) : side;
      CAPTURE(taken, lines, length, Alignment);
      const support::matrix values = support::random_matrix<T>(std::max(lines, 1), side, lines, 1, 100);
      const support::device_matrix<T> in(values, {support::order::row_major, Alignment == 16 ? 16 : 3});
      const support::device_matrix<T> out(side, side);
      const support::device_matrix<int> asked(support::matrix(threads, side + 1));
      hipLaunchKernelGGL((move<Fragment, Alignment>), dim3(1), dim3(threads), 0, nullptr, taken, in.data(),
                         in.leading_dimension(), lines, length, out.data(), asked.data());

      const support::matrix moved = out.to_host(), counts = asked.to_host();
      int wrong = 0;
      for (int i = 0; i < side; ++i) {
        for (int j = 0; j < side; ++j) {
          const bool inside = i < lines && j < length;
          if (inside || !loose) wrong += moved(i, j) == (inside ? values(i, j) : 0) ? 0 : 1;
        }
      }
      CHECK(wrong == 0);
      int strays = 0, repeats = 0;  // The last line may stand in for others.
      for (int thread = 0; thread < threads; ++thread) {
        strays += static_cast<int>(counts(thread, side));
        for (int i = 0; i < std::min(lines - 1, side); ++i) repeats += counts(thread, i) > 1 ? 1 : 0;
      }
      CHECK(strays == 0);
      CHECK(repeats == 0);
    }
  }
}

template <class Use, class T, class Layout>
using square = fragment<Use, side, side, side, T, Layout>;

}  // namespace

TEST_CASE("lines along K keep within bounds without branches") {
  check_routes<square<matrix_a, float16_t, row_major>, 16>();
  check_routes<square<matrix_b, int8_t, col_major>, 1>();
}

TEST_CASE("lines across K keep within bounds without branches") {
  check_routes<square<matrix_b, float16_t, row_major>, 16>();
}
