"""Rounding a graph's weights to 8-bit integers."""

import numpy as np
import onnx
from onnx import numpy_helper
from onnx.helper import make_node, make_opsetid

CONTRIB = "com.microsoft"  # ONNX Runtime's own operators
# Without VNNI, an x86 processor adds pairs of products in 16 bits. Weights of up to 63 cannot overflow them.
LARGEST_WEIGHT = 63


def round_weights(model: onnx.ModelProto, products: bool) -> onnx.ModelProto:
    """Stores the tables of vectors as integers and, with `products`, also computes the linear layers in integers.

    Each token's input has its own scale. ONNX Runtime's quantiser has one for a whole batch, which rounds more, and
    would let a sentence's tags depend on the others.
    """
    graph = model.graph
    matrices = {one.name: one for one in graph.initializer if len(one.dims) == 2 and one.data_type == one.FLOAT}
    added: dict[str, np.ndarray] = {"int8.step": np.array(1 / 127, np.float32), "int8.zero": np.array(128, np.uint8)}
    nodes: dict[str, onnx.NodeProto] = {}  # by output, so that an input to several layers is rounded once

    def add(kind: str, inputs: list[str], output: str, **attributes: object) -> str:
        nodes.setdefault(output, make_node(kind, inputs, [output], **attributes))  # type: ignore[arg-type]
        return output

    def rounded(name: str, axis: int, largest: int) -> list[str]:
        matrix = numpy_helper.to_array(matrices[name])
        steps = np.abs(matrix).max(axis=axis, keepdims=True).clip(min=1e-30) / largest
        added[f"{name}.{axis}.integers"] = np.round(matrix / steps).astype(np.int8)
        added[f"{name}.{axis}.steps"] = steps if axis else steps[0]
        return [f"{name}.{axis}.integers", f"{name}.{axis}.steps"]

    for node in graph.node:
        out = node.output[0]
        if node.op_type == "Gather" and node.input[0] in matrices and not any(one.i for one in node.attribute):
            integers, steps = (
                add("Gather", [table, node.input[1]], f"{out}.{table}") for table in rounded(node.input[0], 1, 127)
            )
            add("Mul", [add("Cast", [integers], f"{out}.floats", to=onnx.TensorProto.FLOAT), steps], out)
        elif products and node.op_type == "MatMul" and node.input[1] in matrices:
            rows, (weights, steps) = node.input[0], rounded(node.input[1], 0, LARGEST_WEIGHT)
            scales = add("ReduceMax", [add("Abs", [rows], f"{rows}.sizes")], f"{rows}.scales", axes=[-1])
            scaled = add("Div", [rows, scales], f"{rows}.scaled")
            integers = add("QuantizeLinear", [scaled, "int8.step", "int8.zero"], f"{rows}.integers")
            factors = [integers, weights, "int8.step", steps, "int8.zero"]
            add("Mul", [add("MatMulIntegerToFloat", factors, f"{out}.product", domain=CONTRIB), scales], out)
        else:
            nodes[out] = node
    used = {name for node in nodes.values() for name in node.input}
    for place in reversed(range(len(graph.initializer))):
        if graph.initializer[place].name in matrices.keys() - used:
            del graph.initializer[place]
    graph.initializer.extend(numpy_helper.from_array(array, name) for name, array in added.items() if name in used)
    old = len(graph.node)
    graph.node.extend(list(nodes.values()))
    del graph.node[:old]
    model.opset_import.append(make_opsetid(CONTRIB, 1))
    return model
