// Reads which matrix element each x[i] of a fragment is, with nothing but rocWMMA's public interface.
#pragma once

#include <hip/hip_runtime.h>

#include <rocwmma/rocwmma.hpp>
#include <rocwmma/rocwmma_transforms.hpp>

#include <cstdint>
#include <cstring>
#include <type_traits>
#include <vector>

namespace order {

constexpr unsigned lanes = rocwmma::Constants::AMDGCN_WAVE_SIZE;
constexpr unsigned waves_x = 2, waves_y = 2, threads = lanes * waves_x * waves_y;

using one_wave = rocwmma::fragment_scheduler::default_schedule;
using row_major_2d = rocwmma::fragment_scheduler::coop_row_major_2d<waves_x * lanes, waves_y>;
using col_major_2d = rocwmma::fragment_scheduler::coop_col_major_2d<waves_x * lanes, waves_y>;
using row_slice_2d = rocwmma::fragment_scheduler::coop_row_slice_2d<waves_x * lanes, waves_y>;
using col_slice_2d = rocwmma::fragment_scheduler::coop_col_slice_2d<waves_x * lanes, waves_y>;
using second_wave = rocwmma::fragment_scheduler::single<waves_x * lanes, waves_y, 1>;

/// What happens to a fragment between its load and the reading of x. It is then stored, unless `unstored`: rocWMMA
/// scrambles a cooperative accumulator when it stores it.
enum route { loaded, transposed, relaid, filed, unstored };

template <route Route, class Fragment>
__device__ auto after(const Fragment& frag) {
  using other =
      std::conditional_t<rocwmma::fragment_traits<Fragment>::is_row_major, rocwmma::col_major, rocwmma::row_major>;
  if constexpr (Route == loaded || Route == unstored) return frag;
  if constexpr (Route == transposed) return rocwmma::apply_transpose(frag);
  if constexpr (Route == relaid) return rocwmma::apply_data_layout<other>(frag);
  if constexpr (Route == filed) return rocwmma::to_register_file(frag);
}

constexpr unsigned pitch = 256;
constexpr unsigned most_slots = 256;

/// The first byte of each x[i] of each thread, and the matrix that storing the fragment gives.
template <class Fragment, route Route, class T>
__global__ void read_slots(const T* matrix, unsigned char* slots, T* stored, std::uint32_t* facts) {
  constexpr bool has_layout = !std::is_void_v<typename rocwmma::fragment_traits<Fragment>::DataLayoutT>;
  Fragment frag = Fragment();
  if constexpr (has_layout) rocwmma::load_matrix_sync(frag, matrix, pitch);
  if constexpr (!has_layout) rocwmma::load_matrix_sync(frag, matrix, pitch, rocwmma::mem_row_major);
  const auto result = after<Route>(frag);
  const unsigned thread = threadIdx.y * blockDim.x + threadIdx.x;
  for (unsigned i = 0; i < result.size(); ++i) {
    const T element = result.x[i];
    std::memcpy(slots + thread * most_slots + i, &element, 1);
  }
  // Waves that hold the same elements would race.
  stored += thread / lanes * pitch * pitch;
  if constexpr (has_layout && Route != unstored) rocwmma::store_matrix_sync(stored, result, pitch);
  if constexpr (!has_layout) rocwmma::store_matrix_sync(stored, result, pitch, rocwmma::mem_col_major);
  if (thread != 0) return;
  facts[0] = result.num_elements;
  facts[1] = sizeof(result);
  facts[2] = result.height();
  facts[3] = result.width();
}

using launcher = void (*)(const void* matrix, unsigned char* slots, void* stored, std::uint32_t* facts);

template <class Fragment, route Route>
void launch(const void* matrix, unsigned char* slots, void* stored, std::uint32_t* facts) {
  using T = typename Fragment::element_type;
  const auto kernel = read_slots<Fragment, Route, T>;
  hipLaunchKernelGGL(kernel, dim3(1), dim3(waves_x * lanes, waves_y), 0, nullptr, static_cast<const T*>(matrix), slots,
                     static_cast<T*>(stored), facts);
}

struct reading {
  std::uint32_t facts[4];               // num_elements, sizeof, height and width.
  std::vector<unsigned char> slots[2];  // For each slot, the line of memory that it came from; then the place in it.
  std::uint32_t digest;                 // FNV-1a of all that, and of what each wave stored where.
};

/// Lines and places count from 1, so that padding, which loads as zero, stands out.
inline reading read(launcher run, std::size_t bytes) {
  constexpr std::size_t area = std::size_t{pitch} * pitch, waves = std::size_t{waves_x} * waves_y;
  constexpr std::size_t all_slots = std::size_t{threads} * most_slots;
  unsigned char* matrix = nullptr;
  const std::size_t size = (1 + waves) * area * bytes + all_slots + sizeof(reading::facts);
  if (hipMallocManaged(&matrix, size) != hipSuccess) return {};
  unsigned char *stored = matrix + area * bytes, *slots = stored + waves * area * bytes;
  reading result = {{}, {}, 2166136261U};
  const auto digest = [&](std::uint32_t value) { result.digest = (result.digest ^ value) * 16777619U; };
  for (int pass = 0; pass < 2; ++pass) {
    std::memset(matrix, 0, size);
    for (std::size_t i = 0; i < area; ++i) matrix[i * bytes] = (pass == 0 ? i / pitch : i % pitch) % 255 + 1;
    run(matrix, slots, stored, reinterpret_cast<std::uint32_t*>(slots + all_slots));
    if (hipDeviceSynchronize() != hipSuccess) return {};
    std::memcpy(result.facts, slots + all_slots, sizeof(result.facts));
    result.slots[pass].assign(slots, slots + all_slots);
    for (const std::uint32_t fact : result.facts) digest(fact);
    for (const unsigned char slot : result.slots[pass]) digest(slot);
    for (std::size_t i = 0; i < waves * area; ++i) digest(stored[i * bytes]);
  }
  (void)hipFree(matrix);
  return result;
}

}  // namespace order
