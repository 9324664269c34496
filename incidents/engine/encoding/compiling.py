"""Compiles a sentence-transformers model for ONNX Runtime, in 8-bit integers.

python -m incidents.engine.encoding.compiling NAME FOLDER
"""

import shutil
import sys
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper

from incidents.engine.encoding.runtime import Compiled, Plain
from incidents.engine.text.background import background

MIN_COSINE = 0.99
# Seven bits: with more, processors without VNNI overflow when they add two products.
LARGEST_WEIGHT = 64


class _Whole(torch.nn.Module):
    """From tokens to a unit vector, with the model's own pooling."""

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model

    def forward(self, ids: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        vectors = self.model({"input_ids": ids, "attention_mask": mask})["sentence_embedding"]
        return torch.nn.functional.normalize(vectors)


def _export(model: Any, path: Path) -> None:
    model[0].auto_model.set_attn_implementation("eager")  # which exports to the fewest operations
    for module in model.modules():
        if isinstance(module, torch.nn.Embedding):  # most of the model's size
            module.half()
    sample = model.tokenizer(["one two three four", "one"], padding=True, return_tensors="pt")
    torch.onnx.export(
        _Whole(model).eval(),
        (sample["input_ids"], sample["attention_mask"]),
        path,
        input_names=["ids", "mask"],
        dynamic_axes={name: {0: "texts", 1: "tokens"} for name in ("ids", "mask")},
        opset_version=17,
        dynamo=False,
    )


def _quantise(model: onnx.ModelProto) -> None:
    """Give each output channel and each token a scale of its own.

    ONNX Runtime's quantiser has one scale for a whole batch. That is as fast, but several times
    less exact, and it makes a text's vector depend on the texts that were encoded beside it.
    """
    graph, node = model.graph, helper.make_node
    weights = {item.name: item for item in graph.initializer}
    added = {"step": np.float32(1 / 127), "one": np.float32(1), "zero": np.uint8(128)}
    nodes, quantised = [], set()
    for old in graph.node:
        if old.op_type != "MatMul" or old.input[1] not in weights:
            nodes.append(onnx.NodeProto.FromString(old.SerializeToString()))
            continue
        (x, w), y = old.input, old.output[0]
        if f"{w}.scale" not in added:
            matrix = numpy_helper.to_array(weights[w])
            scale = added[f"{w}.scale"] = np.abs(matrix).max(axis=0).clip(1e-12) / LARGEST_WEIGHT
            weights[w].CopyFrom(numpy_helper.from_array(np.rint(matrix / scale).astype(np.int8), w))
        if x not in quantised:
            quantised.add(x)
            nodes += [
                node("Abs", [x], [f"{x}.size"]),
                node("ReduceMax", [f"{x}.size"], [f"{x}.largest"], axes=[-1]),
                node("Mul", [f"{x}.largest", "step"], [f"{x}.scale"]),
                node("Div", [x, f"{x}.scale"], [f"{x}.steps"]),
                node("QuantizeLinear", [f"{x}.steps", "one", "zero"], [f"{x}.bytes"]),
            ]
        factors = [f"{x}.bytes", w, "one", f"{w}.scale", "zero"]
        nodes += [
            node("MatMulIntegerToFloat", factors, [f"{y}.unscaled"], domain="com.microsoft"),
            node("Mul", [f"{y}.unscaled", f"{x}.scale"], [y]),
        ]
    graph.ClearField("node")
    graph.node.extend(nodes)
    graph.initializer.extend(numpy_helper.from_array(np.asarray(v), k) for k, v in added.items())
    model.opset_import.append(helper.make_opsetid("com.microsoft", 1))


def _write(plain: Plain, folder: Path) -> None:
    probes = [*background().complaints[:16], "Ünïcode, CAPITALS and 数字 123. " * 200]
    wanted, model = plain.run(probes), plain.model
    tokenizer = model.tokenizer.backend_tokenizer
    tokenizer.enable_truncation(model.max_seq_length)
    tokenizer.enable_padding(pad_id=model.tokenizer.pad_token_id)
    tokenizer.save(str(folder / "tokenizer.json"))
    _export(model, folder / "model.onnx")
    model.to("meta")  # frees its weights
    graph = onnx.load(folder / "model.onnx")
    _quantise(graph)
    # Weights in a file of their own are mapped, not read, so workers share them.
    onnx.save(graph, folder / "model.onnx", save_as_external_data=True, location="weights")
    (folder / "weights").chmod(0o644)
    cosine = (Compiled(folder).run(probes) * wanted).sum(axis=1).min()
    if not cosine >= MIN_COSINE:
        raise ValueError(f"Its vectors differ from the model's own: a cosine of {cosine:.3f}.")


def main(name: str, folder: Path) -> None:
    """Compile a model into a folder, which appears whole or not at all.

    For a model that does not compile, it says why.
    """
    plain, draft = Plain(name), folder.with_suffix(".draft")
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir()
    try:
        _write(plain, draft)
    except (OSError, MemoryError):
        raise  # the machine's fault, so the next start tries again
    except Exception as error:
        for path in draft.iterdir():
            path.unlink()
        (draft / "why-not.txt").write_text(f"{error!r}\n", encoding="utf-8")
    draft.rename(folder)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
