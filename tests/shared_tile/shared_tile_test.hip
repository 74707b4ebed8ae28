// Matrices go through shared tiles unchanged, whichever way they enter and leave.
#include "tiles.hpp"

using namespace tile_tests;

namespace {

template <class Tile, int Alignment, class T = typename Tile::element_type>
__global__ void copy_through(const T* in, int ld, bounds part, T* out) {
  __shared__ Tile tile;
  finish_copies(start_copy<threads>(tile, aligned_to<Alignment>(in), ld, part));
  wait_for_copies();
  write_out<typename Tile::fragment_type>(tile, out);
}

/// Copies the whole tile, then parts of it from allocations that end with the part.
template <class Fragment, int Rows, int Cols, int Alignment = 16>
void check_copies() {
  using T = typename Fragment::element_type;
  using tile = shared_tile<Fragment, Rows, Cols>;
  static_assert(sizeof(tile) == sizeof(T) * Rows * Cols);
  constexpr bool by_rows = std::is_same_v<typename Fragment::layout_type, row_major>;
  const dim3 shape = block();
  support::random_numbers random(Rows + Cols);
  for (int trial = 0; trial < 4; ++trial) {
    const int rows = trial == 0 ? Rows + 1 : random.integer(1, Rows);
    const int cols = trial <= 1 ? Cols : random.integer(1, Cols);
    const int padding = Alignment == 16 ? -(by_rows ? cols : rows) & 15 : 3;
    const support::matrix values = support::random_matrix<T>(rows, cols, trial, 1, 127);
    const support::device_matrix<T> in(
        values, {by_rows ? support::order::row_major : support::order::col_major, padding, Alignment == 16 ? 0 : 1});
    const support::device_matrix<T> out(Rows, Cols);
    hipLaunchKernelGGL((copy_through<tile, Alignment>), dim3(1), shape, 0, nullptr, in.data(), in.leading_dimension(),
                       bounds(rows, cols), out.data());
    CAPTURE(Rows, Cols, sizeof(T), by_rows, rows, cols);
    CHECK(support::mismatches(out.to_host(), resized(values, Rows, Cols)) == "");
  }
}

using half_tile = shared_tile<b_fragment<float16_t, row_major, 32, 32>, 32, 64>;

/// An accumulator enters a tile that is packed for B.
__global__ void store_through(const float16_t* in, float16_t* out) {
  __shared__ half_tile tile;
  fragment<accumulator, 16, 32, 16, float16_t, row_major> frag;
  for (int i = threadIdx.y; i < 4; i += blockDim.y) {
    load_matrix_sync(frag, in + i / 2 * 16 * 64 + i % 2 * 32, 64);
    store_matrix_sync(tile, frag, i / 2, i % 2);
  }
  synchronize_workgroup();
  write_out<half_tile::fragment_type>(tile, out);
}

/// Each step takes 32 of the listed rows. The table ends with the last row.
template <int Stages>
__global__ void gather_through(const float16_t* in, const int* table, int rows, float16_t* out) {
  using tile = shared_tile<a_fragment<float16_t, row_major, 16, 32>, 32, 64>;
  __shared__ tile tiles[Stages];
  pipeline<Stages> stages;
  const auto fetch = [&](int first) {
    return start_copy<threads>(
        tiles[stages.next()], [&](int row) { return aligned_to<16>(in + table[first + row] * 64); },
        bounds(rows - first, 64));
  };
  for (int step = 0; step < Stages - 1; ++step) stages.submit(fetch(32 * step));
  for (int first = 0; first < rows; first += 32) {
    const int ready = stages.wait();
    const auto copy = fetch(first + 32 * (Stages - 1));
    write_out<tile::fragment_type>(tiles[ready], out + first * 64);
    stages.submit(copy);
  }
}

}  // namespace

TEST_CASE("a copy fills a tile that is adjacent along K") {
  check_copies<a_fragment<float16_t, row_major, 32, 32>, 64, 64>();
  check_copies<b_fragment<float16_t, col_major, 16, 16>, 16, 16, 2>();  // Fewer chunks than threads.
  check_copies<b_fragment<float16_t, col_major, 48, 16>, 80, 96>();
  check_copies<a_fragment<std::int8_t, row_major, 16, 16>, 32, 256>();  // Its swizzle may split chunks.
  check_copies<b_fragment<float16_t, col_major, 16, 48>, 48, 32>();
}

