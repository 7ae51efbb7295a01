"""The headline cells of Kim et al. (2023, 2024), with the papers' own networks and settings."""

from __future__ import annotations

from kgmem.agents.experiments import Cell, Options, Stat, Table
from kgmem.agents.experiments._inspection import draw_agents
from kgmem.agents.experiments._learning import learn, note, papers_world

CELLS = {
    "Room at 32": ("room", 32, "both", Stat(109.1, 4.0)),
    "Rooms at 48": ("rooms", 48, "both", Stat(235, 37)),
    "History at 48": ("rooms", 48, "history", Stat(200, 15)),
}


def run(options: Options) -> list[Table]:
    cells = {
        name: {
            "task": task,
            "capacity": size,
            "memory": memory,
            "preset": "paper",
            "world": papers_world(task, options),
        }
        for name, (task, size, memory, _) in CELLS.items()
    }
    rows: list[list[Cell]] = []
    for name, runs in learn(cells, options).items():
        seconds = round(runs.stat("cpu_seconds").mean)
        rows.append([name, CELLS[name][3], runs.stat(), runs.stat("untrained"), seconds])
        draw_agents(options.out / name.lower().replace(" ", "-"), {name: runs})
    columns = ["Cell", "Paper", "Ours", "Untrained", "CPU seconds"]
    return [Table("Right answers with the papers' settings", columns, rows, note(options))]
