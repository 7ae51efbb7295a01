// The memory that the page holds (see page.py for its format), and the choice of what to draw.

const data = JSON.parse(document.getElementById("memory").textContent);

const KINDS = {
  short_term: { title: "Short-term", qualifier: "current_time", order: "the latest observation" },
  episodic: { title: "Episodic", qualifier: "timestamp", order: "latest first" },
  semantic: { title: "Semantic", qualifier: "strength", order: "strongest first" },
};

const terms = data.terms.map(([text, sort], id) => ({ id, text, sort, count: 0 }));
const relations = data.relations.map((text) => ({ text, count: 0 }));
const facts = data.facts.map(([head, relation, tail]) => ({
  head: terms[head],
  relation: relations[relation],
  tail: terms[tail],
}));

const memories = Object.keys(KINDS).flatMap((kind) =>
  data.memories[kind].map(([fact, value, extras]) => ({
    ...facts[fact],
    kind,
    weight: kind === "semantic" ? value : 1,
    shown: kind === "semantic" ? String(Number(value.toPrecision(4))) : data.times[value],
    extras: data.extras[extras],
  })),
);
for (const { head, relation, tail } of memories)
  for (const part of new Set([head, relation, tail])) part.count++;

/** An episode's facts, shaped like memories so that they are drawn and listed alike. */
function episodeItems(index) {
  const [time, held] = data.episodes[index];
  const before = new Set(data.episodes[index - 1]?.[1]);
  return held
    .map((fact) => ({
      ...facts[fact],
      kind: "episode",
      weight: 1,
      isNew: !before.has(fact),
      time,
      extras: [],
    }))
    .sort((a, b) => b.isNew - a.isNew);
}

/** Items grouped by the two terms that they join, heaviest pair first. */
function pairsOf(items) {
  const pairs = new Map();
  for (const item of items) {
    const key = pairKey(item);
    if (!pairs.has(key)) pairs.set(key, { key, ends: [item.head, item.tail], items: [], weight: 0 });
    pairs.get(key).items.push(item);
    pairs.get(key).weight += item.weight;
  }
  return [...pairs.values()].sort((a, b) => b.weight - a.weight);
}

function pairKey({ head, tail }) {
  return Math.min(head.id, tail.id) * terms.length + Math.max(head.id, tail.id);
}

function endsOf(pairs) {
  return new Set(pairs.flatMap((pair) => pair.ends));
}

function fitsWhole(pairs) {
  return pairs.length <= data.drawn.wholePairs && endsOf(pairs).size <= data.drawn.wholeTerms;
}

function degreesOf(pairs) {
  const degrees = new Map();
  for (const pair of pairs) for (const end of pair.ends) degrees.set(end, (degrees.get(end) ?? 0) + 1);
  return degrees;
}

function bestConnected(pairs) {
  return [...degreesOf(pairs)].reduce((best, next) => (next[1] > best[1] ? next : best), [null, 0])[0];
}

/** The heaviest pairs outwards from a term, ring by ring, and then the heaviest that join those terms. */
function neighbourhood(pairs, centre) {
  const reached = new Set([centre]);
  const chosen = new Set();
  for (let ring = new Set(reached); ring.size;) {
    const next = new Set();
    for (const pair of pairs) {
      if (reached.size >= data.drawn.nearTerms) break;
      const [a, b] = pair.ends;
      const far = ring.has(a) ? b : ring.has(b) ? a : null;
      if (!far || reached.has(far)) continue;
      reached.add(far);
      next.add(far);
      chosen.add(pair);
    }
    ring = next;
  }
  for (const pair of pairs) {
    if (chosen.size >= data.drawn.nearPairs) break;
    if (pair.ends.every((end) => reached.has(end))) chosen.add(pair);
  }
  return [...chosen];
}

const fold = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").replaceAll("_", " ").toLowerCase();

/** Terms and relations that contain the text: exact ones first, then the most used. */
function search(text) {
  const wanted = fold(text);
  return [...terms, ...relations]
    .filter((part) => (part.folded ??= fold(part.text)).includes(wanted))
    .sort((a, b) => (b.folded === wanted) - (a.folded === wanted) || b.count - a.count);
}
