// What a search of the content found, and where it could not look.
import { aside, fold, list, name } from './controls.js'
import { warnings } from './outcomes.js'
import { Fragment, h } from './react.js'
import { words } from './store.js'

/** @param {Gc.Hit | undefined} hit */
export function sighting(hit) {
  const { t, day } = words.get()
  return hit && [hit.speaker ? t(`said.${hit.speaker}`) : hit.name, day(hit.time), hit.excerpt]
    .filter(Boolean).join(' · ')
}

/** @param {{ found: Gc.Search }} props */
export function Searched({ found }) {
  const { t, title } = words.use()
  const gaps = Object.entries(found.not_searched).flatMap(([gap, n]) => (n ? t(`gap.${gap}`, { n }) : []))
  /** @param {Gc.Hit} hit */
  const place = hit => title(hit.session ?? { path: hit.path }) + (hit.in_trash ? ` · ${t('tab.trash')}` : '')
  return h(Fragment, null,
    gaps.length > 0 && aside(t('search.gaps', { gaps })),
    fold(t('search.elsewhere', { n: found.elsewhere.length }),
      list(found.elsewhere, hit => [name(place(hit)), aside(sighting(hit))]), true),
    warnings(found.warnings))
}
