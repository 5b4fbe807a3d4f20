/** An error with a code, which the page words. */
export class Failure extends Error {
  /** @param {Gc.Message} body */
  constructor(body) {
    super(body.text)
    this.body = body
  }
}

const TEXTS = {
  bad_request: 'The request is not a JSON object.',
  dsh_gc_absent: 'dsh-gc cannot be started. Install it, then run: dsh-gc plugin install',
  dsh_gc_crashed: 'dsh-gc ended before it answered. Nothing is lost: try again.',
  dsh_gc_hung: 'dsh-gc stopped answering, and was ended. Nothing is lost: try again.',
  interrupted: 'Cancelled.',
  plugin_other_version: 'The plugin is of another version than dsh-gc. Run: dsh-gc plugin install',
  transfer_failed: 'The file could not be passed between the browser and the temp folder.',
}

/**
 * One of the few that the plugin finds out by itself.
 * @param {keyof typeof TEXTS} code
 * @param {unknown} [detail]
 */
export function failure(code, detail = '') {
  return new Failure({ code, parameters: { name: 'request' }, text: TEXTS[code], detail: `${detail}` })
}
