const rowHeight = 24, rowsPerFetch = 200, fetchesKept = 50;
/** Browsers cap an element's height, Firefox at 17 million pixels. Past this, a pixel of the scroll bar stands for more than one. */
const tallestScroll = 8e6;

/**
 * A table of any length that holds only the rows in view, and fetches them as they are needed.
 * @template Row
 */
class Grid {
  total = 0;
  /** The first row in view. It has a fraction, so that slow scrolling adds up. */
  top = 0;
  cursor = 0;
  /** @type {Map<number, Row[]>} */
  #pages = new Map();
  /** @type {((offset: number) => Promise<Row[]>) | undefined} */
  #fetchRows;
  /** @type {Promise<void> | undefined} */
  #fetching;
  /** Where the scroll bar was last put, to tell the reader's scrolling from our own. */
  #barAt = 0;

  /**
   * @param {HTMLElement} scroller
   * @param {{row: (row: Row | undefined, index: number) => HTMLElement, drawn: () => void, failed: (error: unknown) => void}} owner
   */
  constructor(scroller, owner) {
    this.scroller = scroller;
    this.owner = owner;
    this.body = one('.grid-rows', scroller);
    this.spacer = one('.grid-length', scroller);
    scroller.addEventListener('scroll', () => {
      if (scroller.scrollTop === this.#barAt) return;
      this.#barAt = scroller.scrollTop;
      this.top = this.#barAt / this.#barLength() * this.#lastTop();
      this.draw();
    });
    scroller.addEventListener('wheel', (event) => {
      if (this.#lastTop() * rowHeight <= tallestScroll || event.ctrlKey || event.shiftKey) return;
      event.preventDefault();
      scroller.scrollLeft += event.deltaX;
      this.scrollTo(this.top + event.deltaY / (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? rowHeight : 1));
    }, { passive: false });
    new ResizeObserver(() => scroller.clientHeight && this.scrollTo(this.top)).observe(scroller);
  }

  /** How many rows are wholly in view beneath the heading. */
  get height() {
    return Math.max(1, Math.floor(this.scroller.clientHeight / rowHeight) - 1);
  }

  #lastTop() {
    return Math.max(0, this.total - this.height);
  }

  #barLength() {
    return Math.max(1, Math.min(this.#lastTop() * rowHeight, tallestScroll));
  }

  /**
   * Shows another list, beginning with one page that has been fetched already.
   * @param {{total: number, offset: number, rows: Row[]}} first
   * @param {(offset: number) => Promise<Row[]>} fetchRows @param {number} cursor
   */
  load(first, fetchRows, cursor) {
    const fromTop = this.cursor - Math.round(this.top);
    this.total = first.total;
    this.#pages = new Map([[first.offset / rowsPerFetch, first.rows]]);
    this.#fetchRows = fetchRows;
    this.#fetching = undefined;
    this.cursor = Math.max(0, Math.min(cursor, this.total - 1));
    this.scrollTo(this.cursor - (fromTop > 0 && fromTop < this.height ? fromTop : this.height >> 1));
  }

  /** @param {number} index @returns {Row | undefined} */
  row(index) {
    return this.#pages.get(Math.floor(index / rowsPerFetch))?.[index % rowsPerFetch];
  }

  /** Gives the rows from first to last, and fetches those that it lacks. @param {number} first @param {number} last */
  async rows(first, last) {
    for (let page = Math.floor(first / rowsPerFetch); page * rowsPerFetch <= last; page++) {
      if (!this.#pages.has(page)) await this.#fetchPage(page);
    }
    return Array.from({ length: last - first + 1 }, (_, i) => this.row(first + i)).filter((row) => row !== undefined);
  }

  /** @param {number} top */
  scrollTo(top) {
    const last = this.#lastTop();
    this.top = Math.max(0, Math.min(top, last));
    this.spacer.style.height = `${last && this.#barLength()}px`;
    this.scroller.scrollTop = last && this.top / last * this.#barLength();
    this.#barAt = this.scroller.scrollTop;
    this.draw();
  }

  /** Moves the cursor, and scrolls no more than keeps it in view. @param {number} index */
  moveTo(index) {
    this.cursor = Math.max(0, Math.min(index, this.total - 1));
    this.scrollTo(Math.max(Math.min(this.top, this.cursor), this.cursor - this.height + 1));
  }

  draw() {
    const first = Math.round(this.top), length = Math.max(0, Math.min(this.height + 1, this.total - first));
    this.body.replaceChildren(...Array.from({ length }, (_, i) => this.owner.row(this.row(first + i), first + i)));
    this.owner.drawn();
    // One fetch at a time, of what is wanted when it starts: dragging the bar then queues nothing. The screens on either side come last.
    const wanted = [first, first + length - 1, first + 2 * length, first - length]
      .filter((index) => index >= 0 && index < this.total)
      .map((index) => Math.floor(index / rowsPerFetch))
      .find((page) => !this.#pages.has(page));
    if (wanted === undefined || this.#fetching) return;
    const fetching = this.#fetching = this.#fetchPage(wanted).then(() => true, (error) => this.owner.failed(error)).then((fetched) => {
      if (fetching !== this.#fetching) return;
      this.#fetching = undefined;
      if (fetched) this.draw();
    });
  }

  /** @param {number} page */
  async #fetchPage(page) {
    const pages = this.#pages;
    pages.set(page, await this.#fetchRows?.(page * rowsPerFetch) ?? []);
    const [oldest] = pages.keys();
    if (pages.size > fetchesKept) pages.delete(oldest);
  }
}
