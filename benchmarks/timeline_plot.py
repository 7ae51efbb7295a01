"""Plot each workload's slowest cue against episodes, from what the other timeline benchmarks kept with --out.

python -m benchmarks.timeline_plot FOLDER docs/timeline.svg
"""

import argparse
import json
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

from benchmarks.timeline_workloads import WORKLOADS


def lines(folder, name):
    def read(kind):
        path = folder / f"{kind}-{name}.json"
        return json.loads(path.read_text()) if path.exists() else {}

    beside, scale = read("soar").get("cues", {}), read("scale")
    soar, ours = (
        {n: max(pair[side] for pair in cues.values()) for n, cues in beside.items()} for side in (0, 1)
    )
    grown = {s: {n: at[s]["slowest"] for n, at in scale.items() if s in at} for s in ("process", "file")}
    return {"Soar": soar, "kgmem in process": grown["process"] | ours, "kgmem on a file": grown["file"]}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("picture", type=Path)
    arguments = parser.parse_args()
    figure = Figure(figsize=(11, 3.2), layout="constrained")
    panels = figure.subplots(1, len(WORKLOADS), sharex=True, sharey=True)
    for name, panel in zip(WORKLOADS, panels, strict=True):
        for (label, points), marker in zip(lines(arguments.folder, name).items(), "so^", strict=True):
            sizes = sorted(points, key=int)
            panel.loglog(list(map(int, sizes)), [points[n] for n in sizes], marker=marker, ms=4, label=label)
        panel.axhline(50, color="grey", linestyle="--", linewidth=1, label="50 ms")
        panel.set(title=name, xlabel="episodes")
    panels[0].set_ylabel("slowest cue, ms")
    panels[0].legend(fontsize="small")
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "kgmem"}):
        figure.savefig(arguments.picture, metadata={"Date": None})


if __name__ == "__main__":
    main()
