// The drawing, by Cytoscape.

const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();

function graphStyle() {
  const text = { "font-family": getComputedStyle(document.body).fontFamily, "overlay-opacity": 0 };
  const styles = {
    node: {
      ...text,
      shape: "round-rectangle",
      "corner-radius": 12,
      width: "data(width)",
      height: "data(height)",
      "background-color": colour("card"),
      "border-width": 1,
      "border-color": colour("border"),
      label: "data(label)",
      color: colour("ink"),
      "font-size": 13,
      "text-wrap": "wrap",
      "text-valign": "center",
    },
    "node.value": { "corner-radius": 2 },
    "node.blank": { "border-style": "dashed", color: colour("muted") },
    "node.hub": { "border-color": colour("node"), "border-width": 1.5 },
    "node.hovered": { "background-color": colour("hover") },
    edge: {
      ...text,
      width: "data(width)",
      "curve-style": "bezier",
      "control-point-step-size": 16,
      "line-opacity": 0.8,
      "target-arrow-shape": "triangle",
      "arrow-scale": 0.75,
      "target-distance-from-node": 1,
      color: colour("muted"),
      "font-size": 11,
      "text-rotation": "autorotate",
      "text-events": "yes",
      "text-background-color": colour("paper"),
      "text-background-opacity": 0.9,
      "text-background-padding": 1,
    },
    "edge.labelled, edge.hovered": { label: "data(label)" },
    "edge.hovered": { "line-opacity": 1, color: colour("ink"), "z-index": 3 },
    "edge.both-ways": { "source-arrow-shape": "triangle", "source-distance-from-node": 1 },
    "edge:loop": { "control-point-step-size": 36, "loop-direction": 0, "loop-sweep": "50deg" },
    "node.chosen": {
      "background-color": colour("ink"),
      "border-color": colour("ink"),
      color: colour("card"),
    },
    "node.faded": { "text-opacity": 0.35, "border-opacity": 0.3, "background-color": colour("paper") },
    "edge.faded": { opacity: 0.13 },
    core: { "active-bg-opacity": 0 },
  };
  for (const kind of [...Object.keys(KINDS), "episode"]) {
    styles[`edge.${kind}`] = {
      "line-color": colour(kind),
      "source-arrow-color": colour(kind),
      "target-arrow-color": colour(kind),
    };
  }
  return Object.entries(styles).map(([selector, style]) => ({ selector, style }));
}

const cy = cytoscape({
  container: document.getElementById("graph"),
  style: graphStyle(),
  minZoom: 0.15,
  maxZoom: 4,
  autounselectify: true,
});
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => cy.style(graphStyle()));
cy.on("mouseover mouseout", "node, edge", ({ type, target }) => {
  target.toggleClass("hovered", type === "mouseover");
  cy.container().style.cursor = type === "mouseover" ? "pointer" : "";
});

cy.on("dragfree", "node", ({ target }) => places.set(target.scratch("term"), { ...target.position() }));

function shorten(text, length) {
  const letters = [...text.slice(0, 4 * length).replace(/\s+/g, " ")];
  return letters.length > length ? letters.slice(0, length - 1).join("") + "…" : letters.join("");
}

const ruler = document.createElement("canvas").getContext("2d");
ruler.font = `13px ${getComputedStyle(document.body).fontFamily}`;

/** A term's label, on two lines if it is long, and the size of its box. */
function boxOf(term) {
  const text = shorten(term.text, 44);
  const breaks = text.length > 16 ? [...text.matchAll(/[ _/-]/g)].map(({ index }) => index + 1) : [];
  const [cut] = breaks.sort((a, b) => Math.abs(a - text.length / 2) - Math.abs(b - text.length / 2));
  const lines = (cut ? [text.slice(0, cut).trim(), text.slice(cut)] : [text]).map((line) =>
    shorten(line, 24),
  );
  const width = 18 + Math.max(8, ...lines.map((line) => ruler.measureText(line).width));
  return { label: lines.join("\n"), width, height: 11 + 13 * lines.length };
}

