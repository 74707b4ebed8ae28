// In memory an operand is a list of planes. A plane is an array with one line for each line of the matrix, where a
// line is a row, or a column if the matrix is column-major. A line of 128 elements takes:
//
//     Element                  Plane 0                 Plane 1
//     float16_t                128 elements
//     int4_t                   64 bytes of codes
//     scaled<float6_e2m3_t>    96 bytes of codes       4 bytes of scales
//     sparse<float16_t>        64 values               16 bytes of indices
//
// Loads, bounds, gathers, shared tiles and copies are written for one plane, and repeated for each. A new kind of
// operand specialises `encoding` and `pointer_traits` here, and `reading` in load.hpp.
#pragma once

#include "../core/layout.hpp"

namespace mfmafrag::detail {

/// An array of `Unit`s that holds `Bits` bits for every `Divisor` elements of the matrix. Beyond the matrix's
/// bounds each of its bytes reads as `Filler`.
template <int Index, class Unit, int Bits = 8 * sizeof(Unit), int Divisor = 1, unsigned char Filler = 0>
struct plane {
  using unit = Unit;
  static constexpr int index = Index;
  static constexpr unsigned char filler_byte = Filler;

  /// The units that so many elements of a line take.
  template <class Count>
  static MFMAFRAG_CONSTEXPR Count units(Count elements) {
    constexpr int denominator = 8 * sizeof(Unit) * Divisor, common = smaller(even_part(Bits), denominator);
    return elements / (denominator / common) * (Bits / common);
  }

  static MFMAFRAG_CONSTEXPR coordinate units(coordinate at) { return {at.row, units(at.col)}; }

  static MFMAFRAG_CONSTEXPR int bytes(int elements) { return units(elements) * static_cast<int>(sizeof(Unit)); }

  static MFMAFRAG_DEVICE Unit filler() {
    using bits = typename list_item<bit_position(sizeof(Unit)),
                                    type_list<unsigned char, unsigned short, unsigned, unsigned long long>>::type;
    return detail::bit_cast<Unit>(static_cast<bits>(Filler * 0x0101010101010101ULL));
  }
};

/// How a matrix of `Element` is stored. A line starts and ends on a multiple of `granule` elements.
template <class Element>
struct encoding {
  using planes = type_list<plane<0, Element>>;
  static constexpr int granule = 1;
};

template <class Element>
using planes_of = typename encoding<remove_const<Element>>::planes;
template <class Element>
using first_plane = typename list_item<0, planes_of<Element>>::type;

/// Packed, scaled and sparse elements are encoded. All others are dense.
template <class Element>
inline constexpr bool is_encoded = encoding<remove_const<Element>>::granule > 1;

/// Where a line of one plane starts, on a multiple of `Alignment` bytes.
template <class Unit, int Alignment>
struct plane_pointer {
  using unit = Unit;
  static constexpr int alignment = Alignment;
  Unit* address;
};

/// What a call's `data` argument points to. A specialisation has the matrix's `element`, which is const if it cannot
/// be written, and `start<Index>(pointer)`, which returns the `plane_pointer` of each plane.
template <class Pointer>
struct pointer_traits {
  static constexpr bool is_pointer = false;
};

template <class T>
struct pointer_traits<T*> {
  static constexpr bool is_pointer = !is_same<remove_const<T>, void>;
  using element = T;

  template <int Index>
  static MFMAFRAG_CONSTEXPR auto start(T* address) {
    return plane_pointer<T, sizeof(T)>{address};
  }
};

}  // namespace mfmafrag::detail
