"""Agents trained on generated worlds play 20 others, whose names they have never seen."""

from __future__ import annotations

from kgmem.agents.experiments import Cell, Options, Table
from kgmem.agents.experiments._inspection import draw_agents
from kgmem.agents.experiments._learning import METHOD, Rule, episodes, follow_rules, learn
from kgmem.agents.rules import RULES
from kgmem.agents.tasks import GENERATED, TASKS

CAPACITY = 32


def run(options: Options) -> list[Table]:
    cells = {(rule, task): Rule(task, rule, CAPACITY, GENERATED) for rule in RULES for task in TASKS}
    rules = follow_rules(cells, options)
    runs = learn({task: {"task": task, "world": GENERATED, "capacity": CAPACITY} for task in TASKS}, options)
    rows: list[list[Cell]] = [[f"Rule: {rule}", *(rules[rule, task] for task in TASKS)] for rule in RULES]
    rows += [
        ["LSTM, untrained", *(runs[task].stat("untrained") for task in TASKS)],
        ["LSTM", *(runs[task].stat() for task in TASKS)],
        ["LSTM, CPU seconds", *(round(runs[task].stat("cpu_seconds").mean) for task in TASKS)],
    ]
    for task in TASKS:
        draw_agents(options.out / task, {f"LSTM in {task}": runs[task]})
    columns = ["Agent", "The Room, of 128", "Rooms, of 1,000"]
    method = METHOD.format(episodes=episodes(options))
    return [Table(f"Right answers in unseen worlds, at capacity {CAPACITY}", columns, rows, method)]
