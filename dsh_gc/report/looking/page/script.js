// Sorting, searching, ticking, copying and enlarging. Every word comes from the page.
const PAGE = 50
const LONGEST_FOR_CMD = 8191

/** @type {(selector: string, within?: ParentNode) => any} */
const one = (selector, within = document) => within.querySelector(selector)
/** @type {(selector: string, within?: ParentNode) => any[]} */
const all = (selector, within = document) => [...within.querySelectorAll(selector)]
/** @type {(element: HTMLElement, fields: Record<string, number>) => void} */
function fill(element, fields) {
  const template = element.dataset.text ?? ''
  element.textContent = template.replace(/\{(\w+)\}/g, (_, name) => fields[name].toLocaleString())
}

const [body, search, tickAll, more, ticked, viewer]
  = ['tbody', '#search', '#all', '#more', '#ticked', '#viewer'].map(selector => one(selector))
const rows = all('tr', body).map((element) => {
  const cells = all('td', element)
  const titles = all('bdi', element).map(title => title.textContent)
  const ids = [element, ...all('[data-id]', element)].map(session => session.dataset.id)
  return {
    element,
    tick: one('input', element),
    text: [...titles, ...ids, cells[2].textContent].join(' ').toLowerCase(),
    path: cells[2].title.toLowerCase(),
    isGuarded: 'guarded' in element.dataset,
    values: cells.map((cell, n) => (n === 1 ? titles[0] : cell.dataset.value ?? cell.textContent) ?? ''),
  }
})
let matching = rows
let limit = PAGE

function showRows() {
  /** @type {string[]} */
  const wanted = search.value.toLowerCase().split(/\s+/)
  matching = rows.filter(row =>
    wanted.every(word => row.text.includes(word) || (/[\\/]/.test(word) && row.path.includes(word))))
  body.replaceChildren(...matching.slice(0, limit).map(row => row.element))
  fill(one('#count'), { shown: matching.length, all: rows.length })
  more.hidden = matching.length <= limit
  showTicked()
}

function showTicked() {
  const chosen = rows.filter(row => row.tick.checked).map(row => row.element.dataset)
  const unseen = rows.filter(row => row.tick.checked && !row.element.isConnected).length
  const ending = chosen.some(({ id }) => id?.startsWith('-')) ? ['--'] : []
  const command = [ticked.dataset.command, ...ending, ...chosen.map(({ word }) => word)].join(' ')
  ticked.hidden = chosen.length === 0
  fill(one('b', ticked), { n: chosen.length })
  fill(one('#unseen'), { n: unseen })
  one('#unseen').hidden = unseen === 0
  one('code', ticked).textContent = command
  one('#long').hidden = command.length <= LONGEST_FOR_CMD
  tickAll.checked = matching.some(row => row.tick.checked)
    && matching.every(row => row.tick.checked || row.isGuarded)
}

/** @type {(some: typeof rows, isTicked: boolean) => void} */
function tick(some, isTicked) {
  for (const row of some) row.tick.checked = isTicked
  showTicked()
}

/** @param {HTMLTableCellElement} header */
function sortBy(header) {
  const column = header.cellIndex
  const isText = column < 3
  const order = header.getAttribute('aria-sort')
  const isAscending = order ? order === 'descending' : isText
  one('[aria-sort]').removeAttribute('aria-sort')
  header.setAttribute('aria-sort', isAscending ? 'ascending' : 'descending')
  const { compare } = new Intl.Collator(document.documentElement.lang, { numeric: true })
  rows.sort((a, b) => compare(a.values[column], b.values[column]) * (isAscending ? 1 : -1))
  showRows()
}

/**
 * Where the browser refuses, the command is at least selected.
 * @param {HTMLElement} button
 */
async function copy(button) {
  const code = /** @type {Element} */ (button.previousElementSibling)
  getSelection()?.selectAllChildren(code)
  await navigator.clipboard.writeText(code.textContent ?? '')
  const label = (button.dataset.label ??= button.textContent ?? '')
  button.textContent = document.body.dataset.copied ?? ''
  setTimeout(() => (button.textContent = label), 2000)
}

/** @param {Element} figure */
function enlarge(figure) {
  const { src, alt } = one('img', figure)
  Object.assign(one('img', viewer), { src, alt })
  one('p', viewer).textContent = one('figcaption', figure).textContent
  viewer.showModal()
}

document.addEventListener('click', (event) => {
  const button = /** @type {Element} */ (event.target).closest('button')
  const [header, figure] = [button?.closest('th'), button?.closest('figure')]
  if (header) sortBy(header)
  else if (figure) enlarge(figure)
  else if (button?.matches('.copy')) copy(button).catch(() => {})
})
viewer.addEventListener('click', () => viewer.close())
body.addEventListener('change', showTicked)
// An id overrides a pin or a schedule, so such a row takes a tick of its own.
tickAll.addEventListener('change', () =>
  tick(matching.filter(row => !(row.isGuarded && tickAll.checked)), tickAll.checked))
one('#clear').addEventListener('click', () => tick(rows, false))
search.addEventListener('input', () => {
  limit = PAGE
  showRows()
})
more.addEventListener('click', () => {
  limit *= 4
  showRows()
})
showRows()
