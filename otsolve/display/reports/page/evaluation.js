// Evaluation under a total order of columns, for tableaux and for rows of W, L and e.

/** For each candidate, the place in the order at which it loses; Infinity for the winners. */
function eliminations(rows, order) {
  const lostAt = rows.map(() => Infinity);
  let alive = rows.map((_, row) => row);
  for (let place = 0; place < order.length && alive.length > 1; place++) {
    const column = order[place];
    const best = alive.reduce((least, row) => Math.min(least, rows[row][column]), Infinity);
    for (const row of alive) if (rows[row][column] > best) lostAt[row] = place;
    alive = alive.filter((row) => lostAt[row] === Infinity);
  }
  return lostAt;
}

/** The place of an ERC's first W or L, or -1. */
function decidingPlace(erc, order) {
  return order.findIndex((column) => erc[column] !== "e");
}

function breaks(erc, order) {
  return erc[order[decidingPlace(erc, order)]] === "L";
}

function rowsWhere(table, test) {
  return table.rows.map((_, row) => row).filter(test);
}

/**
 * `places` has where each row is decided, `failing` the rows of the data that the order does not
 * give, and `outcome` the rows by which two orders are compared.
 */
function evaluateTableau(table, order) {
  const places = eliminations(table.rows, order);
  const outcome = rowsWhere(table, (row) => places[row] === Infinity);
  // An observed form is lost only if all its parses are, and the one that lasts longest shows it.
  const failing = table.forms
    .map((parses) => parses.reduce((best, row) => (places[row] > places[best] ? row : best)))
    .filter((row) => places[row] < Infinity);
  return { places, outcome, failing };
}

function evaluateErcs(table, order) {
  const places = table.rows.map((erc) => decidingPlace(erc, order));
  const failing = rowsWhere(table, (row) => breaks(table.rows[row], order));
  return { places, outcome: failing, failing };
}

/** The pairs of a faithfulness constraint above a markedness constraint. */
function muOf(order, faithfulness) {
  let above = 0;
  let pairs = 0;
  for (const column of order) {
    if (faithfulness.has(column)) above++;
    else pairs += above;
  }
  return pairs;
}
