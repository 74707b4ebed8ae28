// The host's description of a matrix to the tensor copy engine.
#pragma once

// For types only: nothing links to the driver. It names parameters C and N, which users of the runtime may have as
// macros. They get them back.
#pragma push_macro("C")
#pragma push_macro("N")
#undef C
#undef N
#include <cuda.h>
#pragma pop_macro("C")
#pragma pop_macro("N")

#include <cuda_runtime.h>

#include "tensor_copy.hpp"

namespace mfmafrag::detail::hopper {

/// Describes `size.block` matrices, `stride` elements apart, to the engine, which swizzles boxes whose lines are long
/// enough. False if it cannot take them: they are empty, or their lines do not start on granules.
inline bool describe(tensor_map& map, const void* data, int element_bytes, long long ld, long long stride,
                     coordinate size, coordinate box) {
  static_assert(sizeof(tensor_map) == sizeof(CUtensorMap));
  static const auto encode = [] {
    void* function = nullptr;
#if MFMAFRAG_CUDA_AT_LEAST(1205)
    cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", &function, 12000, cudaEnableDefault);
#else
    cudaGetDriverEntryPoint("cuTensorMapEncodeTiled", &function, cudaEnableDefault);
#endif
    return reinterpret_cast<decltype(&cuTensorMapEncodeTiled)>(function);
  }();
  const auto wide = [](long long count) { return static_cast<cuuint64_t>(count); };
  const cuuint64_t extents[] = {wide(size.col), wide(size.row), wide(size.block)};
  const cuuint64_t strides[] = {wide(ld * element_bytes), wide((size.block > 1 ? stride : ld) * element_bytes)};
  const cuuint32_t box_extents[] = {static_cast<cuuint32_t>(box.col), static_cast<cuuint32_t>(box.row), 1};
  const cuuint32_t steps[] = {1, 1, 1};
  const auto type = element_bytes == 1 ? CU_TENSOR_MAP_DATA_TYPE_UINT8 : CU_TENSOR_MAP_DATA_TYPE_UINT16;
  const auto swizzle =
      box.col * element_bytes == swizzled_line_bytes ? CU_TENSOR_MAP_SWIZZLE_128B : CU_TENSOR_MAP_SWIZZLE_NONE;
  const bool aligned = (reinterpret_cast<cuuint64_t>(data) | strides[0] | strides[1]) % granule_bytes == 0;
  return encode != nullptr && aligned && size.col > 0 && size.row > 0 &&
         encode(reinterpret_cast<CUtensorMap*>(&map), type, 3, const_cast<void*>(data), extents, strides, box_extents,
                steps, CU_TENSOR_MAP_INTERLEAVE_NONE, swizzle, CU_TENSOR_MAP_L2_PROMOTION_L2_128B,
                CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE) == CUDA_SUCCESS;
}

}  // namespace mfmafrag::detail::hopper
