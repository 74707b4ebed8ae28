/// \file
/// HIP's cooperative groups on the emulator: grids, blocks, tiles of a wave, and a wave's active lanes.
#pragma once

#include "hip_runtime.h"

namespace mfmafrag_emulator::detail {

inline unsigned rank_in(dim3 index, dim3 size) { return (index.z * size.y + index.y) * size.x + index.x; }
inline unsigned count_of(dim3 size) { return size.x * size.y * size.z; }

// It is initialised, before `main`, only in a program that asks for its grid.
template <class>
inline const bool announces_grid = uses_grid_groups = true;

enum class group_scope : std::uint8_t { lanes, block, grid };

// Some lanes of the running wave.
struct lane_set {
  lane_mask lanes = 0;
  unsigned meta_rank = 0, meta_size = 1;

  [[nodiscard]] unsigned rank() const { return __popcll(lanes & __lanemask_lt()); }

  [[nodiscard]] int lane_of(unsigned rank) const {
    lane_mask rest = lanes;
    for (; rank > 0; --rank) rest &= rest - 1;
    return first_lane(rest);
  }

  // The running lane's run of `size`, in a parent of which these lanes are this wave's part.
  [[nodiscard]] lane_set tile(unsigned size, unsigned rank_in_parent, unsigned parent_size) const {
    if (size == 0 || size > wave_size || (size & (size - 1)) != 0)
      stop(device.lane, "a tile of %u threads: give a power of two that is at most the wave's size", size);
    lane_set part{0, rank_in_parent / size, (parent_size + size - 1) / size};
    const unsigned first = rank() / size * size;
    for (unsigned member = first; member < first + size && member < __popcll(lanes); ++member)
      part.lanes |= bit(lane_of(member));
    return part;
  }
};

}  // namespace mfmafrag_emulator::detail

namespace cooperative_groups {

/// Any group. The classes derived from it say which.
class thread_group {
 protected:
  using call_site = mfmafrag_emulator::detail::call_site;
  using scope = mfmafrag_emulator::detail::group_scope;
  using lane_set = mfmafrag_emulator::detail::lane_set;

 public:
  /// \cond
  thread_group(scope kind, unsigned threads, unsigned rank, lane_set members)
      : scope_(kind), size_(threads), rank_(rank), members_(members) {}
  [[nodiscard]] lane_set tile(unsigned threads) const { return members_.tile(threads, rank_, size_); }
  /// \endcond

  [[nodiscard]] unsigned size() const { return size_; }
  [[nodiscard]] unsigned num_threads() const { return size_; }
  [[nodiscard]] unsigned thread_rank() const { return rank_; }
  [[nodiscard]] bool is_valid() const {
    return scope_ != scope::grid || mfmafrag_emulator::detail::device.job->shape.is_cooperative;
  }

  void sync(call_site site = call_site::here()) const {
    using mfmafrag_emulator::detail::device, mfmafrag_emulator::detail::stop;
    if (scope_ == scope::lanes) return __builtin_amdgcn_wave_barrier(site);
    if (!is_valid())
      stop(device.lane, "the grid's barrier at %s:%d needs hipLaunchCooperativeKernel", site.file, site.line);
    device.waits_for_grid |= scope_ == scope::grid;
    __syncthreads(site);
  }

 protected:
  [[nodiscard]] const lane_set& members() const { return members_; }

 private:
  scope scope_;
  unsigned size_, rank_;
  lane_set members_;
};

/// All threads of the block.
class thread_block : public thread_group {
 public:
  thread_block()
      : thread_group(scope::block, mfmafrag_emulator::detail::count_of(blockDim),
                     mfmafrag_emulator::detail::rank_in(threadIdx, blockDim), {mfmafrag_emulator::detail::all_lanes}) {}
  static dim3 group_index() { return blockIdx; }
  static dim3 thread_index() { return threadIdx; }
  static dim3 group_dim() { return blockDim; }
};

/// All threads of the launch. Its `sync` needs `hipLaunchCooperativeKernel`.
class grid_group : public thread_group {
 public:
  explicit grid_group(const thread_block& block = {})
      : thread_group(scope::grid, mfmafrag_emulator::detail::count_of(gridDim) * block.size(),
                     mfmafrag_emulator::detail::rank_in(blockIdx, gridDim) * block.size() + block.thread_rank(), {}) {}
  static dim3 group_dim() { return gridDim; }
};

/// Some lanes of one wave. Ranks, and the bits of a vote, count its members only.
class coalesced_group : public thread_group {
 public:
  /// \cond
  explicit coalesced_group(lane_set lanes) : thread_group(scope::lanes, __popcll(lanes.lanes), lanes.rank(), lanes) {}
  [[nodiscard]] lane_set voting_as_this_lane(bool vote, call_site site) const {
    const unsigned long long votes = __ballot_sync(members().lanes, vote ? 1 : 0, site);
    return {members().lanes & (vote ? votes : ~votes), vote ? 1U : 0U, 2};
  }
  /// \endcond

