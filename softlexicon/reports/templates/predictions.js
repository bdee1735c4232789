// An entity is its tag. One entity must pass every filter, and only those that do stay coloured.
const ofEntities = chosen => chosen.filter(([name]) => name !== "column");

function fits(tag, [name, value]) {
  if (name !== "score") return tag.dataset[name] === value;
  const [least, limit] = value.split(" ").map(Number);
  return least <= tag.dataset.score && tag.dataset.score < limit;
}

function keptTags(row, chosen) {
  const filters = ofEntities(chosen);
  return [...row.querySelectorAll("small")].filter(tag => filters.every(filter => fits(tag, filter)));
}

function* marksBefore(tag) {
  for (let node = tag.previousElementSibling; node; node = node.previousElementSibling) {
    if (node.nodeName !== "MARK") continue;
    yield node;
    if (+node.dataset.start <= +tag.dataset.start) return;
  }
}

// Inner tags come first, so the innermost entity gives the background and the outermost the underline.
function dress(row, chosen) {
  const kept = keptTags(row, chosen);
  for (const tag of row.querySelectorAll("small")) tag.hidden = true;
  for (const mark of row.querySelectorAll("mark")) mark.className = "plain";
  for (const tag of kept) {
    const hue = tag.style.getPropertyValue("--hue");
    for (const mark of marksBefore(tag)) {
      if (mark.className === "plain") mark.style.setProperty("--hue", hue);
      mark.style.setProperty("--outer", hue);
      mark.className = [...tag.querySelectorAll("b")].map(badge => badge.className).join(" ");
    }
  }
  let outerStart = Infinity;  // an inner entity's tag would break up the word around it
  for (const tag of kept.reverse()) {
    tag.hidden = +tag.dataset.start >= outerStart;
    outerStart = Math.min(outerStart, tag.dataset.start);
  }
}

startFilters({
  passes: (row, chosen) =>
    chosen.every(([name, value]) => name !== "column" || row.dataset.column === value) &&
    (!ofEntities(chosen).length || keptTags(row, chosen).length > 0),
  describe: (rows, chosen) =>
    ` · Entities: ${number(rows.reduce((sum, row) => sum + keptTags(row, chosen).length, 0))}`,
  dress,
});
