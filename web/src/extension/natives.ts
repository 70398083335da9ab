// The browser's own functions, taken before a page's scripts can replace them.

export const { apply, construct, defineProperty, deleteProperty, setPrototypeOf } = Reflect;

/** A method as a function of its object. */
export function method<T, A extends unknown[], R>(native: (this: T, ...rest: A) => R): (self: T, ...rest: A) => R {
  return (self, ...rest) => apply(native, self, rest);
}

/** The same for a property that a prototype computes. */
export function getter<T extends object, K extends keyof T>(prototype: T, key: K): (self: T) => T[K] {
  const native = Object.getOwnPropertyDescriptor(prototype, key)?.get as () => T[K];
  return (self) => apply(native, self, []);
}

const exec = method(RegExp.prototype.exec);

export const matches = (pattern: RegExp, text: string): boolean => exec(pattern, text) !== null;
