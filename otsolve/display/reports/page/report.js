// Keeps the tableaux and the status line in step with the reader's ranking.

const CELLS_AT_A_TIME = 2000;
const CELLS_ON_PAPER = 20000;
const CHARACTERS_OF_CHANGES = 80;

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const faithfulness = new Set(data.faithfulness);
const [evaluate, cellsOf] = data.comparative
  ? [evaluateErcs, ercCells]
  : [evaluateTableau, tableauCells];
const original = data.strata.flat();
const stratumOf = new Map(
  data.strata.flatMap((stratum, i) => stratum.map((column) => [column, i])),
);
const entries = data.tables.map((table) => ({ table, before: evaluate(table, original) }));
const ranking = new Reordering(byId("order"), data.names, faithfulness, (moved) => {
  byId("promote").disabled = byId("demote").disabled = false;
  if (moved) rerank(true);
});
let reranked = false;
let room = CELLS_AT_A_TIME;
let frame = 0;

const counted = (n, one, many = `${one}s`) => `${n.toLocaleString("en")} ${n === 1 ? one : many}`;
const total = (size) => entries.reduce((sum, entry) => sum + size(entry), 0);
/** A form without its slashes, brackets and spaces. */
const bare = (form) => form.normalize("NFC").replace(/[/[\]|\s]/g, "");

function rerank(byTheReader) {
  reranked = byTheReader;
  for (const entry of entries) {
    entry.now = evaluate(entry.table, ranking.order);
    entry.changed = `${entry.now.outcome}` !== `${entry.before.outcome}`;
  }
  byId("reset").disabled = !reranked;
  byId("copy").textContent = "Copy";
  byId("origin").textContent = reranked ? "Reranked by the reader" : data.origin;
  byId("ranking-text").textContent = reranked
    ? ranking.order.map((column) => data.quoted[column]).join(" >> ")
    : data.ranking;
  report();
  // A drag can move a constraint several times between two frames.
  cancelAnimationFrame(frame);
  frame = requestAnimationFrame(() => draw(room));
}

function change({ table, before, now }) {
  const named = (rows) => rows.map((row) => table.labels[row]).join(", ") || "none";
  if (data.comparative) return `Broken: ${named(now.outcome)}`;
  return `${table.input}: ${named(now.outcome)}, not ${named(before.outcome)}`;
}

function languageSentence() {
  const found = data.languages.findIndex((ercs) => !ercs.some((erc) => breaks(erc, ranking.order)));
  if (found < 0) return "This language is not among those shown under Typology.";
  return `This is the typology's language #${found + 1}.`;
}

function report() {
  const failing = total(({ now }) => now.failing.length);
  const changed = entries.filter((entry) => entry.changed);
  const brokenGiven = data.given.filter((erc) => breaks(erc, ranking.order)).length;
  const parts = [];
  if (data.comparative) {
    parts.push(
      failing ? `This order breaks ${counted(failing, "ERC")}.` : "This order fits every ERC.",
    );
  } else {
    if (reranked)
      parts.push(`Winners change for ${changed.length} of ${counted(entries.length, "input")}.`);
    if (failing) parts.push(`This order loses ${counted(failing, "observed winner")}.`);
    else if (data.tables.some((table) => table.forms.length)) parts.push(data.allWin);
  }
  if (brokenGiven) parts.push(`It breaks ${counted(brokenGiven, "given ranking")}.`);
  else if (data.languages.length) parts.push(languageSentence());
  if (faithfulness.size) parts.push(`μ_PT is ${muOf(ranking.order, faithfulness)}.`);
  // The status stays on the screen, so it names the changes only if they are few.
  const changes = changed.map((entry) => `${change(entry)}.`).join(" ");
  if (changes && changes.length <= CHARACTERS_OF_CHANGES) parts.push(changes);
  byId("status").textContent = parts.join(" ");
  byId("status").classList.toggle("alarm", failing + brokenGiven > 0);
}

function columnsOf(cells) {
  const { order } = ranking;
  const brief = byId("brief").checked;
  const places = order.map((_, place) => place).filter((place) => !brief || cells.decides(place));
  const isDashed = (left, right) =>
    data.forced
      ? !data.forced[left].includes(right)
      : !reranked && stratumOf.get(left) === stratumOf.get(right);
  return places.map((place, i) => ({
    place,
    name: data.names[order[place]],
    tied: i > 0 && isDashed(order[places[i - 1]], order[place]),
  }));
}

/** The rows to draw: of a long table, those sought, the observed winners and the last to lose. */
function rowsOf({ table, now }, most) {
  const rows = rowsWhere(table, () => true);
  if (rows.length <= most) return rows;
  const sought = bare(byId("search").value);
  const needed = (row) => now.failing.includes(row) || bare(table.labels[row]) === sought;
  const priority = rows.map((row) => (needed(row) ? Number.MAX_VALUE : now.places[row]));
  return rows
    .sort((a, b) => priority[b] - priority[a] || a - b)
    .slice(0, most)
    .sort((a, b) => a - b);
}

