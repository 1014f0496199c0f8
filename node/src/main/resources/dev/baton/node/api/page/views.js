// The page's parts, each a function from data to elements.
import { clock, counted, day, duration, element, whole } from './format.js';

const TONES = {
  RUNNING: 'good', STARTING: 'busy', PAUSED: 'warn', WAITING: 'warn', HALTED: 'bad',
  STREAMING: 'good', COPYING: 'busy', CATCHING_UP: 'warn', LEADER: 'lead', ACTIVE: 'lead',
  UNHEALTHY: 'bad', NOTICE: 'warn', TABLE: 'bad', DOWN: 'bad', 'NO ANSWER': 'bad',
};
const MEANINGS = {
  STARTING: 'A leader is taking over.',
  RUNNING: 'Changes flow.',
  PAUSED: 'Nothing is written until "baton resume".',
  WAITING: 'The stream stands, and goes on by itself.',
  HALTED: 'The stream stands until a person acts.',
};
const STAGES = {
  source: ['MySQL', 'Baton waits for changes'],
  encoding: ['Encoding', "the leader's processor"],
  ledger: ['Ledger', 'writes through Keeper'],
  clickhouse: ['ClickHouse', 'inserts take longest'],
};
const URGENCY = { HALTED: 0, CATCHING_UP: 1, COPYING: 2, WAITING: 3, PAUSED: 3, STREAMING: 4 };
/** As in the alert rules. */
const LAGGING_SECONDS = 60;
/** A replica's lag is in whole seconds, and a sound one shows a few under load. */
const REPLICA_BEHIND_SECONDS = 10;
/** A command in quotes, within which a name may have quotes of its own. */
const COMMAND = /(?<=")(baton (?:'[^']*'|\\'|[^"'])*)(?=")/;

/** The lists that the reader has asked to see in full. */
const opened = new Set();
export const toggle = name => opened.delete(name) || opened.add(name);

export const badge = (text, tone = TONES[text] ?? 'plain') => element('span', `badge ${tone}`, text);
const quiet = text => element('p', 'quiet', text);
const code = text => element('code', '', text);
const tight = text => element('span', 'tight', text);
const noted = (content, note) => element('div', '', content, note && element('small', '', note));
const moment = time => element('time', '', `${day(time)}, ${clock(time)}`);

export const isUnknown = (status, field) => status.unknowns.some(it => it.fields.includes(field));
const isDown = node => node.role === 'DOWN';
const isBehind = replica => replica.healthy && replica.lagSeconds >= REPLICA_BEHIND_SECONDS;

/** A narrow table has no headings, so the cells that need theirs are `labelled`. */
function table(headings, rows, labelled = []) {
  const cell = (content, i) => {
    const made = element('td', '', content);
    if (labelled.includes(headings[i])) made.dataset.label = headings[i];
    return made;
  };
  return element('table', '',
    element('thead', '', element('tr', '', ...headings.map(heading => element('th', '', heading)))),
    element('tbody', '', ...rows.map(cells => element('tr', '', ...cells.map(cell)))));
}

/** Draws the first few of a list, with a button for the rest. */
function capped(name, items, most, draw) {
  if (items.length <= most) return draw(items);
  const all = opened.has(name);
  const button = element('button', '', all ? 'Show fewer' : `Show all ${whole(items.length)}`);
  button.dataset.list = name;
  button.setAttribute('aria-expanded', all);
  return element('div', '', draw(all ? items : items.slice(0, most)), button);
}

/** A node's id, which leads to its own page if it has told where that is. */
function link({ id, pageUrl }) {
  if (!/^https?:\/\//.test(pageUrl)) return id;
  const made = element('a', '', id);
  made.href = pageUrl;
  return made;
}

export function origin({ servedBy, reportedBy }, answeredAt) {
  const source = reportedBy === servedBy ? '' : `, with the status of ${reportedBy}`;
  return `Served by ${servedBy}${source}, at ${clock(answeredAt)}`;
}

/** `status` is the last that came, if any did. */
export function offline(why, status, answeredAt) {
  if (!status) return element('p', '', `This node gives no status (${why}). Any other node serves this page too.`);
  const others = status.nodes.filter(it => it.id !== status.servedBy).sort((a, b) => isDown(a) - isDown(b));
  return [
    element('p', '', `${status.servedBy} gives no status (${why}). What you see is from ${clock(answeredAt)}.`),
    others.length && element('p', '', 'The other nodes serve this page too: ',
      ...others.flatMap((node, i) => [i && ', ', link(node), isDown(node) && ' (was down)'])),
  ];
}

/** Says that there are no problems only if nothing on the page gives a reason to doubt it. */
export function verdict(status) {
  const count = (list, test) => list.filter(test).length;
  const doubts = [
    [status.problems.length, n => counted(n, 'problem')],
    [count(status.nodes, isDown), n => `${counted(n, 'node')} down`],
    [count(status.nodes, it => it.unready && !isDown(it)), n => `${counted(n, 'node')} not ready`],
    [count(status.replicas, it => !it.healthy), n => counted(n, 'unhealthy replica')],
    [count(status.replicas, isBehind), n => `${counted(n, 'replica')} behind`],
    [count(status.tables, it => it.state === 'CATCHING_UP'), n => `${counted(n, 'table')} behind`],
    [status.position.lagSeconds >= LAGGING_SECONDS, () => `${duration(status.position.lagSeconds)} behind MySQL`],
  ].filter(([n]) => n).map(([n, words]) => words(n));
  const alike = status.sources.filter(it => it.state === status.state);
  const whose = alike.length < status.sources.length ? `${alike.map(it => it.name).join(', ')}: ` : '';
  const meaning = `${whose}${MEANINGS[status.state] ?? ''} `;
  if (doubts.length) return [meaning, element('b', 'warn', `${doubts.join(', ')}.`)];
  if (status.unknowns.length) return [meaning, element('b', 'warn', 'Not all is known.')];
  return [meaning, status.state === 'RUNNING' && 'No problems.'];
}

export function figures(status) {
  const figure = (title, value, note, tone) =>
    element('div', 'figure', element('small', '', title), element('strong', tone, value), element('small', '', note));
  const inState = state => status.tables.filter(it => it.state === state).length;
  const running = status.state === 'RUNNING';
  const lag = status.position.lagSeconds;
  const rows = status.throughput;
  const standBy = status.nodes.filter(it => it.role === 'FOLLOWER' && !it.unready).length;
  const busy = Object.keys(URGENCY).filter(it => it !== 'STREAMING' && inState(it))
    .map(it => `${whole(inState(it))} ${it.toLowerCase().replace('_', ' ')}`);
  const tableLag = status.tables.reduce((most, it) => Math.max(most, it.lagSeconds ?? 0), lag);
  const lagNote = isUnknown(status, 'position.lagSeconds') ? 'MySQL is out of sight'
    : tableLag >= lag + 1 ? `behind MySQL, and a table ${duration(tableLag)}` : 'behind MySQL';
  const tablesTone = inState('HALTED') ? 'bad' : running && !inState('CATCHING_UP') ? '' : 'warn';
  const leaders = status.sources.map(it => it.leader).filter(Boolean);
  const leader = status.leader
    ? figure('Leader', status.leader,
        `epoch ${status.epoch}` + (isUnknown(status, 'nodes') ? '' : `, ${standBy} standing by`))
    : figure('Leader', 'none', `as far as ${status.reportedBy} can see`, 'bad');
  return [
    status.sources.length > 1
      ? figure('Sources with a leader', `${leaders.length} of ${status.sources.length}`,
          `on ${counted(new Set(leaders).size, 'node')}`, status.leader ? '' : 'bad')
      : leader,
    isUnknown(status, 'position')
      ? figure('Lag', 'unknown', '', 'plain')
      : figure('Lag', duration(lag), lagNote, tableLag >= LAGGING_SECONDS ? 'warn' : ''),
    isUnknown(status, 'throughput')
      ? figure('Rows per second', 'unknown', '', 'plain')
      : figure('Rows per second', whole(rows.streamedRowsPerSecond),
          rows.copiedRowsPerSecond ? `streamed, and ${whole(rows.copiedRowsPerSecond)} copied` : 'streamed'),
    running && status.bottleneck
      ? figure('Bottleneck', ...(STAGES[status.bottleneck] ?? [status.bottleneck]))
      : figure('Bottleneck', '–', 'nothing streams', 'plain'),
    isUnknown(status, 'tables')
      ? figure('Tables', 'unknown', '', 'plain')
      : figure('Tables', whole(status.tables.length),
          busy.join(', ') || (inState('STREAMING') && 'all streaming'), tablesTone),
  ];
}

/** Sets each command apart, so that one click selects exactly what to paste. */
const withCommands = text => text.split(COMMAND).map((part, i) => (i % 2 ? element('code', 'command', part) : part));

export function problems(all) {
  return capped('problems', all, 5, shown => element('div', '', ...shown.map(problem =>
    element('div', `problem ${TONES[problem.severity] ?? 'plain'}`,
      element('p', '', badge(problem.code, TONES[problem.severity]), ' ',
        (problem.table || problem.source) && code(problem.table || problem.source)),
      element('p', '', problem.message),
      element('p', '', element('b', '', 'Fix: '), ...withCommands(problem.fix))))));
}

export function unknowns(all) {
  return all.map(unknown => element('div', 'problem plain',
    element('p', '', badge('NOT KNOWN'), ' ', code(unknown.fields.join(', '))),
    element('p', '', unknown.reason)));
}

/** Those that don't run come first. A name leads to the page of that source alone. */
export function sources(all) {
  const row = ({ name, server, state, leader, epoch, position, throughput }) => {
    const own = element('a', '', name);
    own.href = `?${new URLSearchParams({ source: name })}`;
    return [
      noted(element('b', '', own), server), badge(state), leader ? `${leader}, epoch ${epoch}` : badge('NONE', 'bad'),
      tight(leader ? duration(position.lagSeconds) : 'unknown'),
      tight(leader ? whole(throughput.streamedRowsPerSecond + throughput.copiedRowsPerSecond) : 'unknown')];
  };
  const runs = source => source.state === 'RUNNING';
  return capped('sources', [...all].sort((a, b) => runs(a) - runs(b)), 8, shown =>
    table(['Source', 'State', 'Leader', 'Lag', 'Rows per second'], shown.map(row), ['Leader', 'Lag', 'Rows per second']));
}

export function nodes(status) {
  const note = node => (isDown(node)
    ? `last seen ${day(node.lastSeen)}, ${clock(node.lastSeen)}`
    : node.unready ? 'lacks MySQL or ClickHouse' : node.id === status.servedBy && 'serves this page');
  return table(['Node', 'Role', 'gRPC address'], status.nodes.map(node => [
    noted(element('b', '', node.id === status.servedBy || isDown(node) ? node.id : link(node)), note(node)),
    badge(node.role, node.unready && !isDown(node) ? 'warn' : undefined), code(node.address)]));
}

export function replicas(all) {
  const lag = ({ healthy, lagSeconds }) =>
    (healthy ? duration(lagSeconds) : lagSeconds ? `${duration(lagSeconds)} or more` : 'unknown');
  return table(['Replica', 'State', 'Behind'], all.map(replica => [
    noted(code(replica.url), [
      replica.shard && `shard ${replica.shard}`, replica.reason || (isBehind(replica) && 'its readers see old rows'),
    ].filter(Boolean).join(': ')),
    badge(!replica.healthy ? 'UNHEALTHY' : replica.active ? 'ACTIVE' : 'STANDBY', isBehind(replica) ? 'warn' : undefined),
    element(isBehind(replica) ? 'b' : 'span', 'tight warn', lag(replica))]), ['Behind']);
}

function progress({ rowsDone, rowsEstimated, rowsPerSecond, secondsLeft }) {
  const [done, all] = [Number(rowsDone), Number(rowsEstimated)];
  const read = secondsLeft !== undefined && done === all;
  const bar = element('progress');
  // The estimate may be too low, so only a copy that has read everything is full.
  bar.value = read ? 1 : Math.min(0.99, done / Math.max(1, all));
  const words = [all > done ? `${whole(done)} of ~${whole(all)} rows` : `${whole(done)} rows`];
  if (read) words.push('finishing');
  else if (rowsPerSecond) words.push(`${whole(rowsPerSecond)}/s`);
  if (secondsLeft) words.push(`${duration(secondsLeft)} left`);
  return noted(bar, words.join(', '));
}

function detail({ state, progress: snapshot, lagSeconds }, proven) {
  if (state === 'COPYING') return snapshot ? progress(snapshot) : quiet('waiting');
  if (state !== 'STREAMING') return lagSeconds > 0 && quiet(`${duration(lagSeconds)} behind`);
  return proven && quiet(`proven equal ${day(proven)}, ${clock(proven)}`);
}

/** Those that need a look come first. */
export function tables({ tables: all, problems: trouble, verification }, filter) {
  const named = new Set(trouble.map(it => it.table));
  const speed = it => it.progress?.rowsPerSecond ?? 0;
  const found = all
    .filter(it => it.name.toLowerCase().includes(filter.trim().toLowerCase()))
    .sort((a, b) => URGENCY[a.state] - URGENCY[b.state] || Math.sign(speed(b)) - Math.sign(speed(a))
      || named.has(b.name) - named.has(a.name));
  if (!found.length) return quiet(all.length ? 'No table has that in its name.' : 'No table is known.');
  return capped('tables', found, 12, shown => table(['Table', 'State', 'Progress'], shown.map(it => [
    code(it.name), badge(it.state), detail(it, verification?.provenEqual?.[it.name])])));
}

/** The newest first. `failure` says why they may be out of date. */
export function history(events, failure) {
  const row = event => [
    moment(event.time), tight(`${event.source} ${event.epoch}`.trim()), badge(event.kind),
    event.kind === 'LEADER' ? element('span', '', element('b', '', event.node), `: ${event.detail}`) : event.detail];
  return [
    // Always there, so that the list keeps its place, and its button the focus.
    quiet(failure && `Not up to date. ${failure}`),
    events.length && capped('history', [...events].reverse(), 8, shown =>
      table(['Time', 'Epoch', 'Event', 'Why'], shown.map(row), ['Epoch'])),
  ];
}
