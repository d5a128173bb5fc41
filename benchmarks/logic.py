"""CPU time an instant, against ProbLog compiled once and re-weighted, and against KLay."""

import platform
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from problog import get_evaluatable
from problog.logic import Term
from problog.program import PrologString

from benchmarks.support.peers import run_peer
from homebody.logic import Rules

SIZES = {"small": (13, 5, 8), "large": (60, 50, 200)}  # facts, queries, rules
INSTANTS = 100_000
# The faster one counts. ProbLog's d-DNNF compiler is built only for x86, and takes minutes on the large set.
BACK_ENDS = {"small": ("sdd", "ddnnf") if platform.machine() == "x86_64" else ("sdd",), "large": ("sdd",)}
TOLERANCE = 1e-5  # KLay computes in single precision


def write_program(facts, queries, rules):
    """Seeded rules of three literals. Some of the later activities build on the first five."""
    random = np.random.default_rng(0)
    lines = [f"0.5::f{fact}." for fact in range(facts)]
    for rule in range(rules):
        literals = [f"f{fact}" for fact in random.choice(facts, 3, replace=False)]
        if random.random() < 0.5:
            literals[2] = "\\+" + literals[2]
        if 5 <= rule < queries and random.random() < 0.2:
            literals[0] = f"a{random.integers(5)}"
        lines.append(f"{random.uniform(0.5, 0.95):.2f}::a{rule % queries} :- {', '.join(literals)}.")
    return "\n".join([*lines, *(f"query(a{query})." for query in range(queries))])


def least_cpu_s(work, repeats=3):
    timings_s = []
    for _ in range(repeats):
        started_s = time.process_time()
        work()
        timings_s.append(time.process_time() - started_s)
    return min(timings_s)


def check(expected, answers):
    error = max(abs(answers[str(query)][0] - value) for query, value in expected.items())
    if error > TOLERANCE:
        raise AssertionError(f"the answers differ by {error}")
    return error


def time_problog(text, first, answers, back_ends):
    weights, timings_s = {Term(name): value for name, value in first.items()}, []
    for back_end in back_ends:
        compiled = get_evaluatable(back_end).create_from(PrologString(text), sdd_auto_gc=True)
        known = {name for name, _ in compiled.get_names()}
        used = {name: value for name, value in weights.items() if name in known}
        error = check(compiled.evaluate(weights=used), answers)
        timings_s.append(least_cpu_s(lambda compiled=compiled, used=used: compiled.evaluate(weights=used)))
    return min(timings_s), error


def measure(text, inputs, back_ends):
    compile_s = least_cpu_s(lambda: Rules.from_text(text, list(inputs)), repeats=1)
    rules = Rules.from_text(text, list(inputs))
    answers, first = rules.evaluate(inputs), {name: float(values[0]) for name, values in inputs.items()}
    instant_s = least_cpu_s(lambda: rules.evaluate(inputs)) / INSTANTS
    stream = rules.stream()
    single_s = least_cpu_s(lambda: [stream.update(first) for _ in range(100)]) / 100
    problog_s, error = time_problog(text, first, answers, back_ends)
    return answers, {
        "compile_s": compile_s,
        "instant_us": instant_s * 1e6,
        "one_at_a_time_us": single_s * 1e6,
        "problog_us": problog_s * 1e6,
        "vs_problog": problog_s / instant_s,
        "one_at_a_time_vs_problog": problog_s / single_s,
        "error": error,
    }


def run(data, quick):
    results, files = {}, []
    with TemporaryDirectory() as folder:
        for size, shape in SIZES.items():
            text, random = write_program(*shape), np.random.default_rng(1)
            inputs = {f"f{fact}": random.random(INSTANTS) for fact in range(shape[0])}
            results[size] = measure(text, inputs, BACK_ENDS[size])
            files += [Path(folder, f"{size}.pl"), Path(folder, f"{size}.npz")]
            files[-2].write_text(text)
            np.savez(files[-1], **inputs)
        if not quick:
            peer = run_peer("klay_circuit", *files)
            for (answers, figures), klay in zip(results.values(), peer, strict=True):
                check(klay["first"], answers)
                figures["klay_us"] = klay["instant_s"] * 1e6
                figures["vs_klay"] = figures["klay_us"] / figures["instant_us"]
    by_size = {
        f"{size}_{name}": value for size, (_, figures) in results.items() for name, value in figures.items()
    }
    headlines = ("vs_problog",) if quick else ("vs_problog", "vs_klay")
    return {name: min(by_size[f"{size}_{name}"] for size in SIZES) for name in headlines} | by_size
