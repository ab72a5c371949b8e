const signing = /** @type {HTMLDialogElement} */ (one('#signing')), signingForm = one('#signing-form');

/** The unlocked key answers only to this secret, which no other page has and which is stored nowhere. */
let grant = { secret: '', until: 0 };
/** What was typed into dialogs that were closed unsigned. @type {Map<string, Record<string, string>>} */
const drafts = new Map();

/**
 * Each act's heading and what it does, with the fields that it takes besides a note, and what that note is called.
 * @type {Record<string, {verb: string, about: string, fields?: string[], note?: string}>}
 */
const acts = {
  approve: {
    verb: 'Approve', about: 'An approved finding stays on the timeline, and is an anchor of an incident if it took effect.',
    note: 'Note, if any',
  },
  reject: { verb: 'Reject', about: 'A rejected finding feeds no answer. The report keeps it, with your reason.', note: 'Reason' },
  note: { verb: 'Annotate', about: 'The report prints the note with the finding.', note: 'Note' },
  amend: { verb: 'Amend', about: 'The report shows these as your words.', fields: ['title', 'severity'], note: 'Reason, if any' },
  add: {
    verb: 'Add to the report:', about: 'They become your finding, on the timeline. That makes no incident.',
    fields: ['title', 'severity'], note: 'Note, if any',
  },
  intruder: { verb: 'Mark as the intruder’s:', about: 'The incident is traced from here, backward and forward.', note: 'Reason' },
  known_good: {
    verb: 'Mark as known good', about: 'Findings that show nothing else are set aside.',
    fields: ['target', 'host'], note: 'Reason',
  },
  withdraw: { verb: 'Withdraw', about: 'It stays in the ledger, and has no more effect.', note: 'Reason' },
  answer: {
    verb: 'Write', about: 'Names, addresses and times must stand in the findings that you cite.',
    fields: ['cites'], note: 'Your words',
  },
  case: { verb: 'Name the case', about: 'The report’s cover shows these.', fields: ['name', 'client', 'reference'] },
  clock: { verb: 'Record the clock of', about: 'The report states it. No time is changed.', fields: ['offset'], note: 'How you know' },
  decide: { verb: '', about: '', note: 'Reason, if any' },
  broker: { verb: 'Take requests here', about: '' },
};

function showKey() {
  const left = Math.ceil((grant.until - Date.now()) / second), unlocked = left > 0;
  one('#key-state').hidden = !unlocked;
  one('#key-left').textContent = `${Math.floor(left / 60)}:${String(left % 60).padStart(2, '0')}`;
  one('#signing-unlocked').hidden = !unlocked;
  /** @type {HTMLFieldSetElement} */ (one('#signing-unlock')).disabled = one('#signing-unlock').hidden = unlocked;
}

/** Unlocks the key unless it is unlocked, and first makes it if there is none. @param {Record<string, string>} typed */
async function unlock({ examiner, passphrase, again }) {
  if (one('#signing-unlock').hidden) return;
  if (!one('#signing-new').hidden) {
    if (passphrase !== again) throw new Error('The two passphrases differ.');
    await ask('examiner', { body: { name: examiner, passphrase } });
    for (const part of all('.new-key')) part.hidden = true;
  }
  const { secret, seconds } = await ask('unlock', { body: { passphrase } });
  grant = { secret, until: Date.now() + seconds * second };
}

/** The values of the fields that the act takes. @returns {Record<string, string>} */
function readAct() {
  return Object.assign({}, ...all('#signing-act label:not([hidden])').map(readForm));
}

/**
 * Opens the dialog of an act. send does it, with the grant of the unlocked key.
 * @param {string} action @param {{name?: string, lines?: string[], values?: Record<string, string | undefined>}} subject
 * @param {(values: Record<string, string>, grant: string) => Promise<void>} send
 */
async function sign(action, { name = '', lines = [], values = {} }, send) {
  const act = acts[action], problem = one('#signing-error'), draft = JSON.stringify([action, name, lines, values]);
  /** @type {{name?: string}} */
  const key = await ask('examiner').catch(() => ({ name: 'the examiner' }));
  one('#signing-title').textContent = visible(`${act.verb} ${name}`);
  one('#signing-about').textContent = act.about;
  one('#signing-note').textContent = act.note ?? '';
  one('#signing-subject').replaceChildren(...lines.map((line) => el('li', {}, line)));
  one('#signing-holder').textContent = visible(key.name ?? 'yours');
  for (const part of all('.new-key')) part.hidden = Boolean(key.name);
  for (const control of all('label > [name]', one('#signing-act'))) {
    const field = control.getAttribute('name') ?? '';
    /** @type {HTMLElement} */ (control.parentElement).hidden = field === 'note' ? !act.note : !act.fields?.includes(field);
  }
  fillForm(signingForm, new URLSearchParams(drafts.get(draft) ?? /** @type {Record<string, string>} */ (values)));
  problem.hidden = true;
  signing.dataset.action = action;
  signingForm.oninput = () => drafts.set(draft, readAct());
  signingForm.onsubmit = async () => {
    const focused = /** @type {HTMLElement} */ (document.activeElement);
    signingForm.inert = true;
    try {
      await requireCoverSeen();
      await unlock(readForm(one('#signing-unlock')));
      await send(readAct(), grant.secret);
      drafts.delete(draft);
      signing.close();
    } catch (error) {
      if (error instanceof Error && error.cause === 403) grant.until = 0; // another page has locked the key, or unlocked it anew
      problem.textContent = visible(messageOf(error));
      problem.hidden = false;
    }
    signingForm.inert = false;
    showKey();
    if (signing.open) focused.focus();
  };
  showKey();
  showCover();
  signing.showModal();
  all('input, select, textarea, .primary', signingForm).find((control) => control.checkVisibility())?.focus();
}

