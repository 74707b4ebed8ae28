// Bounds without branches. Each access of a lane is either made whole or left out, and how to leave one out depends on
// the target: NVIDIA has predicates, a buffer descriptor has a range, and otherwise the lane reads somewhere harmless.
#pragma once

#include "../plan/banks.hpp"
#include "transfer.hpp"

namespace mfmafrag::detail {

enum class guard {
  none,     // The bounds need branches, or there are none.
  rows,     // Rows are whole or absent, and absent ones read as the plane's filler.
  chunks,   // An access is made if its first element exists. Others read as the filler; it takes predicates.
  loosely,  // The same, but others may read as anything.
};

/// The bytes that guarded rows may span. A loose access may end a chunk beyond them.
inline constexpr size_t guarded_reach = guarded_span - chunk_bytes;

/// `Count` words whose bytes are all `Filler`.
template <int Count, unsigned char Filler>
MFMAFRAG_CONSTEXPR words<Count> filled_words() {
  words<Count> all = {};
  for (unsigned& word : all.items) word = Filler * 0x01010101U;
  return all;
}

/// A row of fillers in global memory. It is not const, or it would be in another address space than the rows that it
/// stands in for, and the load would have to be a flat one.
template <int Bytes, unsigned char Filler>
MFMAFRAG_DEVICE void* row_of_fillers() {
  alignas(16) static words<divide_up(Bytes, 4)> row = filled_words<divide_up(Bytes, 4), Filler>();
  return &row;
}

/// A `Memory` whose rows are `Width` elements long, and of which only the part above and left of `limit` exists.
template <class Memory, guard Guard, int Width, unsigned char Filler>
struct guarded_rows {
  using element = typename Memory::element;
  static constexpr int alignment = Memory::alignment;
  static constexpr bool strided = false;
  static constexpr address_space space = Memory::space;
  static constexpr bool by_descriptor = row_buffer::exists && Memory::strided && Filler == 0 &&
                                        current_family.global_memory == global_addressing::descriptors;
  Memory memory;
  coordinate limit;

  [[nodiscard]] MFMAFRAG_DEVICE bool has(coordinate at) const {
    return at.row < limit.row && (Guard == guard::rows || at.col < limit.col);
  }

  /// An address that can always be read.
  MFMAFRAG_DEVICE element* operator()(coordinate origin, coordinate offset) const {
    const coordinate at = origin + offset;
    if constexpr (Guard == guard::rows) {
      auto* const fillers = static_cast<element*>(detail::row_of_fillers<Width * sizeof(element), Filler>());
      return (has(at) ? memory(origin, {offset.row, 0}) : fillers + origin.col) + offset.col;
    } else if constexpr (Memory::strided) {
      // In bytes and 32 bits, so that the base can stay in scalar registers.
      const unsigned bytes = has(at) ? (at.row * memory.pitch + at.col) * sizeof(element) : 0;
      using byte = conditional<is_same<element, remove_const<element>>, char, const char>;
      return reinterpret_cast<element*>(reinterpret_cast<byte*>(memory.base) + bytes);
    } else {  // A gather has found an existing row in place of each absent one.
      return memory({origin.row, at.col < limit.col ? at.col : 0}, {offset.row, 0});
    }
  }

