// Which accesses of a launch are ordered before the running lane's, on any card. Only --strict asks.
//
// Blocks then run one at a time. An access is ordered before another by its wave's program, by a barrier, or by being
// published: a fence follows it, then an atomic or volatile write, and the other wave then makes an atomic or volatile
// read. That read may be of any address, which can hide a race but never invents one.
#pragma once

#include "state.hpp"

namespace mfmafrag_emulator::detail {

// How far a fence reaches.
enum class reach : std::uint8_t { block, device };

// The accesses that a wave makes at one place between two of its meetings.
struct wave_access {
  const call_path* path;
  std::uint64_t block, meetings;
  std::uint32_t phase, barriers;
  int wave;
  std::uint64_t published[2] = {};  // When, for each reach; 0 if it is not.
};

class launch_order {
 public:
  [[nodiscard]] const wave_access& operator[](std::uint32_t index) const { return accesses_[index]; }
  [[nodiscard]] std::size_t size() const { return accesses_.size(); }

  // Makes room, at the price of the races with what has happened so far.
  void forget() {
    accesses_.clear();
    for (auto& each : blocks_) each = {};
  }

  // The index of the running wave's access at `path`.
  std::uint32_t note(call_path& path) {
    if (path.access < size() && accesses_[path.access].path == &path && is_since_meeting(accesses_[path.access]))
      return path.access;
    const worker& self = *this_worker.value;
    path.access = static_cast<std::uint32_t>(size());
    accesses_.push_back({&path, self.block, this_wave().meetings, static_cast<std::uint32_t>(self.phase),
                         device.block->barriers, device.wave});
    for (stage& each : own().stages) each.unfenced.push_back(path.access);
    return path.access;
  }

  // Whether the running wave made it, and its lanes have not met since.
  [[nodiscard]] static bool is_since_meeting(const wave_access& access) {
    return access.block == this_worker.value->block && access.wave == device.wave &&
           access.meetings == this_wave().meetings;
  }

  [[nodiscard]] bool is_before_wave(const wave_access& access) {
    const worker& self = *this_worker.value;
    if (access.phase < self.phase || (access.block == self.block && is_known_to_wave(access))) return true;
    const std::uint64_t published =
        access.published[static_cast<int>(access.block == self.block ? reach::block : reach::device)];
    return published != 0 && published <= own().acquired[device.wave];
  }

  void fence(reach farthest) {
    for (int index = 0; index <= static_cast<int>(farthest); ++index) {
      stage& each = own().stages[index];
      take_known(each.unfenced, [&](std::uint32_t access) { each.fenced.push_back(access); });
    }
  }

  void release() {
    ++now_;
    for (int index = 0; index < 2; ++index)
      take_known(own().stages[index].fenced, [&](std::uint32_t access) { accesses_[access].published[index] = now_; });
  }

  void acquire() { own().acquired[device.wave] = own().latest = now_; }

  void pass_barrier() {
    for (std::uint64_t& acquired : own().acquired) acquired = own().latest;
  }

  void end_block() { own() = {}; }

 private:
  struct stage {
    std::vector<std::uint32_t> unfenced, fenced;
  };

  struct block_order {
    stage stages[2];  // For each reach.
    std::uint64_t acquired[max_block_threads / wave_size] = {}, latest = 0;
  };

  block_order& own() { return blocks_[this_worker.value - pool.workers]; }

  // For one of the running block.
  [[nodiscard]] bool is_known_to_wave(const wave_access& access) {
    const std::uint64_t published = access.published[static_cast<int>(reach::block)];
    return access.wave == device.wave || access.barriers != device.block->barriers ||
           (published != 0 && published <= own().acquired[device.wave]);
  }

  template <class Take>
  void take_known(std::vector<std::uint32_t>& from, Take take) {
    std::size_t kept = 0;
    for (const std::uint32_t access : from)
      is_known_to_wave(accesses_[access]) ? take(access) : void(from[kept++] = access);
    from.resize(kept);
  }

  std::vector<wave_access> accesses_;
  block_order blocks_[max_workers];
  std::uint64_t now_ = 0;
};

}  // namespace mfmafrag_emulator::detail
