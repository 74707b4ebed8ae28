// The tuned GEMM reads its shared tiles without bank conflicts. A kernel records the address that each lane
// gives each instruction, and the host replays them against the banks as their sources describe them.
#include <mfmafrag/quantized_gemm.hpp>

#include <support/test.hpp>

using namespace mfmafrag;

namespace {

constexpr int most_reads = 256, most_lanes = 64;

struct trace {
  int reads;
  int bytes;  // Of each lane's access.
  int offsets[most_reads][most_lanes];
};

/// Memory that notes each address on its way to the load.
template <class Block>
struct traced : Block {
  int* reads;
  trace* log;

  __device__ auto operator()(detail::coordinate origin, detail::coordinate offset) const {
    const auto address = Block::operator()(origin, offset);
    if (*reads < most_reads) log->offsets[(*reads)++][threadIdx.x] = (address - this->data) * sizeof(*address);
    return address;
  }
};

/// One wave reads the tile's blocks as load_matrix_sync does.
template <class Tile, int Index = 0>
__device__ void read_blocks(trace* log) {
  using plane = typename detail::list_item<Index, detail::planes_of<typename Tile::element_type>>::type;
  using place = detail::plane_in_tile<Tile, plane>;
  using reader = typename place::reader;
  using T = typename plane::unit;
  using format = typename place::format;
  using own = typename place::map;
  using map = detail::interleaved_map<own, format>;
  using block = detail::tile_block<const T, format, format::alignment, own>;
  using plan = detail::plan_for<map, block, detail::access_use::load>;
  __shared__ Tile tile;
  for (unsigned at = threadIdx.x; at < sizeof(tile.storage); at += blockDim.x) tile.storage[at] = 0;
  synchronize_workgroup();
  int reads = 0;
  for (unsigned down = 0; down < Tile::rows / reader::rows; ++down) {
    for (unsigned across = 0; across < Tile::cols / reader::cols; ++across) {
      const block at = {detail::tile_lines<const Tile, reader>(tile, down, across).template memory_of<plane>()};
      detail::load_planned<plan, map>(traced<block>{at, &reads, log}, 0);
    }
  }
  log->reads = reads;
  log->bytes = detail::width_of<plan> * sizeof(T);
}

template <class T, class Layout, bool IsA>
__global__ void trace_reads(trace* log) {
  using storage = typename workgroup_product<matrix_view<T, Layout>, matrix_view<T, Layout>>::storage;
  read_blocks<std::remove_extent_t<std::conditional_t<IsA, decltype(storage::a), decltype(storage::b)>>>(log);
}

template <class A, class B, class BScales, bool IsA, int Plane>
__global__ void trace_quantized(trace* log) {
  using product = detail::quantized_product<matrix_view<A, row_major>, matrix_view<B, col_major>,
                                            detail::operand_scales<void, 0, 0, false>, BScales>;
  using wave = detail::quantized_form<product, detail::quantized_tiles<product, detail::tile_class::large>>;
  read_blocks<std::conditional_t<IsA, typename wave::a_codes, typename wave::b_codes>, Plane>(log);
}

struct banking {
  int banks;
  std::vector<int> phase_of_four_lanes;  // Empty if a phase is neighbouring lanes.
};

/// From "Empirical LDS Measurements" in nod-ai/amd-shark-ai, and for NVIDIA the CUDA programming guide.
banking banking_of(const std::string& gpu, int bytes) {
  const bool before_gfx12 = gpu.rfind("gfx", 0) == 0 && gpu.rfind("gfx12", 0) != 0;
  const int banks = gpu == "gfx950" || gpu == "gfx1250" ? 64 : 32;
  if (bytes != 16 || !before_gfx12) return {banks, {}};
  if (gpu == "gfx950") return {banks, {1, 3, 3, 1, 3, 1, 1, 3, 2, 4, 4, 2, 4, 2, 2, 4}};
  return {banks, {1, 3, 5, 7, 3, 1, 7, 5, 2, 4, 6, 8, 4, 2, 8, 6}};
}

/// Pairs of lanes that are served together, and want different words of one bank.
int conflicts(const trace& log, const support::device_info& device) {
  const banking rules = banking_of(device.architecture, log.bytes);
  const int words = (log.bytes + 3) / 4;
  const auto phase = [&](int lane) {
    return rules.phase_of_four_lanes.empty() ? lane * words / rules.banks : rules.phase_of_four_lanes[lane / 4];
  };
  int count = 0;
  for (int read = 0; read < log.reads; ++read) {
    for (int lane = 0; lane < device.wave_size; ++lane) {
      for (int other = 0; other < lane; ++other) {
        const int distance = log.offsets[read][lane] / 4 - log.offsets[read][other] / 4;
        count += phase(lane) == phase(other) && distance != 0 && distance % rules.banks == 0;
      }
    }
  }
  return count;
}

void check_reads(void (*kernel)(trace*), const char* name, int least_bytes = 1) {
  const support::device_info device = support::device_or_skip();
  const support::device_buffer<trace> log(1);
  hipLaunchKernelGGL(kernel, dim3(1), dim3(device.wave_size), 0, nullptr, log.data());
  const std::vector<trace> found = log.to_host();
  CAPTURE(name, found[0].bytes);
  CHECK(found[0].reads > 0);
  CHECK(found[0].bytes >= least_bytes);
  CHECK(conflicts(found[0], device) == 0);
}

template <class T>
void check_layouts() {
  check_reads(trace_reads<T, row_major, true>, "row-major A");
  check_reads(trace_reads<T, col_major, true>, "column-major A");
  check_reads(trace_reads<T, row_major, false>, "row-major B");
  check_reads(trace_reads<T, col_major, false>, "column-major B");
}

}  // namespace

TEST_CASE("16-bit operands are read without conflicts") { check_layouts<float16_t>(); }
TEST_CASE("8-bit operands are read without conflicts") { check_layouts<int8_t>(); }
TEST_CASE("32-bit operands are read without conflicts") { check_layouts<float>(); }
TEST_CASE("64-bit operands are read without conflicts") { check_layouts<double>(); }

TEST_CASE("the activations of 4-bit weights are read without conflicts") {
  using groups = detail::operand_scales<float16_t, 1, 128, true>;
  check_reads(trace_quantized<float16_t, packed_pointer<uint4_t>, groups, true, 0>, "activations", 16);
}

#if defined(__gfx950__) && !defined(__HIP__)
TEST_CASE("MX codes and scales are read wide and without conflicts") {
  using none = detail::operand_scales<void, 0, 0, false>;
  using fp4 = scaled_pointer<float4_e2m1_t>;
  using fp8 = scaled_pointer<float8_t>;
  check_reads(trace_quantized<fp4, fp4, none, true, 0>, "MXFP4's codes", 16);
  check_reads(trace_quantized<fp4, fp4, none, false, 1>, "MXFP4's scales", 4);
  check_reads(trace_quantized<fp8, fp8, none, false, 0>, "MXFP8's codes", 16);
  check_reads(trace_quantized<fp8, fp8, none, true, 1>, "MXFP8's scales", 4);
}
#endif

TEST_CASE("rows of 128 bytes without a swizzle do conflict") {
  const support::device_info device = support::device_or_skip();
  std::vector<trace> log(1, trace{1, 16, {}});
  for (int lane = 0; lane < most_lanes; ++lane) log[0].offsets[0][lane] = lane % 16 * 128 + lane / 16 * 16;
  CHECK(conflicts(log[0], device) > 0);
}
