// The plain controls. DSH has its own, but tells plugins not to rely on them.
import { Fragment, h, useEffect, useId, useRef, useState } from './react.js'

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
 * @param {{ type?: 'radio', name?: string, disabled?: boolean }} [options]
 */
export const tick = (label, checked, onChange, options) =>
  h('label', { className: 'gc-tick', key: `${label}` },
    h('input', { type: 'checkbox', ...options, checked, onChange: event => onChange(event.target.checked) }),
    label)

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
 * A path that the user types. It is passed on once they pause, since each one costs a preview.
 * @param {{ label: ReactNode, value: string, onChange(value: string): void }} props
 */
export function FolderField({ label, value, onChange }) {
  const [text, setText] = useState(value)
  useEffect(() => setText(now => (unquoted(now) === value ? now : value)), [value])
  useEffect(() => {
    const timer = setTimeout(() => unquoted(text) === value || onChange(unquoted(text)), TYPING_MS)
    return () => clearTimeout(timer)
  }, [text])
  return h('label', { className: 'gc-field' },
    label,
    h('input', {
      type: 'text',
      spellCheck: false,
      value: text,
      onChange: event => setText(event.target.value),
      onBlur: () => unquoted(text) === value || onChange(unquoted(text)),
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
 * The browser keeps the focus inside it, and gives it back afterwards.
 * @param {{ title: string, onEscape(): void, options?: ReactNode, footer: ReactNode, children?: any }} props
 */
export function Dialog({ title, onEscape, options, footer, children }) {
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
  const attributes = { 'className': 'gc gc-dialog', 'aria-labelledby': id, 'tabIndex': -1 }
  return h('dialog', { ...attributes, ref, onKeyDown, onClose: onEscape },
    h('h2', { id }, title),
    h('div', { className: 'gc-body' }, children),
    options,
    h('footer', null, footer))
}
