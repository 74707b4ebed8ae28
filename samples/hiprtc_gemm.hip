// D = A B, with a kernel that hipRTC compiles at run time for this GPU and these sizes.
#include <hip/hip_runtime.h>
#include <hip/hiprtc.h>

#include <string>
#include <support/device_matrix.hpp>
#include <support/hiprtc.hpp>

// A (m x K) and D (m x N) are row-major, and B (K x N) is column-major. A block is one wave.
// K is a constant here, so one fragment spans it and there is no loop.
constexpr const char* source = R"(
#include <mfmafrag/mfmafrag.hpp>

using namespace mfmafrag;

extern "C" __global__ void gemm(const float16_t* a, const float16_t* b, float* d) {
  const int row = blockIdx.y * 16;
  const int column = blockIdx.x * 16;

  fragment<matrix_a, 16, 16, SIZE_K, float16_t, row_major> a_rows;
  fragment<matrix_b, 16, 16, SIZE_K, float16_t, col_major> b_columns;
  fragment<accumulator, 16, 16, SIZE_K, float, row_major> sum;
  load_matrix_sync(a_rows, a + row * SIZE_K, SIZE_K);
  load_matrix_sync(b_columns, b + column * SIZE_K, SIZE_K);
  fill_fragment(sum, 0);
  mma_sync(sum, a_rows, b_columns, sum);
  store_matrix_sync(d + row * SIZE_N + column, sum, SIZE_N);
}
)";

int main() {
  constexpr int m = 64, n = 48, k = 96;

  // Without a GPU the kernel is still compiled, to show that it can be.
  const std::string architecture = support::why_no_device().empty() ? support::current_device().architecture : "gfx942";
  const std::string code = support::compile_with_hiprtc(
      source, architecture,
      {"-std=c++17", "-I" MFMAFRAG_INCLUDE, "-DSIZE_N=" + std::to_string(n), "-DSIZE_K=" + std::to_string(k)});
  std::printf("Compiled %zu bytes for %s\n", code.size(), architecture.c_str());
  const int wave_size = support::device_or_exit().wave_size;

  const support::matrix a = support::random_matrix<_Float16>(m, k, 1);
  const support::matrix b = support::random_matrix<_Float16>(k, n, 2);
  const support::device_matrix<_Float16> device_a(a), device_b(b, {support::order::col_major});
  const support::device_matrix<float> device_d(m, n);

  hipModule_t module = nullptr;
  hipFunction_t kernel = nullptr;
  support::check(hipModuleLoadData(&module, code.data()));
  support::check(hipModuleGetFunction(&kernel, module, "gemm"));
  void* pointers[] = {device_a.data(), device_b.data(), device_d.data()};
  void* arguments[] = {static_cast<void*>(&pointers[0]), static_cast<void*>(&pointers[1]),
                       static_cast<void*>(&pointers[2])};
  support::check(hipModuleLaunchKernel(kernel, n / 16, m / 16, 1, wave_size, 1, 1, 0, nullptr, arguments, nullptr));
  const support::matrix d = device_d.to_host();
  support::check(hipModuleUnload(module));
  return support::verify(d, support::reference_gemm(a, b, support::matrix(m, n)), {1e-3});
}
