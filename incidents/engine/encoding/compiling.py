"""Compiles a sentence-transformers model for ONNX Runtime, in 8-bit integers.

python -m incidents.engine.encoding.compiling NAME FOLDER
"""

import shutil
import sys
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper

from incidents.engine.encoding.runtime import Compiled, Model, Plain
from incidents.themes import THEMES

MIN_COSINE = 0.99
# Seven bits: with more, processors without VNNI overflow when they add two products.
LARGEST_WEIGHT = 64


def _export(plain: Plain, path: Path) -> None:
    for module in plain.network.modules():
        if isinstance(module, torch.nn.Embedding):  # most of the model's size
            module.half()
    ids = torch.tensor([plain.tokenizer.encode("one two three four").ids] * 2)
    mask = torch.ones_like(ids)
    ids[1, -2:], mask[1, -2:] = plain.pad, 0
    torch.onnx.export(
        plain.network,
        (ids, mask),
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


def _probe(model: Model) -> np.ndarray:
    texts = [theme.definition for theme in THEMES.values()][:16]
    passages = model.run([*texts, "Ünïcode, CAPITALS and 数字 123. " * 30])
    return np.array([own[0].outputs[0] for own in passages])


def _write(plain: Plain, folder: Path) -> None:
    wanted = _probe(plain)
    plain.tokenizer.save(str(folder / "tokenizer.json"))
    (folder / "pad.txt").write_text(str(plain.pad))
    _export(plain, folder / "model.onnx")
    plain.network.to("meta")  # frees its weights
    graph = onnx.load(folder / "model.onnx")
    _quantise(graph)
    # Weights in a file of their own are mapped, not read, so workers share them.
    onnx.save(graph, folder / "model.onnx", save_as_external_data=True, location="weights")
    (folder / "weights").chmod(0o644)
    cosine = (_probe(Compiled(folder)) * wanted).sum(axis=1).min()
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
