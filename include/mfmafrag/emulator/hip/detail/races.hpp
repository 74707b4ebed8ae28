// Finds two waves that touch the same byte of LDS with no barrier between, and reads of bytes that nobody wrote.
//
// Between two barriers each wave has one turn. Every call path that touches LDS in a turn takes the next number, its
// stamp, and each byte keeps the stamps of its first read, write and atomic since the barrier. So a stamp's size tells
// whose it is: from `turn_start` on the running wave's, from `epoch_start` on that of a wave which ran since the last
// barrier, and from `block_start` on this block's. Nothing is ever cleared.
#pragma once

#include "lds.hpp"
#include "settings.hpp"

namespace mfmafrag_emulator::detail {

enum class touch : std::uint8_t { read, write, atomic, repeat };
inline constexpr const char* touch_verbs[] = {"reads", "writes", "updates", "writes"};
inline constexpr const char* touched_verbs[] = {"read", "wrote", "updated"};

// The write stamp of a byte that a direct copy has yet to deliver.
inline constexpr std::uint32_t in_flight = UINT32_MAX;

// One instruction's data on its way to LDS. A wave lists them from the newest to the oldest.
struct pending_copy {
  pending_copy* older;
  call_path* path;
  touch kind;
  unsigned bytes;
  char* destination[wave_size];  // Null for an inactive lane.
  char data[wave_size][16];
};

struct stamp_owner {
  int wave;
  const call_path* path;
};

struct lds_clock {
  std::uint32_t now = 1, block_start = 1, epoch_start = 1, turn_start = 1;
  std::vector<stamp_owner>* owners = nullptr;  // Of the stamps from `epoch_start` on.
};

inline thread_local lds_clock clock_of_lds;

inline void start_turn() { clock_of_lds.turn_start = clock_of_lds.now; }

inline void start_epoch() {
  clock_of_lds.epoch_start = clock_of_lds.now;
  clock_of_lds.owners->clear();
}

inline void start_block() {
  lds_clock& clock = clock_of_lds;
  if (clock.owners == nullptr) clock.owners = new std::vector<stamp_owner>;
  if (clock.now > in_flight / 2) {
    clock.now = 1;
    for (lds_region& variable : lds().variables) variable.stamps.plane = 0;
    lds().dynamic.stamps.plane = 0;
  }
  clock.block_start = clock.now;
}

inline std::uint32_t new_stamp(call_path& path) {
  clock_of_lds.owners->push_back({device.wave, &path});
  return path.stamp = clock_of_lds.now++;
}

using four_stamps __attribute__((vector_size(16))) = std::uint32_t;

MFMAFRAG_EMULATOR_INLINE four_stamps load_stamps(const std::uint32_t* first) {
  four_stamps stamps;
  __builtin_memcpy(&stamps, first, sizeof(stamps));
  return stamps;
}

// The stamp of that byte.
MFMAFRAG_EMULATOR_INLINE std::uint32_t& stamp_of(const lds_region& region, touch kind, std::size_t byte) {
  const stamp_table& table = region.stamps;
  return table.cells[static_cast<std::size_t>(kind) * table.plane + (byte >> table.shift)];
}

// Gives the table room for the whole region, and cells of 1 << `shift` bytes.
inline void resize_stamps(lds_region& region, int shift) {
  const stamp_table old = region.stamps;
  const std::size_t plane = (region.bytes >> shift) + 4;
  region.stamps = {new std::uint32_t[3 * plane](), plane, shift, old.has_atomics};
  for (std::size_t byte = 0; byte < region.bytes && byte >> old.shift < old.plane; ++byte) {
    for (std::size_t kind = 0; kind < 3; ++kind)
      stamp_of(region, static_cast<touch>(kind), byte) = old.cells[kind * old.plane + (byte >> old.shift)];
  }
  delete[] old.cells;
}

inline stamp_owner owner_of_copy_to(const char* byte) {
  for (int wave = 0; wave < max_block_threads / wave_size; ++wave) {
    for (const pending_copy* copy = device.block->waves[wave].copies; copy != nullptr; copy = copy->older) {
      for (const char* destination : copy->destination) {
        if (address_range{address_of(destination), copy->bytes}.holds(address_of(byte))) return {wave, copy->path};
      }
    }
  }
  return {device.wave, nullptr};
}

// Decides about one byte that looks suspect.
inline void judge_byte(lds_region& region, std::size_t byte, touch kind, const call_path& path, bool is_copy) {
  const lds_clock& clock = clock_of_lds;
  const char* const verb = touch_verbs[static_cast<int>(kind)];
  const std::uint32_t written = stamp_of(region, touch::write, byte);
  if (written == in_flight && !settings().allows_races) {
    const auto [wave, copy] = owner_of_copy_to(region.memory + byte);
    if (copy == nullptr || (is_copy && wave == device.wave)) return;  // A wave's copies land in order.
    stop(device.lane,
         "race on LDS: wave %d %s byte %zu of %s at %s, and wave %d has not waited for its copy to it at %s%s",
         device.wave, verb, byte, region.name().c_str(), source_line(path).c_str(), wave, source_line(*copy).c_str(),
         gfx1250 ? "" : ". Here vmcnt counts only such copies, so leave other loads out of a wait's count");
  }
  for (const touch earlier : {touch::write, touch::atomic, touch::read}) {
    const std::uint32_t stamp = stamp_of(region, earlier, byte);
    const bool conflicts = earlier != kind || kind == touch::write;
    if (!conflicts || stamp < clock.epoch_start || stamp >= clock.turn_start || settings().allows_races) continue;
    const stamp_owner other = (*clock.owners)[stamp - clock.epoch_start];
    stop(device.lane, "race on LDS: wave %d %s byte %zu of %s at %s, and wave %d %s it at %s, with no barrier between",
         device.wave, verb, byte, region.name().c_str(), source_line(path).c_str(), other.wave,
         touched_verbs[static_cast<int>(earlier)], source_line(*other.path).c_str());
  }
  if (kind == touch::write || written >= clock.block_start || settings().allows_unwritten_lds) return;
  if (stamp_of(region, touch::atomic, byte) >= clock.block_start) return;
  // Not every write is seen, so the bytes around must also be as they were.
  const std::size_t width = device.job->sees.every_access ? 2 : 8, from = byte / width * width;
  const std::size_t to = from + width < region.watched_end() ? from + width : region.watched_end();
  if (to - from >= (width == 2 ? 2 : 4) && region.is_fresh(from, to) && lds().unwritten.path == nullptr)
    lds().unwritten = {&region, byte, device.wave, device.lane, &path};
}

MFMAFRAG_EMULATOR_UNCHECKED inline void note_lds_access(lds_region& region, std::size_t offset, std::size_t bytes,
                                                        touch kind, call_path& path, bool is_copy = false) {
  const lds_clock& clock = clock_of_lds;
  const bool is_stamped = path.stamp - clock.turn_start < clock.now - clock.turn_start;
  const std::uint32_t stamp = is_stamped ? path.stamp : new_stamp(path);
  const std::uint32_t epoch = clock.epoch_start, others = clock.turn_start - epoch;
  stamp_table& table = region.stamps;
  const int shift = (offset | bytes) % 4 == 0 ? table.shift : 0;
  if (shift != table.shift || (region.bytes >> shift) + 4 > table.plane) resize_stamps(region, shift);
  table.has_atomics |= kind == touch::atomic;
  std::uint32_t* const cells = table.cells + (offset >> shift);
  const std::size_t count = bytes >> shift;
  for (std::size_t at = 0; at < count; at += 4) {
    const auto inside = four_stamps{0, 1, 2, 3} < static_cast<std::uint32_t>(count - at);
    const four_stamps written = load_stamps(cells + table.plane + at);
    auto suspect = (written - epoch < others) | (written == in_flight);
    if (table.has_atomics) suspect |= load_stamps(cells + 2 * table.plane + at) - epoch < others;
    if (kind != touch::read) suspect |= load_stamps(cells + at) - epoch < others;
    if (kind != touch::write) suspect |= written < clock.block_start;
    suspect &= inside;
    if ((suspect[0] | suspect[1] | suspect[2] | suspect[3]) != 0) {
      for (std::size_t cell = at; cell < count && cell < at + 4; ++cell)
        judge_byte(region, offset + (cell << shift), kind, path, is_copy);
    }
    std::uint32_t* const own = cells + static_cast<std::size_t>(kind) * table.plane + at;
    const four_stamps before = load_stamps(own), after = (inside & (before < epoch)) ? four_stamps{} + stamp : before;
    __builtin_memcpy(own, &after, sizeof(after));
  }
}

// Whether the unwritten bytes of a read may all be a struct's padding: each run of them ends at a multiple of more than
// its length, and something is written.
inline bool may_be_padding(const lds_region& region, std::size_t offset, std::size_t bytes) {
  std::size_t run = 0;
  for (std::size_t byte = offset; byte <= offset + bytes; ++byte) {
    const auto has = [&](touch kind) { return stamp_of(region, kind, byte) >= clock_of_lds.block_start; };
    if (byte < offset + bytes && !has(touch::write) && !has(touch::atomic) && region.is_fresh(byte, byte + 1)) {
      ++run;
    } else {
      if (run > 0 && (run == bytes || run >= (byte & -byte))) return false;
      run = 0;
    }
  }
  return true;
}

// Waits until all waves have had their turns, since a write that comes later makes it a race.
inline void report_unwritten_read() {
  const auto& [region, byte, wave, lane, path] = lds().unwritten;
  if (path == nullptr) return;
  device.wave = wave;
  stop(lane, "reads byte %zu of %s at %s, which nothing in this block has written", byte, region->name().c_str(),
       source_line(*path).c_str());
}

}  // namespace mfmafrag_emulator::detail