/** How well a table matches: by its whole input, then a whole candidate, then a part of either. */
function relevance(entry, typed) {
  const sought = bare(typed);
  const [input, ...forms] = (entry.bare ??= [entry.table.input, ...entry.table.labels].map(bare));
  if (input === sought) return entry.table.input.includes(typed) ? 5 : 4;
  if (forms.includes(sought)) return 3;
  if (input.includes(sought)) return 2;
  return Number(forms.some((form) => form.includes(sought)));
}

/** The tables to draw, best matches first or, if not all fit, those that changed or fail. */
function wanted(cellsAllowed) {
  const typed = byId("search").value.trim();
  const kept = entries.filter((entry) => entry.changed || !byId("only-changed").checked);
  if (bare(typed)) {
    const scores = new Map(kept.map((entry) => [entry, relevance(entry, typed)]));
    return kept.filter((entry) => scores.get(entry)).sort((a, b) => scores.get(b) - scores.get(a));
  }
  const urgency = (entry) => 2 * entry.changed + (entry.now.failing.length > 0);
  const cells = kept.reduce((sum, { table }) => sum + table.rows.length * data.names.length, 0);
  return cells > cellsAllowed ? kept.sort((a, b) => urgency(b) - urgency(a)) : kept;
}

function draw(cellsAllowed) {
  const kept = wanted(cellsAllowed);
  const drawn = [];
  let left = cellsAllowed;
  let rowsHidden = false;
  let columnsHidden = false;
  for (const entry of kept) {
    if (left <= 0) break;
    const { table } = entry;
    const cells = cellsOf(table, entry.now, ranking.order, data.mostStars);
    const columns = columnsOf(cells);
    const across = columns.length + cells.header.length;
    const rows = rowsOf(entry, Math.max(2, Math.floor(cellsAllowed / across)));
    left -= (rows.length + 1) * across;
    const box = element("div", "", entry.changed ? "changed" : "");
    if (entry.changed) box.append(element("p", change(entry)));
    box.append(drawTable(cells, rows, columns, data.widestUnturned));
    if (table.remark) box.append(element("p", table.remark, "aside"));
    if (rows.length < table.rows.length) {
      box.append(element("p", `${rows.length} of ${counted(table.rows.length, "row")}.`, "aside"));
      rowsHidden = true;
    }
    columnsHidden ||= columns.length < data.names.length;
    drawn.push(box);
  }
  const filters = filterPhrases();
  byId("tables").replaceChildren(...drawn);
  if (!drawn.length && filters) byId("tables").append(element("p", `No tableau${filters}.`));
  byId("tables").classList.toggle("filtered", Boolean(filters));
  byId("more").hidden = drawn.length === kept.length && !rowsHidden;
  byId("all").hidden = byId("more").hidden && room === CELLS_AT_A_TIME;
  byId("all").textContent = byId("more").hidden ? "Show fewer" : "Show all";

  const tableaux = (n) => counted(n, "tableau", "tableaux");
  const sentences = [
    drawn.length < entries.length &&
      `Showing ${drawn.length} of ${tableaux(entries.length)}${filters && `: those${filters}`}.`,
    columnsHidden && data.columnsHidden,
    data.leftOut && `Too large for this page, and not evaluated: ${tableaux(data.leftOut)}.`,
  ];
  byId("shown").textContent = sentences.filter(Boolean).join(" ");
  byId("extent").hidden = byId("all").hidden && !byId("shown").textContent;
}

/** What the filters ask of a tableau, as the end of a sentence. */
function filterPhrases() {
  const typed = byId("search").value.trim();
  const phrases = [byId("only-changed").checked && " that changed", bare(typed) && ` with “${typed}”`];
  return phrases.filter(Boolean).join("");
}

/** Draw, and scroll the first tableau to just under the controls. */
function drawFromTheTop() {
  draw(room);
  const controls = byId("controls");
  const covered = getComputedStyle(controls).position === "sticky" ? controls.offsetHeight : 0;
  const { top, bottom } = byId("tables").firstElementChild?.getBoundingClientRect() ?? {};
  if (top < covered || bottom > innerHeight) scrollBy(0, top - covered);
}

/** The Clipboard API is refused in a notebook's frame, where this older command works. */
function copyRanking() {
  getSelection().selectAllChildren(byId("ranking-text"));
  if (document.execCommand("copy")) byId("copy").textContent = "Copied";
}

function reset() {
  ranking.arrange(data.strata);
  rerank(false);
}

byId("promote").addEventListener("click", () => ranking.move(-1));
byId("demote").addEventListener("click", () => ranking.move(1));
byId("reset").addEventListener("click", reset);
byId("more").addEventListener("click", () => draw((room *= 3)));
byId("all").addEventListener("click", () => {
  draw((room = byId("more").hidden ? CELLS_AT_A_TIME : Infinity));
});
byId("copy").addEventListener("click", copyRanking);
byId("brief").addEventListener("input", () => draw(room));
for (const id of ["only-changed", "search"]) byId(id).addEventListener("input", drawFromTheTop);
addEventListener("beforeprint", () => {
  draw(Math.max(room, CELLS_ON_PAPER));
  fitTablesToPaper();
});
addEventListener("afterprint", () => draw(room));

byId("brief").checked = data.brief;
for (const part of document.querySelectorAll(".live")) part.hidden = false;
reset();
draw(room);