  [[nodiscard]] unsigned meta_group_rank() const { return members().meta_rank; }
  [[nodiscard]] unsigned meta_group_size() const { return members().meta_size; }

  template <class T>
  [[nodiscard]] T shfl(T value, int rank, call_site site = call_site::here()) const {
    return mfmafrag_emulator::detail::shuffle(value, members().lane_of(static_cast<unsigned>(rank) % size()),
                                              {"a group's shuffle", site, members().lanes});
  }
  template <class T>
  [[nodiscard]] T shfl_up(T value, unsigned distance, call_site site = call_site::here()) const {
    return from_rank_or_own(value, thread_rank() - distance, site);
  }
  template <class T>
  [[nodiscard]] T shfl_down(T value, unsigned distance, call_site site = call_site::here()) const {
    return from_rank_or_own(value, thread_rank() + distance, site);
  }

  [[nodiscard]] unsigned long long ballot(int vote, call_site site = call_site::here()) const {
    const unsigned long long votes = __ballot_sync(members().lanes, vote, site);
    unsigned long long packed = 0;
    for (unsigned rank = 0; rank < size(); ++rank) packed |= (votes >> members().lane_of(rank) & 1) << rank;
    return packed;
  }
  [[nodiscard]] int any(int vote, call_site site = call_site::here()) const { return ballot(vote, site) != 0 ? 1 : 0; }
  [[nodiscard]] int all(int vote, call_site site = call_site::here()) const { return 1 - any(vote == 0 ? 1 : 0, site); }

 protected:
  template <class T>
  [[nodiscard]] T from_rank_or_own(T value, unsigned rank, call_site site) const {
    return shfl(value, static_cast<int>(rank < size() ? rank : thread_rank()), site);
  }
};

/// `Size` adjacent lanes.
template <unsigned Size, class Parent = void>
class thread_block_tile : public coalesced_group {
  static_assert(Size > 0 && Size <= mfmafrag_emulator::detail::wave_size && (Size & (Size - 1)) == 0,
                "a tile's size is a power of two that is at most the wave's size");

 public:
  using coalesced_group::coalesced_group;
  template <class Other>
  thread_block_tile(const thread_block_tile<Size, Other>& other) : coalesced_group(other) {}
  static constexpr unsigned size() { return Size; }
  static constexpr unsigned num_threads() { return Size; }

  template <class T>
  [[nodiscard]] T shfl_xor(T value, unsigned mask, call_site site = call_site::here()) const {
    return from_rank_or_own(value, thread_rank() ^ mask, site);
  }
};

inline thread_block this_thread_block() { return {}; }
template <class T = void>
grid_group this_grid() {
  static_cast<void>(&mfmafrag_emulator::detail::announces_grid<T>);
  return grid_group();
}
inline thread_group this_thread() { return coalesced_group({__lanemask_eq()}); }

inline coalesced_group coalesced_threads(
    mfmafrag_emulator::detail::call_site site = mfmafrag_emulator::detail::call_site::here()) {
  return coalesced_group({__activemask(site)});
}

inline coalesced_group tiled_partition(const thread_group& parent, unsigned size) {
  return coalesced_group(parent.tile(size));
}

template <unsigned Size, class Parent>
thread_block_tile<Size, Parent> tiled_partition(const Parent& parent) {
  return thread_block_tile<Size, Parent>(parent.tile(Size));
}

inline coalesced_group binary_partition(
    const coalesced_group& parent, bool vote,
    mfmafrag_emulator::detail::call_site site = mfmafrag_emulator::detail::call_site::here()) {
  return coalesced_group(parent.voting_as_this_lane(vote, site));
}

inline unsigned group_size(const thread_group& group) { return group.size(); }
inline unsigned thread_rank(const thread_group& group) { return group.thread_rank(); }
inline bool is_valid(const thread_group& group) { return group.is_valid(); }
inline void sync(const thread_group& group,
                 mfmafrag_emulator::detail::call_site site = mfmafrag_emulator::detail::call_site::here()) {
  group.sync(site);
}

}  // namespace cooperative_groups
