import type { Level } from '../manifest.ts';

export const levelNames: Record<Level, string> = { high: 'High', medium: 'Medium', low: 'Low', lowest: 'Lowest' };

/** With separators for thousands, and exactly `decimals` places. */
export function figure(value: number, decimals = 0): string {
  return value.toLocaleString('en', { minimumFractionDigits: decimals, maximumFractionDigits: decimals });
}

export function threeDigits(value: number): string {
  return value.toLocaleString('en', { maximumSignificantDigits: 3 });
}

export function metres(value: number): string {
  return `${threeDigits(value)} m`;
}

export function percent(share: number): string {
  return `${figure(100 * share)}%`;
}

export function counted(count: number, one: string, many = `${one}s`): string {
  return `${figure(count)} ${count === 1 ? one : many}`;
}
