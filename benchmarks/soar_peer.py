"""Real Soar's episodic memory (`pip install soar-sml`), driven with kgmem's terms, on its own timers.

The head "state" is Soar's input link, and a Blank an identifier, in episodes and in cues. Commands, and an
anchor for each live identifier, hang under attributes that Soar is told not to store. Nothing is stored while
a query runs, so Soar's episode numbers are kgmem's steps.
"""

import re
import time

import soar_sml as sml

from benchmarks.timeline_workloads import ROOT
from kgmem import Blank

_COMMAND, _ANCHOR = "kgmem-command", "kgmem-anchor"
_RELAY = f"""sp {{relay (state <s> ^superstate nil ^io.input-link.{_COMMAND} <c> ^epmem.command <cmd>)
  (<c> ^<name> <value>) --> (<cmd> ^<name> <value>)}}"""


class SoarPeer:
    """One Soar agent, on Soar's default in-memory SQLite. Use it as a context manager.

    `ordering` is Soar's graph-match-ordering: "undefined", "dfs" or "mcv".
    """

    def __init__(self, ordering="undefined"):
        self._kernel = sml.Kernel.CreateKernelInCurrentThread(True, sml.Kernel.kSuppressListener)
        self._kernel.SetAutoCommit(False)
        self._agent = self._kernel.CreateAgent("peer")
        for line in ("trace 0", "soar wait-snc on", "soar stop-phase input", _RELAY):
            self.cli(line)
        for setting in ("learning on", "trigger dc", f"exclusions {_COMMAND}", f"exclusions {_ANCHOR}"):
            self.cli(f"epmem --set {setting}")
        self.cli("epmem --set timers two")
        self.cli(f"epmem --set graph-match-ordering {ordering}")
        self._link = self._agent.GetInputLink()
        self._ids = {ROOT: self._link}
        self._uses = {}
        self._live = {}
        self._storing = True
        link = re.search(r"\^epmem (\w+)", self.cli("print s1"))[1]
        self._result = re.search(r"\^result (\w+)", self.cli(f"print {link}"))[1]

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self._kernel.Shutdown()

    def cli(self, line):
        text = self._agent.ExecuteCommandLine(line)
        if not self._agent.GetLastCommandLineResult():
            raise RuntimeError(f"Soar refused {line!r}: {text}")
        return text

    def _timer(self, name):
        return float(self.cli(f"epmem --timers {name}").split()[-1])

    def bytes(self):
        return int(self.cli("epmem --stats mem-usage").split()[-1])

    def update(self, added, removed):
        """Store the last episode with these changes."""
        ids, uses = self._ids, self._uses
        for head, relation, tail in added:
            for end in (head, tail):
                if isinstance(end, Blank):
                    if end not in ids:
                        ids[end] = self._agent.CreateIdWME(self._link, _ANCHOR)
                    uses[end] = uses.get(end, 0) + 1
            self._live[head, relation, tail, type(tail)] = self._add(ids, head, relation, tail)
        unused = []
        for head, relation, tail in removed:
            self._agent.DestroyWME(self._live.pop((head, relation, tail, type(tail))))
            for end in (head, tail):
                if isinstance(end, Blank):
                    uses[end] -= 1
                    if not uses[end]:
                        unused.append(end)
        for blank in unused:
            del uses[blank]
            self._agent.DestroyWME(ids.pop(blank))
        self._step(storing=True)

    def store(self, changes):
        """Store episodes, and return the seconds that Soar spent storing them.

        Its timers read the wall clock, so they are scaled by the share of that time that this process ran.
        """
        timer, wall, cpu = self._timer("epmem_storage"), time.perf_counter(), time.process_time()
        for added, removed in changes:
            self.update(added, removed)
        share = (time.process_time() - cpu) / (time.perf_counter() - wall)
        return (self._timer("epmem_storage") - timer) * min(1.0, share)

    def match(self, cue):
        """The best episode's step or None, and the seconds of matching, less rebuilding the episode."""
        made = []

        def new(parent, relation):
            made.append(self._agent.CreateIdWME(parent, relation))
            return made[-1]

        ids = {ROOT: new(new(new(new(self._link, _COMMAND), "query"), "io"), "input-link")}
        for head, relation, tail in cue:
            ids.update(
                {e: new(self._link, _ANCHOR) for e in (head, tail) if isinstance(e, Blank) and e not in ids}
            )
            made.append(self._add(ids, head, relation, tail))
        before = self._timer("epmem_query") - self._timer("epmem_ncb_retrieval")
        wall, cpu = time.perf_counter(), time.process_time()
        self._step(storing=False)
        wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
        seconds = self._timer("epmem_query") - self._timer("epmem_ncb_retrieval") - before
        found = re.search(r"\^memory-id (\d+)", self.cli(f"print {self._result}"))
        for element in reversed(made):
            self._agent.DestroyWME(element)
        self._step(storing=False)
        # A short span is seldom interrupted, so only a long one is scaled to CPU time.
        return found and int(found[1]), min(cpu, seconds * (min(1.0, cpu / wall) if seconds > 0.005 else 1))

    def _add(self, ids, head, relation, tail):
        agent = self._agent
        if isinstance(tail, Blank):
            return agent.CreateSharedIdWME(ids[head], relation, ids[tail])
        create = {str: agent.CreateStringWME, int: agent.CreateIntWME, float: agent.CreateFloatWME}
        return create[type(tail)](ids[head], relation, tail)

    def _step(self, storing):
        if storing != self._storing:
            self.cli("epmem --set trigger " + ("dc" if storing else "none"))
            self._storing = storing
        self._agent.Commit()
        self._agent.RunSelf(1)
