// A list of constraints that the pointer, the keyboard and two buttons can reorder.

const STEPS = {
  ArrowLeft: -1,
  ArrowUp: -1,
  ArrowRight: 1,
  ArrowDown: 1,
  Home: -Infinity,
  End: Infinity,
};
const LEAST_DRAG = 4;

class Reordering {
  /** `onChange` is called with true after a move, and with false when `selected` changes. */
  constructor(list, names, faithfulness, onChange) {
    Object.assign(this, { list, onChange, order: [], selected: null, grip: null });
    this.items = names.map((name, column) => {
      const item = element("li");
      const button = item.appendChild(
        element("button", name, faithfulness.has(column) ? "faithfulness" : ""),
      );
      button.addEventListener("focus", () => this.select(column));
      button.addEventListener("pointerdown", (event) => this.grab(column, event));
      return item;
    });
    list.addEventListener("keydown", (event) => this.press(event));
    document.addEventListener("pointermove", (event) => this.drag(event));
    for (const end of ["pointerup", "pointercancel"]) {
      document.addEventListener(end, () => (this.grip = null));
    }
  }

  arrange(strata) {
    this.order = strata.flat();
    this.list.replaceChildren(...this.order.map((column) => this.items[column]));
    for (const stratum of strata) {
      stratum.forEach((column, i) => this.items[column].classList.toggle("tied", i > 0));
    }
  }

  select(column) {
    if (column === this.selected) return;
    this.items[this.selected]?.firstChild.classList.remove("selected");
    this.items[column].firstChild.classList.add("selected");
    this.selected = column;
    this.onChange(false);
  }

  move(steps) {
    const from = this.order.indexOf(this.selected);
    const to = Math.max(0, Math.min(this.order.length - 1, from + steps));
    if (to === from) return;
    const item = this.items[this.selected];
    const passed = to < from ? this.order.slice(to, from) : this.order.slice(from + 1, to + 1);
    // The others move around the selected item, which would lose its focus if it moved itself.
    item[to < from ? "after" : "before"](...passed.map((column) => this.items[column]));
    this.order.splice(to, 0, ...this.order.splice(from, 1));
    for (const other of this.items) other.classList.remove("tied");
    this.reveal(item);
    this.onChange(true);
  }

  reveal(item) {
    const [inner, outer] = [item, this.list].map((box) => box.getBoundingClientRect());
    this.list.scrollTop +=
      Math.min(0, inner.top - outer.top) + Math.max(0, inner.bottom - outer.bottom);
  }

  press(event) {
    if (!(event.key in STEPS) || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    this.move(STEPS[event.key]);
  }

  grab(column, event) {
    if (event.button !== 0) return;
    this.select(column);
    this.items[column].firstChild.focus({ preventScroll: true });
    this.grip = { x: event.clientX, y: event.clientY };
  }

  /** The item goes before or after the one under the pointer, whichever is nearer. */
  drag({ clientX: x, clientY: y }) {
    if (!this.grip || Math.hypot(x - this.grip.x, y - this.grip.y) < LEAST_DRAG) return;
    const column = this.items.indexOf(document.elementFromPoint(x, y)?.closest("#order li"));
    if (column < 0 || column === this.selected) return;
    const { left, width } = this.items[column].getBoundingClientRect();
    const [from, over] = [this.selected, column].map((c) => this.order.indexOf(c));
    const past = over > from ? x >= left + width / 3 : x <= left + (2 * width) / 3;
    this.grip = { x, y };
    this.move(over - from - (past ? 0 : Math.sign(over - from)));
  }
}
