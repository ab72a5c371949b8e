const authorization = `Bearer ${new URLSearchParams(location.search).get('token')}`;
const unreachable = 'The server does not answer. Is “daubert serve” still running?';

/**
 * Calls the server that `daubert serve` runs. An error's cause is the status of a refusal.
 * @param {string} path @param {{query?: URLSearchParams | Record<string, string>, body?: object, signal?: AbortSignal}} [options]
 */
async function ask(path, { query, body, signal } = {}) {
  const request = { headers: { authorization }, signal, ...(body && { method: 'POST', body: JSON.stringify(body) }) };
  const response = await fetch(`/api/${path}?${new URLSearchParams(query)}`, request).catch(() => {
    throw new Error(unreachable);
  });
  if (!response.ok) throw new Error((await response.text()).trimEnd(), { cause: response.status });
  return response.json();
}

/** The policy lets no script turn text into markup, so the browser parses the page itself. @returns {Promise<Document>} */
function fetchPage() {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open('GET', '/');
    request.setRequestHeader('Authorization', authorization);
    request.responseType = 'document';
    request.onloadend = () => {
      if (request.status === 200) resolve(request.response);
      else reject(new Error('The page could not be renewed. Reload it.'));
    };
    request.send();
  });
}

/** Shows the case as it now stands. A reload would lose the reader's place, and the unlocked key. */
async function renewPage() {
  const fresh = await fetchPage(), top = scrollY, renewed = 'main > :not(.kept)';
  for (const part of all(renewed)) part.remove();
  one('main').prepend(...all(renewed, fresh));
  one('#tabs').replaceWith(one('#tabs', fresh));
  document.title = fresh.title;
  readPage(fresh);
  listed = undefined;
  waitingShown = drawn = recordShown = '';
  if (viewShown?.isConnected) markTab(viewShown);
  route();
  showActivity();
  scrollTo(0, top);
}

let toastTimer = 0;

/** Says briefly what has happened. @param {Child[]} parts */
function toast(...parts) {
  one('#toast').replaceChildren(el('p', {}, ...parts));
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => one('#toast').replaceChildren(), 10 * second);
}

/** Runs a task once the calls for it have paused. @param {() => void} task @param {number} pause */
function debounced(task, pause) {
  let timer = 0;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(task, pause);
  };
}
