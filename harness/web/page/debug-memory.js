// The debugger's arrays, each drawn as a grid of its elements.
import {button, counted, el} from './dom.js';
import {grid, inRows} from './grid.js';
import {icon} from './icons.js';

const UNSET = '<unset>';
const WRITERS = {t: 'own', o: 'written'};
// How many characters a row of cells has room for.
const ROW_CHARACTERS = 78;

// A cell has four digits of a float. All of them are shown when it is picked. So has any number that is
// longer than an int.
function cellText(text) {
  if (text === UNSET) return '';
  if (text.startsWith('<')) return '–';
  const shortened = (number) => {
    const rounded = Number(Number(number).toPrecision(4));
    return rounded >= 1e9 ? rounded.toExponential() : String(rounded);
  };
  return text.replace(/\w+ = /g, '').replace(/\b(\d+\.\d+(e[+-]\d+)?|\d{11,})\b/g, shortened);
}

export const valueCell = (text, ...kinds) =>
  el('td', {
    class: ['cell', text === UNSET && 'unset', ...kinds].filter(Boolean).join(' '),
    title: text,
  }, cellText(text));

export function columnsThatFit(texts) {
  const widest = Math.max(...texts.map((text) => cellText(text).length)) + 1.5;
  return [16, 8, 4, 2].find((columns) => columns * widest <= ROW_CHARACTERS) ?? 1;
}

// "[2][5]"
function subscripts(shape, index) {
  let stride = shape.reduce((a, b) => a * b, 1);
  return shape.map((length) => {
    stride /= length;
    return `[${Math.floor(index / stride) % length}]`;
  }).join('');
}

export const pathOf = ({path, shape}, index) => path + subscripts(shape, index);

function pager({name, offset, page, count, cells}, view) {
  const turnTo = (index) =>
    view.look({offsets: {...view.wishes.offsets, [name]: Math.max(index, 0)}});
  const turn = (way, label, isPossible, index) =>
    button(icon(way), () => isPossible && turnTo(index), {
      class: 'small bare',
      'aria-label': label,
      'data-key': `${way} ${name}`,
    });
  return count > page &&
    el(
      'span',
      {class: 'row quiet pager'},
      turn('previous', `Earlier elements of ${name}`, offset > 0, offset - page),
      el('input', {
        type: 'number',
        class: 'small',
        min: 0,
        max: count - 1,
        value: offset,
        'aria-label': `First element of ${name}`,
        'data-key': `offset ${name}`,
        onchange: ({target}) => turnTo(Math.floor(target.valueAsNumber) || 0),
      }),
      `to ${offset + cells.length - 1}`,
      turn('next', `Later elements of ${name}`, offset + page < count, offset + page),
    );
}

// `before` is the same array at the last stop, if it was shown there.
export function arrayCard(array, before, view) {
  const {name, space, type, shape, count, page, offset, cells, writers} = array;
  const hasRows = shape.length > 1 && shape.at(-1) <= page;
  // The number of columns stays as it is while the values change, unless they no longer fit.
  view.columns[name] = Math.min(view.columns[name] ?? 16, columnsThatFit(cells));
  const columns = hasRows ? shape.at(-1) : view.widths[name] ?? Math.min(view.columns[name], count);
  const picked = cells.findIndex((_, i) => offset + i === array.picked);
  const hasChanged = (i) => before?.offset === offset && before.cells[i] !== cells[i];
  const nodes = cells.map((text, i) =>
    valueCell(text, WRITERS[writers[i]], hasChanged(i) && 'changed', i === picked && 'picked')
  );
  // A page need not start at the beginning of a row whose width the user has chosen.
  const gap = offset % columns;
  const padded = [...Array.from({length: gap}, () => el('td')), ...nodes];
  const first = (row) => offset - gap + row * columns;
  const rows = inRows(padded, columns).map((row, i) => ({
    heading: hasRows ? subscripts(shape, first(i)).replace(/\[\d+\]$/, '') : String(first(i)),
    cells: row,
  }));
  const place = Math.max(picked, 0) + gap;
  const width = el('input', {
    type: 'number',
    class: 'small',
    min: 1,
    max: page,
    value: columns,
    'data-key': `width ${name}`,
    onchange: ({target}) => {
      view.widths[name] = Math.max(1, Math.min(Math.floor(target.valueAsNumber) || 1, page));
      view.look({});
    },
  });
  return el(
    'section',
    {class: 'card stack array', 'data-array': name},
    el(
      'div',
      {class: 'row'},
      el('h3', {}, el('code', {}, name)),
      el(
        'span',
        {class: 'quiet clipped'},
        `${space} · ${type}`,
        type.includes('*') && ` · ${counted(count, 'element')}`,
      ),
      el(
        'span',
        {class: 'row push'},
        pager(array, view),
        !hasRows && count > 2 && el('label', {class: 'row quiet'}, 'row of', width),
      ),
    ),
    el(
      'div',
      {class: 'grid-box', 'data-scroll': name},
      grid({
        key: `array-${name}`,
        label: `The elements of ${name}`,
        kind: 'values',
        headings: count > 1 &&
          Array.from({length: columns}, (_, i) => (hasRows ? String(i) : `+${i}`)),
        rows,
        start: [Math.floor(place / columns), place % columns],
        pick: (row, column) =>
          view.look({selected: pathOf(array, offset + Math.max(row * columns + column - gap, 0))}),
      }),
    ),
  );
}