/** One strand for each kind between two terms. */
function strandsOf(pair) {
  const strands = new Map();
  for (const item of pair.items) {
    const id = `${item.kind} ${pair.key}`;
    if (!strands.has(id)) strands.set(id, { id, pair, items: [], weight: 0 });
    strands.get(id).items.push(item);
    strands.get(id).weight += item.weight;
  }
  return [...strands.values()];
}

function labelOf(items) {
  const others = new Set(items.map((item) => item.relation)).size - 1;
  return shorten(items[0].relation.text, 22) + (others ? ` +${others}` : "");
}

/** Whether a label fits on the line between two boxes. One that does not is shown under the pointer. */
function hasRoom(label, ends) {
  const [from, to] = ends.map((end) => places.get(end));
  const [dx, dy] = [Math.abs(from.x - to.x), Math.abs(from.y - to.y)];
  const covered = ends
    .map(boxOf)
    .reduce((sum, { width, height }) => sum + Math.min(width / dx, height / dy) / 2, 0);
  return from === to || Math.hypot(dx, dy) * (1 - covered) > ruler.measureText(label).width;
}

let visitors = [];

/** Draw memories and, over them, an episode. `isLit` picks the items that stand out. */
function draw({ pairs, episodePairs, isLit, chosen, labelled }) {
  const degrees = degreesOf(pairs);
  const room = { width: cy.width(), height: cy.height() };
  for (const some of [pairs, [...pairs, ...episodePairs]]) place(some, room, (term) => boxOf(term).width);
  // A term that only an earlier episode had gives up its place, which another may now have taken.
  const drawn = endsOf([...pairs, ...episodePairs]);
  for (const term of visitors) if (!drawn.has(term)) places.delete(term);
  visitors = [...endsOf(episodePairs)].filter((term) => !degrees.has(term));

  const strands = [...pairs, ...episodePairs].flatMap(strandsOf);
  const strongest = Math.max(
    4,
    ...strands.filter(({ items }) => items[0].kind === "semantic").map((s) => s.weight),
  );
  const lit = new Set(strands.filter(({ items }) => items.some(isLit)));
  const litTerms = endsOf([...lit].map((strand) => strand.pair));
  // The heaviest strand of a pair carries its label.
  const speakers = new Map(
    [...lit].sort((a, b) => a.weight - b.weight).map((strand) => [strand.pair.key, strand]),
  );

  const nodes = [...drawn].map((term) => {
    const degree = degrees.get(term) ?? 1;
    return {
      data: { id: String(term.id), ...boxOf(term) },
      scratch: { term },
      position: { ...places.get(term) },
      classes: [
        term.sort,
        degree >= 4 && "hub",
        term === chosen && "chosen",
        !litTerms.has(term) && "faded",
      ].filter(Boolean),
    };
  });
  const edges = strands.map((strand) => {
    const { kind, head, tail } = strand.items[0];
    const width =
      { short_term: 2.4, episodic: 1.6, episode: 2.6 }[kind] ?? 1 + 6 * (strand.weight / strongest) ** 0.7;
    const label = labelOf(strand.items);
    const speaks =
      labelled &&
      speakers.size <= 32 &&
      speakers.get(strand.pair.key) === strand &&
      hasRoom(label, strand.pair.ends);
    return {
      data: { id: strand.id, source: String(head.id), target: String(tail.id), width, label },
      scratch: { pair: strand.pair },
      classes: [
        kind,
        strand.items.some((item) => item.head !== head) && "both-ways",
        speaks && "labelled",
        !lit.has(strand) && "faded",
      ].filter(Boolean),
    };
  });
  cy.batch(() => {
    cy.elements().remove();
    cy.add([...nodes, ...edges]);
  });
}

function fit() {
  cy.resize().fit(undefined, 24);
  if (cy.zoom() > 1.15) cy.zoom(1.15).center();
}

function isInView(elements) {
  const box = elements.renderedBoundingBox();
  return elements.empty() || (box.x1 >= 0 && box.y1 >= 0 && box.x2 <= cy.width() && box.y2 <= cy.height());
}
