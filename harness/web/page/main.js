// Starts the page, and shows the view that the address names: #/12/debugger, #/course or #/class.
//
// A view has a `node`, a function `show`, and perhaps `press`, which says whether it took a key.
// A lesson's views last as long as it is open, so each stays as it was left.
import {get, pause} from './api.js';
import {classView} from './class-view.js';
import {codeView} from './code-view.js';
import {drawCourse, lessonToResume} from './course-view.js';
import {debugView} from './debug-view.js';
import {byId, el} from './dom.js';
import {keyName, showKeys} from './keys.js';
import {Lesson} from './lesson.js';
import {pageView} from './page-view.js';
import {solutionView} from './solution-view.js';
import {recall, remember} from './storage.js';
import {applyTheme} from './theme.js';
import {drawTopBar, neighbour, showPerson, TABS} from './top-bar.js';
import {showTrouble} from './trouble.js';

const course = {};
let lesson = null;
const views = {};
let shown = '';

async function refreshCourse() {
  Object.assign(course, await get('course'));
  drawTopBar(course, lesson, shown);
  if (shown === 'course') drawCourse(views.course.node, course);
}

function debug(finding, side) {
  viewCalled('debugger').goToFinding(finding, side);
  location.hash = `#/${lesson.number}/debugger`;
}

const MAKERS = {
  lesson: () => codeView(lesson, debug),
  debugger: () => debugView(lesson),
  pictures: () => pageView(lesson, 'pictures'),
  profile: () => pageView(lesson, 'profile'),
  solution: () => solutionView(lesson),
  class: () => classView(course),
  course() {
    const node = el('div', {class: 'scroller whole'});
    drawCourse(node, course);
    return {node, show: () => refreshCourse().catch(showTrouble)};
  },
};

function viewCalled(name) {
  if (!views[name]) {
    views[name] = MAKERS[name]();
    views[name].node.hidden = true;
    byId('main').append(views[name].node);
  }
  return views[name];
}

function dropViews(names) {
  for (const name of names) {
    views[name]?.node.remove();
    delete views[name];
  }
}

async function openLesson(number) {
  if (lesson?.answer.isUnsaved && !lesson.answer.conflict) await lesson.answer.save();
  const opened = await Lesson.open(course, number);
  lesson?.close();
  lesson = opened;
  course.present = number;
  dropViews(Object.keys(views));
  viewCalled('lesson');
  let progress = null;
  opened.addEventListener('state', () => {
    if (progress !== null && progress !== opened.state.progress) refreshCourse().catch(showTrouble);
    progress = opened.state.progress;
  });
  opened.follow();
}

async function followAddress() {
  const [, place, tab] = location.hash.split('/');
  const isInstructor = course.is_class && course.person.is_host;
  const wanted = course.lessons.find(({number}) => String(number) === place);
  if (!wanted && place !== 'course' && !(place === 'class' && isInstructor)) {
    location.replace(isInstructor ? '#/class' : `#/${lessonToResume(course).number}`);
    return;
  }
  if (wanted && wanted.number !== lesson?.number) await openLesson(wanted.number);
  shown = !wanted ? place : Object.hasOwn(TABS, tab) ? tab : 'lesson';
  dropViews(['class']);
  const view = viewCalled(shown);
  for (const each of Object.values(views)) each.node.hidden = each !== view;
  drawTopBar(course, lesson, shown);
  view.show();
}

// Where a key leads, if anywhere.
function placeFor(key) {
  if (key === 'Alt+0') return 'course';
  const tab = /^Alt\+\d$/.test(key) && Object.keys(TABS)[key.at(-1) - 1];
  const step = {'Alt+P': -1, 'Alt+N': 1}[key];
  if (!lesson || !(tab || step)) return undefined;
  return tab ? `${lesson.number}/${tab}` : neighbour(course, lesson.number, step)?.number;
}

// Says whether it took the key.
function pressAnywhere(key) {
  if (key === 'Ctrl+S') lesson?.answer.save();
  else if (placeFor(key) !== undefined) location.hash = `#/${placeFor(key)}`;
  else return false;
  return true;
}

// From frame-keys.js. A frame is not trusted, so it gets no more than those keys can do, and only
// while it has the focus.
function pressInFrame({source, data}) {
  const frame = document.activeElement;
  if (!source || source !== frame?.contentWindow || document.querySelector('dialog[open]')) return;
  if (typeof data?.key !== 'string' || typeof data.code !== 'string') return;
  const key = keyName(data);
  // A hidden frame would go on getting the keys.
  if (placeFor(key) !== undefined) frame.blur();
  pressAnywhere(key);
}

function press(event) {
  if (!event.key || document.querySelector('dialog[open]')) return;
  const key = keyName(event);
  const isTyping = event.target.matches('input, select') ||
    Boolean(event.target.closest('#editor'));
  // Many of a Mac's layouts type brackets and signs with Alt and a digit or a letter.
  if (isTyping && event.altKey && /^[!-/:-@[-`{-~]$/.test(event.key)) return;
  if (key === '?' && !isTyping) showKeys();
  else if (!pressAnywhere(key) && !views[shown]?.press?.(key, isTyping, event.repeat)) return;
  event.preventDefault();
}

async function start() {
  applyTheme();
  // The cookie has taken the token's place, which should not stay in the history.
  history.replaceState(null, '', location.pathname + location.hash);
  while (!course.lessons) {
    await refreshCourse().catch((error) => {
      showTrouble(error);
      return pause(2000);
    });
  }
  let navigation = Promise.resolve();
  const navigate = () => {
    navigation = navigation.then(followAddress).catch((error) => {
      showTrouble(error);
      // The address must name what is shown, or a link to the place that failed would do nothing.
      const place = Object.hasOwn(TABS, shown) ? `${lesson.number}/${shown}` : shown;
      if (shown) history.replaceState(null, '', `#/${place}`);
      else if (!error.mayPass) location.replace('#/course');
      else pause(2000).then(navigate);
    });
  };
  addEventListener('hashchange', navigate);
  addEventListener('keydown', press);
  addEventListener('message', pressInFrame);
  addEventListener('pagehide', () => lesson?.answer.keepDraft());
  addEventListener('beforeunload', (event) => lesson?.answer.isUnsaved && event.preventDefault());
  navigate();
  if (!course.person.is_host && !recall(`greeted ${course.person.id}`)) {
    remember(`greeted ${course.person.id}`, true);
    showPerson(course.person, null);
  }
}

start();
