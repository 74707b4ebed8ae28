// rocWMMA's vectors, and a fragment's views of its registers.
#include <rocwmma/rocwmma.hpp>

#include <support/test.hpp>

using namespace rocwmma;

namespace {

template <class Vector>
std::vector<int> listed(const Vector& v) {
  std::vector<int> values;
  for (uint32_t i = 0; i < vector_size(v); ++i) values.push_back(static_cast<int>(static_cast<float>(v[i])));
  return values;
}

using bytes = fragment<matrix_a, 16, 16, 32, int8_t, row_major>;
constexpr uint32_t run = 16 * 32 / Constants::AMDGCN_WAVE_SIZE;
static_assert(is_same_v<bytes::Traits::StorageT, VecT<int32_t, run / 4>> && bytes::Traits::Size == run);
static_assert(is_same_v<fragment_traits<bytes>::AccessT, VecT<int8_t, run>> && sizeof(bytes) == run);
static_assert(is_same_v<fragment_traits<bytes>::Scheduler, fragment_scheduler::default_schedule>);
static_assert(bytes::IOTraits::PackedVRegCount == run / 4 && bytes::IOTraits::UnpackedSize == run);
static_assert(is_same_v<PackTraits<bfloat16_t>::PackedT, float> && PackTraits<float8_t>::PackRatio == 4);
static_assert(sizeof(VRegF16x8) == 16 && alignof(VRegF16x8) == 16 && VecTraits<AccRegF32x4>::size() == 4);
static_assert(get<2>(make_vector(1, 2, 3) * 2 + make_vector(1, 1, 1)) == 7);

/// Fills the rows' runs by whole registers, and adds 1 and 2 through the other views.
__global__ void fill_registers(const int8_t* in, int8_t* out) {
  bytes frag;
  frag.mStorage =
      *reinterpret_cast<const bytes::Traits::StorageT*>(in + threadIdx.x % 16 * 32 + threadIdx.x / 16 * run);
  frag.mAccess += 1;
  *frag = PackUtil<int8_t>::pack(PackUtil<int8_t>::unpack(*frag) + 2);
  store_matrix_sync(out, frag, 32);
}

__global__ void store_four(const float* in, bfloat16_t* out) {
  const auto four = make_vector(bfloat16_t(in[0]), bfloat16_t(in[1]), bfloat16_t(in[2]), bfloat16_t(in[3]));
  *reinterpret_cast<remove_const_t<decltype(four)>*>(out) = four;
}

}  // namespace

TEST_CASE("mStorage, mAccess and operator* are x") {
  const int lanes = support::device_or_skip().wave_size;
  support::matrix values = support::random_matrix<int>(16, 32, 1, -120, 120);
  const support::device_matrix<int8_t> in(values), out(16, 32, support::fenced(support::order::row_major));
  hipLaunchKernelGGL(fill_registers, dim3(1), dim3(lanes), 0, nullptr, in.data(), out.data());
  for (double& value : values) value += 3;
  CHECK(support::mismatches(out.to_host(), values) == "");
}

TEST_CASE("make_vector's result is its values side by side, at any element's address") {
  support::device_or_skip();
  const support::matrix values = support::random_matrix<int>(1, 4, 2, -100, 100);
  const support::device_matrix<float> in(values);
  const support::device_matrix<bfloat16_t> out(1, 4, support::fenced(support::order::row_major, 0, 1));
  hipLaunchKernelGGL(store_four, dim3(1), dim3(1), 0, nullptr, in.data(), out.data());
  CHECK(support::mismatches(out.to_host(), values) == "");
}

TEST_CASE("vectors are made, computed with and shuffled") {
  using list = std::vector<int>;
  const auto a = make_vector_sequence<float, 4>(), b = make_vector_sequence<float, 4, 10, 2>();
  CHECK(listed(1 - a * 2 + b / 2) == list{6, 5, 4, 3});
  CHECK(listed(-a) == list{0, -1, -2, -3});
  CHECK(listed(make_vector<float16_t, 2>(7)) == list{7, 7});
  CHECK(listed(non_native_vector_base<int, 2>(7)) == list{7, 7});
  CHECK(listed(VecT<int, 2>(7)) == list{7, HIP_VERSION_MAJOR < 7 ? 7 : 0});
  CHECK(listed(concat(a, b)) == list{0, 1, 2, 3, 10, 12, 14, 16});
  CHECK(listed(vector_cat(extractHi(a), extractLo(b))) == list{2, 3, 10, 12});
  CHECK(listed(concat(extractOdd(a), extractEven(b))) == list{1, 3, 10, 14});
  CHECK(listed(zip(a, b)) == list{0, 12, 2, 16});
  CHECK(listed(unpackLo(a, b)) == list{0, 10, 1, 12});
  CHECK(listed(unpackHi(a, b)) == list{2, 14, 3, 16});
  CHECK(vector_reduce_and(make_vector(6, 3) << 1) == 4);
  CHECK(vector_reduce_or(~make_vector(-7, -4)) == 7);
  CHECK(to_native_vector(b)[2] == 14);
}

TEST_CASE("a VecT converts to and from HIP's vector") {
  const VecT<float, 4> ours = make_float4(1, 2, 3, 4);
  const float4 theirs = ours + 1;
  CHECK(ours.y == 2);
  CHECK(theirs.w == 5);
}
