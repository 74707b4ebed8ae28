// The mfmafrag::fragment that has rocWMMA's order of x, and its views of the registers. The order is part of the
// schedule, so that the results of mfmafrag's functions keep it.
#pragma once

#include "order.hpp"
#include "pack_util.hpp"

#include "../../../mma.hpp"
#include "../../../transform.hpp"
#include "../../../vector.hpp"

namespace rocwmma::detail {

/// rocWMMA has no wave of 64 on RDNA, so there the library's own order stays.
inline constexpr bool target_has_order =
    core::wave_size == 32 || core::is_mfma(core::current_isa) || !mfmafrag::current_target().has_matrix_cores();

template <class Schedule>
struct ordered : Schedule {
  /// The same for both memory layouts, so that `apply_data_layout` keeps the schedule.
  template <bool ColumnMajor>
  static constexpr core::arrangement arranged = core::arrangement::tiles;
};

template <class Schedule>
inline constexpr bool is_ordered = false;
template <class Schedule>
inline constexpr bool is_ordered<ordered<Schedule>> = true;

template <core::operand_role Role, int SizeM, int SizeN, int SizeK, int Bytes, bool ColumnMajor, int Waves>
struct ordered_map {
  static constexpr fragment_kind kind = {Role, SizeM, SizeN, SizeK, Bytes, ColumnMajor, Waves};
  static constexpr core::layout value = rocwmma_layout(mfmafrag::current_target(), kind);
};

template <class Use, int SizeM, int SizeN, int SizeK, class T, class Layout, class Schedule>
using ordered_map_for = ordered_map<core::role_of<Use>, SizeM, SizeN, SizeK, sizeof(T),
                                    is_same_v<Layout, mfmafrag::col_major>, core::even_part(Schedule::waves)>;

template <class Use, int SizeM, int SizeN, int SizeK, class T, class Layout, class Schedule>
using map_for = conditional_t<target_has_order, ordered_map_for<Use, SizeM, SizeN, SizeK, T, Layout, Schedule>,
                              core::map_for<Use, is_same_v<Use, mfmafrag::matrix_b> ? SizeK : SizeM,
                                            is_same_v<Use, mfmafrag::matrix_a> ? SizeK : SizeN, T, Layout, Schedule>>;

template <class Fragment>
inline constexpr fragment_kind kind_of =
    ordered_map_for<typename Fragment::use_type, Fragment::m, Fragment::n, Fragment::k, typename Fragment::element_type,
                    typename Fragment::layout_type, typename Fragment::schedule_type>::kind;

/// Whether a fragment is one that rocWMMA has, and so has its order.
template <class Fragment>
inline constexpr bool has_order = target_has_order && is_ordered<typename Fragment::schedule_type> &&
                                  is_in_rocwmma(kind_of<Fragment>, core::wave_size);

template <class Fragment>
MFMAFRAG_CONSTEXPR core::coordinate padded_size() {
  constexpr fragment_kind kind = kind_of<Fragment>;
  return has_order<Fragment> ? padded(kind, core::wave_size).size() : kind.size();
}

/// The same elements in the same lanes, in the slots that `Result` has for them. Unlike `relayout` this copies them one
/// by one, so the compiler sees when two such steps cancel.
template <class Result, class Fragment>
MFMAFRAG_DEVICE Result reslotted(const Fragment& frag) {
  constexpr core::digits from = core::map_of<Fragment>::value.element;
  if constexpr (from == core::map_of<Result>::value.element) {
    return core::with_same_slots<Result>(frag);
  } else {
    constexpr auto offsets = core::slot_offsets<core::map_of<Result>>();
    Result result;
    MFMAFRAG_UNROLL
    for (int i = 0; i < Result::num_elements; ++i) {
      result.x[i] = frag.x[core::index_of<core::map_of<Fragment>, &core::layout::element>(offsets[i])];
    }
    return result;
  }
}

/// What is multiplied. Its lanes hold the same rectangles as in rocWMMA's order, but for gfx11's duplicates.
using whole_runs = core::one_wave<core::arrangement::whole_runs>;

template <class Fragment>
MFMAFRAG_CONSTEXPR bool is_whole_tiles() {
  return has_order<Fragment> && Fragment::k % 16 == 0 && core::map_of<Fragment>::value.lane.list[0].extent == 16;
}

template <class Left, class Right>
MFMAFRAG_CONSTEXPR bool takes_swapped_halves() {
  return core::current_family.spread == core::operand_spread::duplicated && is_whole_tiles<Left>() &&
         is_whole_tiles<Right>() &&
         core::product<typename Left::element_type, typename Right::element_type>::is_native(
             mfmafrag::current_target());
}

/// gfx11's operand. For each instruction a lane has its own eight values along K, and then those of the lane 16 away.
///
/// The two halves of the wave thus meet K in different orders, the same in A and B. AMD's manual asks for true
/// duplicates, which would take two selects more for each register. rocWMMA relies on their not being needed.
template <class Fragment>
MFMAFRAG_DEVICE auto with_swapped_halves(const Fragment& frag) {
  using along_k = conditional_t<is_same_v<typename Fragment::use_type, mfmafrag::matrix_a>, mfmafrag::row_major,
                                mfmafrag::col_major>;
  const auto own = core::to_words(mfmafrag::apply_data_layout<along_k>(frag).x);
  constexpr int count = sizeof(own) / 4, half = 8 * core::bytes_of<Fragment> / 4;
  core::words<2 * count> both;
  MFMAFRAG_UNROLL
  for (int i = 0; i < count; ++i) {
    // One load has bytes for two instructions. If LLVM sees that, it copies all of the load and then overwrites half.
    const unsigned word = half < 4 ? core::opaque(own[i]) : own[i];
    both[i / half * half + i] = word;
    both[i / half * half + i + half] = core::read_lane(word, core::lane_id() ^ 16);
  }
  core::with_schedule<Fragment, whole_runs> operand;
  core::from_words(operand.x, both);
  return operand;
}

/// The most common map whose rows or columns lie as the fragment's do, so that more fragments share a type of vector.
template <class Fragment, core::axis Kept, class Usual>
struct vector_source {
  template <class Map>
  static constexpr bool fits =
      core::projected_map<Map, Kept>::value == core::projected_map<core::map_of<Fragment>, Kept>::value;
  using of_whole_runs = core::map_for<typename Fragment::use_type, Kept == core::axis::row ? Fragment::rows : 1,
                                      Kept == core::axis::col ? Fragment::cols : 1,
                                      conditional_t<core::bytes_of<Fragment> == 8, double, float>, void, whole_runs>;
  using type =
      conditional_t<fits<Usual>, Usual, conditional_t<fits<of_whole_runs>, of_whole_runs, core::map_of<Fragment>>>;
};

template <class T, uint32_t Count>
struct storage_traits {
  static constexpr uint32_t Size = Count;
  using AccessT = VecT<T, Count>;
  /// A tiny cooperative share does not fill a register, and so is not packed.
  using StorageT = conditional_t<Count % PackTraits<T>::PackRatio == 0,
                                 VecT<typename PackTraits<T>::PackedT, Count / PackTraits<T>::PackRatio>, AccessT>;
};

}  // namespace rocwmma::detail

