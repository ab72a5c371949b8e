/** @type {Record<string, (params: URLSearchParams) => void>} */
const views = {
  summary: showActivity, timeline: showTimeline, findings: showFindings, processes: showProcesses,
  search: showSearch, approvals: showApprovals,
};
const tabs = /** @type {HTMLAnchorElement[]} */ (all('#tabs a'));

/** @type {HTMLElement | undefined} */
let viewShown;

/** Shows what the address names: a view, a finding, or a place in a view. */
function route() {
  const { view, params } = currentRoute(), target = document.getElementById(view);
  const page = /** @type {HTMLElement | null} */ (target?.closest('.view')) ?? one('#summary');
  const isFinding = page.classList.contains('finding');
  if (page !== viewShown) {
    viewShown?.classList.remove('current');
    page.classList.add('current');
    for (const tab of tabs) tab.ariaCurrent = tab.hash === `#${isFinding ? 'findings' : page.id}` ? 'page' : null;
    if (viewShown) page.focus({ preventScroll: true });
    scrollTo(0, 0);
    viewShown = page;
    if (target !== page) target?.scrollIntoView();
  }
  // Redrawing under an opening or closing drawer would lose the link that focus returns to.
  const record = params.get('record') ?? '';
  params.delete('record');
  if (`${page.id}?${params}` !== drawn) {
    drawn = `${page.id}?${params}`;
    if (isFinding) showFinding(page);
    else views[page.id]?.(params);
  }
  showRecord(record);
}
let drawn = '';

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
  if (viewShown?.id !== 'findings' && viewShown?.id !== 'search') {
    location.hash = live ? 'search' : 'findings';
    route();
  }
  one('input[type=search]', viewShown).focus();
}

/** @type {Record<string, () => void>} */
const actions = {
  j: () => stepThrough(1),
  k: () => stepThrough(-1),
  '/': focusSearch,
  t: toggleTheme,
  p: () => print(),
  '?': () => /** @type {HTMLDialogElement} */ (one('#keys')).showModal(),
  ...Object.fromEntries(tabs.filter((tab) => tab.dataset.letter).map((tab) => [tab.dataset.letter, () => tab.click()])),
  ...Object.fromEntries(tabs.filter((tab) => !tab.dataset.letter).map((tab, i) => [String(i + 1), () => tab.click()])),
};

document.addEventListener('keydown', (event) => {
  const control = /** @type {HTMLElement} */ (event.target).closest('input, select, textarea');
  if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector('dialog[open]')) return;
  if (control instanceof HTMLElement && event.key === 'Escape') control.blur();
  const action = viewShown?.id === 'timeline' && timelineKeys[event.key] || actions[event.key];
  if (action && !control) {
    event.preventDefault();
    action();
  }
});

document.addEventListener('click', (event) => {
  const target = /** @type {HTMLElement} */ (event.target);
  const near = (/** @type {string} */ selector) => /** @type {HTMLElement | null} */ (target.closest(selector));
  const cited = near('a[data-record]');
  if (cited && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    amendRoute({ record: new URLSearchParams(cited.getAttribute('href')?.slice(2)).get('record') ?? '' }, true);
  } else if (target === drawer || near('[data-close]')) {
    target.closest('dialog')?.close();
  } else if (near('[data-key]')) {
    actions[near('[data-key]')?.dataset.key ?? '']();
  } else if (!near('a, button') && getSelection()?.isCollapsed) {
    /** @type {HTMLElement | null | undefined} */ (near('tr')?.querySelector('a.row-link'))?.click();
  }
});

addEventListener('hashchange', route);
addEventListener('resize', redraw);
for (const [name, open] of Object.entries({ beforeprint: true, afterprint: false })) {
  addEventListener(name, () => all('details.unfolds').forEach((details) => details.toggleAttribute('open', open)));
}
remembering(() => setTheme(localStorage.getItem('daubert-theme')));
showActivity();
route();
