- insert:
    - id: dsh-gc
      name: dsh-gc