namespace mfmafrag {
namespace detail {

template <class Schedule>
struct order_of<rocwmma::detail::ordered<Schedule>> {
  using native = Schedule;
  template <class Fragment>
  using map = rocwmma::detail::map_for<typename Fragment::use_type, Fragment::m, Fragment::n, Fragment::k,
                                       typename Fragment::element_type, typename Fragment::layout_type, Schedule>;
  template <class Fragment, axis Kept, class Usual>
  using vector_map = typename rocwmma::detail::vector_source<Fragment, Kept, Usual>::type;

  template <mixing Mixing, class Result, class Left, class Right, class Start>
  static MFMAFRAG_DEVICE void multiply_add(Result& d, const Left& a, const Right& b, const Start& c) {
    using common = conditional<rocwmma::detail::target_has_order, rocwmma::detail::whole_runs, Schedule>;
    if constexpr (rocwmma::detail::takes_swapped_halves<Left, Right>()) {
      detail::multiply_in_order_of<common, Mixing>(d, rocwmma::detail::with_swapped_halves(a),
                                                   rocwmma::detail::with_swapped_halves(b), c);
    } else {
      detail::multiply_in_order_of<common, Mixing>(d, a, b, c);
    }
  }
};

}  // namespace detail

template <class Use, unsigned SizeM, unsigned SizeN, unsigned SizeK, class T, class Layout, class Schedule>
struct fragment<Use, SizeM, SizeN, SizeK, T, Layout, rocwmma::detail::ordered<Schedule>> {
 private:
  using native = fragment<Use, SizeM, SizeN, SizeK, T, Layout, Schedule>;
  using map = rocwmma::detail::map_for<Use, SizeM, SizeN, SizeK, T, Layout, Schedule>;
  static constexpr bool is_native_order = map::value == detail::map_of<native>::value;

  template <class Native>
  using viewed_as = detail::conditional<is_native_order, Native&, native>;

  template <class Native, class Self>
  static MFMAFRAG_DEVICE viewed_as<Native> as_native(Self& self) {
    if constexpr (is_native_order) {
      return reinterpret_cast<Native&>(self);
    } else {
      return mfmafrag::apply_fragment<native>(self);
    }
  }

 public:
  using use_type = Use;
  using element_type = T;
  using layout_type = Layout;
  using schedule_type = rocwmma::detail::ordered<Schedule>;

  static constexpr unsigned m = SizeM, n = SizeN, k = SizeK, rows = native::rows, cols = native::cols;
  static constexpr int num_elements = detail::slots_of<map>;

  using Traits = rocwmma::detail::storage_traits<T, num_elements>;
  /// These count the registers of all cooperating waves.
  struct IOTraits {
    static constexpr unsigned UnpackedSize = num_elements * Schedule::waves;
    static constexpr unsigned PackedSize = detail::divide_up(UnpackedSize, rocwmma::PackTraits<T>::PackRatio);
    static constexpr unsigned PackedVRegCount = detail::divide_up(UnpackedSize * sizeof(T), 4);
    static constexpr unsigned UnpackedVRegCount = PackedVRegCount * rocwmma::PackTraits<T>::PackRatio;
    static constexpr unsigned ThreadsPerIO = detail::wave_size;
    static constexpr unsigned ElementCount = UnpackedSize * ThreadsPerIO;
  };

  union {
    T x[num_elements];
    typename Traits::AccessT mAccess;
    typename Traits::StorageT mStorage;
  };

  fragment() = default;
  MFMAFRAG_DEVICE fragment(const native& other) : fragment(mfmafrag::apply_fragment<fragment>(other)) {}

  /// A reference where the two orders agree, and otherwise a copy.
  MFMAFRAG_DEVICE operator viewed_as<native>() { return as_native<native>(*this); }
  MFMAFRAG_DEVICE operator viewed_as<const native>() const { return as_native<const native>(*this); }

  MFMAFRAG_DEVICE T& operator[](unsigned i) { return x[i]; }
  MFMAFRAG_DEVICE const T& operator[](unsigned i) const { return x[i]; }
  MFMAFRAG_DEVICE typename Traits::StorageT& operator*() { return mStorage; }
  MFMAFRAG_DEVICE const typename Traits::StorageT& operator*() const { return mStorage; }
};

}  // namespace mfmafrag
