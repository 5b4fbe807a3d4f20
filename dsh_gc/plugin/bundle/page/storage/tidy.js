// The rules by which the home tidies itself, what they would take today, and how the last run went.
import { outcome, TidyDialog, Tidying } from '../jobs/tidying.js'
import { undo } from '../jobs/undoing.js'
import { aside, button, caution, FolderField, row, tick, usePause } from '../parts/controls.js'
import { standingRefusals, Waiting } from '../parts/obstacles.js'
import { Fragment, h, useState } from '../state/react.js'
import { show, words } from '../state/store.js'
import { useJob } from '../state/work.js'

const DAYS = { unit: 'd', each: 86_400 }
/** Each with the number that is offered first. */
const LIMITS = {
  'shrink-after': { ...DAYS, usual: 30 },
  'archived-after': { ...DAYS, usual: 30 },
  'older-than': { ...DAYS, usual: 180 },
  'max-size': { unit: 'GB', each: 1e9, usual: 2 },
}

/** @param {{ overview: Gc.Overview, version: string | null }} props */
export function Tidy({ overview, version }) {
  const { policy } = overview
  return h(Fragment, null,
    h(Runs, { overview }),
    h(Rules, { key: JSON.stringify(policy), policy, version }))
}

/** @param {{ overview: Gc.Overview }} props */
function Runs({ overview: { schedule: { last, due, is_held_up: isHeldUp }, trash } }) {
  const { t, time, sentences } = words.use()
  const canUndo = trash.some(one => one.run === last?.run && one.can_be_undone)
  const next = due !== null && due > Date.now() && time(new Date(due).toISOString())
  const said = last
    && sentences(t('tidy.last', { time: time(last.time) }), outcome(last) || (!isHeldUp && t('tidy.idle')))
  return h(Fragment, null,
    row(
      h('div', { className: 'gc-lines' },
        said || t('tidy.never'),
        due !== null && aside(next ? t('tidy.next', { time: next }) : t('tidy.soon'))),
      last && canUndo && button(t('undo'), () => undo(last.run))),
    isHeldUp && caution(row(h('p', null, t('tidy.heldUp')), button(t('tidy.now.open'), tidyNow))))
}

const tidyNow = () => show(TidyDialog, {})

/** @param {{ policy: Gc.Policy, version: string | null }} props */
function Rules({ policy, version }) {
  const { t } = words.use()
  const saved = spelled(policy)
  const [values, setValues] = useState(saved)
  const [shown, setShown] = useState(/** @type {Gc.Draft} */ ({}))
  /** @type {(key: string) => (value: string | boolean) => void} */
  const setter = key => value => setValues(now => ({ ...now, [key]: value }))
  const draft = Object.fromEntries(Object.entries(values).filter(([key, one]) => one !== saved[key]))
  const isEdited = Object.keys(draft).length > 0
  const isWhole = Object.keys(LIMITS).every(key => !values[key] || parseFloat(`${values[key]}`) > 0)
  usePause(JSON.stringify(draft), () => isWhole && setShown(draft))
  const work = useJob('tidy', Object.keys(shown).length > 0 ? { policy: shown } : {}, version)
  const isStale = work.isBusy || JSON.stringify(shown) !== JSON.stringify(draft)
  const folder = `${values['export-to'] || ''}`
  const setFolder = (/** @type {string} */ text) => setter('export-to')(text || false)
  const save = () => show(TidyDialog, { draft })
  return h(Fragment, null,
    h('div', { className: 'gc-rules' },
      tick(t('rule.sweep'), Boolean(values.sweep), setter('sweep')),
      Object.entries(LIMITS).map(([key, limit]) =>
        h(Limit, { key, rule: key, limit, value: values[key], onChange: setter(key) })),
      h(FolderField, { label: t('rule.export-to'), value: folder, onChange: setFolder })),
    aside(t('tidy.guards')),
    row(
      h('h4', null, t('tidy.today')),
      isEdited
        ? button(t('tidy.save.open'), save, { look: 'primary', disabled: !isWhole })
        : button(t('tidy.now.open'), tidyNow)),
    h(Waiting, { work }),
    work.value && h('div', { 'className': 'gc-stack', 'aria-busy': isStale },
      standingRefusals(work.value.refusals),
      h(Tidying, { plan: work.value })))
}

/**
 * @param {object} props
 * @param {string} props.rule
 * @param {(typeof LIMITS)['max-size']} props.limit
 * @param {string | boolean} props.value As in `config.toml`.
 * @param {(value: string | boolean) => void} props.onChange
 */
function Limit({ rule, limit: { unit, usual }, value, onChange }) {
  const { t } = words.use()
  const [number, setNumber] = useState(value ? `${value}`.replace(unit, '') : `${usual}`)
  const [label, word] = [t(`rule.${rule}`), unit === DAYS.unit ? t('span.days') : unit]
  /** @param {{ target: HTMLInputElement }} event */
  const onInput = ({ target }) => {
    setNumber(target.value)
    onChange(target.value + unit)
  }
  const field = { 'type': 'number', 'min': 0, 'step': 'any', 'aria-label': `${label} (${word})` }
  return row(
    tick(label, Boolean(value), isOn => onChange(isOn && number + unit)),
    h('input', { ...field, value: number, disabled: !value, onChange: onInput }),
    aside(word))
}

/**
 * @param {Gc.Policy} policy
 * @returns {Gc.Draft}
 */
function spelled(policy) {
  const limits = Object.entries(LIMITS).map(([key, { unit, each }]) =>
    [key, policy[key] ? `${Number((Number(policy[key]) / each).toFixed(6))}${unit}` : false])
  return { 'sweep': policy.sweep, 'export-to': policy['export-to'] ?? false, ...Object.fromEntries(limits) }
}
