"""Makes a program smaller for as long as it keeps failing."""

import ast
import re

from random_statements import Program


def _is_needed_to_end(node):
    """Whether it steps or tests the counter of a `while` loop."""
    is_candidate = isinstance(node, ast.AugAssign | ast.If | ast.Compare | ast.BoolOp)
    return is_candidate and re.match(r"w\d+ (\+= 1|< )|if w\d+ >= \d+:\s+break", ast.unparse(node))


def _replacements(node):
    if isinstance(node, ast.stmt):
        inner = [getattr(node, field, None) for field in ("body", "orelse", "finalbody")]
        return [[], *filter(None, inner)]
    if not isinstance(node, ast.expr) or isinstance(node, ast.Name | ast.Constant):
        return []
    parts = [each for each in ast.iter_child_nodes(node) if isinstance(each, ast.expr)]
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
        parts[0] = node.func.value
    return [[each] for each in (*parts, ast.Name("a"), ast.Constant(1))]


def _shrink_below(node, still_fails):
    for field, value in ast.iter_fields(node):
        is_list = isinstance(value, list)
        items, place = value if is_list else [value], 0
        while place < len(items):
            child = items[place]
            if _is_needed_to_end(child):
                place += 1
                continue
            removal = [[]] if isinstance(node, ast.Tuple) and is_list else []
            for replacement in removal + _replacements(child):
                trial = [*items[:place], *replacement, *items[place + 1 :]]
                setattr(node, field, trial if is_list else trial[0])
                if still_fails():
                    items = trial
                    break
            else:
                setattr(node, field, items if is_list else items[0])
                if isinstance(child, ast.AST):
                    _shrink_below(child, still_fails)
                place += 1


def shrink(program, fails):
    tree = ast.parse(program.source)
    while True:
        before = ast.unparse(tree)
        _shrink_below(tree, lambda: fails(Program(ast.unparse(tree) + "\n", program.inputs)))
        if ast.unparse(tree) == before:
            break
    used = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
    used |= {"a"} if "alias" in used else set()
    main = next(node for node in tree.body if getattr(node, "name", "") == "main")
    main.args.args = [each for each in main.args.args if each.arg in used]
    inputs = {name: text for name, text in program.inputs.items() if name.split(".")[0] in used}
    bare = Program(ast.unparse(tree) + "\n", inputs)
    return bare if fails(bare) else Program(before + "\n", program.inputs)
