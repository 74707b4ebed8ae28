// Causal linear attention: o[i] is the sum over j <= i of (q[i] . k[j]) v[j]. The stream goes along the tokens, a chunk
// at a time. Within a chunk that is masked attention with no softmax; all earlier tokens are summed up in a state, K^T
// V, whose size does not grow.
#include <hip/hip_runtime.h>

#include <mfmafrag/mfmafrag.hpp>
#include <mfmafrag/stream.hpp>

#include <support/device_matrix.hpp>

using namespace mfmafrag;

constexpr int size = 64;                            // Of a head, and of a chunk.
constexpr int waves = 4, wave_rows = size / waves;  // Each has that many of a chunk's queries, and of the state's rows.

template <class Use, class T, class Layout = row_major>
using chained = fragment<Use, wave_rows, size, size, T, Layout, fragment_scheduler::chained_as_a>;
using sums = chained<accumulator, float>;
using a_part = chained<matrix_a, float16_t>;
using keys_as_a = chained<matrix_a, float16_t, col_major>;
using b_tile = product_tile<chained<matrix_b, float16_t>>;
// K^T is the B of the scores, and the A of the state.
using key_tile = product_tile<chained<matrix_b, float16_t, col_major>, size, size, keys_as_a>;
using plan = plan_for_waves<waves, size, /*Stages=*/2>;

struct storage {
  stage_stream<plan, shared_tile<a_part, size, size>, key_tile, b_tile> stream;  // Q, K^T and V.
  b_tile state;
};

// All four matrices have a row for each token, and the heads side by side. A block takes one head.
__global__ void __launch_bounds__(plan::threads)
    attend(int tokens, const float16_t* q, const float16_t* k, const float16_t* v, float16_t* o) {
  this_wave::begin_kernel();
  const int wave = this_wave::index(), top = wave * wave_rows;
  const unsigned head = blockIdx.x * size, ld = gridDim.x * size;
  const matrix_view<float16_t, row_major> out(o + head, ld);
  // The tokens go down the columns of Q and V, and along the rows of K^T.
  const auto job = stream_job(tokens, columns_of(matrix_view<const float16_t, row_major>(q + head, ld), size),
                              rows_of(matrix_view<const float16_t, col_major>(k + head, ld), size),
                              columns_of(matrix_view<const float16_t, row_major>(v + head, ld), size));

  auto& shared = kernel_storage<storage>();
  sums state = {};
  shared.stream.run(job, [&](auto step, const auto& q_tile, const auto& k_tile, const auto& v_tile) {
    store_matrix_sync(shared.state, state, wave, 0);
    synchronize_tiles();  // The state of the earlier chunks is whole.
    keys_as_a keys;
    load_matrix_sync(keys, k_tile, wave, 0);
    add_product(state, keys, read_operand(v_tile));

    a_part queries;
    load_matrix_sync(queries, q_tile, wave, 0);
    sums output = {}, scores = {};
    add_product(output, queries, read_operand(shared.state));
    add_product(scores, queries, read_operand(k_tile));
    scores = map_with_coordinates([=](float x, int row, int col) { return col <= top + row ? x : 0.0F; }, scores);
    synchronize_tiles();  // All waves have read the state.
    add_product(output, apply_fragment<a_part>(scores), read_operand(v_tile));
    store_matrix_sync(aligned_to<16>(out.from(step.k + top, 0)), output, row_bounds(step.depth - top));
  });
}

int main() {
  constexpr int tokens = 211, heads = 2, cols = heads * size;
  support::device_or_exit();
  const support::matrix q = support::random_matrix<float16_t>(tokens, cols, 1, -0.125, 0.125),
                        k = support::random_matrix<float16_t>(tokens, cols, 2),
                        v = support::random_matrix<float16_t>(tokens, cols, 3);
  const support::device_matrix<float16_t> device_q(q), device_k(k), device_v(v),
      device_o(tokens, cols, support::fenced(support::order::row_major));
  support::check(launch_kernel(attend, {heads, plan::threads_on(device_target()), sizeof(storage)}, nullptr, tokens,
                               device_q.data(), device_k.data(), device_v.data(), device_o.data()));

  support::matrix expected(tokens, cols);
  for (int head = 0; head < cols; head += size) {
    for (int i = 0; i < tokens; ++i) {
      for (int j = 0; j <= i; ++j) {
        double score = 0;
        for (int c = head; c < head + size; ++c) score += q(i, c) * k(j, c);
        for (int c = head; c < head + size; ++c) expected(i, c) += score * v(j, c);
      }
    }
  }
  // The scores, the state and O are rounded to f16's 11 bits.
  return support::verify(device_o.to_host(), expected, {5e-3, 0x1p-10});
}
