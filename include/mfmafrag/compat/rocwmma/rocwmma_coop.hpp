// rocWMMA 1's cooperative loads and stores, which version 2 replaced by schedulers. A count of splits is ignored, as
// it is in 1.6.
#pragma once

#include "internal/shares.hpp"

namespace rocwmma {
namespace detail {

inline constexpr uint32_t most_waves = 1024 / Constants::AMDGCN_WAVE_SIZE;

template <class Fragment, class Grid = GetMappingUtil_t<Fragment>>
MFMAFRAG_DEVICE uint32_t wave_in_block() {
  return get<0>(Grid::waveCoord()) * get<1>(Grid::workgroupDim()) + get<1>(Grid::waveCoord());
}

template <class Fragment, class Grid = GetMappingUtil_t<Fragment>>
MFMAFRAG_DEVICE uint32_t waves_in_block() {
  return get<0>(Grid::workgroupDim()) * get<1>(Grid::workgroupDim());
}

}  // namespace detail

/// Loads the share of wave `wave` of `Waves`. It can be transformed and then stored by as many waves, but not
/// multiplied.
template <uint32_t Waves, uint32_t Splits = Waves, class Fragment>
MFMAFRAG_DEVICE void load_matrix_coop_sync(Fragment& frag, const GetDataType_t<Fragment>* data, uint32_t ld,
                                           uint32_t wave) {
  detail::with_share<Fragment, Waves, Waves>(wave, Waves, [&](auto share) { share.load(frag, data, ld, wave); });
}

/// The same for a count that is known only at run time, which takes more code.
template <class Fragment>
MFMAFRAG_DEVICE void load_matrix_coop_sync(Fragment& frag, const GetDataType_t<Fragment>* data, uint32_t ld,
                                           uint32_t wave, uint32_t waves, uint32_t /*splits*/ = 0) {
  detail::with_share<Fragment, 1, detail::most_waves>(wave, waves,
                                                      [&](auto share) { share.load(frag, data, ld, wave); });
}

/// The same for all waves of the block.
template <class Fragment>
MFMAFRAG_DEVICE void load_matrix_coop_sync(Fragment& frag, const GetDataType_t<Fragment>* data, uint32_t ld) {
  rocwmma::load_matrix_coop_sync(frag, data, ld, detail::wave_in_block<Fragment>(), detail::waves_in_block<Fragment>());
}

/// Stores the share of wave `wave` of `Waves`.
template <uint32_t Waves, uint32_t Splits = Waves, class Fragment>
MFMAFRAG_DEVICE void store_matrix_coop_sync(GetDataType_t<Fragment>* data, const Fragment& frag, uint32_t ld,
                                            uint32_t wave) {
  detail::with_share<Fragment, Waves, Waves>(wave, Waves, [&](auto share) { share.store(data, frag, ld, wave); });
}

/// The same for a count that is known only at run time, which takes more code.
template <class Fragment>
MFMAFRAG_DEVICE void store_matrix_coop_sync(GetDataType_t<Fragment>* data, const Fragment& frag, uint32_t ld,
                                            uint32_t wave, uint32_t waves, uint32_t /*splits*/ = 0) {
  detail::with_share<Fragment, 1, detail::most_waves>(wave, waves,
                                                      [&](auto share) { share.store(data, frag, ld, wave); });
}

/// The same for all waves of the block.
template <class Fragment>
MFMAFRAG_DEVICE void store_matrix_coop_sync(GetDataType_t<Fragment>* data, const Fragment& frag, uint32_t ld) {
  rocwmma::store_matrix_coop_sync(data, frag, ld, detail::wave_in_block<Fragment>(),
                                  detail::waves_in_block<Fragment>());
}

}  // namespace rocwmma
