"""The encoder that reads a memory as a graph, with qualifiers as features of its edges."""

from __future__ import annotations

import warnings

import torch
from torch import Tensor, nn

from kgmem.agents.learnt.encoders import Encoder, Inputs, MemoryEmbedding, known

with warnings.catch_warnings(action="ignore"):  # it warns of its own use of TorchScript
    from torch_geometric.nn import MessagePassing


class QualifiedConv(MessagePassing):
    """One layer in the manner of StarE (Galkin et al., 2020), without its update of the relations.

    x'_i = relu(sum over edges (j, i) of x_j * e_ji), where e_ji embeds the relation, the direction
    and the qualifiers. x: [nodes, width]. edge_index: [2, edges]. edge_attr: [edges, width].
    """

    def __init__(self) -> None:
        super().__init__(aggr="sum")

    def forward(self, x: Tensor, edge_index: Tensor, edge_attr: Tensor) -> Tensor:
        return self.propagate(edge_index, x=x, edge_attr=edge_attr).relu()

    def message(self, x_j: Tensor, edge_attr: Tensor) -> Tensor:  # type: ignore[override]
        return x_j * edge_attr


class GraphEncoder(Encoder):
    """Names are nodes, and each memory is an edge each way between its head and its tail.

    A head's owner qualifies the edge, so an episode about Bob's laptop meets the rule about laptops.
    After message passing each memory is described by its edge and its two nodes, and each kind by their sum.
    """

    def __init__(self, vocabulary: int, width: int) -> None:
        super().__init__()
        self.embedding = MemoryEmbedding(vocabulary, width)
        self.nodes = nn.Parameter(1 + torch.randn(vocabulary, width) * 0.2)
        self.directions = nn.Linear(width, 2 * width)
        self.conv = QualifiedConv()  # type: ignore[abstract]  # the other hooks are optional
        self.ends = nn.Linear(2 * width, width)

    def forward(self, inputs: Inputs) -> tuple[Tensor, Tensor]:
        (rows, memories), width = inputs.held.shape, self.nodes.shape[1]
        held = inputs.held.flatten().nonzero().squeeze(1)
        names, features = (tensor.flatten(0, 1).index_select(0, held) for tensor in inputs[:2])
        edges = self.embedding(names, features)

        # The batch is one graph, in which each row has its own nodes.
        span = int(inputs.names.max()) + 1
        ends = (held // memories).unsqueeze(1) * span + names[:, 1::2]
        used = held.new_zeros(rows * span, dtype=torch.bool).index_fill_(0, ends.flatten(), True)
        ends = (used.cumsum(0) - 1).take(ends)
        nodes = self.nodes.index_select(0, known(used.nonzero().squeeze(1) % span, len(self.nodes)))
        edge_index = torch.stack([ends.flatten(), ends.flip(1).flatten()])
        nodes = self.conv(nodes, edge_index, self.directions(edges).view(-1, width))

        edges = (edges + self.ends(nodes.index_select(0, ends.flatten()).view(-1, 2 * width))).relu()
        padded = edges.new_zeros(rows * memories, width).index_add_(0, held, edges)
        by_kind = padded.view(rows, memories, width).split(inputs.widths, 1)
        return by_kind[0], torch.stack([kind.sum(1) for kind in by_kind], 1) / 4
