# /// script
# requires-python = ">=3.14"
# dependencies = ["klaycircuits", "jax", "problog", "pysdd"]
# ///
"""KLay on the CPU, over ProbLog's own diagrams. Takes a program and its inputs, and prints JSON."""

import json
import sys
import time
from pathlib import Path

import jax
import klay
import numpy as np
from problog.program import PrologString
from problog.sdd_formula import SDD

BATCHES = (64, 512, 4096)  # the best of them counts


def measure(program, inputs):
    formula = SDD.create_from(PrologString(Path(program).read_text()), sdd_auto_gc=True)  # minimises them
    circuit = klay.Circuit()
    for _, key in formula.queries():
        circuit.add_sdd(formula.get_inode(key))
    given = dict(np.load(inputs))
    names = {key: str(name) for name, key in formula.get_names() if str(name) in given}
    weights = np.zeros((max(BATCHES), max(formula.var2atom)), np.float32)
    for variable, atom in formula.var2atom.items():
        fixed = float(formula.get_node(atom).probability)
        weights[:, variable - 1] = given[names[atom]][: len(weights)] if atom in names else fixed
    evaluate = jax.jit(jax.vmap(circuit.to_jax_function("real")))
    timings_s = []
    for batch in BATCHES:
        batch_weights = jax.numpy.asarray(weights[:batch])
        answers = evaluate(batch_weights).block_until_ready()  # compiles
        for _ in range(3):
            started_s = time.process_time()
            for _ in range(repeats := max(BATCHES) // batch):
                evaluate(batch_weights).block_until_ready()
            timings_s.append((time.process_time() - started_s) / repeats / batch)
    first = {
        str(query): float(value) for (query, _), value in zip(formula.queries(), answers[0], strict=True)
    }
    return {"instant_s": min(timings_s), "first": first}


print(json.dumps([measure(*pair) for pair in zip(sys.argv[1::2], sys.argv[2::2], strict=True)]))
