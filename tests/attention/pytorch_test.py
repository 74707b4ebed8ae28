"""The PyTorch extension agrees with scaled_dot_product_attention. Needs samples/pytorch on PYTHONPATH."""

import itertools
import math
import sys
import unittest

SKIPPED = 77

try:
    import torch  # type: ignore[import-not-found, unused-ignore]
except ImportError:
    print("Skipped: PyTorch is not installed")
    sys.exit(SKIPPED)
if not torch.cuda.is_available():
    print("Skipped: PyTorch finds no GPU")
    sys.exit(SKIPPED)

from mfmafrag_attention import attention, decode, prefill  # type: ignore[import-not-found, unused-ignore]  # noqa: E402


def normal(*shape: int, dtype: torch.dtype = torch.float16) -> torch.Tensor:
    return torch.randn(*shape, device="cuda", dtype=dtype)


def integers(values: object) -> torch.Tensor:
    return torch.tensor(values, device="cuda", dtype=torch.int32)


Pair = tuple[torch.Tensor, torch.Tensor]


def assert_agrees(got: Pair, q: torch.Tensor, k: torch.Tensor, v: torch.Tensor, causal: bool, window: int = 0) -> None:
    """With PyTorch's attention under a mask that is aligned to the last key, for one sequence."""
    queries, keys = q.shape[1], k.shape[1]
    back = torch.arange(keys - queries, keys, device="cuda")[:, None] - torch.arange(keys, device="cuda")
    seen = ((back >= 0) | (not causal)) & ((back < window) | (window == 0))
    k, v = (each.double().repeat_interleave(q.shape[0] // k.shape[0], 0) for each in (k, v))
    out = torch.nn.functional.scaled_dot_product_attention(q.double(), k, v, attn_mask=seen).nan_to_num()
    log_sums = (q.double() @ k.mT * q.shape[-1] ** -0.5).masked_fill(~seen, -torch.inf).logsumexp(-1)
    eps = torch.finfo(q.dtype).eps
    torch.testing.assert_close(got[0].double(), out, atol=eps * float(v.abs().max()) if keys else 0, rtol=0)
    torch.testing.assert_close(got[1].double(), log_sums, atol=eps, rtol=0)


class Cache:
    """Sequences of two heads in shuffled pages, which are token-major and hold NaN beyond each length."""

    def __init__(self, lengths: list[int], size: int, dtype: torch.dtype, page: int = 16) -> None:
        pages = max(lengths) // page + 1
        self.lengths = integers(lengths)
        self.table = torch.randperm(len(lengths) * pages, device="cuda", dtype=torch.int32).view(-1, pages)
        self.tokens = normal(2, len(lengths), pages * page, 2, size).to(dtype).float()
        for index, length in enumerate(lengths):
            self.tokens[:, index, length:] = torch.nan
        paged = self.tokens.view(2, -1, page, 2, size)[:, self.table.flatten().argsort()]
        self.k, self.v = paged.to(dtype).transpose(2, 3)

    def check(self, got: Pair, q: torch.Tensor, window: int = 0, k_scale: float = 1, v_scale: float = 1) -> None:
        for index, length in enumerate(self.lengths.tolist()):
            k, v = self.tokens[:, index, :length].transpose(1, 2)
            assert_agrees((got[0][index], got[1][index]), q[index], k * k_scale, v * v_scale, True, window)


class ServingTest(unittest.TestCase):
    def setUp(self) -> None:
        torch.manual_seed(1)

    def test_uneven_prefill(self) -> None:
        queries, keys = [0, 3, 3, 303, 310, 400], [0, 70, 75, 575, 575, 600]
        for size, causal, window in itertools.product([64, 128, 256], [False, True], [0, 50]):
            with self.subTest(size=size, causal=causal, window=window):
                q, (k, v) = normal(1, 4, queries[-1], size), normal(2, 1, 2, keys[-1], size)
                starts = {"query_starts": integers(queries), "key_starts": integers(keys)}
                out, logs = prefill(q, k, v, is_causal=causal, aligned_to_last_key=True, window=window, **starts)
                for index in range(len(queries) - 1):
                    rows, cols = (slice(*each[index : index + 2]) for each in (queries, keys))
                    got = out[0, :, rows], logs[0, :, rows]
                    assert_agrees(got, q[0, :, rows], k[0, :, cols], v[0, :, cols], causal, window)

    def test_decoding(self) -> None:
        types = [torch.float16, torch.bfloat16]
        caches = [None, torch.float8_e4m3fn, torch.float8_e4m3fnuz]
        for dtype, held, size, (queries, window, page) in itertools.product(
            types, caches, [64, 128, 256], [(1, 0, 16), (5, 200, 24)]
        ):
            with self.subTest(dtype=dtype, held=held, size=size, queries=queries):
                cache, q = Cache([700, 0, 1, 48], size, held or dtype, page), normal(4, 8, queries, size, dtype=dtype)
                got = decode(q, cache.k, cache.v, cache.table, cache.lengths, window=window, k_scale=0.7, v_scale=1.5)
                cache.check(got, q, window, 0.7, 1.5)

    def test_bad_pages_and_lengths(self) -> None:
        cache, q = Cache([700, 300], 64, torch.float16), normal(2, 2, 3, 64)
        right = decode(q, cache.k, cache.v, cache.table, cache.lengths)
        pages, room = cache.k.shape[0], cache.table.shape[1] * 16
        for page, length in [(pages, 700), (-1, 700), (2**31 - 1, 700), (-(2**31), 700), (0, -1), (0, room + 1)]:
            with self.subTest(page=page, length=length):
                cache.table[0, 30], cache.lengths[0] = page, length
                for got, expected in zip(decode(q, cache.k, cache.v, cache.table, cache.lengths), right, strict=True):
                    self.assertTrue(got[0].isnan().all() and got[1].equal(expected[1]))

    def test_queries_without_an_answer_get_nan(self) -> None:
        q = normal(1, 2, 600, 64)
        even = [0, 100, 200, 600]
        # Only the first sequence of each has an answer that is checked; the queries from `spoiled` on have none.
        for queries, keys, most, spoiled in [
            ([0, 100], [0, 100], None, 100),
            ([0, 100, 601], [0, 100, 200], None, 100),
            ([0, 100, -5, 600], even, None, 100),
            ([0, 100, 0, 0], even, None, 100),
            ([0, 100, 600, 100, 600], [*even, 600], None, 100),
            (even, [0, 100, 2**31 - 1, 600], None, 100),
            ([0, 100, 600], [0, 100, 50], 2**40, 100),
            ([0, 100, 600], [0, 100, 600], 100, 356),
        ]:
            with self.subTest(queries=queries, keys=keys, most=most):
                out, logs = prefill(
                    q, q, q, query_starts=integers(queries), key_starts=integers(keys), most_queries=most
                )
                first = q[0, :, :100]
                assert_agrees((out[0, :, :100], logs[0, :, :100]), first, first, first, causal=False)
                self.assertTrue(out[0, :, spoiled:].isnan().all() and logs[0, :, spoiled:].isnan().all())
        for got in prefill(q, q, q, query_starts=integers([0]), key_starts=integers([0])):
            self.assertTrue(got.isnan().all())

    def test_light_keys_beside_a_heavy_one(self) -> None:
        keys, value = 131072, 256
        table, lengths = integers([list(range(keys // 16))]), integers([keys])
        for gap, place in itertools.product([18, 26], [0, 70000, keys - 1]):
            with self.subTest(gap=gap, place=place):
                q, k = normal(1, 1, 1, 64).zero_(), normal(1, 1, keys, 64).zero_()
                v = k + value
                q[..., 0], k[0, 0, place, 0], v[0, 0, place] = 1, gap, 0
                results = [attention(q, k, v, scale=1)]
                for dtype, held in [(q.dtype, q.dtype), (torch.bfloat16, torch.float8_e4m3fn)]:
                    k_pages, v_pages = (each.view(-1, 1, 16, 64).to(held) for each in (k, v))
                    results.append(decode(q.to(dtype), k_pages, v_pages, table, lengths, scale=1)[0])
                rest = (keys - 1) * math.exp(-gap)
                for got in results:
                    self.assertAlmostEqual(got[0, 0, 0, 0].item() / (value * rest / (1 + rest)), 1, delta=0.01)

    def test_views_of_tables_and_caches(self) -> None:
        q, (k, v), numbers = normal(3, 2, 1, 64), normal(2, 12, 2, 16, 64), integers(list(range(12)))
        tables = [numbers[:3].expand(3, -1), numbers[:9].view(3, 3).T, numbers[:5].unfold(0, 3, 1)]
        tables += [numbers.view(3, 4)[:, 1:], numbers[:3, None].expand(-1, 3)]
        caches = [(k, v), (k[:1].expand_as(k), v[:, :1].expand_as(v)), (k[:, :, :1].expand_as(k), v)]
        lengths = [integers([40]).expand(3), integers([40, 0, 7, 0, 48])[::2]]
        for table, (keys, values), length in itertools.product(tables, caches, lengths):
            expected = decode(q, keys.contiguous(), values.contiguous(), table.contiguous(), length.contiguous())
            torch.testing.assert_close(decode(q, keys, values, table, length), expected, atol=0, rtol=0)
        x, starts = k[:1], numbers[::4]
        expected = prefill(x, x, x, query_starts=starts.contiguous(), key_starts=starts.contiguous())
        got = prefill(x, x, x, query_starts=starts, key_starts=starts)
        torch.testing.assert_close(got, expected, atol=0, rtol=0, equal_nan=True)

    def test_more_sequences_than_a_grid_has(self) -> None:
        v = normal(70000, 16, 1, 64)  # A lone key gives its value.
        self.assertTrue(attention(v, v, v).equal(v))
        tokens, starts = v.transpose(0, 2), torch.arange(70001, device="cuda", dtype=torch.int32)
        out, _ = prefill(tokens, tokens, tokens, query_starts=starts, key_starts=starts, most_queries=1)
        self.assertTrue(out.equal(tokens))
        cache = v.transpose(1, 2)
        out, _ = decode(v[:, :1], cache, cache, starts[:-1, None], integers([1]).expand(70000))
        self.assertTrue(out.equal(v[:, :1]))

    def test_huge_scores(self) -> None:
        q, v = torch.full((1, 1, 1, 64), 1e5, device="cuda", dtype=torch.bfloat16), normal(1, 1, 1, 64).bfloat16()
        torch.testing.assert_close(attention(q, q, v), v, atol=0, rtol=0)

    def test_compile(self) -> None:
        cache, q = Cache([300, 20], 64, torch.float16), normal(2, 2, 3, 64)

        def both(q: torch.Tensor) -> tuple[Pair, Pair, torch.Tensor]:
            decoded = decode(q, cache.k, cache.v, cache.table, cache.lengths)
            return decoded, prefill(q, q, q, window=2), attention(q, q, q)

        torch.testing.assert_close(torch.compile(both, fullgraph=True)(q), both(q), atol=0, rtol=0)
        torch.library.opcheck(torch.ops.mfmafrag.prefill.default, (q, q, q, True, 0.1, False, 0, None, None, 0))

    def test_backward_raises(self) -> None:
        cache, q = Cache([20], 64, torch.float16), normal(1, 2, 1, 64).requires_grad_()
        prefilled = torch.ops.mfmafrag.prefill(q, q, q, True, 0.1, False, 0, None, None, 0)
        decoded = torch.ops.mfmafrag.decode(q, cache.k, cache.v, cache.table, cache.lengths, True, 0.1, 0, 1, 1)
        for result in (*prefilled, *decoded):
            with self.assertRaisesRegex(RuntimeError, "not implemented"):
                (result.sum() + q.sum()).backward()

    def test_graph_follows_the_lengths(self) -> None:
        cache, q = Cache([900, 200], 128, torch.float16), normal(2, 2, 1, 128)
        decode(q, cache.k, cache.v, cache.table, cache.lengths)
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            got, alone = decode(q, cache.k, cache.v, cache.table, cache.lengths), attention(q, q, q)
        for lengths in ([900, 200], [5, 0]):
            cache.lengths.copy_(integers(lengths))
            graph.replay()
            cache.check(got, q)
            torch.testing.assert_close(alone, q)

    def test_refusals(self) -> None:
        cache, q = Cache([30], 64, torch.float16), normal(1, 2, 1, 64)
        for message, arguments in {
            "int32": [cache.k, cache.v, cache.table.long(), cache.lengths],
            "must hold": [cache.k.bfloat16(), cache.v.bfloat16(), cache.table, cache.lengths],
            "16 tokens": [cache.k[:, :, :8], cache.v[:, :, :8], cache.table, cache.lengths],
            "never copied.*16 bytes": [normal(2, 2, 16, 65)[..., 1:], cache.v, cache.table, cache.lengths],
            "never copied.*adjacent": [normal(2, 2, 64, 16).mT, cache.v, cache.table, cache.lengths],
            "2 rows of block_table": [cache.k, cache.v, cache.table.expand(2, -1), cache.lengths],
            "lengths must be on": [cache.k, cache.v, cache.table, cache.lengths.cpu()],
        }.items():
            with self.subTest(message), self.assertRaisesRegex(RuntimeError, message):
                decode(q, *arguments)


class AttentionTest(unittest.TestCase):
    def setUp(self) -> None:
        torch.manual_seed(1)

    def check(self, q: torch.Tensor, k: torch.Tensor, v: torch.Tensor, causal: bool = False) -> None:
        expected = torch.nn.functional.scaled_dot_product_attention(
            q.double(), k.double(), v.double(), is_causal=causal, enable_gqa=True
        )
        # The weights and the output are each rounded once.
        allowed = torch.finfo(q.dtype).eps * float(v.abs().max())
        torch.testing.assert_close(attention(q, k, v, causal).double(), expected, atol=allowed, rtol=0)

    def test_shapes(self) -> None:
        lengths = [(1, 1), (1, 777), (129, 64), (300, 1000), (1000, 300), (2048, 2048)]
        types = [torch.float16, torch.bfloat16]
        for dtype, size, causal, (queries, keys) in itertools.product(types, [64, 128, 256], [False, True], lengths):
            with self.subTest(dtype=dtype, size=size, causal=causal, queries=queries, keys=keys):
                k, v = (normal(2, 2, keys, size, dtype=dtype) for _ in range(2))
                self.check(4 * normal(2, 6, queries, size, dtype=dtype), k, v, causal)

    def test_views(self) -> None:
        self.check(*normal(2, 200, 3, 4, 64).permute(2, 0, 3, 1, 4))  # A fused projection's output.
        self.check(*normal(3, 1, 2, 100, 65)[..., 1:])  # Misaligned, and so copied.

    def test_other_stream(self) -> None:
        with torch.cuda.stream(torch.cuda.Stream()):
            q, k, v = normal(3, 1, 2, 500, 128)
            self.check(q, k, v, causal=True)

    def test_no_queries(self) -> None:
        k = normal(1, 2, 5, 64)
        self.assertEqual(attention(normal(1, 2, 0, 64), k, k).shape, (1, 2, 0, 64))

    def test_refusals(self) -> None:
        x = normal(1, 4, 8, 64)
        for message, arguments in {
            "64, 128 or 256": [x[..., :32]] * 3,
            "float16 or bfloat16": [x.float()] * 3,
            "must agree": [x, x.cpu(), x],
            "same shape": [x, x, x[:, :, :4]],
            "must divide": [x, x[:, :3], x[:, :3]],
            "no backward": [x.clone().requires_grad_(), x, x],
        }.items():
            with self.subTest(message), self.assertRaisesRegex(RuntimeError, message):
                attention(*arguments)


if __name__ == "__main__":
    unittest.main()
