"""Rooms (Kim et al., 2024): learnt filing and exploration at three capacities, with the baselines."""

from __future__ import annotations

from kgmem.agents.experiments import Cell, Options, Stat, Table
from kgmem.agents.experiments._inspection import draw_agents, draw_capacities
from kgmem.agents.experiments._learning import Rule, follow_rules, learn, note, papers_world
from kgmem.agents.rules import RULES

CAPACITIES = (12, 24, 48)
PAPER = {  # Table 1, after the second phase
    "both": [(160, 30), (214, 64), (235, 37)],
    "episodic": [(194, 29), (209, 30), (225, 25)],
    "semantic": [(124, 65), (112, 79), (226, 97)],
    "history": [(144, 14), (138, 52), (200, 15)],
}
LEARNERS = {
    "LSTM": {"encoder": "lstm"},
    "GNN": {"encoder": "gnn"},
    "LSTM, episodic only": {"memory": "episodic"},
    "LSTM, semantic only": {"memory": "semantic"},
    "LSTM, history": {"memory": "history"},
}


def run(options: Options) -> list[Table]:
    world, sizes = papers_world("rooms", options), CAPACITIES[:1] if options.quick else CAPACITIES
    learners = dict(list(LEARNERS.items())[:1]) if options.quick else LEARNERS
    rules = follow_rules({(r, size): Rule("rooms", r, size, world) for r in RULES for size in sizes}, options)
    cells = {
        (name, size): {"task": "rooms", "world": world, "capacity": size, **choices}
        for name, choices in learners.items()
        for size in sizes
    }
    runs = learn(cells, options)

    rows: list[list[Cell]] = [
        [f"Paper: {name}", *(Stat(*cell) for cell in row[: len(sizes)])] for name, row in PAPER.items()
    ]
    rows += [[f"Rule: {rule}", *(rules[rule, size] for size in sizes)] for rule in RULES]
    for name in learners:
        row = [runs[name, size] for size in sizes]
        rows += [
            [f"{name}, untrained", *(cell.stat("untrained") for cell in row)],
            [name, *(cell.stat() for cell in row)],
            [f"{name}, CPU seconds", *(round(cell.stat("cpu_seconds").mean) for cell in row)],
        ]
    lines = {name: [runs[name, size].stat().mean for size in sizes] for name in learners}
    lines |= {f"Paper: {name}": [mean for mean, _ in row[: len(sizes)]] for name, row in PAPER.items()}
    draw_capacities(options.out / "capacity.png", sizes, lines)
    draw_agents(options.out, {f"{name} at {sizes[-1]}": runs[name, sizes[-1]] for name in learners})
    return [Table("Rooms: right answers of 1,000", ["Capacity", *map(str, sizes)], rows, note(options))]
