// What a search of the content found, and where it could not look.
import { aside, fold, list, name } from './controls.js'
import { warnings } from './outcomes.js'
import { Fragment, h } from './react.js'
import { words } from './store.js'

/** @param {Gc.Hit | undefined} hit */
export function sighting(hit) {
  const { t, day } = words.get()
  const kind = hit?.secret && t(`key.${hit.secret}`)
  return hit && [hit.speaker ? t(`said.${hit.speaker}`) : hit.name, day(hit.time), kind, hit.excerpt]
    .filter(Boolean).join(' · ')
}

/** @param {Record<string, number>} counts */
export function gaps(counts) {
  const { t } = words.get()
  const gaps = Object.entries(counts).flatMap(([gap, n]) => (n ? t(`gap.${gap}`, { n }) : []))
  return gaps.length > 0 && aside(t('search.gaps', { gaps }))
}

/** @param {{ found: Gc.Search }} props */
export function Searched({ found }) {
  const { t, title } = words.use()
  const kinds = found.looked_for.map(kind => t(`key.${kind}`))
  /** @param {Gc.Hit} hit */
  const place = hit => title(hit.session ?? { path: hit.path }) + (hit.in_trash ? ` · ${t('tab.trash')}` : '')
  return h(Fragment, null,
    kinds.length > 0 && aside(t('search.kinds', { kinds })),
    gaps(found.not_searched),
    fold(t('search.elsewhere', { n: found.elsewhere.length }),
      list(found.elsewhere, hit => [name(place(hit)), aside(sighting(hit))]), true),
    warnings(found.warnings))
}
