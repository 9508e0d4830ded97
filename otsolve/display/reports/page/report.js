// Keeps the tableaux and the status line in step with the reader's ranking.

const CELLS_AT_A_TIME = 2000;
const CELLS_ON_PAPER = 20000;
const CHANGES_NAMED = 8;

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

const counted = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;
const total = (size) => entries.reduce((sum, entry) => sum + size(entry), 0);
const plain = (text) => text.normalize("NFC");

function rerank(byTheReader) {
  reranked = byTheReader;
  for (const entry of entries) {
    entry.now = evaluate(entry.table, ranking.order);
    entry.changed = `${entry.now.outcome}` !== `${entry.before.outcome}`;
  }
  byId("reset").disabled = byId("reranked").hidden = !reranked;
  byId("ranking-text").textContent = ranking.order
    .map((column) => data.quoted[column])
    .join(" >> ");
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
    else if (data.tables.some((table) => table.frequencies.some(Boolean)))
      parts.push("Every observed winner wins.");
  }
  if (brokenGiven) parts.push(`It breaks ${counted(brokenGiven, "given ranking")}.`);
  parts.push(`μ_PT is ${muOf(ranking.order, faithfulness)}.`);
  parts.push(...changed.slice(0, CHANGES_NAMED).map((entry) => `${change(entry)}.`));
  if (changed.length > CHANGES_NAMED) parts.push("…");
  byId("status").textContent = parts.join(" ");
  byId("status").classList.toggle("alarm", failing + brokenGiven > 0);
}

function columnsOf(cells) {
  const { order } = ranking;
  const brief = byId("brief").checked;
  const places = order.map((_, place) => place).filter((place) => !brief || cells.decides(place));
  const stratum = (i) => stratumOf.get(order[places[i]]);
  return places.map((place, i) => ({
    place,
    name: data.names[order[place]],
    tied: !reranked && i > 0 && stratum(i) === stratum(i - 1),
  }));
}

/** The rows to draw: of a long table, the observed winners and the candidates that lose last. */
function rowsOf({ table, now }, most) {
  const rows = rowsWhere(table, () => true);
  if (rows.length <= most) return rows;
  const claim = (row) => (now.failing.includes(row) ? Number.MAX_VALUE : now.places[row]);
  return rows
    .sort((a, b) => claim(b) - claim(a) || a - b)
    .slice(0, most)
    .sort((a, b) => a - b);
}

/** The tables to draw. If not all fit, those that changed or fail come first. */
function wanted(cellsAllowed) {
  const sought = plain(byId("search").value.trim());
  const holds = ({ table }) =>
    [table.input, ...table.labels].some((form) => plain(form).includes(sought));
  const kept = entries.filter(
    (entry) => (entry.changed || !byId("only-changed").checked) && (!sought || holds(entry)),
  );
  const urgency = (entry) => 2 * entry.changed + (entry.now.failing.length > 0);
  const cells = kept.reduce((sum, { table }) => sum + table.rows.length * data.names.length, 0);
  return cells > cellsAllowed ? kept.sort((a, b) => urgency(b) - urgency(a)) : kept;
}

function draw(cellsAllowed) {
  const kept = wanted(cellsAllowed);
  const drawn = [];
  let left = cellsAllowed;
  let cut = false;
  for (const entry of kept) {
    if (left <= 0) break;
    const cells = cellsOf(entry.table, entry.now, ranking.order, data.mostStars);
    const columns = columnsOf(cells);
    const across = columns.length + cells.header.length;
    const rows = rowsOf(entry, Math.max(2, Math.floor(cellsAllowed / across)));
    left -= (rows.length + 1) * across;
    const box = element("div", "", entry.changed ? "changed" : "");
    if (entry.changed) box.append(element("p", change(entry)));
    box.append(drawTable(cells, rows, columns, data.widestUnturned));
    if (rows.length < entry.table.rows.length) {
      box.append(
        element("p", `${rows.length} of ${counted(entry.table.rows.length, "row")}.`, "aside"),
      );
      cut = true;
    }
    drawn.push(box);
  }
  byId("tables").replaceChildren(...drawn);
  byId("more").hidden = byId("all").hidden = drawn.length === kept.length && !cut;
  const shown =
    drawn.length < entries.length
      ? `Showing ${drawn.length} of ${counted(entries.length, "table")}.`
      : "";
  const missing = data.leftOut
    ? ` Too large for this page, and not evaluated: ${counted(data.leftOut, "table")}.`
    : "";
  byId("shown").textContent = shown + missing;
}

function reset() {
  ranking.arrange(data.strata);
  rerank(false);
}

byId("promote").addEventListener("click", () => ranking.move(-1));
byId("demote").addEventListener("click", () => ranking.move(1));
byId("reset").addEventListener("click", reset);
byId("more").addEventListener("click", () => draw((room *= 3)));
byId("all").addEventListener("click", () => draw((room = Infinity)));
for (const id of ["only-changed", "brief", "search"])
  byId(id).addEventListener("input", () => draw(room));
addEventListener("beforeprint", () => {
  draw(Math.max(room, CELLS_ON_PAPER));
  fitTablesToPaper();
});
addEventListener("afterprint", () => draw(room));

byId("brief").checked = data.brief;
for (const part of document.querySelectorAll(".live")) part.hidden = false;
reset();
draw(room);
