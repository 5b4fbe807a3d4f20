# `dsh-gc plugin install` adds a row with the id dsh-gc, and two copies would stop DSH's whole page.
# So this copy stays off while that one is on, until the handover has removed it. The condition is on a
# group, since DSH's switch for a single row would overwrite it.
- insert:
    - id: dsh-gc-alone
      name: cordis:group
      group: true
      disabled: !!js >-
        ctx[Symbol.for('cordis.entry')]?.parent?.tree?.root?.data
        ?.some(row => row.id === 'dsh-gc' && row.disabled !== true)
      config:
        - id: dsh-gc-package
          name: dsh-gc
    - id: dsh-gc-handover
      name: dsh-gc/handover
