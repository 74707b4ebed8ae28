// rocWMMA's mapping of waves to blocks of a matrix, and of coordinates to addresses.
#pragma once

#include "utils.hpp"

namespace rocwmma {

namespace detail {

template <class Layout>
struct data_space {
  static_assert(!__is_same(Layout, void), "rocwmma: a fragment without a data layout has no addresses");
  using Orientation = Layout;
  static constexpr uint32_t MajorIndex = __is_same(Layout, mfmafrag::row_major) ? 0 : 1;
  static constexpr uint32_t MinorIndex = 1 - MajorIndex;

  static MFMAFRAG_CONSTEXPR uint32_t leadingDim(const Coord2d& size) { return get<MinorIndex>(size); }
  static MFMAFRAG_CONSTEXPR uint32_t fromMatrixCoord(const Coord2d& coordinate, uint32_t leading_dimension) {
    return get<MajorIndex>(coordinate) * leading_dimension + get<MinorIndex>(coordinate);
  }
};

}  // namespace detail

/// Gives each wave of the grid one block of a matrix: waves along x go down the rows, and along y across.
/// `blockDim.x` must be a multiple of the wave size.
template <uint32_t Height, uint32_t Width, class T, class Layout>
struct MappingUtil {
  static MFMAFRAG_DEVICE uint32_t laneId() { return threadIdx.x % Constants::AMDGCN_WAVE_SIZE; }
  static MFMAFRAG_DEVICE Coord2d waveCoord() { return in_waves(threadIdx.x, threadIdx.y); }
  static MFMAFRAG_DEVICE Coord2d workgroupDim() { return in_waves(blockDim.x, blockDim.y); }

  static MFMAFRAG_DEVICE Coord2d blockCoord() {
    return make_coord2d(blockIdx.x, blockIdx.y) * workgroupDim() + waveCoord();
  }
  static MFMAFRAG_DEVICE Coord2d blockCoordM(uint32_t row) { return make_coord2d(row, get<1>(blockCoord())); }
  static MFMAFRAG_DEVICE Coord2d blockCoordN(uint32_t column) { return make_coord2d(get<0>(blockCoord()), column); }

  static MFMAFRAG_DEVICE Coord2d matrixCoord(const Coord2d& block = blockCoord()) {
    return block * make_coord2d(Height, Width);
  }
  static MFMAFRAG_DEVICE Coord2d matrixCoordM(uint32_t row) { return make_coord2d(row, get<1>(matrixCoord())); }
  static MFMAFRAG_DEVICE Coord2d matrixCoordN(uint32_t column) { return make_coord2d(get<0>(matrixCoord()), column); }

  static MFMAFRAG_DEVICE uint32_t dataOffset(const Coord2d& coordinate, uint32_t leading_dimension) {
    return detail::data_space<Layout>::fromMatrixCoord(coordinate, leading_dimension);
  }
  template <class Element>
  static MFMAFRAG_DEVICE Element* dataCoord(Element* base, const Coord2d& coordinate, uint32_t leading_dimension) {
    return base + dataOffset(coordinate, leading_dimension);
  }
  template <class Element>
  static MFMAFRAG_DEVICE Element* dataCoord(Element* base, uint32_t leading_dimension) {
    return dataCoord(base, matrixCoord(), leading_dimension);
  }

 private:
  static MFMAFRAG_DEVICE Coord2d in_waves(uint32_t x, uint32_t y) {
    return make_coord2d(x / Constants::AMDGCN_WAVE_SIZE, y);
  }
};

}  // namespace rocwmma
