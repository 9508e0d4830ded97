// Draws evaluated tables as elements, with the markup of display/media/html.py.

const PRINTED_WIDTH = 650;
const LEAST_ZOOM = 0.1;

function element(tag, text = "", classes = "") {
  const made = document.createElement(tag);
  made.textContent = text;
  if (classes.trim()) made.className = classes.trim();
  return made;
}

function stars(count, beatenBy, most) {
  const few = (n) => Number.isInteger(n) && n >= 0 && n <= most;
  if (beatenBy === undefined) return few(count) ? "*".repeat(count) : `${count}`;
  if (!few(count) || !few(beatenBy)) return `${count}!`;
  return `${"*".repeat(beatenBy + 1)}!${"*".repeat(count - beatenBy - 1)}`;
}

/** Functions that give a tableau's cells. A column `decides` if it is fatal or prefers a loser. */
function tableauCells(table, { places, outcome, failing }, order, mostStars) {
  const fatal = new Set(places);
  const winner = table.rows[outcome[0]];
  const last = places.reduce((a, b) => (b < Infinity ? Math.max(a, b) : a), -1);
  return {
    header: ["", table.input, ...(table.counted ? ["Frequency"] : [])],
    decides: (place) =>
      fatal.has(place) || table.rows.some((marks) => marks[order[place]] < winner[order[place]]),
    labels: (row) => [
      places[row] === Infinity ? "☞" : failing.includes(row) ? "☹" : "",
      table.labels[row],
      ...(table.counted ? [`${table.frequencies[row] || ""}`] : []),
    ],
    text(row, place) {
      const best = places[row] === place ? winner[order[place]] : undefined;
      return stars(table.rows[row][order[place]], best, mostStars);
    },
    shaded: (row, place) => place > Math.min(places[row], last),
  };
}

function ercCells(table, { places, failing }, order) {
  return {
    header: ["", ""],
    decides: (place) => table.rows.some((erc) => erc[order[place]] !== "e"),
    labels: (row) => [failing.includes(row) ? "☹" : "", table.labels[row]],
    text: (row, place) => table.rows[row][order[place]].replace("e", ""),
    shaded: (row, place) => place > places[row],
  };
}

/** `columns` are the places to show, each with its `name` and whether it is `tied` to the last. */
function drawTable(cells, rows, columns, widestUnturned) {
  const across = columns.reduce((sum, { name }) => sum + name.length, 0);
  const table = element("table", "", across > widestUnturned ? "ruled turned" : "ruled");
  const head = table.createTHead().insertRow();
  const heading = (text, classes) =>
    head.appendChild(element("th", "", classes)).append(element("span", text));
  for (const text of cells.header) heading(text, "label");
  for (const { name, tied } of columns) heading(name, tied ? "tied" : "");
  const body = table.createTBody();
  for (const row of rows) {
    const line = body.appendChild(element("tr"));
    for (const text of cells.labels(row)) line.append(element("td", text, "label"));
    for (const { place, tied } of columns) {
      const classes = `${tied ? "tied " : ""}${cells.shaded(row, place) ? "shaded" : ""}`;
      line.append(element("td", cells.text(row, place), classes));
    }
  }
  const scroll = element("div", "", "scroll");
  scroll.append(table);
  return scroll;
}

/** Paper cannot scroll, so each table is shrunk to its width. */
function fitTablesToPaper() {
  const tables = [...document.querySelectorAll("table")];
  document.body.style.cssText = `width: ${PRINTED_WIDTH}px; font-size: 10pt`;
  const widths = tables.map((table) => table.offsetWidth);
  document.body.style.cssText = "";
  tables.forEach((table, i) => {
    const rules = table.rows[0].cells.length; // A rule stays a pixel wide at any zoom.
    const fit = widths[i] > PRINTED_WIDTH ? (PRINTED_WIDTH - rules) / widths[i] : 1;
    table.style.setProperty("--fit", Math.max(fit, LEAST_ZOOM));
  });
}
