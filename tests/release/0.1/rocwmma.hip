// Frozen: a program written against release 0.1. Never edit it; if it fails, mend the library.
// The include path for code written for rocWMMA.
#include <rocwmma/internal/type_traits.hpp>
#include <rocwmma/rocwmma-version.hpp>
#include <rocwmma/rocwmma.hpp>
#include <rocwmma/rocwmma_transforms.hpp>

#include <rocwmma/internal/arithmetic.hpp>
#include <rocwmma/internal/config.hpp>
#include <rocwmma/internal/mapping_util.hpp>
#include <rocwmma/internal/types.hpp>

#ifndef MFMAFRAG_SOFTWARE_FALLBACK
#error "These headers turn the software fallback on"
#endif

static_assert(ROCWMMA_VERSION_MAJOR >= 2 && ROCWMMA_VERSION_MINOR >= 0 && ROCWMMA_VERSION_PATCH >= 0);
static_assert(ROCWMMA_ARCH_HOST + ROCWMMA_ARCH_GFX908 + ROCWMMA_ARCH_GFX90A + ROCWMMA_ARCH_GFX942 +
                  ROCWMMA_ARCH_GFX950 + ROCWMMA_ARCH_GFX1100 + ROCWMMA_ARCH_GFX1101 + ROCWMMA_ARCH_GFX1102 +
                  ROCWMMA_ARCH_GFX1103 + ROCWMMA_ARCH_GFX1150 + ROCWMMA_ARCH_GFX1151 + ROCWMMA_ARCH_GFX1152 +
                  ROCWMMA_ARCH_GFX1153 + ROCWMMA_ARCH_GFX1200 + ROCWMMA_ARCH_GFX1201 + ROCWMMA_ARCH_GFX1250 ==
              1);
#if ROCWMMA_ARCH_HOST + ROCWMMA_ARCH_GFX9 + ROCWMMA_ARCH_GFX11 + ROCWMMA_ARCH_GFX12 != 1
#error "The preprocessor can tell the family"
#endif
static_assert(ROCWMMA_ARCH_HOST + ROCWMMA_WAVE32_MODE + ROCWMMA_WAVE64_MODE == 1 && ROCWMMA_BLOCK_DIM_16_SUPPORTED);
static_assert(!ROCWMMA_ARCH_GFX950 || (ROCWMMA_BLOCK_DIM_32_SUPPORTED && ROCWMMA_FP8 && !ROCWMMA_FP8_FNUZ));

