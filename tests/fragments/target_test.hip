// Which target a name or a device is, and what it multiplies natively.
#include <numeric>

#include <mfmafrag/mfmafrag.hpp>
#include <support/test.hpp>

namespace {

using namespace mfmafrag;

template <class A, class B, class Sum>
std::string native_on() {
  std::string names;
  for (const char* name : {"gfx906", "gfx908", "gfx90a", "gfx942", "gfx950", "gfx9-4-generic", "gfx1030", "gfx1151",
                           "gfx1201", "gfx1250", "sm_80", "sm_90"}) {
    if (is_native<A, B, Sum>(find_target(name))) names += (names.empty() ? "" : " ") + std::string(name);
  }
  return names;
}

__global__ void describe(int* out) {
  constexpr target here = current_target();
  out[0] = static_cast<int>(here.isa);
  out[1] = here.wave_size;
  out[2] = is_native<double, double, double>() ? 1 : 0;
  out[3] = here.lds_bytes();
}

__global__ void number_threads(int* out) {
  out[(threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x] =
      this_wave::index() * current_target().wave_size + this_wave::lane();
}

/// Each lane gives its square.
__global__ void ask_lanes(int* out) {
  const int lane = this_wave::lane(), own = lane * lane;
  int* const answers = out + 4 * lane;
  answers[0] = this_wave::count(lane % 3 == 0);
  answers[1] = static_cast<int>(this_wave::read(own, lane - 1));
  answers[2] = static_cast<int>(this_wave::broadcast(own, 5));
  answers[3] = this_wave::sum(own) + static_cast<int>(this_wave::sum(0.5));
}

std::string names_where(bool (target::*predicate)() const) {
  std::string names;
  for (const char* name : {"gfx906", "gfx90a", "gfx942", "gfx950", "gfx1100", "gfx1201", "gfx1250", "sm_80", "other"}) {
    if ((find_target(name).*predicate)()) names += (names.empty() ? "" : " ") + std::string(name);
  }
  return names;
}

}  // namespace

TEST_CASE("names are understood with their feature suffixes") {
  STATIC_CHECK(find_target("gfx942:sramecc+:xnack-").isa == instruction_set::cdna3);
  STATIC_CHECK(find_target("gfx942:sramecc+:xnack-").wave_size == 64);
  STATIC_CHECK(find_target("gfx1201:xnack-").isa == instruction_set::rdna4);
  STATIC_CHECK(find_target("gfx1201:xnack-").wave_size == detail::rdna_wave_size);
  STATIC_CHECK(find_target("gfx1154").isa == instruction_set::rdna3);
  STATIC_CHECK(find_target("gfx11-generic").isa == instruction_set::rdna3);
  STATIC_CHECK(find_target("sm_90a").isa == instruction_set::sm90);
  STATIC_CHECK(find_target("sm_120").isa == instruction_set::sm90);
}

TEST_CASE("an unknown name inherits nothing") {
  for (const char* name : {"gfx1173", "gfx1252", "gfx1310", "gfx9420", "gfx94", "sm_75", "sm_", "s", ""}) {
    CAPTURE(name);
    CHECK(find_target(name).isa == instruction_set::unknown);
    CHECK_FALSE(is_native<float16_t, float16_t, float>(find_target(name)));
  }
}

TEST_CASE("a target says what it has") {
  CHECK(names_where(&target::has_matrix_cores) == "gfx90a gfx942 gfx950 gfx1100 gfx1201 gfx1250 sm_80");
  CHECK(names_where(&target::has_mfma) == "gfx90a gfx942 gfx950");
  CHECK(names_where(&target::has_wmma) == "gfx1100 gfx1201 gfx1250");
  CHECK(names_where(&target::is_nvidia) == "sm_80");
  CHECK(names_where(&target::duplicates_inputs) == "gfx1100");
  CHECK(names_where(&target::flushes_f16_subnormals) == "gfx90a");
  CHECK(names_where(&target::has_direct_copies) == "gfx950 gfx1250 sm_80");
  CHECK(names_where(&target::has_transposing_loads) == "gfx950 gfx1250 sm_80");
}

TEST_CASE("a target has the LDS of the least GPU that runs its machine code") {
  const auto kibibytes = [](const char* name) { return find_target(name).lds_bytes() / 1024.0; };
  for (const char* name : {"sm_80", "sm_86", "sm_88", "sm_89", "sm_120", "sm_120a", "sm_121", "sm_130"})
    CHECK(kibibytes(name) == 99);
  for (const char* name : {"sm_90", "sm_90a", "sm_100", "sm_100f", "sm_103", "sm_110"}) CHECK(kibibytes(name) == 227);
  for (const char* name : {"gfx906", "gfx942", "gfx9-4-generic", "gfx1030", "gfx1100", "gfx1170", "gfx1201"})
    CHECK(kibibytes(name) == 64);
  for (const char* name : {"gfx1250", "gfx1251", "gfx12-5-generic"}) CHECK(kibibytes(name) == 320);
  CHECK(kibibytes("gfx950") == 160);
}

TEST_CASE("an NVIDIA target keeps its name, and an unlisted one takes that of the one before it") {
  const auto name_of = [](const char* name) { return std::string(find_target(name).name); };
  CHECK(name_of("sm_86") == "sm_86");
  CHECK(name_of("sm_120a") == "sm_120");
  CHECK(name_of("sm_107") == "sm_103");
}

TEST_CASE("gfx1170 and its kin have gfx12's operands, and gfx1251 those of gfx1250") {
  for (const char* name : {"gfx1170", "gfx1171", "gfx1172", "gfx11-7-generic", "gfx1251", "gfx12-5-generic"}) {
    CAPTURE(name);
    const target gpu = find_target(name);
    CHECK(gpu.has_wmma());
    CHECK_FALSE(gpu.duplicates_inputs());
    CHECK(is_native<float8_t, bfloat8_t, float>(gpu));
    const bool is_gfx12_5 = name[4] == '2';
    CHECK(is_native<float, float, float>(gpu) == is_gfx12_5);
    CHECK(gpu.wave_size == (is_gfx12_5 ? 32 : detail::rdna_wave_size));
  }
}

TEST_CASE("every listed target's family has a record") {
  const auto targets = detail::known_targets();
  for (const target& gpu : targets.items) CHECK(detail::family_of(gpu.isa).isa == gpu.isa);
}

TEST_CASE("a generic target covers the unlisted members of its family") {
  const auto generic = [](const char* name) { return std::string(detail::generic_target_for(name).name); };
  CHECK(generic("gfx1156") == "gfx11-generic");
  CHECK(generic("gfx1202:xnack-") == "gfx12-generic");
  CHECK(generic("gfx951") == "gfx9-4-generic");
  CHECK(generic("gfx1173") == "gfx11-7-generic");
  CHECK(generic("gfx1252") == "gfx12-5-generic");
  for (const char* name : {"gfx1180", "gfx1310", "gfx115", "gfx11555"}) CHECK(generic(name) == "unknown");
}

TEST_CASE("waves and lanes are numbered in a block of any shape") {
  support::device_or_skip();
  const support::device_buffer<int> out(256);
  hipLaunchKernelGGL(number_threads, dim3(1), dim3(8, 16, 2), 0, nullptr, out.data());
  std::vector<int> expected(256);
  std::iota(expected.begin(), expected.end(), 0);
  CHECK(out.to_host() == expected);
}

TEST_CASE("lanes count their votes, read each other and add up") {
  const int lanes = support::device_or_skip().wave_size;
  const support::device_buffer<int> out(4 * static_cast<std::size_t>(lanes));
  hipLaunchKernelGGL(ask_lanes, dim3(1), dim3(lanes), 0, nullptr, out.data());
  std::vector<int> expected;
  for (int lane = 0; lane < lanes; ++lane) {
    const int before = (lane + lanes - 1) % lanes, squares = (lanes - 1) * lanes * (2 * lanes - 1) / 6;
    expected.insert(expected.end(), {(lanes + 2) / 3, before * before, 25, squares + lanes / 2});
  }
  CHECK(out.to_host() == expected);
}

TEST_CASE("each type is native on the targets that have its instruction") {
  const std::string all = "gfx908 gfx90a gfx942 gfx950 gfx9-4-generic gfx1151 gfx1201 gfx1250 sm_80 sm_90";
  CHECK(native_on<float16_t, float16_t, float>() == all);
  CHECK(native_on<float16_t, float16_t, float16_t>() == all);
  CHECK(native_on<bfloat16_t, bfloat16_t, bfloat16_t>() == all);
  CHECK(native_on<std::int8_t, std::int8_t, std::int32_t>() == all);
  CHECK(native_on<std::int8_t, std::int8_t, std::int8_t>() == all);
  CHECK(native_on<float8_t, bfloat8_t, float>() == "gfx950 gfx1201 gfx1250 sm_90");
  CHECK(native_on<bfloat8_fnuz_t, float8_fnuz_t, float>() == "gfx942");
  CHECK(native_on<float, float, float>() == "gfx908 gfx90a gfx942 gfx950 gfx9-4-generic gfx1250");
  CHECK(native_on<xfloat32_t, xfloat32_t, float>() == "gfx942 sm_80 sm_90");
  CHECK(native_on<double, double, double>() == "gfx90a gfx942 gfx950 gfx9-4-generic sm_80 sm_90");
  CHECK(native_on<float8_t, float8_fnuz_t, float>().empty());
  CHECK(native_on<float16_t, bfloat16_t, float>().empty());
  CHECK(native_on<float16_t, float16_t, double>().empty());
}

TEST_CASE("the host and the kernel agree about the device") {
  const int wave_size = support::device_or_skip().wave_size;
  const support::device_buffer<int> out(4);
  hipLaunchKernelGGL(describe, dim3(1), dim3(1), 0, nullptr, out.data());
  const target gpu = device_target();
  CHECK(gpu.wave_size == wave_size);
  CHECK(out.to_host() == std::vector<int>{static_cast<int>(gpu.isa), wave_size,
                                          is_native<double, double, double>(gpu) ? 1 : 0, gpu.lds_bytes()});
}

#ifndef __CUDACC__  // compute-sanitizer reports the failed call.
TEST_CASE("a device that does not exist is unknown") {
  CHECK(device_target(1000).isa == instruction_set::unknown);
  static_cast<void>(hipGetLastError());  // The next case must not find this error.
}
#endif
