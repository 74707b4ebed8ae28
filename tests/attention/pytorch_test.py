"""The PyTorch extension agrees with scaled_dot_product_attention. Needs samples/pytorch on PYTHONPATH."""

import itertools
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

from mfmafrag_attention import attention  # type: ignore[import-not-found, unused-ignore]  # noqa: E402


def normal(*shape: int, dtype: torch.dtype = torch.float16) -> torch.Tensor:
    return torch.randn(*shape, device="cuda", dtype=dtype)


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
        for dtype, size, causal, (queries, keys) in itertools.product(types, [64, 128], [False, True], lengths):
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
            "64 or 128": [x[..., :32]] * 3,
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
