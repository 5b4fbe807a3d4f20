// The browser half's door. If this threw, DSH's whole page would stop, so all else comes later.
window.__ModuleLoader__.load({
  id: 'dsh-gc',
  factory: require => ({
    inject: ['locale', 'slots'],
    /** @param {Dsh.PageContext} ctx */
    apply(ctx) {
      const start = async () => {
        // Relative, so that it also works behind a proxy's path prefix.
        const response = await fetch('api/dsh-gc/page', { method: 'POST', body: '{}' })
        const { value } = await response.json()
        const page = await import(new URL(value.module, document.baseURI).href)
        page.mount(ctx, require('react'))
      }
      /** @param {number} tries The host half may still be starting. */
      const attempt = tries =>
        void start().catch((error) => {
          if (tries > 1) setTimeout(attempt, 1000, tries - 1)
          else console.warn('dsh-gc: the plugin did not load. Run: dsh-gc plugin status', error)
        })
      attempt(5)
    },
  }),
})
