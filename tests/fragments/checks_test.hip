// The device assertions, and the limits that they guard. Only the emulator can survive these.
#include <sys/mman.h>

#include <mfmafrag/mfmafrag.hpp>
#include <support/device_matrix.hpp>

#include "../emulator/harness.hpp"

namespace {

using namespace mfmafrag;
using Catch::Matchers::ContainsSubstring;
using tile = fragment<accumulator, 16, 16, 16, float, row_major>;

std::string failure_in_kernel(const std::function<void(tile&, float*, int)>& body) {
  return failure_of([&] {
    const support::device_matrix<float> memory(32, 32);
    run([&](int lane) {
      tile frag = {};
      body(frag, memory.data(), lane);
    });
  });
}

}  // namespace

TEST_CASE("a short leading dimension is refused") {
  CHECK_THAT(failure_in_kernel([](tile& frag, float* data, int) { load_matrix_sync(frag, data, 15); }),
             ContainsSubstring("leading dimension is less"));
  CHECK_THAT(failure_in_kernel([](tile& frag, float* data, int) { store_matrix_sync(data, frag, 0); }),
             ContainsSubstring("leading dimension is less"));
}

TEST_CASE("a broken promise of alignment is refused") {
  CHECK_THAT(
      failure_in_kernel([](tile& frag, float* data, int) { load_matrix_sync(frag, aligned_to<16>(data + 1), 16); }),
      ContainsSubstring("not aligned"));
  CHECK_THAT(failure_in_kernel([](tile& frag, float* data, int) { load_matrix_sync(frag, aligned_to<16>(data), 18); }),
             ContainsSubstring("not aligned"));
}

TEST_CASE("a gather from a null row is refused") {
  CHECK_THAT(failure_in_kernel([](tile& frag, float* data, int) {
               gather_rows(frag, [&](int row) { return row == 3 ? nullptr : data; });
             }),
             ContainsSubstring("return or_zeros(address)"));
}

TEST_CASE("part of a wave is refused") {
  CHECK_THAT(failure_in_kernel([](tile& frag, float* data, int lane) {
               if (lane != 3) load_matrix_sync(frag, data, 16);
             }),
             ContainsSubstring("all lanes of a wave"));
}

TEST_CASE("lanes that disagree about an argument are refused") {
  const auto disagree = ContainsSubstring("must pass the same pointer");
  CHECK_THAT(failure_in_kernel([](tile& frag, float* data, int lane) { load_matrix_sync(frag, data + lane / 16, 16); }),
             disagree);
  CHECK_THAT(failure_in_kernel([](tile& frag, float* data, int lane) { store_matrix_sync(data, frag, 16 + lane % 2); }),
             disagree);
  CHECK_THAT(
      failure_in_kernel([](tile& frag, float* data, int lane) { load_matrix_sync(frag, data, 16, bounds(lane, 16)); }),
      disagree);
  CHECK_THAT(failure_in_kernel([](tile& frag, float* /*data*/, int lane) {
               __shared__ shared_tile<tile, 32, 16> lds;
               store_matrix_sync(lds, frag, lane % 2, 0);
             }),
             disagree);
}

TEST_CASE("a slice that the fragment does not have is refused") {
  CHECK_THAT(failure_in_kernel([](tile& frag, float*, int lane) { frag = get_slice<16, 16>(frag, 0, 1 + lane / 64); }),
             ContainsSubstring("no such slice"));
}

TEST_CASE("a shared tile that is not in LDS is refused") {
  CHECK_THAT(failure_in_kernel([](tile& frag, float* data, int) {
               store_matrix_sync(*reinterpret_cast<shared_tile<tile, 16, 16>*>(data), frag, 0, 0);
             }),
             ContainsSubstring("must be in LDS"));
  CHECK_THAT(failure_in_kernel([](tile& /*frag*/, float* data, int) {
               shared_tile<tile, 16, 16> on_the_stack;
               finish_copies(start_copy<current_target().wave_size>(on_the_stack, data, 16));
             }),
             ContainsSubstring("must be in LDS"));
}

TEST_CASE("a cooperative fragment is refused in a block of three dimensions") {
  constexpr unsigned lanes = current_target().wave_size;
  const auto load = [](const float* data) {
    fragment<accumulator, 16, 16, 16, float, row_major, fragment_scheduler::coop_row_major_2d<lanes, 2>> share;
    load_matrix_sync(share, data, 16);
  };
  CHECK_THAT(failure_of([&] {
               const support::device_matrix<float> memory(16, 16);
               hipLaunchKernelGGL(+load, dim3(1), dim3(lanes, 2, 2), 0, nullptr, memory.data());
             }),
             ContainsSubstring("fold z into y"));
}

