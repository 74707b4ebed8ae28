// Each macro makes one mistake, which must not compile. The comment beside it is part of the message: check_refusals.py
// reads both.
#ifdef MISSING_HEADER  // include <mfmafrag/quantized_gemm.hpp>
#include <mfmafrag/gemm.hpp>
#else
#include <mfmafrag/quantized_gemm.hpp>
#endif
#include <mfmafrag/mfmafrag.hpp>

#include <hip/hip_runtime.h>

#include <vector>

using namespace mfmafrag;

template <class T>
using rows = matrix_view<T, row_major>;
template <class T>
using columns = matrix_view<T, col_major>;
using small_tiles = fixed_tiles<32, 32, 32, 32, 32>;

struct returns_vector_type {
  template <class Sums>
  __device__ auto operator()(const Sums& sums, int /*row*/, int /*col*/, bounds /*part*/) const {
    return row_sum(sums);
  }
};
struct returns_slice_type {
  template <class Sums>
  __device__ auto operator()(const Sums& sums, int /*row*/, int /*col*/, bounds /*part*/) const {
    return get_slice<16, 16>(sums, 0, 0);
  }
};
struct lacks_place {
  template <class Sums>
  __device__ void operator()(Sums& /*sums*/) const {}
};
struct holds_vector : no_epilogue {
  std::vector<float> bias;
};
struct lacks_store {
  static constexpr int run = 1;
};

