"""The way into Neo4j Browser for one agent: finds its server, and makes the address to open."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from urllib.parse import quote, urlsplit

import kgmem
from kgmem.errors import InputError, StoreError
from kgmem.stores import is_server, launcher
from kgmem.stores.launcher import browser
from kgmem.terms import show


@dataclass(frozen=True)
class Visit:
    url: str
    agent: str
    """Its name on the server."""
    server: launcher.Server | None
    """None for a server that the launcher does not run."""
    is_set_up: bool
    """Whether the address also brings the style and the saved queries."""


def plan_visit(store: str, agent: str, *, copy: bool, report: Callable[[str], None]) -> Visit:
    is_file = not is_server(store)
    if copy:
        if not is_file:
            raise InputError("--copy is for a file, and this store is a server already. Leave it out.")
        _first_held(store, None, [agent])  # before a server is started for nothing
    server = launcher.start(report=report) if is_file or launcher.is_local(store) else None
    uri, auth = (server.uri, server.auth) if server else (store, None)
    if is_file:
        # A name of its own, so that copying again never overwrites an agent that lives on the server.
        copy_name = f"{agent} (copy from {os.path.basename(store)})"
        if copy:
            with (
                kgmem.open(store, agent=agent, readonly=True) as source,
                kgmem.open(uri, agent=copy_name, auth=auth) as target,
                target.batch(),
            ):
                report(f"Copying {store} to the agent {show(copy_name)}")
                target.clear()
                kgmem.copy(source, target)
        agent = _first_held(uri, auth, [copy_name, agent], f" Add --copy to bring it from {store}.")
    else:
        _first_held(uri, auth, [agent])

    with kgmem.open(uri, agent=agent, auth=auth, readonly=True) as memory:
        latest, now = memory.recall(), memory.now
    values = {
        "agent": agent,
        "name": latest.head[:200] if latest and isinstance(latest.head, str) else "",
        "time": now.isoformat() if isinstance(now, datetime) else str(now or 0),
    }
    query = bind(browser.saved_queries()["now"], agent)
    arguments = f"?connectURL={_login(uri, server)}&cmd=edit&arg={quote(query, safe='')}"
    if server and server.welcome:
        return Visit(f"{server.welcome}{arguments}#{quote(json.dumps(values))}", agent, server, True)
    return Visit(_browser_address(uri, server) + arguments, agent, server, False)


def _first_held(store: str, auth: tuple[str, str] | None, names: list[str], remedy: str = "") -> str:
    held = kgmem.list_agents(store, auth=auth)
    for name in names:
        if name in held:
            return name
    others = f" It has these for --agent: {', '.join(map(show, held[:10]))}." if held else ""
    raise InputError(f"{store} has no agent {show(names[-1])}.{remedy}{others or ' It has none yet.'}")


def bind(query: str, agent: str) -> str:
    """The query with the agent's name in it as a literal, since an address cannot carry parameters."""
    # Browser decodes its address twice, and these characters would not survive that.
    literal = re.sub(
        "[&#%+=]", lambda found: f"\\u{ord(found[0]):04x}", json.dumps(agent, ensure_ascii=False)
    )
    return query.replace("$agent", literal)


def _login(uri: str, server: launcher.Server | None) -> str:
    address = urlsplit(uri)
    username = server.username if server else os.environ.get("NEO4J_USERNAME", "neo4j")
    return quote(f"{address.scheme}://{quote(username, safe='')}@{address.netloc}", safe=":/@")


def _browser_address(uri: str, server: launcher.Server | None) -> str:
    if server is None:
        address = urlsplit(uri)
        host = re.sub(r":\d+$", "", address.netloc)
        return f"https://{host}:7473/browser/" if "+" in address.scheme else f"http://{host}:7474/browser/"
    if server.browser is None:
        raise StoreError(
            "This Neo4j has no Browser, because Maven could not fetch it. "
            "Use `kgmem show --html`, or run Neo4j in Docker, whose image has Browser."
        )
    return server.browser
