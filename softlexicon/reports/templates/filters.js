// Shows the rows that pass every filter, a few hundred at a time, and prints them all.
// `page.passes(row, chosen)` applies the filters; `page.dress` and `page.describe` may add to what is shown.
function startFilters(page) {
  const STEP = 200;
  const [form, query, matching, more, list] =
    ["filters", "query", "matching", "more", "rows"].map(id => document.getElementById(id));
  const rows = [...list.children];
  let limit = STEP;

  function update(shownAtMost = limit) {
    const chosen = [...new FormData(form)].filter(([, value]) => value);
    const sought = fold(query.value.trim());
    const kept = rows.filter(row => page.passes(row, chosen) && (!sought || wordsOf(row).includes(sought)));
    const shown = document.createDocumentFragment();
    for (const row of kept.slice(0, shownAtMost)) {
      const copy = shown.appendChild(row.cloneNode(true));
      page.dress?.(copy, chosen);
      if (sought) searched(copy).forEach(nodes => markHits(nodes, sought));
    }
    list.replaceChildren(shown);
    matching.value = `${number(kept.length)} of ${number(rows.length)}${page.describe?.(kept, chosen) ?? ""}`;
    more.hidden = kept.length <= shownAtMost;
  }

  form.addEventListener("input", () => { limit = STEP; update(); });
  form.addEventListener("submit", event => event.preventDefault());
  more.addEventListener("click", () => { limit += STEP; update(); });
  addEventListener("beforeprint", () => update(Infinity));
  addEventListener("afterprint", () => update());
  update();
}

const number = count => count.toLocaleString("en");
const foldOne = character => character.normalize("NFKC").toLowerCase();
const fold = text => Array.from(text, foldOne).join("");
const foldedRows = new Map();

function wordsOf(row) {
  if (!foldedRows.has(row)) {
    foldedRows.set(row, searched(row).map(nodes => fold(nodes.map(node => node.data).join(""))).join("\n"));
  }
  return foldedRows.get(row);
}

// The text nodes of each stretch that is searched: a text without its tags, an identifier, a code.
function searched(row) {
  return [...row.querySelectorAll(".softlexicon-text, .origin strong, small i")].map(element =>
    [...element.childNodes].filter(node => node.nodeName !== "SMALL").map(node => node.firstChild ?? node));
}

// A hit may run across several entities, and folding may change a character's length.
function markHits(nodes, sought) {
  const folded = fold(nodes.map(node => node.data).join(""));
  const isHit = new Uint8Array(folded.length);
  for (let at = folded.indexOf(sought); at >= 0; at = folded.indexOf(sought, at + sought.length)) {
    isHit.fill(1, at, at + sought.length);
  }
  let at = 0;
  for (const node of nodes) {
    const stretches = [];
    for (const character of node.data) {
      const hit = isHit.subarray(at, at += foldOne(character).length).includes(1);
      if (stretches[stretches.length - 1]?.hit !== hit) stretches.push({hit, text: ""});
      stretches[stretches.length - 1].text += character;
    }
    for (const {hit, text} of stretches) {
      node.before(hit ? Object.assign(document.createElement("span"), {className: "hit", textContent: text}) : text);
    }
    node.remove();
  }
}
