// Runs a kernel that copies matrices through fragments, and compares what comes out.
#pragma once

#include <mfmafrag/mfmafrag.hpp>
#include <support/test.hpp>

namespace copies {

template <class Fragment>
constexpr support::order order_of =
    std::is_same_v<typename Fragment::layout_type, mfmafrag::col_major> ? support::order::col_major
                                                                        : support::order::row_major;

template <class T>
using kernel = void (*)(const T* in, unsigned in_ld, T* out, unsigned out_ld);

/// Gives the kernel random integers, which every element type holds exactly, with odd strides.
template <class T>
std::string errors(kernel<T> copy, dim3 block, int rows, int cols, support::order from, support::order to,
                   bool transposes = false) {
  const support::matrix values = support::rounded<T>(support::random_matrix<int>(rows, cols, rows + cols, -127, 127));
  const support::matrix expected = transposes ? support::transposed(values) : values;
  const support::device_matrix<T> in(values, support::fenced(from, 3, 1));
  const support::device_matrix<T> out(expected.rows(), expected.columns(), support::fenced(to, 5, 1));
  hipLaunchKernelGGL(copy, dim3(1), block, 0, nullptr, in.data(), static_cast<unsigned>(in.leading_dimension()),
                     out.data(), static_cast<unsigned>(out.leading_dimension()));
  return support::mismatches(out.to_host(), expected);
}

/// Loads a `From`, and stores what `Transform::apply` makes of it.
template <class From, class Transform, class T = typename From::element_type>
__global__ void __launch_bounds__(256) transform(const T* in, unsigned in_ld, T* out, unsigned out_ld) {
  From frag;
  load_matrix_sync(frag, in, in_ld);
  store_matrix_sync(out, Transform::apply(frag), out_ld);
}

/// Not in a host function, where hipcc refuses even an unevaluated call to a device function.
template <class From, class Transform>
struct transformed {
  using type = decltype(Transform::apply(std::declval<From>()));
};

template <class From, class Transform>
std::string transform_errors(dim3 block, bool transposes = false) {
  using result = typename transformed<From, Transform>::type;
  return errors<typename From::element_type>(transform<From, Transform>, block, From::rows, From::cols, order_of<From>,
                                             order_of<result>, transposes);
}

template <class To>
struct to_fragment {
  template <class From>
  static __device__ To apply(const From& frag) {
    return mfmafrag::apply_fragment<To>(frag);
  }
};

struct to_transpose {
  template <class From>
  static __device__ mfmafrag::apply_transpose_t<From> apply(const From& frag) {
    return apply_transpose(frag);
  }
};

template <class Layout>
struct to_layout {
  template <class From>
  static __device__ mfmafrag::apply_data_layout_t<From, Layout> apply(const From& frag) {
    return mfmafrag::apply_data_layout<Layout>(frag);
  }
};

struct through_register_file {
  template <class From>
  static __device__ From apply(const From& frag) {
    using other = typename mfmafrag::apply_transpose_t<From>::layout_type;
    using file = mfmafrag::apply_data_layout_t<mfmafrag::apply_register_file_t<From>, other>;
    constexpr unsigned ld = order_of<file> == support::order::row_major ? file::cols : file::rows;
    __shared__ typename From::element_type lds[file::rows * file::cols];
    store_matrix_sync(lds, mfmafrag::apply_data_layout<other>(to_register_file(frag)), ld);
    file parked;
    load_matrix_sync(parked, lds, ld);
    return mfmafrag::from_register_file<From>(parked);
  }
};

}  // namespace copies
