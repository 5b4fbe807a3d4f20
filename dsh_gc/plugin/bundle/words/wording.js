// Turning keys, codes and figures into English or Chinese.
import { PHRASES } from './phrases.js'

const MARKS = /** @type {const} */ (['damaged', 'running', 'pinned', 'scheduled', 'archived'])
const NAMED = 3
const LONGEST_QUOTED = 40
const UNITS = ['KB', 'MB', 'GB', 'TB']
const SPANS = { day: 86_400, hour: 3600, minute: 60, second: 1 }
// `{n}` is a value, `{n:size}` a number of bytes, and `{n|file|files}` a count with its noun.
const FIELD = /\{(\w+)(?::(size)|\|([^|}]*)\|([^}]*))?\}/g

/**
 * As the command line writes it.
 * @param {number} bytes
 */
function size(bytes) {
  if (bytes < 1000) return `${bytes} B`
  const index = UNITS.findIndex((unit, n) => bytes / 1000 ** (n + 1) < 999.5 || unit === 'TB')
  const amount = bytes / 1000 ** (index + 1)
  return `${amount.toFixed(amount < 9.95 ? 1 : 0)} ${UNITS[index]}`
}

/** @param {string} language */
export function wording(language) {
  const column = language.startsWith('zh') ? 1 : 0
  const locale = ['en', 'zh-CN'][column]
  const numbers = new Intl.NumberFormat(locale)
  const days = new Intl.DateTimeFormat(locale, { dateStyle: 'medium' })
  const times = new Intl.DateTimeFormat(locale, { dateStyle: 'medium', timeStyle: 'short' })

  /** @type {(template: string, values: Record<string, any>) => string} */
  const filled = (template, values) =>
    template.replace(FIELD, (_, name, isSize, one, many) => {
      const value = values[name]
      if (isSize) return size(value)
      if (one) return `${numbers.format(value)} ${value === 1 ? one : many}`
      if (typeof value === 'number') return numbers.format(value)
      return [value].flat().join([', ', '、'][column])
    })

  /** @type {(key: string, values?: Record<string, unknown>) => string} */
  const t = (key, values = {}) => filled(PHRASES[key]?.[column] ?? key, values)

  /** @type {(said: Gc.Message) => string} */
  const message = ({ code, words, text, parameters }) =>
    words?.[['en', 'zh'][column]] ?? t(`error.${code}`, { text, ...parameters })

  /** @type {(one: Gc.Subject) => string} */
  const lineage = one =>
    [one, ...(one.parents ?? [])].map(title).reduce((child, parent) => t('subagentOf', { child, parent }))

  /**
   * A path is the last resort, for what has no other name.
   * @type {(what: Gc.Named) => string}
   */
  const title = ({ title: own, name, session, file, kind = '', path }) =>
    own || (session && lineage(session)) || name || (file && title(file))
    || (`unnamed.${kind}` in PHRASES ? t(`unnamed.${kind}`) : path || t('untitled'))

  /** @type {(text: string, what: Gc.Named) => string} */
  const located = (text, what) => (what.in_trash ? t('inTrash', { name: text }) : text)

  /** @param {Gc.Named} what */
  function quoted(what) {
    const letters = [...title(what)]
    const text = letters.slice(0, LONGEST_QUOTED).join('') + (letters.length > LONGEST_QUOTED ? '…' : '')
    return what.kind === 'unsent' ? text : located(t('quoted', { title: text }), what)
  }

  return {
    t,
    message,
    size,
    title,
    quoted,
    /** @param {Gc.Named} what */
    placed: what => located(title(what), what),
    /** @param {Gc.Named[]} some The first few are named, and the rest counted. */
    named: some => some.length > NAMED
      ? t('andMore', { names: some.slice(0, NAMED - 1).map(quoted), n: some.length - NAMED + 1 })
      : filled('{names}', { names: some.map(quoted) }),
    /** @param {Gc.Message} said What it is about, if that is one session or one file. */
    subject({ session, file, path, parameters }) {
      const place = path || parameters?.path
      return session || file || place ? title({ session, file, path: place }) : ''
    },
    /** @param {unknown[]} some Those that are false are left out. */
    sentences: (...some) => some.filter(Boolean).join(' ').replaceAll('。 ', '。'),
    /** @param {string | null} project */
    folder: project => project?.split(/[\\/]/).findLast(Boolean) ?? '',
    day: (/** @type {string | null} */ time) => (time ? days.format(new Date(time)) : ''),
    time: (/** @type {string} */ time) => times.format(new Date(time)),
    /** @param {number} seconds */
    span(seconds) {
      const [unit, length] = Object.entries(SPANS).find(([, one]) => seconds % one === 0) ?? ['second', 1]
      return numbers.format(seconds / length) + ' ' + t(`span.${unit}${seconds === length ? '' : 's'}`)
    },
    /** @param {Gc.Conversation} one */
    badges: one => [
      ...MARKS.filter(mark => one[mark]).map(mark => t(mark)),
      ...(one.subagents.length ? [t('subagents', { n: one.subagents.length })] : []),
    ],
  }
}
