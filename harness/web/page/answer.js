// Keeps an editor's text and the file on the server in step, without ever losing either.
//
// Each keystroke goes to a draft in the browser, which stays until the server has the text. A
// browser keeps that by address, so the server is soon sent the draft too. A save names the revision
// that it was made from. If the file has changed meanwhile there is a conflict, which the learner
// settles, and the server keeps whichever text gives way.
import {ApiError, get, post} from './api.js';
import {keysUnder, recall, remember} from './storage.js';

const RETRY_MILLISECONDS = 1000;
const DRAFT_MILLISECONDS = 500;

export class Answer {
  conflict = null; // the file, if it has changed under unsaved edits
  isSaving = false;
  fault = null; // the ApiError of the last save
  wasRestored = false;
  #file; // the version that the editor's text is based on
  #unconfirmed = new Set(); // texts that were sent, with no answer
  #lines = {}; // the editor's lines as they were at one revision
  #queue = Promise.resolve();
  #retry = null;
  #draftTimer = null;
  #serverHasDraft = false;
  #path;
  #drafts;
  #draft;
  #mostBytes;
  #onchange;

  // `doc` is a CodeMirror document that has the file's text.
  constructor(course, number, file, doc, onchange) {
    this.doc = doc;
    this.#path = `lessons/${number}`;
    this.#drafts = `draft ${course.person.id} ${course.workspace} ${number} `;
    this.#draft = this.#drafts + Math.random();
    this.#mostBytes = course.most_bytes;
    this.#onchange = onchange;
    this.#settleOn(file, this.#allLines());
    doc.on('change', () => this.#changed());
  }

  get revision() {
    return this.#file.revision;
  }

  get isUnsaved() {
    return this.doc.getValue() !== this.#file.text;
  }

  // Where a line of that revision is now, from 0; null if it is gone.
  lineNow(revision, line) {
    const handle = this.#lines.revision === revision && this.#lines.handles[line - 1];
    return handle ? this.doc.getLineNumber(handle) : null;
  }

  // Takes up the newest draft that a closed page has left, here or with the server. All of them
  // become earlier versions.
  async restoreDrafts(serversDraft) {
    const drafts = keysUnder(this.#drafts).map((key) => ({key, ...recall(key)}));
    if (serversDraft) {
      drafts.push(serversDraft);
      this.#serverHasDraft = true;
    }
    const unsaved = drafts.filter(({text}) => typeof text === 'string' && text !== this.#file.text);
    const [newest] = unsaved.sort((a, b) => b.time - a.time);
    if (newest) {
      if (newest.base !== this.revision) {
        this.conflict = this.#file;
        this.#file = {text: null, revision: newest.base};
      }
      this.wasRestored = true;
      this.#setText(newest.text);
    }
    for (const draft of drafts) {
      if (unsaved.includes(draft)) await post(`${this.#path}/copies`, {text: draft.text});
      if (draft.key) remember(draft.key, null);
    }
    this.#sendDraftSoon();
  }

  // Gives whether the server has the text. If it could not be reached, this tries again by itself.
  save() {
    return this.#inTurn(() => this.#save(this.revision));
  }

  // The server says that the file is at this revision.
  notice(revision) {
    return this.#inTurn(async () => {
      if (revision !== (this.conflict ?? this.#file).revision) {
        this.#meet(await get(`${this.#path}/answer`));
      }
    });
  }

  keepMine() {
    return this.#inTurn(() => this.#save(null));
  }

  takeTheirs() {
    return this.#inTurn(async () => {
      const file = this.conflict;
      if (!file) return;
      await this.#giveWayTo(file.text);
      this.#settleOn(file, this.#allLines());
      this.#changed();
    });
  }

  // With the starter, or an earlier version.
  replace(text) {
    return this.#inTurn(async () => {
      await this.#giveWayTo(text);
      return this.#save(this.revision);
    });
  }

  keepDraft() {
    remember(this.#draft, this.#presentDraft());
  }

  #presentDraft() {
    const draft = {text: this.doc.getValue(), base: this.revision, time: Date.now()};
    return this.isUnsaved ? draft : null;
  }

  // In turn with the saves, or an old draft could arrive after the save that ends it. A failure
  // does not matter, as the browser has the draft.
  #sendDraftSoon() {
    this.#draftTimer ??= setTimeout(() =>
      this.#inTurn(async () => {
        this.#draftTimer = null;
        const draft = this.#presentDraft();
        if (!draft && !this.#serverHasDraft) return;
        await post(`${this.#path}/draft`, draft ?? {text: null});
        this.#serverHasDraft = Boolean(draft);
      }).catch(() => {}), DRAFT_MILLISECONDS);
  }

  #inTurn(work) {
    const result = this.#queue.then(work);
    this.#queue = result.catch(() => {});
    return result;
  }

  #changed() {
    this.keepDraft();
    this.#sendDraftSoon();
    this.#onchange();
  }

  #allLines() {
    const handles = [];
    this.doc.eachLine((handle) => {
      handles.push(handle);
    });
    return handles;
  }

  // As an edit, so that it can be undone.
  #setText(text) {
    const cursor = this.doc.getCursor();
    this.doc.replaceRange(text, {line: 0, ch: 0}, {line: this.doc.lineCount(), ch: 0});
    this.doc.setCursor(cursor);
  }

  async #giveWayTo(text) {
    for (let kept = null; kept !== this.doc.getValue();) {
      kept = this.doc.getValue();
      await post(`${this.#path}/copies`, {text: kept});
    }
    this.#setText(text);
  }

  #settleOn(file, handles) {
    this.#file = file;
    this.#lines = {revision: file.revision, handles};
    this.#unconfirmed.clear();
    this.conflict = null;
    this.wasRestored = false;
  }

  // `file` is what the server has now.
  #meet(file) {
    if (file.revision === this.revision) {
      this.#file = file;
      this.conflict = null;
    } else if (!this.isUnsaved || file.text === this.doc.getValue()) {
      if (file.text !== this.doc.getValue()) this.#setText(file.text);
      this.#settleOn(file, this.#allLines());
    } else if (this.#unconfirmed.has(file.text)) {
      this.#settleOn(file, []);
    } else {
      this.conflict = file;
    }
    this.#changed();
  }

  // With no base it overwrites.
  async #save(base) {
    const text = this.doc.getValue();
    const handles = this.#allLines();
    const body = base === null ? {text, overwrite: true} : {text, base};
    this.isSaving = true;
    this.#onchange();
    try {
      // The server would close the connection on it, which looks like any other outage.
      if (new Blob([JSON.stringify(body)]).size > this.#mostBytes) {
        throw new ApiError(413, {error: `a file may have ${this.#mostBytes / 1024} KiB at most`});
      }
      this.#unconfirmed.add(text);
      const {revision} = await post(`${this.#path}/answer`, body);
      this.#settleOn({text, revision}, handles);
      this.#serverHasDraft = false;
      this.fault = null;
      return true;
    } catch (error) {
      this.fault = error.status === 409 ? null : error;
      if (error.mayPass) this.#retrySoon();
      if (error.status !== 409) return false;
      this.#meet(error.body);
      return !this.conflict && (await this.#save(this.revision));
    } finally {
      this.isSaving = false;
      this.#changed();
    }
  }

  #retrySoon() {
    clearTimeout(this.#retry);
    this.#retry = setTimeout(() => this.fault && this.save(), RETRY_MILLISECONDS);
  }
}
