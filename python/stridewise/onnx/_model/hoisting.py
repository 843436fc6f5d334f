"""Moves what every trip of a loop would compute alike in front of the loop."""

from .wire import Node, Scope

#: These also run for a loop that makes no trip, so they must succeed on any input.
_CANNOT_FAIL = {"Cast", "Shape", "Slice", "Transpose", "Unsqueeze"}


def _is_invariant(node: Node, body: Scope) -> bool:
    # A step of 0 would fail a Slice.
    has_known_steps = node.operator != "Slice" or all(
        x and x.constant is not None for x in node.inputs[4:]
    )
    is_inside = any(x and x.scope is body for x in node.inputs)
    is_result = any(x in body.outputs for x in node.outputs)
    return node.operator in _CANNOT_FAIL and has_known_steps and not is_inside and not is_result


def hoist(scope: Scope) -> None:
    nodes = {}
    for key, node in scope.nodes.items():
        for body in (each for each in node.attributes.values() if isinstance(each, Scope)):
            hoist(body)
            for inner_key, inner in list(body.nodes.items()) if node.operator == "Loop" else ():
                if _is_invariant(inner, body):
                    nodes[inner] = body.nodes.pop(inner_key)
                    for x in inner.outputs:
                        x.scope = scope
        nodes[key] = node
    scope.nodes = nodes
