/** What gives the offset of the zone in which the records are shown. UTC needs none. @type {Intl.DateTimeFormat | undefined} */
let zoneFormat;
let zoneAsked = '';

/** @param {string} name */
function setZone(name) {
  const select = /** @type {HTMLSelectElement} */ (one('#zone'));
  if (select.length === 1) {
    const own = Intl.DateTimeFormat().resolvedOptions().timeZone;
    select.append(...[...new Set([own, ...Intl.supportedValuesOf('timeZone')])].filter((zone) => zone !== 'UTC')
      .map((zone) => el('option', {}, zone)));
  }
  select.value = zoneAsked = name;
  zoneFormat = undefined;
  try {
    if (name) zoneFormat = new Intl.DateTimeFormat('en-US', { timeZone: name, timeZoneName: 'longOffset' });
  } catch { /* The times stay UTC and say so, and the server names the fault. */ }
}

/** It is empty for UTC. */
function zoneName() {
  return zoneFormat ? zoneAsked : '';
}

/** Such as -06:00. @param {number} time */
function offsetText(time) {
  return zoneFormat?.format(time).match(/GMT([+-]\d\d:\d\d)/)?.[1] ?? '+00:00';
}

/** How far the zone is ahead of UTC at a time, in milliseconds. @param {number} time */
function zoneOffset(time) {
  return -Date.parse(`1970-01-01T00:00:00${offsetText(time)}`);
}

/** A local time carries its offset, since the clocks may change within a list. @param {string} [utc] */
function zonedTime(utc = '') {
  const time = Date.parse(utc);
  if (Number.isNaN(time)) return utc;
  const text = new Date(time + zoneOffset(time)).toISOString().slice(0, -1).replace('T', ' ');
  return zoneFormat ? `${text} ${offsetText(time)}` : text;
}
