// The list beside the graph. Users' text enters the page only as text nodes, through `element`.

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

const number = (count) => count.toLocaleString("en");
const counted = (count, one, many) => `${number(count)} ${count === 1 ? one : many}`;
const timeLabel = (text) => (data.clock === "steps" ? `step ${text}` : text);

function sentence({ head, relation, tail }) {
  return element(
    "span",
    {},
    element("bdi", {}, head.text),
    " ",
    element("bdi", { className: "relation" }, relation.text),
    " ",
    element("bdi", {}, tail.text),
  );
}

function row(item, strongest, onclick) {
  const aside = element("small", {});
  if (item.kind === "semantic") {
    const bar = element("i", { className: "bar" });
    bar.style.width = `${2 + (38 * item.weight) / (strongest || 1)}px`;
    aside.append(bar, item.shown);
  } else {
    aside.append(item.kind === "episode" ? (item.isNew ? "new" : "") : timeLabel(item.shown));
  }
  return element("button", { className: "row", onclick }, sentence(item), aside);
}

function card(item) {
  const own =
    item.kind === "episode" ? ["time", data.times[item.time]] : [KINDS[item.kind].qualifier, item.shown];
  const entries = [own, ...item.extras].flatMap(([name, value]) => [
    element("dt", {}, name),
    element("dd", {}, value),
  ]);
  return element("div", { className: "card" }, sentence(item), element("dl", {}, ...entries));
}

/** A titled list that shows its first items, and more on request. */
function section(kind, items, first, render) {
  const { title, order } = KINDS[kind] ?? {
    title: data.episodeTitle,
    order: timeLabel(data.times[items[0].time]),
  };
  const more = element("button", { className: "more", onclick: () => reveal(100) });
  let revealed = 0;
  function reveal(count) {
    more.before(...items.slice(revealed, revealed + count).map(render));
    revealed += count;
    more.textContent = `${number(items.length - revealed)} more…`;
    more.hidden = revealed >= items.length;
  }
  const made = element(
    "section",
    { className: kind },
    element("h3", {}, title, element("small", {}, order)),
    more,
  );
  reveal(items.length === first + 1 ? items.length : first);
  return made;
}

/** List items by kind: as rows that lead to their link, or as cards with every qualifier. */
function fillPanel({ title, items, asCards, onPick, onClose }) {
  const groups = ["episode", ...Object.keys(KINDS)]
    .map((kind) => [kind, items.filter((item) => item.kind === kind)])
    .filter(([, group]) => group.length);
  const first = asCards ? 5 : Math.ceil(26 / groups.length);
  const panel = document.getElementById("panel");
  panel.replaceChildren(
    ...(title
      ? [
          element(
            "div",
            {},
            element("h2", { dir: "auto" }, title),
            element("button", { onclick: onClose }, "Close"),
          ),
        ]
      : []),
    ...groups.map(([kind, group]) =>
      section(kind, group, first, asCards ? card : (item) => row(item, group[0].weight, () => onPick(item))),
    ),
    ...(groups.length ? [] : [element("p", { className: "note" }, "Nothing is held here now.")]),
  );
  panel.scrollTop = 0;
}
