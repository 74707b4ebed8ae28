// Each macro makes one mistake, which must not compile. The comment beside it is part of the message: check_refusals.py
// reads both. An output may have 9000 bytes, since g++ spells out a stream's types in each line.
#include <hip/hip_runtime.h>

#include <mfmafrag/mfmafrag.hpp>
#include <mfmafrag/packed.hpp>
#include <mfmafrag/stream.hpp>
#include <mfmafrag/wave_tile.hpp>

using namespace mfmafrag;

template <class T>
using rows = matrix_view<const T, row_major>;
template <class T>
using columns = matrix_view<const T, col_major>;
using a_part = fragment<matrix_a, 16, 32, 64, float16_t, row_major>;
using b_part = fragment<matrix_b, 16, 32, 64, float16_t, col_major>;
using a_tile = shared_tile<a_part, 64, 64>;
using b_tile = product_tile<b_part>;
using plan = plan_for_waves<4, 64, 2>;

template <class Plan = plan, class TileA = a_tile, class TileB = b_tile>
__device__ auto& stages() {
  return kernel_storage<stage_stream<Plan, TileA, TileB>>();
}

__global__ void mistake(int k, rows<float16_t> a, columns<float16_t> b, [[maybe_unused]] const float* values) {
  [[maybe_unused]] fragment<accumulator, 16, 32, 64, float> sums = {};
  [[maybe_unused]] const a_part left = {};
  [[maybe_unused]] const auto of_a = rows_of(a, 64);
  [[maybe_unused]] const auto of_b = columns_of(b, 32);
  [[maybe_unused]] const auto job = stream_job(k, of_a, of_b);
  [[maybe_unused]] const auto use = [](auto, const auto&, const auto&) {};
  [[maybe_unused]] const auto read = [](auto, const auto&, const auto& tile) { return read_operand(tile); };
  [[maybe_unused]] const auto load = [=](int, int) { return *values; };
  [[maybe_unused]] const auto decode = [](float, float16_t(&)[8]) {};

#ifdef NO_JOB  // what stream_job gave
  stages().run(of_a, use);
#elif defined(TOO_FEW_SOURCES)     // one source for each of its tiles
  stages().run(stream_job(k, of_a), use);
#elif defined(VIEW_AS_SOURCE)      // rows_of, columns_of or values_of
  stages().run(stream_job(k, a, b), use);
#elif defined(POINTER_AS_SOURCE)   // rows_of, columns_of or values_of
  stages<plan, a_tile, shared_values<float, 64>>().run(stream_job(k, of_a, values), use);
#elif defined(SWAPPED_SOURCES)     // a copy does not transpose
  stages().run(stream_job(k, of_b, of_a), use);
#elif defined(WRONG_AXIS)          // as long as the plan's depth
  stages().run(stream_job(k, of_a, rows_of(b, 32)), use);
#elif defined(WRONG_DEPTH)         // as long as the plan's depth
  stages<plan_for_waves<4, 32, 2>>().run(job, use);
#elif defined(WRONG_ELEMENT)       // a copy does not convert
  stages().run(stream_job(k, rows_of(rows<float>(values, 64), 64), of_b), use);
#elif defined(VALUES_FOR_A_TILE)   // values_of fills a shared_values
  stages().run(stream_job(k, of_a, values_of(values, k)), use);
#elif defined(MATRIX_FOR_VALUES)   // values_of fills a shared_values
  stages<plan, a_tile, shared_values<float, 64>>().run(job, use);
#elif defined(FRAGMENT_AS_TILE)    // not fragments
  stages<plan, a_part, b_part>().run(job, use);
#elif defined(WAVES_AS_THREADS)    // plan_for_waves
  stages<stream_plan<4, 64, 2>>().run(job, use);
#elif defined(SIX_WAVES)           // power of two
  stages<plan_for_waves<6, 64, 2>>().run(job, use);
#elif defined(TWO_WAVES)           // 4, 8 or 16 waves
  stages<plan_for_waves<2, 64, 2>>().run(job, use);
#elif defined(ONE_STAGE)           // at least two stages
  stages<plan_for_waves<4, 64, 1>>().run(job, use);
#elif defined(NO_STEP)             // takes an auto step, and then each tile
  stages().run(job, [](const auto&, const auto&) {});
#elif defined(STEP_AS_NUMBER)      // takes an auto step, and then each tile
  stages().run(job, [](int, const auto&, const auto&) {});
#elif defined(WRITABLE_TILES)      // as a const reference
  stages().run(job, [](auto, a_tile&, b_tile&) {});
#elif defined(READ_GIVES_NOTHING)  // read must return
  stages().run(job, use, [](auto, const auto&) {});
#elif defined(COMPUTE_LACKS_STEP)  // compute takes an auto step
  stages().run(job, read, [](const auto&) {});
#elif defined(JOBS_WITHOUT_JOB)    // what stream_job gave
  stages().run_jobs(1, [&](int) { return of_a; }, [&](int, auto run) { run(use); });
#elif defined(JOBS_WITHOUT_RUN)    // body(i, run)
  stages().run_jobs(1, [&](int) { return job; }, [&](int) {});
#elif defined(TILE_AS_OPERAND)     // what read_operand gave
  stages().run(job, [&](auto, const auto&, const auto& tile) { add_product(sums, left, tile); });
#elif defined(OPERAND_OF_A)        // whose fragment is a matrix_b
  stages().run(job, [&](auto, const auto& tile, const auto&) { (void)read_operand(tile); });
#elif defined(SUMS_AS_OPERAND)     // apply_fragment
  stages().run(job, [&](auto, const auto&, const auto& tile) { add_product(sums, sums, read_operand(tile)); });
#elif defined(TILE_AS_A)           // load_matrix_sync
  stages().run(job, [&](auto, const auto& rows, const auto& tile) { add_product(sums, rows, read_operand(tile)); });
#elif defined(OTHER_SIZE_OF_SUMS)  // mismatched shapes
  fragment<accumulator, 16, 64, 64, float> wide = {};
  stages().run(job, [&](auto, const auto&, const auto& tile) { add_product(wide, left, read_operand(tile)); });
#elif defined(VALUES_TOO_FEW)      // as many values as the vector
  per_col<decltype(sums)> bias;
  load_vector(bias, kernel_storage<shared_values<float, 16>>());
#elif defined(DECODED_ACROSS)      // decoded rows need a row_major tile
  stages().run(stream_job(k, decoded_columns<8>(load, decode, 64), of_b), use);
#elif defined(MISSING_HEADER)      // quantized_stream.hpp
  kernel_storage<wave_tile<rows<float16_t>, matrix_view<packed_pointer<int4_t>, col_major>>::stream>();
#else
  stages().run(job, read, [&](auto, const auto& right) { add_product(sums, left, right); });
#endif
}
