// DSH's own React, which it hands over when it loads the plugin.
/** @import * as React from 'react' */

/** @type {typeof React.createElement} */
export let h
/** @type {typeof React.Fragment} */
export let Fragment
/** @type {typeof React.useEffect} */
export let useEffect
/** @type {typeof React.useId} */
export let useId
/** @type {typeof React.useMemo} */
export let useMemo
/** @type {typeof React.useRef} */
export let useRef
/** @type {typeof React.useState} */
export let useState
/** @type {typeof React.useSyncExternalStore} */
export let useSyncExternalStore

/** @param {typeof React} react */
export function adopt(react) {
  ({ createElement: h, Fragment, useEffect, useId, useMemo, useRef, useState, useSyncExternalStore } = react)
}