gemm_status misuse() {
  [[maybe_unused]] const rows<float16_t> a(nullptr, 64);
  [[maybe_unused]] const columns<float16_t> b(nullptr, 64);
  [[maybe_unused]] const rows<float> d(nullptr, 64);
  [[maybe_unused]] const columns<int8_t> bytes(nullptr, 64);
  [[maybe_unused]] const rows<int8_t> codes(nullptr, 64);
  [[maybe_unused]] const silu_gate silu;
#if defined(MISSING_HEADER)
  return gemm(1, 1, 1, a, bytes, d);
#elif defined(MIXED_TYPES)         // these element types make no product
  return gemm(1, 1, 1, a, columns<bfloat16_t>(nullptr, 1), d);
#elif defined(WIDE_INTEGERS)       // these element types make no product
  return gemm(1, 1, 1, rows<int>(nullptr, 1), columns<int>(nullptr, 1), d);
#elif defined(BYTES_OF_TWO_KINDS)  // these element types make no product
  return gemm(1, 1, 1, with_scales<1, 64>(codes, d), columns<float8_t>(nullptr, 1), d);
#elif defined(ABSENT_INSTRUCTION)  // has no matrix instruction for these element types
#ifdef __gfx942__
  return gemm(1, 1, 1, rows<float8_t>(nullptr, 1), columns<float8_t>(nullptr, 1), d);
#else
  return gemm(1, 1, 1, rows<float8_fnuz_t>(nullptr, 1), columns<float8_fnuz_t>(nullptr, 1), d);
#endif
#elif defined(POINTER_AS_A)             // A and B are matrix_view types
  return gemm(1, 1, 1, a.data, b, d);
#elif defined(QUESTION_OF_MIXED_TYPES)  // these element types make no product
  return gemm<small_tiles>(1, 1, 1, a, b, d,
                           gemm_options{nullptr, gemm_workspace_size<rows<float>, columns<double> >({1, 1, 1})});
#elif defined(CONST_D)                  // an element type that is not const
  return gemm(1, 1, 1, a, b, rows<const float>(nullptr, 1));
#elif defined(POINTER_AS_D)             // D is a matrix_view or an output
  return batched_gemm({1, 0, 0, 0}, 1, 1, 1, a, b, d.data);
#elif defined(NO_STORE)                 // D is a matrix_view or an output
  return gemm(1, 1, 1, a, b, gated(silu, lacks_store()));
#elif defined(GROUPED_COLUMNS)          // needs a row_major A and D
  return grouped_gemm({1, nullptr, 0}, 1, 1, 1, b, b, d);
#elif defined(NOT_TILES_TYPE)           // Tiles is default_tiles
  return gemm<float>(1, 1, 1, a, b, d);
#elif defined(RAGGED_TILE)              // is whole waves' tiles
  return gemm<fixed_tiles<100, 64, 32, 32, 32> >(1, 1, 1, a, b, d);
#elif defined(SHALLOW_TILE)             // depth is a multiple of 32 bytes
  return gemm<fixed_tiles<64, 64, 8, 32, 32> >(1, 1, 1, a, b, d);
#elif defined(THREE_WAVES)              // must be a power of two
  return gemm<fixed_tiles<96, 32, 32, 32, 32> >(1, 1, 1, a, b, d);
#elif defined(ONE_STAGE)                // at least two stages
  return gemm<fixed_tiles<64, 64, 32, 32, 32, 1> >(1, 1, 1, a, b, d);
#elif defined(NARROW_TILE)              // a multiple of the output's run
  return gemm<small_tiles>(1, 1, 1, a, b, quantized_to<64>(codes, d));
#elif defined(LONG_RUN)                 // run is a power of two, up to 256
  return gemm(1, 1, 1, a, b, gated(silu, run_sums<256>(d)));
#elif defined(ODD_BLOCK)                // takes blocks of 32, 64 or 128
  return gemm(1, 1, 1, a, b, gated(silu, quantized_to<48>(codes, d)));
#elif defined(NUMBER_AS_GATE)           // gated takes an object
  return gemm(1, 1, 1, a, b, gated(1.5F, d));
#elif defined(RETURNS_VECTOR)           // an epilogue returns nothing, or a fragment
  return gemm(1, 1, 1, a, b, d, returns_vector_type());
#elif defined(RETURNS_SLICE)            // an epilogue returns nothing, or a fragment
  return gemm(1, 1, 1, a, b, gated(silu, with_epilogue(returns_slice_type(), d)));
#elif defined(SHORT_EPILOGUE)           // an epilogue has a const template
  return gemm(1, 1, 1, a, b, d, lacks_place());
#elif defined(STREAM_AS_EPILOGUE)       // To pass only a stream
  return gemm(1, 1, 1, a, b, d, hipStream_t());
#elif defined(CONTAINER_IN_EPILOGUE)    // must be trivially copyable
  return gemm(1, 1, 1, a, b, d, holds_vector());
#elif defined(WEIGHTS_ACROSS_K)         // A is row_major and B is col_major
  return gemm(1, 1, 1, a, codes, d);
#elif defined(WEIGHTS_AS_A)             // compute the transposed product
  return gemm(1, 1, 1, with_scales<1, 128>(codes, a), b, d);
#elif defined(SHORT_GROUPS)             // 32 to 256 long in K
  return gemm(1, 1, 1, a, with_scales<16, 1>(bytes, a), d);
#elif defined(SIGNED_ZERO_POINTS)       // zero points go with codes of uint4_t or uint8_t
  return gemm(1, 1, 1, a, with_scales<64, 1>(bytes, a, nullptr), d);
#elif defined(ZERO_POINTS_OF_A)         // zero points are for a B that is narrower
  return gemm(1, 1, 1, with_scales<1, 64>(rows<uint8_t>(nullptr, 64), a, nullptr), bytes, d);
#elif defined(MX_BY_F16)                // multiply them by bfloat16_t
  return gemm(1, 1, 1, a, columns<scaled_pointer<float4_e2m1_t> >({}, 64), d);
#elif defined(ODD_BLOCKS)               // powers of two, or whole_side
  return gemm(1, 1, 1, a, with_scales<96, 1>(bytes, a), d);
#elif defined(SHALLOW_QUANTIZED_TILE)   // whose depth is 32, 64, 128 or 256
  return gemm<fixed_tiles<16, 16, 16, 16, 16> >(1, 1, 1, a, bytes, d);
#else
  return gemm<small_tiles>(1, 1, 1, a, b, d);
#endif
}