  /// The descriptor for one access, to be used with the columns of `offset` alone.
  MFMAFRAG_NODISCARD MFMAFRAG_DEVICE auto buffer(coordinate origin, coordinate offset) const {
    return buffer_for<Memory>(memory.base, memory.pitch, sizeof(element), {origin.row + offset.row, origin.col},
                              has(origin + offset));
  }
};

MFMAFRAG_DEVICE void check_has_an_element(coordinate limit) {
  check(limit.row > 0 && limit.col > 0, "mfmafrag: loose_bounds need a matrix that has an element; use plain bounds");
}

template <guard Guard, int Width, unsigned char Filler, class Memory>
MFMAFRAG_DEVICE guarded_rows<Memory, Guard, Width, Filler> guarded(const Memory& memory, coordinate limit) {
  if constexpr (Guard != guard::rows) detail::check_has_an_element(limit);
  return {detail::checked(memory, limit, access_use::load, guarded_reach), limit};
}

template <class Map, class Memory, guard Guard, int Width, unsigned char Filler, class OriginOf>
MFMAFRAG_DEVICE auto with_rows_found(const guarded_rows<Memory, Guard, Width, Filler>& source, OriginOf origin_of,
                                     int /*rows*/) {
  const auto found = with_rows_found<Map>(source.memory, origin_of, source.limit.row);
  return guarded_rows<remove_const<decltype(found)>, Guard, Width, Filler>{found, source.limit};
}

template <int Size, class Memory, guard Guard, int Width, unsigned char Filler>
MFMAFRAG_DEVICE auto load_access(const guarded_rows<Memory, Guard, Width, Filler>& source, coordinate origin,
                                 coordinate offset) {
  if constexpr (has_predicates && Guard != guard::loosely) {
    auto held = filled_words<divide_up(Size, 4), Filler>();
    if constexpr (Size < 4) held[0] >>= 32 - 8 * Size;
    if (source.has(origin + offset)) held = detail::load_bytes<Size, Memory::alignment>(source.memory(origin, offset));
    return held;
  } else {
    if constexpr (guarded_rows<Memory, Guard, Width, Filler>::by_descriptor) {
      if (buffer_for<Memory>::reaches(source.memory.base)) {
        return source.buffer(origin, offset).template load<Size>({0, offset.col});
      }
    }
    return detail::load_bytes<Size, Memory::alignment>(source(origin, offset));
  }
}

/// A function that gives the address at an offset from `origin`, as one multiply-add. Short of registers, nvcc would
/// take nine instructions to work each out from the matrix's start.
template <class Memory>
MFMAFRAG_NODISCARD MFMAFRAG_DEVICE auto from_own_start(const Memory& memory, coordinate origin) {
  if constexpr (Memory::strided) {
    auto* const first = detail::opaque(memory(origin, {}));
    return [&memory, first](coordinate offset) { return first + size_t{memory.pitch} * offset.row + offset.col; };
  } else {
    return [&memory, origin](coordinate offset) { return memory(origin, offset); };
  }
}

/// Whether the rows that `is_dropped` names read as zeros.
template <class Memory>
inline constexpr bool drops_to_zeros = false;

/// One access of a direct copy; see `copy_chunks_async`.
template <class Memory>
MFMAFRAG_DEVICE void copy_access(char* destination, const Memory& source, coordinate origin, coordinate offset) {
  if constexpr (row_buffer::loads_to_lds && Memory::strided) {
    buffer_for<Memory>(source.base, source.pitch, sizeof(*source.data), origin).load_to_lds(destination, offset);
  } else if constexpr (has_predicates && drops_to_zeros<Memory>) {  // Not from a row of zeros; see below.
    detail::copy_chunks_async<true>(destination, source(origin, offset), !is_dropped(source, offset));
  } else {
    detail::copy_chunks_async(destination, source(origin, offset));
  }
}

template <class Memory, guard Guard, int Width, unsigned char Filler>
MFMAFRAG_DEVICE void copy_access(char* destination, const guarded_rows<Memory, Guard, Width, Filler>& source,
                                 coordinate origin, coordinate offset) {
  if constexpr (has_predicates) {
    // These copies pass no L1 cache, so the absent lanes of a whole grid would queue for one harmless place.
    static_assert(Filler == 0);
    bool has_row = offset.row < source.limit.row - origin.row;
    if constexpr (drops_to_zeros<Memory>) has_row = has_row && !is_dropped(source.memory, offset);
    constexpr bool writes_zeros = Guard != guard::loosely || drops_to_zeros<Memory>;
    detail::copy_chunks_async<writes_zeros>(destination, detail::from_own_start(source.memory, origin)(offset),
                                            has_row && source.has({0, origin.col + offset.col}));
  } else if constexpr (row_buffer::loads_to_lds && guarded_rows<Memory, Guard, Width, Filler>::by_descriptor) {
    source.buffer(origin, offset).load_to_lds(destination, {0, offset.col});
  } else {
    detail::copy_chunks_async(destination, source(origin, offset));
  }
}

}  // namespace mfmafrag::detail
