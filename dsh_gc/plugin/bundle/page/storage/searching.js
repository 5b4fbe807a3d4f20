// Searching what was said: what it found, and where it could not look.
import { EraseDialog } from '../jobs/erasing.js'
import { aside, button, fold, list, name, row } from '../parts/controls.js'
import { gaps, warnings, wayOn } from '../parts/outcomes.js'
import { run } from '../state/api.js'
import { Fragment, h, useMemo, useState } from '../state/react.js'
import { show, words } from '../state/store.js'
import { useWork } from '../state/work.js'

/**
 * A search holds for as long as its text is in the box. It is repeated when asked, or the home changes.
 * @param {string} text
 * @param {string | null} version
 */
export function useContentSearch(text, version) {
  const [asked, setAsked] = useState(/** @type {Gc.Secret | null} */ (null))
  const secret = asked && (asked.containing ?? '') === text ? asked : null
  const work = useWork(secret && [secret, version], async following =>
    ({ secret, found: /** @type {Gc.Search} */ (await run('search', { ...secret }, following)) }))
  const found = secret && work.value?.secret === secret ? work.value.found : undefined
  const hits = useMemo(() => new Map(found?.hits.map(hit => [hit.conversation, hit])), [found])
  /** @param {Gc.Secret | null} next */
  const start = (next) => {
    setAsked(next)
    work.again()
  }
  return { secret, found, hits, work, start }
}

/** @param {Gc.Hit | undefined} hit */
export function sighting(hit) {
  const { t, day } = words.get()
  const kind = hit?.secret && t(`key.${hit.secret}`)
  return hit && [hit.speaker ? t(`said.${hit.speaker}`) : hit.name, day(hit.time), kind, hit.excerpt]
    .filter(Boolean).join(' · ')
}

/** @param {{ found: Gc.Search, secret: Gc.Secret }} props */
export function Searched({ found, secret }) {
  const { t, placed } = words.use()
  const kinds = found.looked_for.map(kind => t(`key.${kind}`))
  const n = found.hits.length + found.elsewhere.length
  const erase = () => show(EraseDialog, { secret })
  return h(Fragment, null,
    n > 0 && row(
      h('h3', null, t('search.found')),
      button(t(secret.secrets ? 'erase.secrets' : 'erase.text'), erase)),
    kinds.length > 0 && aside(t('search.kinds', { kinds })),
    gaps(found.not_searched),
    fold(t('search.elsewhere', { n: found.elsewhere.length }), list(found.elsewhere, hit => [row(
      h('div', { className: 'gc-lines' }, name(placed(hit)), aside(sighting(hit))),
      hit.in_trash && wayOn('trash'))]), true),
    warnings(found.warnings.filter(({ code }) => !['text_in_trash', 'text_elsewhere'].includes(code))))
}