TEST_CASE("a copy fills a tile that is strided along K") {
  check_copies<b_fragment<float16_t, row_major, 64, 32>, 32, 64>();  // Lanes share a packed block.
  check_copies<a_fragment<float16_t, col_major, 32, 32, fragment_scheduler::plain_tiles>, 96, 64>();
  check_copies<a_fragment<int8_t, col_major, 32, 32, fragment_scheduler::plain_tiles>, 64, 32>();
  check_copies<b_fragment<float, row_major, 32, 16>, 16, 64, 4>();
}

TEST_CASE("a copy fills a tile for the chain that starts from bytes") {
  using from_bytes = fragment_scheduler::chained_as_a_from_bytes;
  check_copies<b_fragment<std::int8_t, row_major, 32, 16, from_bytes>, 32, 96>();
  check_copies<b_fragment<std::int8_t, col_major, 16, 32, from_bytes>, 64, 16>();
  check_copies<b_fragment<float16_t, row_major, 16, 16, from_bytes>, 16, 64>();
}

TEST_CASE("with paired tiles, NVIDIA reads a B of bytes across lanes in either layout") {
  using namespace detail;
  const target gpu = find_target("sm_80");
  for (int index = 0; index < 4 * 4; ++index) {
    const int height = 16 + index % 4 * 16, width = 16 + index / 4 * 16;
    const layout map = fragment_layout(gpu, {operand_role::b, height, width, 1, arrangement::paired_tiles});
    const access_plan by_rows = shared_access(gpu, map, 1), by_columns = shared_access(gpu, map.transposed(), 1);
    CAPTURE(height, width);
    CHECK((by_rows.kind == detail::access::transposing && by_rows.addresses.extents() == coordinate{height, width}));
    CHECK((by_columns.kind == detail::access::matrix && by_columns.addresses.extents() == coordinate{width, height}));
  }
}

TEST_CASE("on every target, a load from LDS addresses just the fragment's elements") {
  using namespace detail;
  for (const char* name : {"sm_80", "gfx950", "gfx1250"}) {
    for (int index = 0; index < 6 * 6 * 8; ++index) {
      const int height = 16 + index % 6 * 16, width = 16 + index / 6 % 6 * 16, choice = index / 36;
      const int bytes = 1 + choice % 2;
      const operand_role role = choice / 2 % 2 == 0 ? operand_role::a : operand_role::b;
      layout map = fragment_layout(find_target(name), {role, height, width, bytes, arrangement::plain_tiles});
      if (choice / 4 == 1) map = map.transposed();
      const layout addresses = shared_access(find_target(name), map, bytes).addresses;
      CAPTURE(name, height, width, choice);
      REQUIRE(addresses.extent(axis::row) == map.extent(axis::row));
      REQUIRE(addresses.extent(axis::col) == map.extent(axis::col));
    }
  }
}

TEST_CASE("a fragment of another kind stores to a tile") {
  const dim3 shape = block();
  const support::matrix values = support::random_matrix<float16_t>(32, 64, 1);
  const support::device_matrix<float16_t> in(values), out(32, 64);
  hipLaunchKernelGGL(store_through, dim3(1), shape, 0, nullptr, in.data(), out.data());
  CHECK(support::mismatches(out.to_host(), values) == "");
}

TEST_CASE("a pipeline delivers listed rows in order") {
  constexpr int rows = 150;
  const dim3 shape = block();
  const support::matrix values = support::random_matrix<float16_t>(rows, 64, 2);
  std::vector<int> listed(rows);
  support::matrix expected(160, 64);
  for (int i = 0; i < rows; ++i) {
    listed[i] = i * 7 % rows;
    for (int j = 0; j < 64; ++j) expected(i, j) = values(listed[i], j);
  }
  const support::device_buffer<int> table(listed);
  const support::device_matrix<float16_t> in(values), out(160, 64);
  hipLaunchKernelGGL(gather_through<3>, dim3(1), shape, 0, nullptr, in.data(), table.data(), rows, out.data());
  CHECK(support::mismatches(out.to_host(), expected) == "");
}
