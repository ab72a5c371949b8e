Object.assign(views, {
  summary: showActivity, timeline: showTimeline, processes: showProcesses, hosts: showRare,
  missing: () => one('#missing-name').replaceChildren(visible(currentRoute().view)),
});
viewKeys.timeline = timelineKeys;

/** @type {HTMLElement | undefined} */
let viewShown;
/** The address that was last drawn, without its record. */
let drawn = '';
/** Where the reader left each view. @type {Map<string, {address: string, top: number, focus?: HTMLElement}>} */
const places = new Map();
/** @type {HTMLElement | undefined} */
let lastFocused;

/** Shows what the address names: a view, a finding, or a place in a view. */
function route() {
  const { view, params } = currentRoute(), target = document.getElementById(view) ?? document.getElementById(view.toUpperCase());
  const page = /** @type {HTMLElement | null} */ (target?.closest('.view')) ?? one('#missing');
  const record = params.get('record') ?? '', entering = page !== viewShown;
  params.delete('record');
  const address = addressOf(view, params);
  if (entering) enter(page);
  // Redrawing under an opening or closing drawer would lose the link that focus returns to.
  if (address !== drawn) {
    drawn = address;
    if (page.classList.contains('finding')) showFinding(page);
    else views[page.id]?.(params);
  }
  if (entering) {
    const place = places.get(page.id);
    const returning = place?.address === address && !page.classList.contains('finding');
    scrollTo(0, returning ? place.top : 0);
    if (returning) place.focus?.focus({ preventScroll: true });
    else if (target !== page) target?.scrollIntoView();
  }
  showRecord(record);
}

/** @param {HTMLElement} page */
function enter(page) {
  if (viewShown) places.set(viewShown.id, { address: drawn, top: scrollY, focus: lastFocused });
  viewShown?.classList.remove('current');
  page.classList.add('current');
  document.body.dataset.view = page.id;
  markTab(page);
  if (viewShown) page.focus({ preventScroll: true });
  viewShown = page;
  if (!page.dataset.prepared) prepare(page);
}

/** @param {HTMLElement} page */
function markTab(page) {
  const tab = `#${page.classList.contains('finding') ? 'findings' : page.id}`;
  for (const link of all('#tabs a')) link.ariaCurrent = link.getAttribute('href') === tab ? 'page' : null;
}

/** Adds what would make the file much larger if every row had it. @param {HTMLElement} page */
function prepare(page) {
  page.dataset.prepared = 'true';
  for (const link of all('a[data-record=""]', page)) {
    const record = recordOf(link);
    fill(link, { 'data-record': record, href: addressOf(page.id, new URLSearchParams({ record })) }, []);
  }
  // On a narrow screen a row is a stack of cells, each with its column's name.
  for (const table of all('table.rows:has(thead)', page)) {
    const names = all('th', table).map((heading) => heading.textContent ?? '');
    for (const cell of /** @type {HTMLTableCellElement[]} */ (all('td', table))) cell.dataset.label = names[cell.cellIndex];
  }
}

function redraw() {
  if (viewShown?.id === 'summary' || viewShown?.id === 'timeline') views[viewShown.id](currentRoute().params);
}

/** @param {string | null} theme */
function setTheme(theme) {
  if (theme) document.documentElement.dataset.theme = theme;
}

function toggleTheme() {
  const dark = (document.documentElement.dataset.theme ?? (matchMedia('(prefers-color-scheme: dark)').matches ? 'dark' : '')) === 'dark';
  setTheme(dark ? 'light' : 'dark');
  remembering(() => localStorage.setItem('daubert-theme', dark ? 'light' : 'dark'));
}

/**
 * A mail client's preview, or a browser's setting, may forbid storage; the theme then lasts until the page closes.
 * @param {() => void} use
 */
function remembering(use) {
  try {
    use();
  } catch { /* see above */ }
}

/** Steps through the findings if one is open, and otherwise through the view's rows. @param {number} by */
function stepThrough(by) {
  if (viewShown?.classList.contains('finding')) return stepFinding(by);
  const links = all('tr:not([hidden]) a.row-link, .process a.name, .step a.row-link, .fold > summary', viewShown)
    .filter((link) => link.tagName === 'SUMMARY' || !link.closest('.fold:not([open])'));
  links[links.findIndex((link) => link === document.activeElement) + by]?.focus();
}

function focusSearch() {
  if (!viewShown?.querySelector('input[type=search]')) {
    resume(live ? 'records' : 'findings');
    route();
  }
  one('input[type=search]', viewShown).focus();
}

/** Goes back to a view as it was left. From the view itself, it starts afresh. @param {string} view */
function resume(view) {
  location.hash = view !== viewShown?.id && places.get(view)?.address || view;
}

/** @type {Record<string, () => void>} */
const actions = {
  j: () => stepThrough(1),
  k: () => stepThrough(-1),
  '/': focusSearch,
  t: toggleTheme,
  p: () => print(),
  '?': () => /** @type {HTMLDialogElement} */ (one('#keys')).showModal(),
};

/** A tab's key is its letter, or else its number among the tabs without one. @param {string} key */
function tabAction(key) {
  const tab = all('#tabs a').find((link) => link.dataset.letter === key) ?? all('#tabs a:not([data-letter])')[Number(key) - 1];
  return tab && (() => tab.click());
}

document.addEventListener('keydown', (event) => {
  const control = /** @type {HTMLElement} */ (event.target).closest('input:not([type=checkbox]), select, textarea');
  if (event.ctrlKey || event.metaKey || event.altKey || event.defaultPrevented) return;
  if (document.querySelector('dialog:modal')) return;
  if (control instanceof HTMLElement && event.key === 'Escape') control.blur();
  const action = viewKeys[viewShown?.id ?? '']?.[event.key] ?? actions[event.key] ?? tabAction(event.key);
  if (action && !control) {
    event.preventDefault();
    action();
  }
});

document.addEventListener('click', (event) => {
  const target = /** @type {HTMLElement} */ (event.target);
  const near = (/** @type {string} */ selector) => /** @type {HTMLElement | null} */ (target.closest(selector));
  const cited = near('a[data-record]'), back = near('#tabs a, a.back'), elsewhere = event.ctrlKey || event.metaKey;
  if (cited && !elsewhere) {
    event.preventDefault();
    amendRoute({ record: recordOf(cited) }, true);
  } else if (back && !elsewhere) {
    event.preventDefault();
    resume(back.getAttribute('href')?.slice(1) ?? '');
  } else if (target === drawer && drawer.matches(':modal') || near('[data-close]')) {
    target.closest('dialog')?.close();
  } else if (near('[data-key]')) {
    const key = near('[data-key]')?.dataset.key ?? '';
    (viewKeys[viewShown?.id ?? '']?.[key] ?? actions[key])();
  } else if (!near('a, button, label, input') && getSelection()?.isCollapsed) {
    /** @type {HTMLElement | null | undefined} */ (near('tr')?.querySelector('a.row-link'))?.click();
  }
});

on('focusin', '.view a, .view [tabindex="0"]', (element) => { lastFocused = element; });
addEventListener('hashchange', route);
addEventListener('resize', redraw);
history.scrollRestoration = 'manual';
remembering(() => setTheme(localStorage.getItem('daubert-theme')));
showActivity();
route();
