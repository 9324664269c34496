"""The encoders as PyTorch modules: ours, with its adapter and heads, or any other model."""

from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

from incidents.themes import FLAGS, THEMES

RANK = 24
SCALE = 25  # of what the heads read: large, so that themes need not crowd all else from a vector
NAMES_LAYER = 3  # the last layers hold little but the meaning of the whole text


class Embedder(nn.Module):
    """Any sentence-transformers model, from tokens to a unit vector."""

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model

    def forward(self, ids: Tensor, mask: Tensor) -> tuple[Tensor]:
        vectors = self.model({"input_ids": ids, "attention_mask": mask})["sentence_embedding"]
        return (functional.normalize(vectors),)


class Adapted(nn.Module):
    """A frozen linear layer plus a trained change of low rank (LoRA)."""

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        self.linear = linear
        self.down = nn.Parameter(torch.randn(RANK, linear.in_features) / linear.in_features**0.5)
        self.up = nn.Parameter(torch.zeros(linear.out_features, RANK))

    def forward(self, rows: Tensor) -> Tensor:
        rows = rows.to(self.linear.weight.dtype)
        return self.linear(rows) + rows @ self.down.T @ self.up.T

    def merged(self) -> nn.Linear:
        self.linear.weight.data += (self.up @ self.down).detach()
        return self.linear


class ReaderNetwork(nn.Module):
    """The fine-tuned encoder. One pass gives all that is read from a passage.

    Each token is scored for whether it states the problem, shows a danger, or is part of a name.
    The first two scores weigh the tokens, so that one clause can outweigh a long rant.
    """

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.base = model[0].auto_model.requires_grad_(False)
        _replace(self.base.encoder, nn.Linear, Adapted)
        width = self.base.config.hidden_size
        self.marks = nn.Sequential(nn.Linear(2 * width, 128), nn.GELU(), nn.Linear(128, 3))
        self.theme = nn.Linear(width, len(THEMES) + 1)  # the last: no problem stated
        self.urgency = nn.Linear(width, 4 + len(FLAGS))

    def forward(self, ids: Tensor, mask: Tensor) -> tuple[Tensor, ...]:
        """Return the vector, then the logits of themes, gravities, flags and tokens' marks."""
        states, marks = self.tokens(ids, mask)
        return *self.wholes(states, marks, mask), marks

    def tokens(self, ids: Tensor, mask: Tensor, **more: Tensor) -> tuple[Tensor, Tensor]:
        layers = self.base(ids, mask, output_hidden_states=True, **more).hidden_states
        return layers[-1], self.marks(torch.cat([layers[NAMES_LAYER], layers[-1]], dim=2))

    def wholes(self, states: Tensor, marks: Tensor, mask: Tensor) -> tuple[Tensor, ...]:
        weights = functional.logsigmoid(marks[..., :2]) - 1e4 * (1 - mask[..., None])
        pooled = weights.softmax(dim=1).transpose(1, 2) @ states
        problem, danger = functional.normalize(pooled + states[:, :1], dim=2).unbind(1)
        urgency = self.urgency(SCALE * danger)
        return problem, self.theme(SCALE * problem), urgency[:, :4], urgency[:, 4:]

    def trained(self) -> dict[str, nn.Parameter]:
        return {name: value for name, value in self.named_parameters() if value.requires_grad}

    def restored(self, weights: Path) -> "ReaderNetwork":
        """Load what was trained, and merge the adapter, so that it costs no time."""
        stored = load_file(weights)
        for name, value in self.trained().items():
            value.data.copy_(stored[name])
        _replace(self.base.encoder, Adapted, Adapted.merged)
        return self


def _replace(root: nn.Module, kind: type[nn.Module], change: Any) -> None:
    for name, module in list(root.named_modules()):
        if isinstance(module, kind):
            root.set_submodule(name, change(module))
