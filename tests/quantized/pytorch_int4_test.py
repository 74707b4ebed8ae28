"""The 4-bit linear layer agrees with PyTorch's on the same weights. Needs samples/pytorch on PYTHONPATH."""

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

from mfmafrag_int4 import Int4Linear  # type: ignore[import-not-found, unused-ignore]  # noqa: E402


def weights_of(layer: Int4Linear) -> torch.Tensor:
    codes = torch.stack([layer.codes & 15, layer.codes >> 4], 2).flatten(1).double()
    group_of = torch.arange(codes.shape[1], device=codes.device) // (layer.group if layer.group > 0 else codes.shape[1])
    return (codes - layer.zero_points[group_of].T) * layer.scales[group_of].T


class Int4Test(unittest.TestCase):
    def setUp(self) -> None:
        torch.manual_seed(1)
        self.dense = torch.nn.Linear(2048, 200, device="cuda", dtype=torch.bfloat16)
        self.layer = Int4Linear.rounded(self.dense)

    def inputs(self, *shape: int) -> torch.Tensor:
        return torch.randn(*shape, 2048, device="cuda", dtype=torch.bfloat16)

    def check(self, output: torch.Tensor, inputs: torch.Tensor) -> None:
        expected = torch.nn.functional.linear(inputs.double(), weights_of(self.layer), self.layer.bias.double())
        torch.testing.assert_close(output.double(), expected, atol=1e-3, rtol=2**-8)

    def test_rounding_is_within_a_step(self) -> None:
        self.assertLess((weights_of(self.layer) - self.dense.weight).abs().max(), self.layer.scales.max())

    def test_shapes(self) -> None:
        for shape in [(), (0,), (16,), (3, 21), (300,)]:
            with self.subTest(shape=shape):
                inputs = self.inputs(*shape)
                self.check(self.layer(inputs), inputs)

    def test_ragged_and_whole_groups(self) -> None:
        for width, group in [(4544, 128), (70, 128), (600, 256), (1002, -1)]:
            with self.subTest(width=width, group=group):
                self.dense = torch.nn.Linear(width, 65, device="cuda", dtype=torch.bfloat16)
                self.layer = Int4Linear.rounded(self.dense, group)
                self.test_rounding_is_within_a_step()
                inputs = torch.randn(40, width, device="cuda", dtype=torch.bfloat16)
                for rows in (inputs, inputs[1:2]):
                    self.check(self.layer(rows), rows)

    def test_views(self) -> None:
        for inputs in (self.inputs(1).expand(3, -1), self.inputs(6)[::2], self.inputs(2).flatten()[1:2049]):
            self.check(self.layer(inputs), inputs)

    def test_backward_raises(self) -> None:
        inputs = self.inputs(2).requires_grad_()
        with self.assertRaisesRegex(RuntimeError, "backward"):
            (self.layer(inputs).sum() + inputs.sum()).backward()

    def test_compile(self) -> None:
        inputs = self.inputs(5)
        self.check(torch.compile(self.layer, fullgraph=True)(inputs), inputs)

    def test_graph(self) -> None:
        inputs = self.inputs(5)
        self.layer(inputs)
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            output = self.layer(inputs)
        inputs.copy_(self.inputs(5))
        graph.replay()
        self.check(output, inputs)

    def test_refusals(self) -> None:
        with self.assertRaisesRegex(RuntimeError, "codes must be"):
            self.layer(self.inputs(1)[:, :1024])
        with self.assertRaisesRegex(RuntimeError, "float16 or bfloat16"):
            self.layer(self.inputs(1).float())
        with self.assertRaisesRegex(RuntimeError, "group must be"):
            Int4Linear.rounded(self.dense, 16)
        with self.assertRaisesRegex(RuntimeError, "must be even"):
            Int4Linear.rounded(torch.nn.Linear(129, 8))


if __name__ == "__main__":
    unittest.main()
