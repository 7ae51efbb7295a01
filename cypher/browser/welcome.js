// Served beside Browser, this puts the style and the saved queries in Browser's storage and goes on to it.
// The part of its address after # gives the values of $agent, $name and $time. It runs no query.
const shipped = SHIPPED;
const values = JSON.parse(decodeURIComponent(location.hash.slice(1)) || "{}");

const literal = (name) =>
  name === "time" && /^-?\d+$/.test(values.time) ? values.time : JSON.stringify(String(values[name] ?? ""));
const bound = (query) => query.replace(/\$(agent|name|time)\b/g, (_, name) => literal(name));

function change(key, how) {
  const held = JSON.parse(localStorage.getItem(`neo4j.${key}`)) ?? undefined;
  localStorage.setItem(`neo4j.${key}`, JSON.stringify(how(held)));
}

change("grass", (held = {}) =>
  held["relationship.EPISODIC"]?.caption === "{relation}" ? held : { ...held, ...shipped.style },
);
change("folders", (held = []) => [
  ...held.filter(({ id }) => id !== "kgmem"),
  { id: "kgmem", name: "kgmem" },
]);
change("documents", (held = []) => [
  ...held.filter(({ id }) => !id?.startsWith("kgmem-")),
  ...Object.entries(shipped.queries).map(([name, query]) => ({
    id: `kgmem-${name}`,
    folder: "kgmem",
    content: bound(query),
  })),
]);
// Browser would otherwise add every link between the nodes of a result, whatever its time.
change("settings", (held = {}) => ({ ...held, autoComplete: false }));
location.replace(`./${location.search}`);
