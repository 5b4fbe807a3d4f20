// The host half's door. A running DSH ignores a row's new path, but applies its new config. So after
// an upgrade the door that DSH has loaded leads to the new copy, and must keep doing so.
export const name = 'dsh-gc'

/**
 * @param {Dsh.Context} ctx
 * @param {Dsh.Config} [config]
 */
export async function apply(ctx, config) {
  const folder = config?.copy ? `../${config.copy}` : '.'
  ctx.plugin(await import(`${folder}/host/main.js`), config)
}
