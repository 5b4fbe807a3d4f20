import { wording } from '../words/wording.js'

/** An error with a code, which the page words. */
export class Failure extends Error {
  /** @param {Gc.Message} body */
  constructor(body) {
    super(body.text)
    this.body = body
  }
}

/**
 * One of the few that the plugin finds out by itself.
 * @param {string} code It has a phrase, `error.CODE`.
 * @param {unknown} [detail]
 * @param {Record<string, string>} [parameters]
 */
export function failure(code, detail = '', parameters = {}) {
  const button = code === 'plugin_other_version' ? 'reload' : null
  const text = wording('en').t(`error.${code}`, parameters)
  return new Failure({ code, parameters, text, button, detail: `${detail}` })
}
