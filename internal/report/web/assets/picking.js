/** The findings that are chosen, to be reviewed at once. @type {Set<string>} */
const picked = new Set();
let lastPicked = '';

/** A finding that the filters hide is dropped, so that nothing is signed unseen. */
function showPicked() {
  const shown = new Set(listed?.map((f) => f.id));
  for (const id of picked) if (!shown.has(id)) picked.delete(id);
  for (const f of findings) /** @type {HTMLInputElement} */ (one('.pick input', f.row)).checked = picked.has(f.id);
  /** @type {HTMLInputElement} */ (one('#pick-all')).checked = picked.size > 0 && picked.size === shown.size;
  one('#picked-count').textContent = `${count(picked.size, 'finding')} chosen`;
  one('#picked').hidden = picked.size === 0;
}

/** With range, it takes all from the one that was chosen last. @param {string} id @param {boolean} range */
function pick(id, range) {
  const ids = listed?.map((f) => f.id) ?? [], choose = !picked.has(id);
  const [first, last] = [ids.indexOf(id), ids.indexOf(range && ids.includes(lastPicked) ? lastPicked : id)].sort((a, b) => a - b);
  for (const each of ids.slice(first, last + 1)) picked[choose ? 'add' : 'delete'](each);
  lastPicked = id;
  showPicked();
}

/** @param {boolean} range */
function pickFocused(range) {
  const id = document.activeElement?.closest('tr')?.dataset.id;
  if (id) pick(id, range);
}

/** @param {boolean} every */
function pickAll(every) {
  picked.clear();
  for (const f of every ? listed ?? [] : []) picked.add(f.id);
  showPicked();
}

views.findings = (params) => {
  showFindings(params);
  showPicked();
};
viewKeys.findings = { x: () => pickFocused(false), X: () => pickFocused(true) };
on('click', '#finding-rows .pick input', (box, event) => pick(box.closest('tr')?.dataset.id ?? '', event.shiftKey));
on('click', '#pick-all', (box) => pickAll(/** @type {HTMLInputElement} */ (box).checked));
on('click', '#pick-none', () => pickAll(false));
