"""Turns a seed into a quantised graph of one to five operators."""

from dataclasses import dataclass

import numpy as np
import ops_elementwise  # noqa: F401
import ops_movement  # noqa: F401
import ops_products  # noqa: F401
import ops_reductions  # noqa: F401
from builder import Builder, Tensor, Unfit
from catalogue import OPERATORS
from runners import NoReference, describe, make_model

OPSETS = [11, 12, 13, 13, 14, 17, 17, 18, 19, 20, 21, 21, 22, 23, 24]
ATTEMPTS = 200


@dataclass
class Graph:
    """`nodes` are in the order of their making. `edges` are all the computed integer tensors."""

    operators: list
    opset: int
    nodes: list
    file_order: list
    inputs: dict
    constants: dict
    values: dict
    outputs: list
    edges: dict
    may_guess: bool
    may_refuse: bool

    @property
    def exposed_outputs(self):
        return list(dict.fromkeys([*self.edges, *self.outputs]))

    def model(self, exposed=False):
        names = self.exposed_outputs if exposed else self.outputs
        outputs = [describe(name, self.values[name]) for name in names]
        nodes = [self.nodes[index] for index in self.file_order]
        return make_model(nodes, self.inputs, outputs, self.constants, self.opset)


def extended(builder, operator):
    g = builder.fork()
    g.operator, g.carried_steps = operator.name, 0
    results = operator.add(g) or []
    carried = g.carried_steps
    for result in results if isinstance(results, list) else [results]:
        if not isinstance(result, Tensor):
            g.carried_steps = carried
            finish = g.leave_bare if g.chance(0.08) else g.quantise
            result = finish(result, operator.steps)
        g.tensors.append(result)
    if len(g.nodes) > g.evaluated:
        g.value(g.nodes[-1].output[0])
    return g


def begun(random, operator):
    for _ in range(ATTEMPTS):
        opset = int(random.choice([opset for opset in OPSETS if opset >= operator.since]))
        try:
            return extended(Builder(random, opset), operator)
        except (Unfit, NoReference) as error:
            reason = error
    raise RuntimeError(f"no graph can be made of {operator.name}: {reason}")


def needed_nodes(nodes, names):
    needed, kept = set(names), []
    for node in reversed(nodes):
        if needed.intersection(node.output):
            needed.update(node.input)
            kept.append(node)
    return kept[::-1]


def chosen_outputs(g, made_by):
    """Every result that nothing reads, and some that are read; as integers or as floats."""
    outputs = [name for name in g.edges if g.value(name).dtype == np.int64]
    for tensor in reversed([tensor for tensor in g.tensors if tensor.name not in g.inputs]):
        read = {name for node in needed_nodes(g.nodes, outputs) for name in node.input}
        if tensor.name not in read or g.chance(0.15):
            g.operator, g.carried_steps = made_by[tensor.name], 0
            stored = g.settle(tensor)
            outputs.append(g.real(stored) if g.chance(0.5) else stored.name)
    return list(dict.fromkeys(outputs))


def random_graph(seed, names=None):
    """The first operator follows the seed, so that consecutive seeds reach all of them."""
    pool = [OPERATORS[name] for name in sorted(names or OPERATORS)]
    random = np.random.default_rng(seed)
    g = begun(random, pool[seed % len(pool)])
    operators, length = [g.operator], g.pick(1, 2, 2, 3, 3, 4, 5)
    made_by = {tensor.name: g.operator for tensor in g.tensors}
    # Drawing a family first keeps the many elementwise functions from crowding out the rest.
    families = {}
    for operator in pool:
        if operator.since <= g.opset:
            families.setdefault(operator.family, []).append(operator)
    for _ in range(ATTEMPTS):
        if len(operators) == length:
            break
        try:
            g = extended(g, g.pick(*g.pick(*families.values())))
        except (Unfit, NoReference):
            continue
        operators.append(g.operator)
        made_by = {tensor.name: g.operator for tensor in g.tensors} | made_by
    outputs = chosen_outputs(g, made_by)
    g.value(g.nodes[-1].output[0])
    nodes = needed_nodes(g.nodes, outputs)
    used = {name for node in nodes for name in [*node.input, *node.output]}
    return Graph(
        operators=operators,
        opset=g.opset,
        nodes=nodes,
        file_order=list(random.permutation(len(nodes)) if g.chance(0.2) else range(len(nodes))),
        inputs={name: values for name, values in g.inputs.items() if name in used},
        constants=g.constants,
        values=g.values,
        outputs=outputs,
        edges={name: edge for name, edge in g.edges.items() if name in used},
        may_guess=g.may_guess,
        may_refuse=g.may_refuse,
    )
