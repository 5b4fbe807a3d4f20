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
    text: [...titles, ...ids, cells[2].title].join(' ').toLowerCase(),
    values: cells.map((cell, n) => (n === 1 ? titles[0] : cell.dataset.value ?? cell.textContent) ?? ''),
  }
})
let matching = rows
let limit = PAGE

function showRows() {
  const wanted = search.value.toLowerCase().split(/\s+/)
  matching = rows.filter(row => wanted.every((/** @type {string} */ word) => row.text.includes(word)))
  body.replaceChildren(...matching.slice(0, limit).map(row => row.element))
  fill(one('#count'), { shown: matching.length, all: rows.length })
  more.hidden = matching.length <= limit
  showTicked()
}

function showTicked() {
  const chosen = rows.filter(row => row.tick.checked).map(row => row.element.dataset)
  const ending = chosen.some(({ id }) => id?.startsWith('-')) ? ['--'] : []
  const command = [ticked.dataset.command, ...ending, ...chosen.map(({ word }) => word)].join(' ')
  ticked.hidden = chosen.length === 0
  fill(one('b', ticked), { n: chosen.length })
  one('code', ticked).textContent = command
  one('#long').hidden = command.length <= LONGEST_FOR_CMD
  tickAll.checked = matching.length > 0 && matching.every(row => row.tick.checked)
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
tickAll.addEventListener('change', () => {
  for (const row of matching) row.tick.checked = tickAll.checked
  showTicked()
})
search.addEventListener('input', () => {
  limit = PAGE
  showRows()
})
more.addEventListener('click', () => {
  limit *= 4
  showRows()
})
showRows()
