// The headers must compile after names that a user's program is likely to have, and must not call the user's
// functions, which argument-dependent lookup finds for the global type __half.
#include <hip/hip_fp16.h>
#include <hip/hip_runtime.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <type_traits>

using namespace std;

namespace user {
struct layout {};
struct fragment {};
struct row_major {};
namespace detail {}
}  // namespace user
using namespace user;

namespace detail {}
struct target {};
using float16_t = unsigned short;
constexpr int M = 1, N = 2, K = 3, wave_size = 7;
#define WAVE_SIZE 7
#define CHECK(condition) condition
#define MIN(a, b) a

// A call that finds one of these is ambiguous, or else picks a deleted function.
#define HIJACK(name)            \
  template <class... Arguments> \
  void name(Arguments&&...) = delete;
HIJACK(load)
HIJACK(store)
HIJACK(convert)
HIJACK(convert_value)
HIJACK(widen)
HIJACK(narrow)
HIJACK(multiply_add)
HIJACK(copy_bytes)
template <class To, class From>
To bit_cast(From&&) = delete;

#include <mfmafrag/mfmafrag.hpp>
#ifdef ALL_HEADERS
#include ALL_HEADERS
#endif

static_assert(M + N + K == wave_size - 1);

__global__ void multiply(__half* data) {
  mfmafrag::fragment<mfmafrag::matrix_a, 16, 16, 16, __half, mfmafrag::row_major> a;
  mfmafrag::fragment<mfmafrag::accumulator, 16, 16, 16, __half> sum;
  mfmafrag::load_matrix_sync(a, data, 16);
  mfmafrag::fill_fragment(sum, data[0]);
  mfmafrag::mma_sync(sum, a, mfmafrag::apply_transpose(a), sum);
  mfmafrag::store_matrix_sync(data, mfmafrag::apply_fragment<decltype(a)>(sum), 16);
  mfmafrag::store_matrix_sync(data, sum, 16, mfmafrag::mem_col_major);
}
