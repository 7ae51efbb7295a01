// The page's state, and the controls that change it.

const byId = (id) => document.getElementById(id);

const state = {
  kinds: new Set(Object.keys(KINDS)),
  chosen: terms[data.focus] ?? null, // a term, a relation, or a pair of terms
  centre: terms[data.focus] ?? null, // of the neighbourhood, when the whole is too large to draw
  episode: memories.length || !data.episodes.length ? null : data.episodes.length - 1,
};
let active, allPairs; // the memories of the kinds that are switched on
let isPartial; // whether the last drawing left some out

function applyKinds() {
  active = memories.filter((memory) => state.kinds.has(memory.kind));
  allPairs = pairsOf(active);
}

function concerns(item, chosen) {
  if (!chosen) return true;
  return chosen.ends ? pairKey(item) === chosen.key : [item.head, item.relation, item.tail].includes(chosen);
}

/** The pairs to draw: all of them if they fit, else a neighbourhood that includes the chosen one. */
function drawable(pairs) {
  if (fitsWhole(pairs)) return pairs;
  const isAskedFor = state.centre && state.centre === state.chosen;
  if (!isAskedFor && !pairs.some(({ ends }) => ends.includes(state.centre)))
    state.centre = bestConnected(pairs);
  const near = neighbourhood(pairs, state.centre);
  return [...new Set([...near, ...pairs.filter((pair) => pair.key === state.chosen?.key)])];
}

function drawableEpisode(items, pairs) {
  const all = pairsOf(items);
  if (pairs === allPairs) return drawable(all);
  const drawn = endsOf(pairs);
  const within = all.filter(({ ends }) => ends.every((end) => drawn.has(end)));
  const outwards = all.filter((pair) => pair.ends.includes(state.centre) || pair.key === state.chosen?.key);
  return [...new Set([...within, ...outwards.slice(0, data.drawn.nearTerms / 2)])];
}

function update() {
  const { chosen } = state;
  const episode = state.episode === null ? null : episodeItems(state.episode);
  const pairs = drawable(allPairs);
  const episodePairs = episode ? drawableEpisode(episode, pairs) : [];
  const drawnItems = (episode ? episodePairs : pairs).flatMap((pair) => pair.items);
  isPartial = pairs !== allPairs || drawnItems.length < (episode ?? active).length;
  const relation = relations.length === 1 && facts.length > 8 ? relations[0] : null;
  draw({
    pairs,
    episodePairs,
    chosen,
    labelled: !relation,
    isLit: (item) => (!episode || item.kind === "episode") && concerns(item, chosen),
  });
  if (!isInView(cy.nodes().not(".faded"))) fit();
  fillPanel({
    title:
      chosen && (chosen.ends ? chosen.ends.map((end) => shorten(end.text, 60)).join(" – ") : chosen.text),
    items: [...(episode ?? []), ...active].filter((item) => concerns(item, chosen)),
    asCards: Boolean(chosen?.ends),
    onPick: (item) => choose(pairsOf([item])[0]),
    onClose: () => choose(null),
  });
  byId("notice").textContent = notice(drawnItems, episode, relation);
  showMoment();
}

function notice(drawnItems, episode, relation) {
  const total = (episode ?? active).length;
  const parts = [];
  if (!facts.length) parts.push("This memory is empty.");
  else if (drawnItems.length < total) {
    const what = episode ? "facts of this time" : "memories";
    parts.push(
      `Drawn: ${number(drawnItems.length)} of ${number(total)} ${what}, around ${shorten(state.centre.text, 40)}.`,
    );
    parts.push("Search or double-click a name to move there.");
  } else parts.push("Click a name or a link for its memories.");
  if (relation) parts.push(`Every link is “${shorten(relation.text, 40)}”.`);
  if (data.memories.semantic.length) parts.push("Thicker green is stronger.");
  return [...parts, ...data.leftOut].join(" ");
}

function choose(chosen) {
  state.chosen = chosen;
  const ends = chosen?.ends ?? [];
  if (ends.length && ends.some((end) => cy.getElementById(String(end.id)).empty())) return moveTo(ends[0]);
  update();
}

function moveTo(term) {
  const isNewPicture = isPartial && term !== state.centre;
  if (isNewPicture) places.clear();
  state.centre = term;
  update();
  if (isNewPicture) fit();
}

function showMoment() {
  const count = data.episodes.length;
  const [title, detail] =
    state.episode === null
      ? ["Now", "slide to go back in time"]
      : [
          timeLabel(data.times[data.episodes[state.episode][0]]),
          counted(data.episodes[state.episode][1].length, "fact", "facts"),
        ];
  byId("moment").replaceChildren(title, element("small", {}, detail));
  byId("timeline").classList.toggle("past", state.episode !== null);
  byId("slider").value = state.episode ?? count;
  byId("slider").ariaValueText = title;
}

