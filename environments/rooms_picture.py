"""Draws a Rooms maze."""

from __future__ import annotations

from collections import deque

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from numpy.typing import NDArray

from kgmem.environments.rooms_world import OFFSETS, RoomsWorld


def _lay_out(world: RoomsWorld) -> list[tuple[int, int]]:
    """A row and a column for each room, found by following doors; what is cut off goes below."""
    cells: dict[int, tuple[int, int]] = {}
    for first in range(len(world.rooms)):
        if first in cells:
            continue
        part, queue = {first: (0, 0)}, deque([first])
        taken = {(0, 0)}
        while queue:
            room = queue.popleft()
            for beyond, (down, right) in zip(world.doors[room], OFFSETS, strict=True):
                cell = (part[room][0] + down, part[room][1] + right)
                if beyond is not None and beyond not in part and beyond not in cells and cell not in taken:
                    part[beyond] = cell
                    taken.add(cell)
                    queue.append(beyond)
        shift = max((row + 2 for row, _ in cells.values()), default=0) - min(row for row, _ in taken)
        cells |= {room: (row + shift, column) for room, (row, column) in part.items()}
    return [cells[room] for room in range(len(world.rooms))]


def draw(world: RoomsWorld, where: list[int], agent_room: int, time: int) -> NDArray[np.uint8]:
    figure = Figure(figsize=(8, 8), dpi=100)
    canvas = FigureCanvasAgg(figure)
    axes = figure.add_axes((0.02, 0.02, 0.96, 0.91), aspect="equal")
    cells = _lay_out(world)
    size = min(12, 60 / (1 + int(np.ptp(np.array(cells), axis=0).max())))

    def write(x: float, y: float, text: str, colour: str) -> None:
        axes.text(x, y, text[:14], color=colour, size=size, ha="center", va="center", parse_math=False)

    for room, (y, x) in enumerate(cells):
        fill = "#ffe08a" if room == agent_room else "#f1f3f5"
        axes.add_patch(Rectangle((x - 0.5, y - 0.5), 1, 1, facecolor=fill, edgecolor="white"))
        for beyond, (down, right) in zip(world.doors[room], OFFSETS, strict=True):
            if beyond is None:
                xs, ys = (
                    x + (right + down * np.array([-1, 1])) / 2,
                    y + (down + right * np.array([-1, 1])) / 2,
                )
                axes.plot(xs, ys, color="#212529", linewidth=2)
        write(x, y - 0.38, world.rooms[room], "#868e96")
        present = [thing for thing, at in enumerate(where) if at == room]
        for line, thing in enumerate(present):
            colour = (
                "#1864ab" if thing in world.wanders else "#c2255c" if thing in world.clings else "#212529"
            )
            write(x, y - 0.2 + line * min(0.16, 0.7 / len(present)), world.objects[thing], colour)
    axes.set_title(
        f"Time {time}. Yellow: the agent. Black: static. Blue: independent. Red: dependent.", size=11
    )
    axes.autoscale()
    axes.invert_yaxis()
    axes.set_axis_off()
    canvas.draw()  # type: ignore[no-untyped-call]
    return np.array(canvas.buffer_rgba())[..., :3]  # type: ignore[no-untyped-call]
