// The reference beside its walk-through. Whoever has something left to earn is asked first.
import {get} from './api.js';
import {button, el, placard, redraw, sentence} from './dom.js';
import {makeEditor, markLines, reveal} from './editor.js';
import {prose} from './prose.js';
import {split} from './splitter.js';

export function solutionView(lesson) {
  const node = el('section', {class: 'pane whole'});
  let isWanted = false;
  let policy = null;

  function draw({text, html}) {
    const box = el('div', {class: 'editor'});
    redraw(
      node,
      split(
        'lesson',
        'across',
        40,
        el(
          'section',
          {class: 'reading', tabindex: 0, 'aria-label': 'The walk-through'},
          prose(html),
        ),
        el(
          'section',
          {class: 'pane'},
          el(
            'div',
            {class: 'bar'},
            el('code', {class: 'file'}, 'solution.cu'),
            el('span', {class: 'quiet'}, 'The marked lines are not in the starter.'),
          ),
          box,
        ),
      ),
    );
    const editor = makeEditor(box, 'The reference solution', {value: text, readOnly: true});
    const given = new Set(lesson.starter.split('\n'));
    const marks = text.split('\n').flatMap((
      words,
      line,
    ) => (given.has(words) ? [] : [{line, tone: 'good'}]));
    markLines(editor, marks);
    if (marks.length > 0) reveal(editor, marks[0].line);
  }

  async function show() {
    policy = lesson.state.solutions;
    let solution;
    try {
      solution = await get(`${lesson.path}/solution`);
    } catch (error) {
      redraw(node, placard('The solution is not shown', el('p', {}, sentence(error.message))));
      return;
    }
    const reason = !isWanted && solution.left_to_earn;
    if (!reason) {
      draw(solution);
      return;
    }
    redraw(
      node,
      placard(
        reason,
        el('p', {}, 'A hint may be all that you need.'),
        el(
          'div',
          {class: 'row'},
          el('a', {class: 'button primary', href: `#/${lesson.number}`}, 'Back to the lesson'),
          button('Show the solution', () => {
            isWanted = true;
            draw(solution);
          }),
        ),
      ),
    );
  }

  lesson.addEventListener(
    'state',
    () => !node.hidden && lesson.state.solutions !== policy && show(),
  );
  return {node, show};
}
