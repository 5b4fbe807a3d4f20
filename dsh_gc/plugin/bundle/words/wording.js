// Turning keys, codes and figures into English or Chinese.
import { PHRASES } from './phrases.js'

const MARKS = /** @type {const} */ (['running', 'pinned', 'scheduled', 'archived'])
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
  const message = ({ code, words, text }) => words?.[['en', 'zh'][column]] ?? t(`error.${code}`, { text })

  /** @param {Gc.Named} what */
  const title = what =>
    what.kind === 'unsent' ? t('unsent') : what.title || what.name || what.path || t('untitled')

  return {
    t,
    message,
    size,
    title,
    /** @param {Gc.Subject} one */
    lineage: one => [one, ...(one.parents ?? [])].map(title)
      .reduce((child, parent) => t('subagentOf', { child, parent })),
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
