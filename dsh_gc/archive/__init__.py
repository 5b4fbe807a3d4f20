"""The zip files of `export` and `import`."""
