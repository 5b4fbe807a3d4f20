// The plain controls. DSH has its own, but tells plugins not to rely on them.
import { Fragment, h, useEffect, useId, useRef, useState } from '../state/react.js'

/** @import { ButtonHTMLAttributes, KeyboardEvent, ReactNode } from 'react' */

const TYPING_MS = 600

/**
 * @param {string} label
 * @param {() => void} onClick
 * @param {ButtonHTMLAttributes<HTMLButtonElement> & { look?: 'primary' | 'danger' | 'quiet' }} [options]
 */
export const button = (label, onClick, { look, ...rest } = {}) =>
  h('button', { 'type': 'button', 'className': 'gc-button', 'data-look': look, onClick, ...rest }, label)

/**
 * @param {ReactNode} label
 * @param {boolean} checked
 * @param {(checked: boolean) => void} onChange
 * @param {{ disabled?: boolean }} [options]
 */
export const tick = (label, checked, onChange, options) =>
  h('label', { className: 'gc-tick', key: `${label}` },
    h('input', { type: 'checkbox', ...options, checked, onChange: event => onChange(event.target.checked) }),
    label)

/**
 * @param {string} label
 * @param {string} value
 * @param {Record<string, string>} options Each value, with its words.
 * @param {(value: string) => void} onChange
 */
export const choice = (label, value, options, onChange) =>
  h('select', {
    'aria-label': label,
    value,
    'onChange': (/** @type {{ target: HTMLSelectElement }} */ event) => onChange(event.target.value),
  }, Object.entries(options).map(([key, text]) => h('option', { key, value: key }, text)))

/**
 * @param {string} label
 * @param {string} value
 * @param {(value: string) => void} onChange
 */
export const searchBox = (label, value, onChange) =>
  h('input', {
    'type': 'search',
    value,
    'placeholder': label,
    'aria-label': label,
    'onChange': event => onChange(event.target.value),
  })

/** @param {ReactNode[]} children */
export const card = (...children) => h('section', { className: 'gc-card gc-stack' }, ...children)

/** @param {ReactNode[]} children */
export const row = (...children) => h('div', { className: 'gc-row' }, ...children)

/** @param {ReactNode} text */
export const aside = text => h('span', { className: 'gc-aside' }, text)

/** @param {ReactNode[]} children */
export const caution = (...children) => h('div', { className: 'gc-caution' }, ...children)

/**
 * A user's own text. `bdi` keeps its direction marks from reordering what is around it.
 * @param {string} text
 */
export const name = text => h('bdi', { className: 'gc-name', title: text }, text)

/**
 * @template T
 * @param {T[]} items
 * @param {(item: T) => ReactNode[]} cells
 */
export const list = (items, cells) =>
  items.length > 0
  && h('ul', { className: 'gc-list' }, items.map((item, key) => h('li', { key }, ...cells(item))))

/**
 * @param {string} summary
 * @param {ReactNode} content With none, there is nothing to open.
 */
export const fold = (summary, content, open = false) =>
  content && h('details', { open }, h('summary', null, summary), content)

/**
 * For what costs a job each time, and so waits until the user stops typing.
 * @param {string} text
 * @param {() => void} act
 */
export function usePause(text, act) {
  const latest = useRef(act)
  latest.current = act
  useEffect(() => {
    const timer = setTimeout(() => latest.current(), TYPING_MS)
    return () => clearTimeout(timer)
  }, [text])
}

/**
 * A path that the user types.
 * @param {{ label: ReactNode, value: string, onChange(value: string): void }} props
 */
export function FolderField({ label, value, onChange }) {
  const [text, setText] = useState(value)
  useEffect(() => setText(now => (unquoted(now) === value ? now : value)), [value])
  const passOn = () => void (unquoted(text) === value || onChange(unquoted(text)))
  usePause(text, passOn)
  return h('label', { className: 'gc-field' },
    label,
    h('input', {
      type: 'text',
      spellCheck: false,
      value: text,
      onChange: event => setText(event.target.value),
      onBlur: passOn,
    }))
}

/** Explorer's "Copy as path" puts quotes around it. */
const unquoted = (/** @type {string} */ text) => text.trim().replace(/^"(.*)"$/, '$1')

/** @param {{ label: string, accept?: string, onPick(file: File): void }} props */
export function FilePicker({ label, accept, onPick }) {
  const input = useRef(/** @type {HTMLInputElement | null} */ (null))
  /** @param {{ target: HTMLInputElement }} event */
  const onChange = ({ target }) => {
    if (target.files?.[0]) onPick(target.files[0])
    target.value = '' // or the same file could not be picked again
  }
  return h(Fragment, null,
    button(label, () => input.current?.click()),
    h('input', { type: 'file', hidden: true, ref: input, accept, onChange }))
}

/**
 * The browser keeps the focus inside it, and it is given back afterwards.
 * @param {object} props
 * @param {ReactNode} props.title
 * @param {() => void} props.onEscape
 * @param {'small' | 'large'} [props.size] Fixes its height, so that no answer moves its buttons.
 * @param {ReactNode} [props.options]
 * @param {ReactNode} props.footer
 * @param {any} [props.children]
 */
export function Dialog({ title, onEscape, size, options, footer, children }) {
  const [ref, id] = [useRef(/** @type {HTMLDialogElement | null} */ (null)), useId()]
  useEffect(() => {
    const opener = document.activeElement
    ref.current?.showModal()
    ref.current?.focus()
    return () => /** @type {HTMLElement | null} */ (opener)?.focus()
  }, [])
  useEffect(() => { // a control that has become disabled drops the focus, and DSH would get the keys
    if (!ref.current?.matches(':focus, :has(:focus:not(:disabled))')) ref.current?.focus()
  })
  /** @param {KeyboardEvent} event */
  const onKeyDown = (event) => {
    event.stopPropagation() // DSH's Settings, underneath, would take Tab and Escape for its own
    if (event.key !== 'Escape') return
    event.preventDefault()
    onEscape()
  }
  const attributes = { 'className': 'gc gc-dialog', 'aria-labelledby': id, 'data-size': size, 'tabIndex': -1 }
  return h('dialog', { ...attributes, ref, onKeyDown, onClose: onEscape },
    h('h2', { id }, title),
    h('div', { className: 'gc-body' }, children),
    options,
    h('footer', null, footer))
}
