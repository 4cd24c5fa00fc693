// The lesson that is open: its answer, and what the server last said of it.
//
// One request at a time waits at the server for a change. Views listen for the events `answer`,
// `state` and `verdict`.
import {Answer} from './answer.js';
import {get, pause, post} from './api.js';
import {CUDA} from './editor.js';
import {showTrouble} from './trouble.js';

const RETRY_MILLISECONDS = 1000;

export class Lesson extends EventTarget {
  state = {tasks: {}};
  verdict = null; // the last that came, with the `revision` that it is of
  #isClosed = false;
  #waiting = new AbortController();

  static async open(course, number) {
    const opened = await post(`lessons/${number}/open`);
    const lesson = new Lesson(course, number, opened);
    await lesson.answer.restoreDrafts(opened.draft).catch(showTrouble);
    return lesson;
  }

  constructor(course, number, {answer, html, starter, hints}) {
    super();
    Object.assign(this, {course, number, html, starter, hints, path: `lessons/${number}`});
    const doc = new CodeMirror.Doc(answer.text, CUDA);
    this.answer = new Answer(course, number, answer, doc, () => this.#tell('answer'));
  }

  get listed() {
    return this.course.lessons.find(({number}) => number === this.number);
  }

  close() {
    this.#isClosed = true;
    this.#waiting.abort();
  }

  async takeHint() {
    this.hints = await post(`${this.path}/hint`);
  }

  // Runs until the lesson is closed. A hidden tab rests, as a browser has only six connections.
  async follow() {
    const rest = () => document.hidden && this.#waiting.abort();
    document.addEventListener('visibilitychange', rest);
    while (!this.#isClosed) {
      if (document.hidden) {
        await new Promise((wake) =>
          document.addEventListener('visibilitychange', wake, {once: true})
        );
        continue;
      }
      this.#waiting = new AbortController();
      try {
        await this.#awaitChange();
      } catch (error) {
        this.state.stamp = '';
        if (this.#waiting.signal.aborted) continue;
        showTrouble(error);
        await pause(RETRY_MILLISECONDS);
      }
    }
    document.removeEventListener('visibilitychange', rest);
  }

  async #awaitChange() {
    const {signal} = this.#waiting;
    const state = await get(`${this.path}/state?seen=${this.state.stamp ?? ''}`, signal);
    if (state.warning && state.warning !== this.state.warning) {
      showTrouble(new Error(state.warning));
    }
    if (state.stamp === this.state.stamp) return;
    await this.answer.notice(state.revision);
    const {id, revision, state: standing} = state.tasks.check;
    if (standing === 'done' && id !== this.verdict?.id) {
      // A newer save may have replaced it already, and the next state will say so.
      const verdict = await get(`tasks/${id}`, signal).catch((error) => {
        if (error.status !== 404) throw error;
      });
      if (!verdict) return;
      this.verdict = {...verdict, id, revision};
      this.state = state;
      this.#tell('verdict');
    }
    this.state = state;
    this.#tell('state');
  }

  #tell(event) {
    this.dispatchEvent(new Event(event));
  }
}
