// Finds two accesses to a byte of global memory that nothing orders, of which one writes. Only --strict looks.
//
// Each byte keeps its earliest read, write and atomic that no later one of that kind is ordered after. Since lanes,
// waves and blocks run in turn, that is the one with which the next access is least likely to be ordered.
#pragma once

#include "allocations.hpp"
#include "launch_order.hpp"
#include "races.hpp"

namespace mfmafrag_emulator::detail {

class global_races {
 public:
  launch_order order;

  void forget() {
    order.forget();
    for (const page& each : pages_) std::free(each.bytes);
    pages_.clear();
  }

  // For memory that has been freed.
  void forget(const address_range& range) {
    for (std::size_t byte = 0; byte < range.bytes; ++byte) marks_of(range.begin + byte) = {};
  }

  MFMAFRAG_EMULATOR_UNCHECKED void note(std::uintptr_t address, std::size_t bytes, touch kind, call_path& path) {
    if (order.size() == most_accesses) forget();
    const std::uint32_t own = (order.note(path) + 1) * wave_size + device.lane;
    marks* byte = nullptr;
    marks before{{1}}, after{};  // No byte has the first. Its neighbours mostly have the same marks as a byte.
    for (std::uintptr_t at = address; at < address + bytes; ++at, ++byte) {
      if (byte == nullptr || at % page_bytes == 0) byte = &marks_of(at);
      if (byte->of[0] != before.of[0] || byte->of[1] != before.of[1] || byte->of[2] != before.of[2]) {
        before = after = *byte;
        if (judge(before, at, kind, path)) after.of[static_cast<int>(kind)] = own;
      }
      *byte = after;
    }
  }

 private:
  static constexpr std::size_t page_bytes = 16 << 10, most_accesses = 1 << 24;

  // For each kind of touch, an access's index from 1 on, and its lane.
  struct marks {
    std::uint32_t of[3];
  };

  struct page {
    std::uintptr_t number;
    marks* bytes;
  };

  marks& marks_of(std::uintptr_t address) {
    const std::uintptr_t number = address / page_bytes;
    const page* const pages = pages_.data();
    const auto count = static_cast<std::ptrdiff_t>(pages_.size());
    const std::ptrdiff_t at =
        index_of_first(count, [&](std::ptrdiff_t index) { return pages[index].number >= number; });
    if (at == count || pages[at].number != number)
      pages_.insert(pages_.begin() + at, {number, static_cast<marks*>(std::calloc(page_bytes, sizeof(marks)))});
    return pages_[at].bytes[address % page_bytes];
  }

  // Stops at a race, and otherwise returns whether this access replaces the earlier one of its kind.
  bool judge(const marks& earlier, std::uintptr_t address, touch kind, const call_path& path) {
    bool replaces = true;
    for (int index = 0; index < 3; ++index) {
      if (earlier.of[index] == 0) continue;
      const auto other_kind = static_cast<touch>(index);
      const wave_access& other = order[earlier.of[index] / wave_size - 1];
      const int lane = static_cast<int>(earlier.of[index] % wave_size);
      const bool is_own_wave = launch_order::is_since_meeting(other);
      if (is_own_wave ? lane == device.lane : order.is_before_wave(other)) continue;
      // If one instruction's lanes all write a byte, one of them wins.
      if (other_kind == kind && (kind != touch::write || is_own_wave)) {
        replaces = false;
        continue;
      }
      const allocation* owner = find_allocation(address);
      const std::string place = owner == nullptr ? "a byte"
                                                 : "byte " + std::to_string(address - owner->begin) +
                                                       " of a block of " + std::to_string(owner->bytes);
      const dim3 grid = device.job->shape.grid;
      stop(
          device.lane,
          "race on global memory: this lane %s %s at %s, and block (%u, %u, %u), wave %d, lane %d %s it at %s, with %s",
          touch_verbs[static_cast<int>(kind)], place.c_str(), source_line(path).c_str(),
          static_cast<unsigned>(other.block % grid.x), static_cast<unsigned>(other.block / grid.x % grid.y),
          static_cast<unsigned>(other.block / grid.x / grid.y), other.wave, lane, touched_verbs[index],
          source_line(*other.path).c_str(),
          is_own_wave                               ? "no fence between"
          : other.block == this_worker.value->block ? "no barrier between"
                                                    : "no __threadfence and atomic between");
    }
    return replaces;
  }

  std::vector<page> pages_;  // By number.
};

inline global_races& races_of_launch(std::uint64_t serial) {
  static std::uint64_t latest = 0;
  static global_races& races = *new global_races;
  if (latest != serial) races.forget();
  latest = serial;
  return races;
}

// Only a block that has its turn may call it.
MFMAFRAG_EMULATOR_ENTRY void prepare_global_races(const launch_job& job) {
  global_races& races = races_of_launch(job.serial);
  device.races = settings().allows_races ? nullptr : &races;
}

// The running lane has made a fence, or a read or write that is atomic or volatile.
MFMAFRAG_EMULATOR_ENTRY MFMAFRAG_EMULATOR_UNCHECKED void note_fence(reach farthest) {
  if (device.races == nullptr) return;
  const unobserved unseen;
  device.races->order.fence(farthest);
}

MFMAFRAG_EMULATOR_ENTRY MFMAFRAG_EMULATOR_UNCHECKED void note_signal(touch kind) {
  if (device.races == nullptr) return;
  const unobserved unseen;
  if (kind != touch::read) device.races->order.release();
  if (kind != touch::write) device.races->order.acquire();
}

}  // namespace mfmafrag_emulator::detail
