// The two sides of a race between threads. The checker names both, so they can be shown even where
// the sample lacks one's block.

const MOST_IN_STORY = 4;

const races = () => data.findings.filter((finding) => noteOn(finding, 'thread-race') && noteOn(finding, 'culprit'));

// What the thread did just before and after its side of the race, with the barriers between.
function storyOf(side, memory, race) {
  const block = blockNumbered(side.launch, side.block);
  const own = (block ? requestsOf(block) : [])
    .flatMap((request) => request.accesses.filter((access) => access.thread === side.thread));
  const isCulprit = (access) =>
    access.request.memory === memory && covers(access, race.offset, race.size) &&
    sameLine(access.request.site, side.site) && (access.request.kind !== 0) === side.writes &&
    (side.step === undefined || access.request.step === side.step);
  const at = own.findIndex(isCulprit);
  if (at < 0) return empty("This thread's other accesses are not in the sample.");
  const start = Math.max(0, at - MOST_IN_STORY);
  const barriers = barriersOf(block);
  return el('ol', {class: 'story'}, own.slice(start, at + MOST_IN_STORY + 1).map((access, i) => {
    const {request, offset} = access;
    const crosses = i > 0 && own[start + i - 1].request.step !== request.step;
    return [
      crosses && el('li', {class: 'fence'}, `barrier at ${lineText(barriers[request.step - 1])}`),
      el('li', {class: classes({culprit: start + i === at})},
         el('span', {class: 'quiet'}, lineText(request.site)), ` ${VERBS[request.kind]} `,
         el('code', {}, memoryName(request.memory)), `, ${placeText(request.memory, offset, request.size)}`),
    ];
  }));
}

function raceSide(side, memory, race) {
  const {launch, thread} = side;
  if (!launch) {
    return el('div', {class: 'side'}, el('h3', {}, `a thread of another kernel ${side.writes ? 'writes' : 'reads'}`),
              quotedLine(side.site));
  }
  return el('div', {class: 'side'},
    el('h3', {}, el('span', {class: 'dot', style: threadStyle(thread, launch.threads)}),
       `${threadText(launch, thread)} ${side.writes ? 'writes' : 'reads'}`),
    el('p', {class: 'quiet'},
       `lane ${thread % WARP} of warp ${Math.floor(thread / WARP)}, ${blockText(launch, side.block)} of ${launch.kernel}`),
    quotedLine(side.site), storyOf(side, memory, race));
}

// Two arrows meet at the contested bytes. A write points at them, and a read away.
function raceDrawing(sides, memory, race) {
  const arrows = sides.map(({writes}, i) => {
    const [x, inner, way] = i === 0 ? [170, 290, 1] : [630, 510, -1];
    const head = writes ? `M${inner - 9 * way},20 L${inner},26 L${inner - 9 * way},32` : `M${x - 6},61 L${x},70 L${x + 6},61`;
    return [
      svg('path', {d: `M${x},70 V46 Q${x},26 ${x + 20 * way},26 H${inner} ${head}`, class: 'arrow'}),
      svg('text', {x: x + 62 * way, y: 14, class: 'axis centred'}, writes ? 'write' : 'read'),
    ];
  });
  return svg('svg', {viewBox: '0 0 800 74', role: 'img', 'aria-label': 'Both threads reach the same bytes'},
    arrows, svg('rect', {x: 295, y: 2, width: 210, height: 48, rx: 8, class: 'contested'}),
    svg('text', {x: 400, y: 18, class: 'centred name'}, memoryName(memory).slice(0, 24)),
    svg('text', {x: 400, y: 36, class: 'axis centred'}, placeText(memory, race.offset, race.size)));
}

function raceCard(finding, index) {
  const [race, culprit] = [noteOn(finding, 'thread-race'), noteOn(finding, 'culprit')];
  const memory = trace.memories.get(race.memory);
  const isOneBlock = race.other.launch === culprit.launch && race.other.block === culprit.block;
  const sides = [
    {launch: launchNumbered(race.run, race.other.launch), block: race.other.block, thread: race.other.thread,
     site: trace.sites.get(race.other_site) ?? {}, writes: race.other_writes,
     step: isOneBlock ? culprit.step : undefined},
    {launch: launchNumbered(culprit.run, culprit.launch), block: culprit.block, thread: culprit.thread,
     site: culprit, writes: race.writes, step: culprit.step},
  ];
  const cause = finding.remarks.find(([kind]) => kind === 'cause')?.[1];
  return card(prose(finding.message), finding.case && `case ${finding.case}`,
    el('p', {}, el('strong', {}, 'Either may come first'), cause ? [': ', prose(cause), '.'] : '.', ' ',
       button(`race-${index}`, 'See the cell in memory', () => goToFinding(finding, 'memory'), {class: 'link'})),
    raceDrawing(sides, memory, race),
    el('div', {class: 'sides'}, sides.map((side) => raceSide(side, memory, race))));
}

function raceView() {
  const chosenFirst = races().sort((a, b) => (b === state.finding) - (a === state.finding));
  return el('div', {class: 'body', 'data-scroll': 'race'}, chosenFirst.map(raceCard));
}

