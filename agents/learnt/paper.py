"""The papers' own networks, batched. They read bare names and qualifiers, and none of the features."""

from __future__ import annotations

import torch
from torch import Tensor, nn

from kgmem.agents.learnt.encoders import Inputs, KindAttention, known
from kgmem.agents.learnt.networks import dueling, mlp


def _padded(sequences: Tensor, length: int) -> Tensor:
    return nn.functional.pad(sequences, (0, 0, 0, length - sequences.shape[1]))


class RoomNetwork(nn.Module):
    """Kim et al. (2023): an LSTM for each kind, which reads on through the padding to the kind's capacity."""

    def __init__(self, vocabulary: int, width: int, capacities: tuple[int, int], actions: int) -> None:
        super().__init__()
        self.lengths = (1, *(max(capacity, 1) for capacity in capacities))
        self.names = nn.Embedding(vocabulary, width // 2, padding_idx=0)
        self.lstms = nn.ModuleList(nn.LSTM(width, width, 2, batch_first=True) for _ in range(3))
        self.mlps = nn.ModuleList(nn.Sequential(mlp(width, width, width), nn.ReLU()) for _ in range(3))
        self.head = mlp(3 * width, 3 * width, actions)

    def forward(self, inputs: Inputs) -> Tensor:
        owner, thing, _, place = self.names(known(inputs.names, self.names.num_embeddings)).unbind(2)
        kinds = torch.split(torch.cat([owner + thing, place], 2), [*inputs.widths], 1)
        read = [
            after(lstm(_padded(kind, length))[0][:, -1])
            for kind, length, lstm, after in zip(kinds, self.lengths, self.lstms, self.mlps, strict=True)
        ]
        values: Tensor = self.head(torch.cat(read, 1))
        return values.unsqueeze(1)


class RoomsEncoder(nn.Module):
    """Algorithm 1 of Kim et al. (2024). With one kind to read, as for history, it has no attention."""

    def __init__(self, vocabulary: int, width: int) -> None:
        super().__init__()
        self.names = nn.Embedding(vocabulary, width, padding_idx=0)
        self.qualifier_keys = nn.Parameter(torch.randn(3, width))
        self.qualifier_scales = nn.Parameter(torch.ones(3, 1))
        self.lstm = nn.LSTM(width, width, 2, batch_first=True)
        self.attention = KindAttention(width)

    def forward(self, inputs: Inputs, kinds: tuple[int, ...]) -> Tensor:
        names, qualifiers, held = (
            torch.split(tensor, [*inputs.widths], 1)
            for tensor in (
                known(inputs.names, self.names.num_embeddings)[..., 1:],
                inputs.qualifiers,
                inputs.held,
            )
        )
        sequences = {}
        for kind in kinds:
            sequences[kind] = self.names(names[kind]).sum(2)
            if len(kinds) > 1:
                key = self.qualifier_keys[kind] * self.qualifier_scales[kind]
                sequences[kind] = sequences[kind] + qualifiers[kind].unsqueeze(2) * key
        # A call has a large fixed cost, so kinds share one, unless that pads many rows of one fact each.
        groups = [kinds[:1], kinds[1:]] if kinds[0] == 0 and len(inputs.names) > 1 else [kinds]
        read: list[Tensor] = []
        for group in groups:
            length = max(inputs.widths[kind] for kind in group)
            outputs = self.lstm(torch.cat([_padded(sequences[kind], length) for kind in group]))[0]
            sizes = torch.cat([held[kind].sum(1) for kind in group])
            read += (outputs[torch.arange(len(sizes)), sizes - 1] * (sizes > 0).unsqueeze(1)).chunk(
                len(group)
            )
        summary: Tensor = self.attention(torch.stack(read, 1)).mean(1) if len(kinds) > 1 else read[0]
        return summary


class RoomsNetwork(nn.Module):
    def __init__(self, vocabulary: int, width: int, kinds: tuple[int, ...], actions: int) -> None:
        super().__init__()
        self.kinds = kinds
        self.encoder = RoomsEncoder(vocabulary, width)
        self.value = mlp(width, width, 1)
        self.advantage = mlp(width, width, actions)

    def forward(self, inputs: Inputs) -> Tensor:
        summary = self.encoder(inputs, self.kinds)
        return dueling(self.value(summary), self.advantage(summary)).unsqueeze(1)
