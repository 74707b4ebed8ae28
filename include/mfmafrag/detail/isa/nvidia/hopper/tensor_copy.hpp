// The tensor copy engine (TMA) moves a box of a matrix between global and shared memory at one thread's
// request. Beyond the matrix it reads zeros. Coordinates here are oriented so that a row is adjacent in memory,
// and their `block` numbers the matrices of a batch.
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

#include "../../../core/layout.hpp"
#include "barrier.hpp"

namespace mfmafrag::detail::hopper {

/// The length of a swizzled line in shared memory.
inline constexpr int swizzled_line_bytes = 128;

/// The engine addresses global memory in units of this size.
inline constexpr int granule_bytes = 16;

/// Describes `size.block` matrices, `stride` elements apart, to the engine, which swizzles boxes whose lines are long
/// enough. False if it cannot take them: they are empty, or their lines do not start on granules.
inline bool describe(CUtensorMap& map, const void* data, int element_bytes, long long ld, long long stride,
                     coordinate size, coordinate box) {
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
         encode(&map, type, 3, const_cast<void*>(data), extents, strides, box_extents, steps,
                CU_TENSOR_MAP_INTERLEAVE_NONE, swizzle, CU_TENSOR_MAP_L2_PROMOTION_L2_128B,
                CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE) == CUDA_SUCCESS;
}

MFMAFRAG_DEVICE void prefetch(const CUtensorMap& map) {
  asm volatile("prefetch.tensormap [%0];" ::"l"(&map) : "memory");
}

/// Starts to copy a box to shared memory. Its bytes count towards `landed`.
MFMAFRAG_DEVICE void load_box(unsigned to, const CUtensorMap& map, coordinate at, barrier landed) {
  asm volatile(
      "cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes"
      " [%0], [%1, {%2, %3, %4}], [%5];" ::"r"(to),
      "l"(&map), "r"(at.col), "r"(at.row), "r"(at.block), "r"(landed.address)
      : "memory");
}

/// The same with one read for several blocks of the cluster, each a bit of `ranks`.
MFMAFRAG_DEVICE void multicast_box(unsigned to, const CUtensorMap& map, coordinate at, barrier landed,
                                   unsigned short ranks) {
  asm volatile(
      "cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster"
      " [%0], [%1, {%2, %3, %4}], [%5], %6;" ::"r"(to),
      "l"(&map), "r"(at.col), "r"(at.row), "r"(at.block), "r"(landed.address), "h"(ranks)
      : "memory");
}

/// stmatrix writes four matrices of 8 x 8 elements, each from one register. Every lane addresses one line of one.
template <bool Transposing>
MFMAFRAG_DEVICE void store_matrices(unsigned to, const words<4>& from) {
  if constexpr (Transposing) {
    asm volatile("stmatrix.sync.aligned.m8n8.x4.trans.shared.b16 [%0], {%1, %2, %3, %4};" ::"r"(to), "r"(from[0]),
                 "r"(from[1]), "r"(from[2]), "r"(from[3])
                 : "memory");
  } else {
    asm volatile("stmatrix.sync.aligned.m8n8.x4.shared.b16 [%0], {%1, %2, %3, %4};" ::"r"(to), "r"(from[0]),
                 "r"(from[1]), "r"(from[2]), "r"(from[3])
                 : "memory");
  }
}

/// Shows the engine what this thread has written to shared memory.
MFMAFRAG_DEVICE void publish_to_copy_engine() { asm volatile("fence.proxy.async.shared::cta;" ::: "memory"); }

/// Starts to copy a box from shared memory. It skips what lies beyond the matrix, but by whole granules: if
/// a line ends within one, the padding behind it is overwritten.
MFMAFRAG_DEVICE void store_box(const CUtensorMap& map, coordinate at, unsigned from) {
  asm volatile(
      "cp.async.bulk.tensor.3d.global.shared::cta.bulk_group [%0, {%1, %2, %3}], [%4];"
      "cp.async.bulk.commit_group;" ::"l"(&map),
      "r"(at.col), "r"(at.row), "r"(at.block), "r"(from)
      : "memory");
}

/// Waits until all but this thread's latest `Pending` stores have read their shared memory.
template <int Pending>
MFMAFRAG_DEVICE void wait_for_stores() {
  asm volatile("cp.async.bulk.wait_group.read %0;" ::"n"(Pending) : "memory");
}

}  // namespace mfmafrag::detail::hopper