TEST_CASE("a block of another size than its scheduler's is refused") {
  const auto failure_with = [](auto schedule) {
    return failure_in_kernel([](tile&, float* data, int) {
      fragment<accumulator, 16, 16, 16, float, row_major, decltype(schedule)> share;
      load_matrix_sync(share, data, 16);
    });
  };
  constexpr unsigned lanes = current_target().wave_size;
  using fragment_scheduler::coop_row_major_2d;
  CHECK_THAT(failure_with(coop_row_major_2d<2 * lanes, 1>()), ContainsSubstring("blockDim.x is not"));
  CHECK_THAT(failure_with(coop_row_major_2d<lanes, 2>()), ContainsSubstring("blockDim.y is not"));
}

TEST_CASE("a leading dimension of 0 repeats one row") {
  const support::matrix row = support::random_matrix<float>(1, 16, 1);
  const support::device_matrix<float> in(row), out(16, 16);
  run([&](int) {
    tile frag;
    load_matrix_sync(frag, in.data(), 0);
    store_matrix_sync(out.data(), frag, 16);
  });
  CHECK(support::mismatches(out.to_host(), support::reference_gemm(support::matrix(16, 1, 1), row, {16, 16})) == "");
}

TEST_CASE("offsets are exact up to a span of 4 GiB, and refused beyond") {
  constexpr std::size_t span = std::size_t{1} << 32;
  constexpr unsigned widest = (span / sizeof(float) - 17) / 15;
  void* pages = mmap(nullptr, span, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  REQUIRE(pages != MAP_FAILED);
  auto* far = static_cast<float*>(pages);
  const support::matrix values = support::random_matrix<float>(16, 16, 2);
  const support::device_matrix<float> in(values), out(16, 16);
  run([&](int) {
    tile frag;
    load_matrix_sync(frag, in.data(), 16);
    store_matrix_sync(far, frag, widest);
    load_matrix_sync(frag, far, widest);
    store_matrix_sync(out.data(), frag, 16);
  });
  CHECK(far[std::size_t{15} * widest + 15] == values(15, 15));
  CHECK(support::mismatches(out.to_host(), values) == "");
  munmap(pages, span);

  CHECK_THAT(failure_in_kernel([](tile& frag, float* data, int) { load_matrix_sync(frag, data, widest + 2); }),
             ContainsSubstring("less than 4 GiB"));
}

TEST_CASE("without checks, rows that span more than 4 GiB lie beyond every allocation") {
  float first[32] = {};
  constexpr unsigned widest = ((1U << 30) - 17) / 15;
  const auto distances = [&](unsigned pitch, int rows) {
    const auto memory = detail::strided_rows<float, 4>{first, pitch}.within({rows, 16}, ~0U);
    const auto from_first = [&](float* at) { return std::uintptr_t(at) - std::uintptr_t(first); };
    return std::pair(from_first(memory.base), from_first(memory({0, 3}, {0, 1})));
  };
  constexpr std::uintptr_t far = std::uintptr_t{1} << 47;
  CHECK(distances(widest, 16) == std::pair<std::uintptr_t, std::uintptr_t>(0, 16));
  CHECK(distances(~0U, 1) == distances(16, 16));
  CHECK(distances(widest + 2, 16) == std::pair(far, far + 4));
}

TEST_CASE("a misaligned tile may end where its allocation does") {  // The sanitizers see a read past it.
  const support::matrix values = support::random_matrix<float16_t>(32, 9, 3);
  for (const support::order major : {support::order::row_major, support::order::col_major}) {
    const support::device_matrix<float16_t> in(values, {major, 0, 1, 0}), out(32, 9, {major, 0, 1, 0});
    const layout_t layout = major == support::order::row_major ? mem_row_major : mem_col_major;
    run([&](int) {
      fragment<matrix_a, 32, 16, 9, float16_t> frag;
      load_matrix_sync(frag, in.data(), in.leading_dimension(), layout);
      store_matrix_sync(out.data(), frag, out.leading_dimension(), layout);
    });
    CHECK(support::mismatches(out.to_host(), values) == "");
  }
}

TEST_CASE("a fill value of any arithmetic type is converted, to nearest even") {
  const auto filled = [](auto frag, auto value) {
    fill_fragment(frag, value);
    return convert_value<double>(frag.x[decltype(frag)::num_elements - 1]);
  };
  CHECK(filled(tile(), 3L) == 3);
  CHECK(filled(tile(), true) == 1);
  CHECK(filled(fragment<matrix_a, 16, 16, 16, float16_t>(), 0.1) == 0x1.998p-4);
  CHECK(filled(fragment<matrix_a, 16, 16, 16, bfloat16_t>(), 1.01171875F) == 1.015625);
  CHECK(filled(fragment<matrix_a, 16, 16, 16, bfloat16_t>(), 1.00390625 + 0x1p-40) == 1.0078125);
  CHECK(filled(fragment<matrix_a, 16, 16, 16, std::int8_t>(), 2.5F) == 2);
}
