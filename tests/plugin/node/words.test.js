import assert from 'node:assert/strict'
import { readdirSync, readFileSync } from 'node:fs'
import { test } from 'node:test'
import { PHRASES } from '../../../dsh_gc/plugin/bundle/words/phrases.js'
import { wording } from '../../../dsh_gc/plugin/bundle/words/wording.js'

const BUNDLE = new URL('../../../dsh_gc/plugin/bundle/', import.meta.url)
const fields = (/** @type {string} */ template) => new Set(template.match(/(?<=\{)\w+/g))

test('both languages say the same things', () => {
  for (const [key, [english, chinese]] of Object.entries(PHRASES)) {
    assert.deepEqual(fields(chinese), fields(english), key)
    assert.match(chinese, /[\u4e00-\u9fff，“]/, key)
  }
})

test('every phrase that is asked for is there', () => {
  const names = readdirSync(BUNDLE, { recursive: true }).map(String).filter(name => name.endsWith('.js'))
  const source = names.map(name => readFileSync(new URL(name, BUNDLE), 'utf8')).join()
  const errors = source.match(/(?<=failure\(')\w+/g) ?? []
  const asked = [...(source.match(/(?<=\bt\(')[^']+/g) ?? []), ...errors.map(code => `error.${code}`)]
  assert.ok(asked.length > 80 && errors.length > 5)
  assert.deepEqual(asked.filter(key => !(key in PHRASES)), [])
})

test('a message is shown in the words that came with it, or else in the plugin\'s own', () => {
  const sent = { code: 'locked', text: 'for a terminal', words: { en: 'English', zh: '中文' } }
  assert.deepEqual(['en-GB', 'zh-CN'].map(one => wording(one).message(sent)), ['English', '中文'])
  assert.equal(wording('zh').message({ code: 'dsh_failed', text: '{n}' }), 'DSH 报错：{n}')
})

test('sizes are written as on the command line', () => {
  const sizes = [999, 1000, 9949, 9950, 999_500, 2e15].map(wording('en').size)
  assert.deepEqual(sizes, ['999 B', '1.0 KB', '9.9 KB', '10 KB', '1.0 MB', '2000 TB'])
})

test('a span is in the largest unit that fits it whole', () => {
  assert.deepEqual([86_400, 90_000, 90].map(wording('en').span), ['1 day', '25 hours', '90 seconds'])
})
