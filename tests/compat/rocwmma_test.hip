// Kernels written as for rocWMMA, with its helpers.
#include <rocwmma/rocwmma.hpp>
#include <rocwmma/rocwmma_transforms.hpp>

#include <support/test.hpp>
#include <type_traits>

using namespace rocwmma;

namespace {

constexpr mfmafrag::instruction_set isa = mfmafrag::current_target().isa;
static_assert(ROCWMMA_ARCH_HOST == !mfmafrag::detail::device_pass);
static_assert(ROCWMMA_ARCH_GFX9 == mfmafrag::detail::is_mfma(isa));
static_assert(ROCWMMA_ARCH_GFX942 == (isa == mfmafrag::instruction_set::cdna3));
static_assert(ROCWMMA_ARCH_GFX11 == (isa == mfmafrag::instruction_set::rdna3));
static_assert(ROCWMMA_ARCH_GFX12 ==
              (isa == mfmafrag::instruction_set::rdna4 || ROCWMMA_ARCH_GFX117X || ROCWMMA_ARCH_GFX1250));
static_assert(ROCWMMA_ARCH_GFX117X == (isa == mfmafrag::instruction_set::rdna4m));
static_assert(ROCWMMA_ARCH_GFX1250 == (isa == mfmafrag::instruction_set::gfx1250));
#if ROCWMMA_WAVE32_MODE
static_assert(Constants::AMDGCN_WAVE_SIZE == 32);
#else
static_assert(Constants::AMDGCN_WAVE_SIZE == 64);
#endif

using left = fragment<matrix_a, 32, 48, 16, float16_t, col_major>;
using right = fragment<matrix_b, 32, 48, 16, int8_t, row_major>;
using sum = fragment<accumulator, 32, 48, 16, float32_t>;
static_assert(left::height() == 32 && left::width() == 16 && left::blockDim() == 32 && left::kDim() == 16);
static_assert(right::height() == 16 && right::width() == 48 && right::blockDim() == 48 && right::kDim() == 16);
static_assert(GetIOShape_t<sum>::BlockHeight == 32 && GetIOShape_t<sum>::BlockWidth == 48);
static_assert(sum::size() == 32 * 48 / Constants::AMDGCN_WAVE_SIZE && fragment_traits<sum>::Size == sum::size());
static_assert(fragment_traits<left>::is_input && fragment_traits<left>::is_col_major &&
              fragment_traits<right>::FragN == 48);
static_assert(std::is_same_v<GetDataType_t<right>, std::int8_t> && std::is_same_v<rocwmma::uint64_t, std::uint64_t>);
static_assert(GetDataLayout_t<left>::fromMatrixCoord(make_coord2d(2, 3), 100) == 302);
static_assert(GetDataLayout_t<right>::fromMatrixCoord(make_coord2d(2, 3), 100) == 203);
static_assert(get<1>(make_coord2d(2, 3) * make_coord2d(5, 7) + make_coord2d(1, 4)) == 25);
static_assert(ceil_div(32, 16U) == 2 && ceil_div(33, 16U) == 3 && Log2<64>::value == 6 && Log2<1>::value == 0);
static_assert(std::is_same_v<apply_transpose_t<left>, fragment<matrix_b, 48, 32, 16, float16_t, row_major>>);

// No RDNA target has an f32 instruction, so there this is the fallback.
ROCWMMA_KERNEL void mapped_gemm(uint32_t n, const float32_t* a, const float32_t* b, float32_t* d) {
  using by_rows = MappingUtil<16, 16, float32_t, row_major>;
  using by_columns = MappingUtil<16, 16, float32_t, col_major>;
  auto a_tile = fragment<matrix_a, 16, 16, 8, float32_t, row_major>();
  auto b_tile = fragment<matrix_b, 16, 16, 8, float32_t, col_major>();
  auto d_tile = fragment<accumulator, 16, 16, 8, float32_t>();  // The parentheses make it zero.
  load_matrix_sync(a_tile, by_rows::dataCoord(a, by_rows::matrixCoordN(0), 8), 8);
  load_matrix_sync(b_tile, by_columns::dataCoord(b, by_columns::matrixCoordM(0), 8), 8);
  mma_sync(d_tile, a_tile, b_tile, d_tile);
  store_matrix_sync(by_rows::dataCoord(d, n), d_tile, n, mem_row_major);
}

using shared_b = fragment<matrix_b, 16, 32, 16, bfloat16_t, row_major,
                          fragment_scheduler::coop_row_major_2d<Constants::AMDGCN_WAVE_SIZE, 2>>;

// Each result lands in a variable of the type that the `_t` alias names, as in rocWMMA's users' code.
ROCWMMA_KERNEL void transpose(const bfloat16_t* input, bfloat16_t* output) {
  shared_b loaded;
  load_matrix_sync(loaded, input, loaded.width());
  const apply_register_file_t<shared_b> file = to_register_file(loaded);
  const auto turned = apply_transpose(from_register_file<shared_b>(file));
  static_assert(std::is_same_v<decltype(turned), const apply_transpose_t<shared_b>>);
  const apply_data_layout_t<apply_transpose_t<shared_b>, row_major> by_rows = apply_data_layout<row_major>(turned);
  store_matrix_sync(output, by_rows, by_rows.width());
}

}  // namespace

TEST_CASE("MappingUtil gives each wave of a grid its own tile, and f32 works on every target") {
  const int wave_size = support::device_or_skip().wave_size;
  constexpr int m = 64, n = 96;
  const support::matrix a = support::random_matrix<float>(m, 8, 1);
  const support::matrix b = support::random_matrix<float>(8, n, 2);
  const support::device_matrix<float> device_a(a), device_b(b, {support::order::col_major});
  const support::device_matrix<float> device_d(m, n, support::fenced(support::order::row_major));
  hipLaunchKernelGGL(mapped_gemm, dim3(2, 2), dim3(2 * wave_size, 3), 0, nullptr, n, device_a.data(), device_b.data(),
                     device_d.data());
  CHECK(support::mismatches(device_d.to_host(), support::reference_gemm(a, b, support::matrix(m, n)), {1e-5}) == "");
}

TEST_CASE("the transforms keep a cooperative fragment's matrix") {
  const int wave_size = support::device_or_skip().wave_size;
  const support::matrix values = support::random_matrix<bfloat16_t>(16, 32, 3);
  const support::device_matrix<bfloat16_t> input(values), output(32, 16, support::fenced(support::order::row_major));
  hipLaunchKernelGGL(transpose, dim3(1), dim3(wave_size, 2), 0, nullptr, input.data(), output.data());
  CHECK(support::mismatches(output.to_host(), support::transposed(values)) == "");
}
