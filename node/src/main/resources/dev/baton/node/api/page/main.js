// Asks this node for the status each second, and keeps the page in step with it.
import { Chart } from './chart.js';
import { duration, short } from './format.js';
import * as views from './views.js';

const STATUS_EVERY_MS = 1000;
const HISTORY_EVERY_MS = 15_000;
/** After a failure; and after news, which a replica may have had yet to fetch at the first reading. */
const HISTORY_AGAIN_MS = 1000;
/** A frozen node neither answers nor refuses. The page says so long before it gives the request up. */
const OVERDUE_MS = 2000;
const PATIENCE_MS = 10_000;

const byId = id => document.getElementById(id);
const lagChart = new Chart(byId('lag-chart'), duration, 1);
const rowsChart = new Chart(byId('rows-chart'), short, 10);

let status;
let answeredAt;
let ledEpoch;
let history = { events: [], failure: '' };
let historyDue = 0;
/** What the status said of the events when the history was last asked for. */
let historyNews;
let readingHistory = false;
/** Why the node gives no status; empty while it does. */
let outage = '';

async function get(path) {
  // Relative, for a proxy's prefix; but without the address's login, which fetch would refuse.
  // The query, ?source=NAME, narrows the page to one source.
  const url = new URL(path + location.search, location.origin + location.pathname);
  const answer = await fetch(url, { signal: AbortSignal.timeout(PATIENCE_MS) });
  if (!answer.ok) throw new Error((await answer.text()).trim());
  return answer.json();
}

/** Changes only what differs, so that a reader's selection and focus survive. */
function patch(parent, children) {
  children.forEach((child, i) => {
    const old = parent.childNodes[i];
    if (!old) parent.append(child);
    else if (old.isEqualNode(child)) return;
    else if (old.nodeName !== child.nodeName || old instanceof Text) old.replaceWith(child);
    else {
      old.getAttributeNames().filter(name => !child.hasAttribute(name)).forEach(name => old.removeAttribute(name));
      [...child.attributes].forEach(({ name, value }) => old.setAttribute(name, value));
      patch(old, [...child.childNodes]);
    }
  });
  while (parent.childNodes.length > children.length) parent.lastChild.remove();
}

function show(id, content) {
  patch(byId(id), [content].flat().filter(Boolean).map(it => (it instanceof Node ? it : new Text(it))));
}

function render() {
  // A page that has lost its node must not go on looking well.
  const state = outage ? 'NO ANSWER' : status?.state ?? '';
  document.title = `${state} · ${status?.cluster ?? ''} · Baton`;
  document.body.classList.toggle('stale', Boolean(outage));
  byId('offline').hidden = !outage;
  show('offline', outage && views.offline(outage, status, answeredAt));
  show('state', state && views.badge(state));
  if (!status) return;
  show('cluster', status.cluster);
  show('verdict', !outage && views.verdict(status));
  show('updated', views.origin(status, answeredAt));
  show('figures', views.figures(status));
  byId('trouble').hidden = !status.problems.length && !status.unknowns.length;
  show('problems', views.problems(status.problems));
  show('unknowns', views.unknowns(status.unknowns));
  byId('fleet').hidden = !status.sources.length;
  byId('all-sources').hidden = !location.search;
  show('sources', views.sources(status.sources));
  show('nodes', views.nodes(status));
  show('replicas', views.replicas(status.replicas));
  show('tables', views.tables(status, byId('filter').value));
  show('history', views.history(history.events, history.failure));
  show('position', status.position.gtids && `Position ${status.position.gtids}`);
}

function plot() {
  const note = status.leader && ledEpoch && status.epoch !== ledEpoch
    && (status.sources.length > 1 ? 'new leader' : `${status.leader} leads`);
  if (status.leader) ledEpoch = status.epoch;
  const rows = status.throughput;
  lagChart.add(views.isUnknown(status, 'position') ? [] : [status.position.lagSeconds], note);
  rowsChart.add(
    views.isUnknown(status, 'throughput') ? [] : [rows.streamedRowsPerSecond, rows.copiedRowsPerSecond], note);
}

async function refreshHistory() {
  const news = `${status.epoch} ${status.eventsAdded}`;
  const changed = news !== historyNews;
  if (readingHistory || !(changed || Date.now() >= historyDue)) return;
  readingHistory = true;
  historyNews = news;
  try {
    history = { events: (await get('history')).events, failure: '' };
  } catch (failure) {
    history.failure = failure.message;
  }
  historyDue = Date.now() + (changed || history.failure ? HISTORY_AGAIN_MS : HISTORY_EVERY_MS);
  readingHistory = false;
  render();
}

async function refresh() {
  const overdue = setTimeout(() => {
    outage ||= 'no answer in time';
    render();
  }, OVERDUE_MS);
  try {
    status = await get('cluster');
    answeredAt = Date.now();
    outage = '';
    refreshHistory();
    plot();
  } catch (failure) {
    outage = failure.message || failure.name;
  }
  clearTimeout(overdue);
  setTimeout(refresh, STATUS_EVERY_MS);
  render();
}

byId('filter').addEventListener('input', render);
document.addEventListener('click', ({ target }) => {
  if (!target.dataset?.list) return;
  views.toggle(target.dataset.list);
  render();
});
refresh();