/** The value and host whose cover the dialog shows. */
let coverShown = '';

function markTyped() {
  const { target = '', host = '' } = readAct();
  return { value: target.trim(), host };
}

/** Shows what a known-good mark would set aside. */
async function showCover() {
  const mark = markTyped(), host = one('#signing-cover');
  if (!mark.value) {
    coverShown = '';
    return host.replaceChildren();
  }
  /** @type {Child[]} */
  const parts = await ask('cover', { query: mark }).then(coverParts, (error) => [el('p', { class: 'notice' }, messageOf(error))]);
  if (JSON.stringify(mark) !== JSON.stringify(markTyped())) return;
  coverShown = JSON.stringify(mark);
  host.replaceChildren(el('div', {}, ...parts));
}

/** @param {MarkCover} cover */
function coverParts({ summary, findings: covered }) {
  return [el('p', { class: covered.length ? undefined : 'notice' }, summary), el('ul', { class: 'subject' }, ...covered.map((f) =>
    el('li', {}, el('b', {}, `${f.finding} ${f.fate}: `), f.title,
      ...f.matches.map((match) => el('code', { class: 'signed muted' }, match.text)))))];
}

/** A quick typist can send the form before the cover has come. */
async function requireCoverSeen() {
  if (!markTyped().value || coverShown === JSON.stringify(markTyped())) return;
  await showCover();
  throw new Error('Read what the mark covers, then sign.');
}

/** @param {string} id */
function findingLine(id) {
  return `${id}  ${document.getElementById(id)?.querySelector('header h2')?.textContent ?? ''}`;
}

/** Signs reviews, and shows the case as they leave it. @param {object[]} requests @param {string} secret */
async function signReviews(requests, secret) {
  /** @type {{reviews: {id: string, action: string, target: string}[], warning?: string}} */
  const { reviews, warning } = await ask('reviews', { body: { requests, grant: secret } });
  picked.clear();
  chosenRows.clear();
  const trouble = await renewPage().then(() => warning, messageOf), { id, action, target } = reviews[0];
  const incident = action === 'intruder' && findingsByID.get(target)?.row.dataset.incident;
  if (incident) location.hash = incident;
  toast(reviews.length === 1 ? `Signed as ${id}. ` : `Signed ${count(reviews.length, 'review')}. `,
    reviews.length === 1 && findingsByID.has(target) && findingLink(target), incident && ` It is part of incident ${incident}.`,
    trouble && ` ${trouble}`);
}

/** @param {string} action @param {string[]} ids @param {Record<string, string | undefined>} [values] */
function reviewFindings(action, ids, values) {
  const rowOf = (/** @type {string} */ id) => findingsByID.get(id)?.row.dataset ?? {};
  const targets = ids.filter((id) => action === 'reject' || action === 'note' || 'stands' in rowOf(id));
  const digests = Object.fromEntries(targets.map((id) => [id, rowOf(id).digest]));
  const lines = ids.map((id) => (targets.includes(id) ? findingLine(id) : `${id}  is passed over, since it is not proved`));
  sign(action, { name: targets.length === 1 ? targets[0] : count(targets.length, 'finding'), lines, values },
    (typed, secret) => signReviews([{ ...typed, action, targets, digests }], secret));
}

/** @param {string} action @param {{id: string, line: string}[]} records */
function reviewRecords(action, records) {
  sign(action, { name: count(records.length, 'record'), lines: records.map((r) => r.line) },
    (typed, secret) => signReviews([{ ...typed, action, targets: records.map((r) => r.id) }], secret));
}

on('click', 'button[data-act]', (button) => {
  const { act: action = '', subject, of, ...values } = button.dataset, finding = button.closest('.finding');
  if (action === 'case') {
    return sign(action, { values }, (typed, secret) => signReviews((acts.case.fields ?? [])
      .filter((detail) => typed[detail] !== values[detail]).map((target) => ({ action, target, note: typed[target] })), secret));
  }
  if (button.closest('#picked')) return reviewFindings(action, [...picked]);
  if (finding && action !== 'known_good' && action !== 'withdraw') return reviewFindings(action, [finding.id], values);
  sign(action, { name: subject ?? of, values }, (typed, secret) => signReviews(
    [{ ...typed, action, target: of ?? typed.target, cites: [typed.cites].filter(Boolean) }], secret));
});
on('input', '#signing [name=target], #signing [name=host]', debounced(showCover, 250));
on('click', '#lock-key', async () => {
  grant.until = 0;
  showKey();
  await ask('lock', { body: {} }).catch((error) => toast(messageOf(error)));
});
on('keydown', '#signing textarea', (_, event) => {
  if (event.key === 'Enter' && (event.ctrlKey || event.metaKey)) /** @type {HTMLFormElement} */ (signingForm).requestSubmit();
});
signing.addEventListener('close', () => signing.open || fillForm(one('#signing-unlock'), new URLSearchParams()));
setInterval(showKey, second);
