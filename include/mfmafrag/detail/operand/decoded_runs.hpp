// A workgroup's copy into a shared tile, in which the user's functions load and decode each run of a line.
#pragma once

#include "tile.hpp"

namespace mfmafrag::detail {

/// A function that can be declared first and assigned later, as a copy is in a loop. A lambda allows neither.
template <class Function>
class kept_function {
 public:
  MFMAFRAG_DEVICE void keep(const Function& function) {
    if constexpr (!__is_empty(Function)) detail::copy_bytes(bytes_, &function, sizeof(Function));
  }
  [[nodiscard]] MFMAFRAG_DEVICE const Function& get() const { return *reinterpret_cast<const Function*>(this); }

 private:
  alignas(Function) unsigned char bytes_[sizeof(Function)] = {};
};

/// Loaded bits, which nothing touches until they are asked for. Whatever did would wait for the loads.
template <class Bits>
class kept_bits {
 public:
  MFMAFRAG_DEVICE void keep(const Bits& bits) {
    words<2 * count> raw = {};
    detail::copy_bytes(&raw, &bits, sizeof(Bits));
    MFMAFRAG_UNROLL
    for (int i = 0; i < count; ++i) pairs_[i] = {unpaired_word(raw[2 * i]), raw[2 * i + 1]};
  }

  /// Were the words not opaque, LLVM would start to decode them right after their loads.
  [[nodiscard]] MFMAFRAG_DEVICE Bits get() const {
    words<2 * count> raw;
    MFMAFRAG_UNROLL
    for (int i = 0; i < count; ++i) {
      raw[2 * i] = pairs_[i].even.opaque_value();
      raw[2 * i + 1] = detail::opaque(pairs_[i].odd);
    }
    Bits bits;
    detail::copy_bytes(&bits, &raw, sizeof(Bits));
    return bits;
  }

 private:
  struct pair {
    unpaired_word even = unpaired_word(0);
    unsigned odd = 0;
  };
  static constexpr int count = divide_up(sizeof(Bits), sizeof(words<2>));
  pair pairs_[count];
};

/// `Bits` is what the user's load returns. It has `counted` and `issued` as an `operand_copy` does.
template <int Threads, int Run, class Tile, class Bits, class Decode, class Bounds>
class decoding_copy {
  using element = typename Tile::element_type;
  using place = plane_in_tile<Tile, first_plane<element>>;
  using format = typename place::format;
  using map = run_copy_map<format, Threads, larger(Run, format::chunk)>;
  static constexpr int runs = slots_of<map> / Run;
  static constexpr guard kind = guard_of<typename Tile::layout_type, Bounds>;
  static constexpr bool has_bounds = !is_same<Bounds, unbounded>;
  static constexpr bool cuts_lines = has_bounds && kind != guard::rows;

 public:
  static constexpr int counted = 0;
  int issued = 0;

  /// The last run that exists stands in for those beyond it, so that only empty bounds take a branch.
  template <class Load>
  MFMAFRAG_DEVICE void start(Tile& tile, Load& load, const Decode& decode, Bounds part) {
    data_ = place::start(tile.storage);
    decode_.keep(decode);
    limit_ = place::view::limit(part);
    if constexpr (checking) detail::check_same_in_all_lanes(limit_.row, limit_.col);
    if constexpr (kind == guard::loosely) {
      detail::check_has_an_element(limit_);
    } else if (limit_.row <= 0 || limit_.col <= 0) {
      return;
    }
    constexpr auto offsets = slot_offsets<map, Run>();
    const coordinate origin = detail::lane_origin<map>(wave_in_block());
    MFMAFRAG_UNROLL
    for (int i = 0; i < runs; ++i) {
      const coordinate at = origin + offsets.items[i];
      const Bits bits = load(has_bounds ? smaller(at.row, limit_.row - 1) : at.row,
                             cuts_lines ? smaller(at.col, (limit_.col - 1) & -Run) : at.col);
      held_[i].keep(bits);
    }
  }

  MFMAFRAG_DEVICE void finish() const {
    element decoded[runs][Run];
    MFMAFRAG_UNROLL
    for (int i = 0; i < runs; ++i) decode_.get()(held_[i].get(), decoded[i]);
    staged_copy<element, format, map> staged = {data_, detail::to_words(decoded)};
    if constexpr (has_bounds && kind != guard::loosely) {
      if (!cuts_lines || !(limit_ == place::view::limit(unbounded()))) clear_outside(staged.held);
    }
    staged.finish();
  }

 private:
  MFMAFRAG_DEVICE void clear_outside(registers<map, sizeof(element)>& packed) const {
    constexpr int bytes = sizeof(element), words_in_chunk = chunk_bytes / 4;
    constexpr auto offsets = slot_offsets<map, format::chunk>();
    const coordinate origin = detail::lane_origin<map>(wave_in_block());
    MFMAFRAG_UNROLL
    for (int i = 0; i < static_cast<int>(sizeof(packed) / 4); ++i) {
      const coordinate at = origin + offsets.items[i / words_in_chunk];
      const int bytes_left = cuts_lines ? (limit_.col - at.col) * bytes - i % words_in_chunk * 4 : 4;
      const int kept = at.row < limit_.row ? smaller(larger(bytes_left, 0), 4) : 0;
      packed[i] &= static_cast<unsigned>((1ULL << 8 * kept) - 1);
    }
  }

  element* data_ = nullptr;
  coordinate limit_;
  kept_function<Decode> decode_;
  kept_bits<Bits> held_[runs];
};

template <unsigned Threads, int Run, class Tile, class Load, class Decode, class Bounds>
MFMAFRAG_DEVICE auto decode_to_tile(Tile& tile, Load& load, const Decode& decode, Bounds part) {
  constexpr bool is_plain = !is_encoded<typename Tile::element_type>;
  constexpr bool has_whole_runs =
      Run > 0 && Run == even_part(Run) && oriented<Tile, typename Tile::layout_type>::width % larger(Run, 1) == 0;
  static_assert(is_plain, "mfmafrag: a copy decodes into plain elements; give the shared tile's fragment such a type");
  static_assert(has_whole_runs,
                "mfmafrag: a run is a power of two that divides the length of the tile's rows (or columns, if "
                "col_major); choose a shorter one");
  detail::check_threads_of_copy<Threads>();
  if constexpr (is_plain && has_whole_runs) {
    const auto load_by_value = [&] { return load(0, 0); };
    decoding_copy<Threads, Run, Tile, decltype(load_by_value()), Decode, Bounds> copy;
    copy.start(tile, load, decode, part);
    return copy;
  } else {
    return operand_copy<>();  // So that the message above is the only one.
  }
}

}  // namespace mfmafrag::detail
