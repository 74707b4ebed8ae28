// What a stream refuses. It asks here before it instantiates a schedule, so that a mistake gets one short message.
// Sources and tiles of kinds that are not named here pass, and look after themselves.
#pragma once

#include "../../decoded_source.hpp"
#include "../../mapped.hpp"
#include "../operand/optional_number.hpp"
#include "../product/group_product.hpp"
#include "pass.hpp"

namespace mfmafrag::detail {

enum class stream_fault {
  none,
  threads,
  parts,
  waves_of_products,
  fragment_as_tile,
  no_job,
  source_count,
  no_source,
  values,
  layout,
  lines,
  element,
  depth,
  read,
  no_operands,
  compute,
};

/// Whether there is no fault.
template <stream_fault Fault>
MFMAFRAG_CONSTEXPR bool is_sound() {
  using fault = stream_fault;
  static_assert(Fault != fault::threads,
                "mfmafrag: a stream's block is whole waves, and a power of two; stream_plan counts threads, and "
                "plan_for_waves counts waves");
  static_assert(Fault != fault::parts, "mfmafrag: a plan has one part or two");
  static_assert(Fault != fault::waves_of_products,
                "mfmafrag: a stream of product tiles needs a block of 4, 8 or 16 waves; use shared_tile for fewer");
  static_assert(Fault != fault::fragment_as_tile,
                "mfmafrag: a stream's stages hold tiles, not fragments; write shared_tile<Fragment, Rows, Cols>");
  static_assert(Fault != fault::no_job, "mfmafrag: a stream runs what stream_job gave: stream_job(k, sources...)");
  static_assert(Fault != fault::source_count, "mfmafrag: a stream's job needs one source for each of its tiles");
  static_assert(Fault != fault::no_source,
                "mfmafrag: a job takes sources; pass a matrix or a pointer through rows_of, columns_of or values_of");
  static_assert(Fault != fault::values,
                "mfmafrag: values_of fills a shared_values, and other sources fill tiles; give the sources in the "
                "order of the stream's tiles");
  static_assert(Fault != fault::layout,
                "mfmafrag: a copy does not transpose; give each tile's fragment the layout of its source's view, and "
                "the sources in the order of the stream's tiles");
  static_assert(Fault != fault::lines,
                "mfmafrag: gathered or decoded rows need a row_major tile, and such columns a col_major one");
  static_assert(Fault != fault::element,
                "mfmafrag: a copy does not convert; give each tile's fragment the element type of its source's view, "
                "and convert as you load from the tile");
  static_assert(Fault != fault::depth,
                "mfmafrag: a tile must be as long as the plan's depth along the stream: in its columns for rows_of, "
                "and in its rows for columns_of");
  static_assert(Fault != fault::read,
                "mfmafrag: a stream's function takes an auto step, and then each tile as a const reference");
  static_assert(Fault != fault::no_operands,
                "mfmafrag: a stream's read must return the operands that its compute takes");
  static_assert(Fault != fault::compute,
                "mfmafrag: a stream's compute takes an auto step, and then what its read returned");
  return Fault == fault::none;
}

template <class... Faults>
MFMAFRAG_CONSTEXPR stream_fault first_fault(Faults... faults) {
  stream_fault first = stream_fault::none;
  ((first = first == stream_fault::none ? faults : first), ...);
  return first;
}

MFMAFRAG_CONSTEXPR stream_fault unless(bool holds, stream_fault fault) { return holds ? stream_fault::none : fault; }

template <class Tile>
inline constexpr bool is_product_tile = false;
template <class Reader, unsigned Rows, unsigned Cols, class Second>
inline constexpr bool is_product_tile<shared_tile<Reader, Rows, Cols, Second>> = is_product_reader<Reader>;

template <class Tile>
inline constexpr bool is_bare_fragment = false;
template <class Use, unsigned SizeM, unsigned SizeN, unsigned SizeK, class T, class Layout, class Schedule>
inline constexpr bool is_bare_fragment<fragment<Use, SizeM, SizeN, SizeK, T, Layout, Schedule>> = true;

template <class Tile>
inline constexpr bool holds_values = false;
template <class T, int Count>
inline constexpr bool holds_values<shared_values<T, Count>> = true;

/// Of a source of rows or columns. `View` is void if it has none, and its lines then lie along K.
template <int Depth, class Tile, bool OwnsRows, class View = void>
MFMAFRAG_CONSTEXPR stream_fault fault_of_strip() {
  if constexpr (holds_values<Tile>) {
    return stream_fault::values;
  } else {
    using strip = strip_of<Tile, OwnsRows>;
    constexpr stream_fault of_depth = unless(strip::depth == Depth, stream_fault::depth);
    if constexpr (is_same<View, void>) {
      return detail::first_fault(unless(strip::lines_along_k, stream_fault::lines), of_depth);
    } else {
      return detail::first_fault(
          unless(is_same<typename View::layout_type, typename Tile::layout_type>, stream_fault::layout),
          unless(is_same<typename View::element_type, typename Tile::element_type>, stream_fault::element), of_depth);
    }
  }
}

template <int Depth, class Tile, class Source>
inline constexpr stream_fault fault_of_source = stream_fault::none;
template <int Depth, class Tile, class View, bool OwnsRows>
inline constexpr stream_fault fault_of_source<Depth, Tile, view_source<View, OwnsRows>> =
    fault_of_strip<Depth, Tile, OwnsRows, View>();
template <int Depth, class Tile, class Mapped, bool OwnsRows>
inline constexpr stream_fault fault_of_source<Depth, Tile, mapped_source<Mapped, OwnsRows>> =
    fault_of_strip<Depth, Tile, OwnsRows, Mapped>();
template <int Depth, class Tile, class Fastest, class Plain, bool OwnsRows>
inline constexpr stream_fault fault_of_source<Depth, Tile, gathered_source<Fastest, Plain, OwnsRows>> =
    fault_of_strip<Depth, Tile, OwnsRows>();
template <int Depth, class Tile, int Run, class Load, class Decode, bool OwnsRows>
inline constexpr stream_fault fault_of_source<Depth, Tile, decoded_source<Run, Load, Decode, OwnsRows>> =
    fault_of_strip<Depth, Tile, OwnsRows>();
template <int Depth, class Tile, class Stored>
inline constexpr stream_fault fault_of_source<Depth, Tile, value_source<Stored>> =
    unless(holds_values<Tile>, stream_fault::values);
template <int Depth, class Tile, class T>
inline constexpr stream_fault fault_of_source<Depth, Tile, T*> = stream_fault::no_source;
template <int Depth, class Tile, class T, class Layout>
inline constexpr stream_fault fault_of_source<Depth, Tile, matrix_view<T, Layout>> = stream_fault::no_source;
template <int Depth, class Tile, class T, class Layout>
inline constexpr stream_fault fault_of_source<Depth, Tile, mapped_matrix<T, Layout>> = stream_fault::no_source;
template <int Depth, class Tile, class Mapped>
inline constexpr stream_fault fault_of_source<Depth, Tile, mapped_part<Mapped>> = stream_fault::no_source;

template <class Compute, class Step, class Operands>
inline constexpr bool computes_on = takes_only<void, Compute, Step, const Operands>;
template <class Compute, class Step, class Operands>
inline constexpr bool computes_on<Compute, Step, Operands&> = computes_on<Compute, Step, Operands>;

template <class Plan, class... Tiles>
struct stream_rules {
  /// The host pass has another wave size.
  static constexpr stream_fault of_type = detail::first_fault(
      unless(Plan::threads == even_part(Plan::threads) && (!device_pass || Plan::threads >= wave_size),
             stream_fault::threads),
      unless(Plan::parts == 1 || Plan::parts == 2, stream_fault::parts),
      unless(!device_pass || !(is_product_tile<Tiles> || ...) || Plan::threads % (group_waves * wave_size) == 0,
             stream_fault::waves_of_products),
      unless(!(is_bare_fragment<Tiles> || ...), stream_fault::fragment_as_tile));

  static MFMAFRAG_CONSTEXPR stream_fault of_job(const void* /*other*/) { return stream_fault::no_job; }

  template <class... Sources>
  static MFMAFRAG_CONSTEXPR stream_fault of_job(const job_of<Sources...>* /*job*/) {
    if constexpr (of_type != stream_fault::none) {
      return of_type;
    } else if constexpr (sizeof...(Sources) != sizeof...(Tiles)) {
      return stream_fault::source_count;
    } else {
      return detail::first_fault(fault_of_source<Plan::depth, Tiles, Sources>...);
    }
  }

  template <class Read, class Compute, class Step = stream_step<true>>
  static MFMAFRAG_CONSTEXPR stream_fault of_functions() {
    if constexpr (!takes_only<void, Read, Step, const Tiles...>) {
      return stream_fault::read;
    } else if constexpr (is_same<Compute, computed_in_read>) {
      return stream_fault::none;
    } else {
      using operands = decltype((*pointer_to<Read>())(*pointer_to<Step>(), *pointer_to<const Tiles>()...));
      return is_same<operands, void> ? stream_fault::no_operands
                                     : unless(computes_on<Compute, Step, operands>, stream_fault::compute);
    }
  }
};

}  // namespace mfmafrag::detail
