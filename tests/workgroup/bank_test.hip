// The tuned GEMM reads its shared tiles without bank conflicts, and `bank_conflict_degree` tells the truth. A kernel
// records the address that each lane gives each instruction, and the host replays them against the banks.
#include <mfmafrag/quantized_gemm.hpp>

#include <support/test.hpp>

using namespace mfmafrag;

namespace {

constexpr int most_reads = 256;

struct trace {
  int reads;
  int bytes;  // Of each lane's access.
  int told;   // By `bank_conflict_degree`, of the worst plane.
  detail::lane_offsets offsets[most_reads];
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
template <class Tile, int Index = 0,
          class Reader = typename detail::loading_fragment<typename Tile::fragment_type>::type>
__device__ void read_blocks(trace* log) {
  using plane = typename detail::list_item<Index, detail::planes_of<typename Tile::element_type>>::type;
  using place = detail::plane_in_tile<Tile, plane>;
  using T = typename plane::unit;
  using format = typename place::format;
  using own = typename detail::plane_reader<Tile, plane, Reader>::map;
  using map = detail::interleaved_map<own, format>;
  using block = detail::tile_block<const T, format, format::alignment, own>;
  using plan = detail::plan_for<map, block, detail::access_use::load>;
  __shared__ Tile tile;
  for (unsigned at = threadIdx.x; at < sizeof(tile.storage); at += blockDim.x) tile.storage[at] = 0;
  synchronize_workgroup();
  int reads = 0;
  for (unsigned down = 0; down < Tile::rows / Reader::rows; ++down) {
    for (unsigned across = 0; across < Tile::cols / Reader::cols; ++across) {
      const block at = {detail::tile_lines<const Tile, Reader>(tile, down, across).template memory_of<plane>()};
      detail::load_planned<plan, map>(traced<block>{at, &reads, log}, 0);
    }
  }
  log->reads = reads;
  log->told = bank_conflict_degree<Reader, Tile>;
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
  using wave = detail::quantized_form<product, default_tiles>;
  read_blocks<std::conditional_t<IsA, typename wave::a_codes, typename wave::b_codes>, Plane>(log);
}

template <class Tile, class Reader>
__global__ void trace_reader(trace* log) {
  read_blocks<Tile, 0, Reader>(log);
}

/// The worst conflict among the reads that a kernel records.
int traced_degree(void (*kernel)(trace*), int least_bytes = 1) {
  const support::device_info device = support::device_or_skip();
  const support::device_buffer<trace> log(1);
  hipLaunchKernelGGL(kernel, dim3(1), dim3(device.wave_size), 0, nullptr, log.data());
  const std::vector<trace> found = log.to_host();
  CHECK(found[0].reads > 0);
  CHECK(found[0].bytes >= least_bytes);
  int degree = 1;
  for (int read = 0; read < found[0].reads; ++read)
    degree = std::max(degree, detail::count_turns(device_target(), found[0].offsets[read], found[0].bytes).worst);
  CHECK(found[0].told == degree);
  return degree;
}

void check_reads(void (*kernel)(trace*), const char* name, int least_bytes = 1) {
  CAPTURE(name);
  CHECK(traced_degree(kernel, least_bytes) == 1);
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

TEST_CASE("a reader that the tile was not told of may conflict, and one that it was does not") {
  using tall = fragment<matrix_a, 64, 16, 32, float16_t, row_major>;
  using low = fragment<matrix_a, 16, 16, 32, float16_t, row_major>;
  using narrow = fragment<matrix_a, 16, 16, 16, float16_t, row_major>;
  using across = fragment<matrix_b, 16, 64, 32, float16_t, row_major>;
  const int of_stranger = traced_degree(trace_reader<shared_tile<tall, 64, 128>, low>);
  CHECK((of_stranger > 1) == !detail::is_nvidia(device_target().isa));  // There both have the same lanes.
  check_reads(trace_reader<shared_tile<tall, 64, 128, low>, low>, "a second height");
  check_reads(trace_reader<shared_tile<tall, 64, 128, across>, across>, "a second axis");
  check_reads(trace_reader<shared_tile<narrow, 32, 64>, narrow>, "reads of half a chunk");
}

/// From "Empirical LDS Measurements" in nod-ai/amd-shark-ai, and for NVIDIA the CUDA programming guide.
TEST_CASE("two lanes conflict just where their sources say that they are served together") {
  struct source {
    const char* gpu;
    int banks;
    std::vector<int> phase_of_four_lanes;  // For 16 bytes. Otherwise a phase is neighbouring lanes.
  };
  const std::vector<int> of_cdna3 = {1, 3, 5, 7, 3, 1, 7, 5, 2, 4, 6, 8, 4, 2, 8, 6};
  const source sources[] = {{"gfx942", 32, of_cdna3},
                            {"gfx1100", 32, of_cdna3},
                            {"gfx950", 64, {1, 3, 3, 1, 3, 1, 1, 3, 2, 4, 4, 2, 4, 2, 2, 4}},
                            {"gfx1201", 32, {}},
                            {"sm_90", 32, {}}};
  for (const source& each : sources) {
    const target gpu = find_target(each.gpu);
    for (const int bytes : {4, 8, 16}) {
      const bool is_listed = bytes == 16 && !each.phase_of_four_lanes.empty();
      const auto phase = [&](int lane) {
        return is_listed ? each.phase_of_four_lanes[lane / 4] : lane * bytes / 4 / each.banks;
      };
      for (int pair = 0; pair < gpu.wave_size * gpu.wave_size; ++pair) {
        const int lane = pair / gpu.wave_size, other = pair % gpu.wave_size;
        detail::lane_offsets offsets = {};  // All others share one word, in other banks.
        offsets[lane] = 16;
        offsets[other] = 16 + 4 * each.banks;
        const detail::bank_turns turns = detail::count_turns(gpu, offsets, bytes);
        CAPTURE(each.gpu, bytes, lane, other);
        REQUIRE(turns.extra == (lane != other && phase(lane) == phase(other) ? 1 : 0));
        REQUIRE(turns.worst == 1 + turns.extra);
      }
    }
  }
}
