// A short branch lies between a product and each of the library's readers of its sums. The compiler counts the wait
// states along only the longer way.
#include <mfmafrag/instructions.hpp>
#include <mfmafrag/mfmafrag.hpp>

using namespace mfmafrag;

enum class reader { store, reduce, arithmetic, visit, test, convert, transpose };

template <reader Reader, class T, class Sum, unsigned Size, class Schedule>
__global__ void read_after_branch(const T* a, const T* b, Sum* d, const int* starts, int start) {
  fragment<matrix_a, Size, Size, 16, T, row_major, Schedule> left;
  fragment<matrix_b, Size, Size, 16, T, col_major, Schedule> right;
  fragment<accumulator, Size, Size, 16, Sum, col_major, Schedule> sums = {};
  load_matrix_sync(left, a, 16);
  load_matrix_sync(right, b, 16);
  mma_sync(sums, left, right, sums);
  if (starts != nullptr) start = starts[start];
  if constexpr (Reader == reader::store) store_matrix_sync(d + start, sums, Size);
  if constexpr (Reader == reader::reduce) store_vector(d + start, col_sum(sums));
  if constexpr (Reader == reader::arithmetic) store_matrix_sync(d + start, sums * sums, Size);
  if constexpr (Reader == reader::visit) for_each_element([&](Sum sum, int row, int) { d[start + row] = sum; }, sums);
  if constexpr (Reader == reader::test) d[start] = any_element([](Sum sum) { return sum > Sum(1); }, sums);
  if constexpr (Reader == reader::convert) {
    const auto operand = apply_fragment<fragment<matrix_b, Size, Size, Size, T, col_major, Schedule>>(sums);
    store_matrix_sync(d + start, operand, Size);
  }
  if constexpr (Reader == reader::transpose) store_matrix_sync(d + start, apply_transpose(sums), Size);
}

/// A slice at a run-time place is selected from the sums, which may first move between lanes.
template <class Layout>
__global__ void slice_after_branch(const float* a, const float* b, float* d, const int* starts, int place) {
  fragment<matrix_a, 32, 16, 4, float, Layout> left;
  fragment<matrix_b, 32, 16, 4, float, col_major> right;
  fragment<accumulator, 32, 16, 4, float, Layout> sums = {};
  load_matrix_sync(left, a, 32);
  load_matrix_sync(right, b, 4);
  mma_sync(sums, left, right, sums);
  int start = static_cast<int>(blockIdx.x);
  if (starts != nullptr) start = starts[start];
  const auto slice = get_slice<16, 16>(sums, place & 1, 0);
  d[start] = slice.x[0] + slice.x[1] + slice.x[2] + slice.x[3];
}

/// It has no product, so any s_nop is the library's.
__global__ void without_waits(float* d) {
  this_wave::omit_waits_for_sums();
  fragment<accumulator, 16, 16, 16, float, col_major> sums;
  load_matrix_sync(sums, d, 16);
  store_matrix_sync(d, sums + 1, 16);
}

template <class Instruction>
__global__ void store_after_branch(const float* in, float* d, const int* starts) {
  a_operand<Instruction> a;
  b_operand<Instruction> b;
  load_operand(a, in, {1, 32});
  load_operand(b, in, {32, 1});
  const auto sums = execute(a, b, c_operand<Instruction>{});
  int start = static_cast<int>(blockIdx.x);
  if (starts != nullptr) start = starts[start];
  store_operand(d + start, sums, {0, 0});  // The time to compute addresses would hide the fault.
}

template <auto... Kernels>
const void* const instances[] = {reinterpret_cast<const void*>(Kernels)...};

template <class T, class Sum, unsigned Size, class Schedule = fragment_scheduler::default_schedule>
const void* const* const readers = instances<
    read_after_branch<reader::store, T, Sum, Size, Schedule>, read_after_branch<reader::reduce, T, Sum, Size, Schedule>,
    read_after_branch<reader::arithmetic, T, Sum, Size, Schedule>,
    read_after_branch<reader::visit, T, Sum, Size, Schedule>, read_after_branch<reader::test, T, Sum, Size, Schedule>,
    read_after_branch<reader::convert, T, Sum, Size, Schedule>,
    read_after_branch<reader::transpose, T, Sum, Size, Schedule>>;

const void* const* kernels(int index) {
  const void* const* const all[] = {readers<float16_t, float, 16>,
                                    readers<float16_t, float16_t, 16>,
                                    readers<float, float, 16>,
                                    readers<double, double, 16>,
                                    readers<uint8_t, int, 16>,
                                    readers<float16_t, float, 32, fragment_scheduler::block_32x32>,
                                    instances<store_after_branch<instructions::mfma_f32_16x16x4_f32>,
                                              slice_after_branch<row_major>, slice_after_branch<col_major>>};
  return all[index];
}