/** Bars over the slider: how many facts came or went at each time. */
function drawActivity() {
  const canvas = byId("activity");
  canvas.width = canvas.clientWidth * devicePixelRatio;
  canvas.height = canvas.clientHeight * devicePixelRatio;
  const changes = data.episodes.map(([, held], index) => {
    const before = new Set(data.episodes[index - 1]?.[1]);
    return before.size + held.length - 2 * held.filter((fact) => before.has(fact)).length;
  });
  const most = Math.max(1, ...changes.slice(1));
  const step = canvas.width / changes.length;
  const width = Math.min(step * 0.6, 6 * devicePixelRatio);
  const pen = canvas.getContext("2d");
  Object.assign(pen, { fillStyle: colour("muted"), globalAlpha: 0.35 });
  changes.forEach((count, index) =>
    pen.fillRect(index * step - width / 2, canvas.height, width, (-canvas.height * count) / most),
  );
}

function setUpTimeline() {
  const count = data.episodes.length;
  let timer = null;
  function goTo(position) {
    state.episode = position < count ? position : null;
    if (state.episode === null) play(false);
    update();
  }
  function play(on) {
    clearInterval(timer);
    timer = on ? setInterval(() => goTo(state.episode + 1), 600) : null;
    byId("play").textContent = on ? "Pause" : "Play";
    if (on) goTo(state.episode ?? 0);
  }
  byId("timeline").hidden = !count;
  byId("slider").max = count;
  byId("slider").oninput = ({ target }) => {
    play(false);
    goTo(target.valueAsNumber);
  };
  byId("play").onclick = () => play(timer === null);
}

function setUpSearch() {
  const [box, list] = [byId("search"), byId("found")];
  let found = [],
    cursor = 0;
  function pick(part) {
    list.hidden = true;
    box.value = "";
    state.chosen = part;
    // A name that memory has lost may still be on the timeline: go to when it was last seen.
    if (!part.count) {
      const last = data.episodes.findLastIndex(([, held]) =>
        held.some((fact) => concerns(facts[fact], part)),
      );
      state.episode = last < 0 ? null : last;
    }
    moveTo(
      part.sort
        ? part
        : (active.find((item) => item.relation === part) ?? facts.find((fact) => fact.relation === part))
            .head,
    );
  }
  function offer() {
    const options = found
      .slice(0, 10)
      .map((part, index) =>
        element(
          "li",
          { role: "option", ariaSelected: String(index === cursor), onmousedown: () => pick(part) },
          element("bdi", {}, shorten(part.text, 80)),
          element(
            "small",
            {},
            (part.sort ? "" : "relation, ") +
              (part.count ? counted(part.count, "memory", "memories") : "timeline only"),
          ),
        ),
      );
    const rest =
      found.length > 10
        ? `${number(found.length - 10)} more: keep typing`
        : found.length
          ? ""
          : "Nothing has that name";
    list.replaceChildren(...options, ...(rest ? [element("li", {}, element("small", {}, rest))] : []));
    list.hidden = !box.value;
  }
  box.oninput = () => {
    found = box.value ? search(box.value) : [];
    cursor = 0;
    offer();
  };
  box.onblur = () => {
    list.hidden = true;
  };
  box.onkeydown = (event) => {
    if (event.isComposing || !box.value) return;
    if (event.key === "Enter" && found.length) pick(found[cursor]);
    const move = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!move) return;
    event.preventDefault();
    cursor = Math.max(0, Math.min(cursor + move, found.length - 1, 9));
    offer();
  };
}

function setUpKinds() {
  byId("kinds").append(
    ...Object.entries(KINDS).map(([kind, { title }]) => {
      const button = element(
        "button",
        { className: kind, ariaPressed: "true" },
        title,
        element("small", {}, number(data.held[kind])),
      );
      button.onclick = () => {
        if (!state.kinds.delete(kind)) state.kinds.add(kind);
        button.ariaPressed = String(state.kinds.has(kind));
        applyKinds();
        update();
      };
      return button;
    }),
  );
}

byId("agent").textContent = data.agent;
byId("clock").textContent = data.subtitle;
byId("fit").onclick = fit;
cy.on("onetap", ({ target }) =>
  choose(target === cy ? null : target.scratch(target.isNode() ? "term" : "pair")),
);
cy.on("dbltap", "node", ({ target }) => moveTo((state.chosen = target.scratch("term"))));
addEventListener("keydown", ({ key }) => key === "Escape" && choose(null));
addEventListener("resize", () => {
  fit();
  drawActivity();
});
setUpKinds();
setUpSearch();
setUpTimeline();
applyKinds();
drawActivity();
update();
fit();
