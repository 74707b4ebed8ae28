// The headers under the real hipRTC, with no standard header in reach. Nothing is launched.
#include <catch2/catch_test_macros.hpp>

#include <string>
#include <support/hiprtc.hpp>

namespace {

std::string compile(const char* source, const char* architecture) {
  const std::string root = PROJECT_ROOT;
  const std::string all_headers = "-DALL_HEADERS=\"" ALL_HEADERS "\"";
  return support::compile_with_hiprtc(source, architecture,
                                      {"-std=c++17", "-nostdinc", "-I" + root, "-I" + root + "/include",
                                       "-I" + root + "/include/mfmafrag/compat", all_headers});
}

}  // namespace

TEST_CASE("the standard headers are out of reach") { CHECK_THROWS(compile("#include <cstddef>", "gfx942")); }

TEST_CASE("hipRTC compiles a kernel that includes every header") {
  for (const char* architecture : {"gfx942", "gfx1201"}) {
    const std::string code = compile("#include <tests/compat/rocwmma_kernel.hip>", architecture);
    CHECK(code.find("square_each.kd") != std::string::npos);
  }
}

TEST_CASE("hipRTC has rocWMMA's traits and limits") {
  CHECK_NOTHROW(compile("#include <tests/compat/helpers.hip>\n#include <rocwmma/rocwmma_coop.hpp>", "gfx942"));
}

TEST_CASE("hipRTC compiles a workgroup's product") {
  const std::string code = compile(R"(
    #include <mfmafrag/workgroup.hpp>
    using namespace mfmafrag;
    using view = matrix_view<const float16_t, row_major>;
    using product_type = workgroup_product<view, view, fixed_tiles<32, 32, 32, 16, 16>>;
    extern "C" __global__ void one_tile(view a, view b, int k, float* d) {
      __shared__ product_type::storage shared;
      product_type product;
      product.multiply(shared, a, b, bounds(32, 32), k);
      product.for_each_fragment(
          [&](auto& sums, int row, int col) { store_matrix_sync(d + row * 32 + col, sums, 32, mem_row_major); });
    })",
                                   "gfx1201");
  CHECK(code.find("one_tile.kd") != std::string::npos);
}

TEST_CASE("hipRTC compiles composed outputs") {
  const std::string code = compile(R"(
    #include <mfmafrag/output.hpp>
    using namespace mfmafrag;
    using floats = matrix_view<float, row_major>;
    extern "C" __global__ void gate(floats in, matrix_view<signed char, row_major> codes, floats scales, floats parts) {
      fragment<accumulator, 16, 64, 16, float> sums;
      load_matrix_sync(sums, in);
      beside(gated(silu_gate(), quantized_to<32>(codes, scales)), run_sums<16>(parts))
          .store(sums, {0, 0, bounds(9, 50)});
    })",
                                   "gfx942");
  CHECK(code.find("gate.kd") != std::string::npos);
}