namespace ported {
namespace wmma = rocwmma;
using std::is_same_v;

static_assert(wmma::Constants::AMDGCN_WAVE_SIZE_32 == 32 && wmma::Constants::AMDGCN_WAVE_SIZE_64 == 64);
static_assert(wmma::Constants::AMDGCN_WAVE_SIZE == (ROCWMMA_WAVE32_MODE ? 32 : 64));
static_assert(is_same_v<wmma::float16_t, _Float16> && is_same_v<wmma::hfloat16_t, __half>);
static_assert(is_same_v<wmma::bfloat16_t, hip_bfloat16> && is_same_v<wmma::xfloat32_t, mfmafrag::xfloat32_t>);
static_assert(is_same_v<wmma::float32_t, float> && is_same_v<wmma::float64_t, double>);
static_assert(is_same_v<wmma::float8_t, hip_fp8_e4m3> && is_same_v<wmma::float8_fnuz_t, hip_fp8_e4m3_fnuz>);
static_assert(is_same_v<wmma::bfloat8_t, hip_fp8_e5m2> && is_same_v<wmma::bfloat8_fnuz_t, hip_fp8_e5m2_fnuz>);
static_assert(is_same_v<wmma::int8_t, std::int8_t> && is_same_v<wmma::uint8_t, std::uint8_t>);
static_assert(is_same_v<wmma::int16_t, std::int16_t> && is_same_v<wmma::uint16_t, std::uint16_t>);
static_assert(is_same_v<wmma::int32_t, std::int32_t> && is_same_v<wmma::uint32_t, std::uint32_t>);
static_assert(is_same_v<wmma::int64_t, std::int64_t> && is_same_v<wmma::uint64_t, std::uint64_t>);
static_assert(is_same_v<wmma::size_t, std::size_t> && is_same_v<wmma::index_t, std::int32_t>);

using a_type = wmma::fragment<wmma::matrix_a, 32, 16, 64, wmma::float16_t, wmma::row_major>;
using b_type = wmma::fragment<wmma::matrix_b, 32, 16, 64, wmma::float16_t, wmma::col_major,
                              wmma::fragment_scheduler::default_schedule>;
using sum_type = wmma::fragment<wmma::accumulator, 32, 16, 64, float>;
static_assert(a_type::height() == 32 && a_type::width() == 64 && a_type::blockDim() == 32 && a_type::kDim() == 64);
static_assert(a_type::size() == a_type::num_elements);

using traits = wmma::fragment_traits<a_type>;
static_assert(is_same_v<traits::MatrixT, wmma::matrix_a> && is_same_v<traits::DataT, wmma::GetDataType_t<a_type>>);
static_assert(is_same_v<traits::DataLayoutT, wmma::row_major> && is_same_v<traits::Scheduler, b_type::schedule_type>);
static_assert(traits::FragM == 32 && traits::FragN == 16 && traits::FragK == 64 && traits::Size == a_type::size());
static_assert(traits::is_matrix_a && !traits::is_matrix_b && !traits::is_accumulator && traits::is_input);
static_assert(traits::is_row_major && !traits::is_col_major);
using shape = wmma::GetIOShape_t<a_type>;
static_assert(shape::BlockHeight == 32 && shape::BlockWidth == 64 && shape::BlockDim == 32 && shape::KDim == 64);

constexpr wmma::Coord2d corner =
    (wmma::make_coord2d(2, 3) + wmma::Coord2d{{1, 1}}) * wmma::make_coord2d(2, 2) - wmma::make_coord2d(1, 1);
static_assert(wmma::get<0>(corner) == 5 && corner.data[1] == 7 && wmma::ceil_div(7, 2U) == 4 &&
              wmma::Log2<8>::value == 3);
using space = wmma::GetDataLayout_t<a_type>;
static_assert(is_same_v<space::Orientation, wmma::row_major> && space::MajorIndex == 0 && space::MinorIndex == 1);
static_assert(space::leadingDim(corner) == 7 && space::fromMatrixCoord(corner, 10) == 57);
using mapping = wmma::GetMappingUtil_t<a_type>;
static_assert(is_same_v<mapping, wmma::MappingUtil<32, 64, wmma::float16_t, wmma::row_major>>);

ROCWMMA_DEVICE ROCWMMA_INLINE unsigned offset() {
  wmma::Coord2d at = mapping::waveCoord() + mapping::workgroupDim() + mapping::blockCoord() + mapping::blockCoordM(1) +
                     mapping::blockCoordN(1) + mapping::matrixCoord() + mapping::matrixCoordM(1) +
                     mapping::matrixCoordN(1);
  wmma::get<0>(at) = mapping::laneId();
  return mapping::dataOffset(mapping::matrixCoord(at), 64);
}

ROCWMMA_KERNEL void kernel(const wmma::float16_t* data, float* result) {
  a_type a;
  b_type b;
  sum_type sum;
  wmma::load_matrix_sync(a, mapping::dataCoord(data, 64) + offset(), 64);
  wmma::load_matrix_sync(b, mapping::dataCoord(data, wmma::make_coord2d(1, 1), 64), 64);
  const wmma::apply_transpose_t<a_type> turned = wmma::apply_transpose(a);
  const wmma::apply_data_layout_t<a_type, wmma::col_major> by_cols =
      wmma::apply_data_layout<wmma::col_major>(apply_transpose(turned));
  const wmma::apply_register_file_t<a_type> file = wmma::to_register_file(wmma::apply_fragment<a_type>(by_cols));
  wmma::fill_fragment(sum, 0);
  wmma::mma_sync(sum, wmma::from_register_file<a_type>(file), b, sum);
  wmma::synchronize_workgroup();
  const wmma::layout_t layout = sum.x[0] < 0 ? wmma::mem_row_major : wmma::mem_col_major;
  wmma::store_matrix_sync(result, sum, 32, layout);
}

ROCWMMA_HOST_DEVICE inline float widened(wmma::hfloat16_t value) { return wmma::convert<float>(value); }

template <class T>
ROCWMMA_HOST void print_limits(std::ostream& out) {
  using limits = std::numeric_limits<T>;
  static_assert(limits::is_specialized && limits::is_signed && !limits::is_integer && !limits::is_exact);
  static_assert(limits::has_quiet_NaN && limits::has_infinity == limits::has_signaling_NaN);
  static_assert(limits::radix == 2 && limits::digits > 2);
  out << limits::denorm_min() << limits::min() << limits::epsilon() << limits::max() << limits::lowest()
      << limits::infinity() << limits::quiet_NaN() << limits::signaling_NaN();
}

bool compute(std::ostream& out, wmma::float8_t x, wmma::float8_t y) {
  out << rocwmma_get_version();
  print_limits<wmma::float16_t>(out);
  print_limits<wmma::hfloat16_t>(out);
  print_limits<wmma::bfloat16_t>(out);
  print_limits<wmma::xfloat32_t>(out);
  print_limits<wmma::float8_t>(out);
  print_limits<wmma::bfloat8_t>(out);
  print_limits<wmma::float8_fnuz_t>(out);
  print_limits<wmma::bfloat8_fnuz_t>(out);
  x += -y * x;
  x -= y / x;
  x *= y + 1;
  x /= y - 1.0F;
  return x == y || x != 1 || x < 2 || x <= 3 || x > 4 || x >= 5;
}

}  // namespace ported
