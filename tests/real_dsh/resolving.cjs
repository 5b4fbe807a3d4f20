// DSH 0.2.1rc2's executable packs one package where its web app cannot find it, which stops the page.
const PICKER = '@deepseek-ai/dsh-host-directory-picker'

require('node:module').registerHooks({
  resolve(specifier, context, next) {
    const [packages, inside] = context.parentURL?.split('dsh-web-app/') ?? []
    if (specifier !== PICKER || !inside) return next(specifier, context)
    const url = `${packages}dsh-host-directory-picker-browse/node_modules/${PICKER}/lib/index.js`
    return { url, format: 'module', shortCircuit: true }
  },
})
